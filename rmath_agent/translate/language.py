"""Whether a text is English, the only language that the embedded model was trained on."""

import re

_COMMON = (
    "the and of is are not who what which if then one each that this has have says said did does but or to "
    "only with from than they it you be were both neither nor either doesn didn isn there on at by two three"
)
_ENGLISH = frozenset(_COMMON.split())
_LEAST_SHARE = 0.08


def is_english(text: str) -> bool:
    """By its share of common English words, so that names in any script do no harm."""
    words = re.findall(r"[\u2e80-\u9fff]|[^\W\d_\u2e80-\u9fff]+", text.lower())
    if len(words) < 8 and text.isascii():
        return True
    return sum(word in _ENGLISH for word in words) > _LEAST_SHARE * len(words)
