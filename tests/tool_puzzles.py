"""A model-written puzzle and its reading, for the tests of the tools."""

TEXT = (
    "Ada, Bo and Cy each keep a different pet: a gecko, a parrot or a pony. "
    "Bo keeps the gecko. The parrot is not with Ada. What does Ada keep?"
)
NOTATION = """who Ada, Bo, Cy
match pet: gecko, parrot, pony
[1] setup
[2] Bo = gecko
[3] Ada != parrot
[4] ask pet(Ada)"""
CALL = {"notation": NOTATION, "text": TEXT}
