"""What the embedded model may write in a row, and which rows are doubted."""

import pytest
from test_notation import accepts

from rmath_agent.logic.parser import parse_line
from rmath_agent.logic.printer import show
from rmath_agent.logic.scope import scope_of
from rmath_agent.models.embedded import _ends_at_newline
from rmath_agent.translate.declarations import reworded, tidied
from rmath_agent.translate.doubts import doubt, firm_doubt
from rmath_agent.translate.mentions import aliases_in, possible_speakers, respellings_in, spelt_out
from rmath_agent.translate.row_grammar import declarations_gbnf, scoped_gbnf, with_clocks_quoted
from rmath_agent.translate.speeches import numbered, rejoined, still_speaking
from rmath_agent.translate.truth_rules import miscast


def bodies(row):
    return [line.body for line in parse_line(row)]


SETS = bodies("who Ada, Bo, Cy ; match job: tram driver, vet, chef ; match town: Oslo, Rome, Lima")
SCOPE = scope_of(SETS)


@pytest.mark.parametrize(
    ("row", "allowed"),
    [
        ("Zed says Ada != vet", True),
        ("Oslo = chef ; ask job(Bo)", True),
        ("exactly 1 = true", True),
        ("Ada != vets", False),
        ("Ada = Bo", False),
        ("vet = chef", False),
        ("Ada < Bo", False),
        ("ask Ada", False),
        ("Kim says Ada = vet", False),
    ],
)
def test_a_row_relates_only_what_the_declarations_do(row, allowed):
    grammar = scoped_gbnf("entry", ["Zed"], SCOPE, aliases_in(SCOPE), [])
    assert accepts("gbnf", grammar, f" {row}\n") == allowed


@pytest.mark.parametrize(
    "row",
    [
        "Ada says Bo = Cy + 2 steps xor Bo <= @-2",
        "Ada Lee says Bo next to Cy only if Cy between (Ada, Bo)",
        "if Bo = 1 then at most 1 (Ada, Cy) = 2 or not Ada > Cy by place",
    ],
)
def test_the_merged_alternatives_keep_every_form(row):
    scope = scope_of(bodies("who Ada, Bo, Cy ; order place: 1..3"))
    assert accepts("gbnf", scoped_gbnf("entry", ["Ada", "Ada Lee"], scope, {}, []), f" {row}\n")


def test_a_row_ends_at_its_newline_and_longer_text_does_not():
    assert _ends_at_newline(declarations_gbnf()) and _ends_at_newline(scoped_gbnf("entry", [], SCOPE, {}, []))
    assert not _ends_at_newline('root ::= "12\\n3\\n"') and not _ends_at_newline(None)


def test_declarations_may_be_empty_and_a_redraw_may_not_decline():
    assert accepts("gbnf", declarations_gbnf(), " who Ada, Bo ; order place: 1..2\n")
    assert accepts("gbnf", declarations_gbnf(), " \n")
    assert not accepts("gbnf", declarations_gbnf(may_decline=False), " nonpuzzle\n")
    assert scope_of(bodies("who Ada, Ada")) is None


def test_short_names_are_spelt_out_only_when_one_name_fits():
    (said,) = bodies("Bo says I != driver and Miss Ada = chefs")
    assert show(spelt_out(said, SCOPE)) == "Bo says Bo != tram driver and Ada = chef"
    assert "driver" not in aliases_in(scope_of(bodies("one job: tram driver, bus driver")))


def test_a_name_may_be_spaced_as_its_sentence_spaces_it():
    scope = scope_of(bodies("who An An, Xiaomei, jar B ; order seat: 1..12"))
    assert set(respellings_in(scope, "Anan sits by Xiao Mei, not by Xiao Li, in 1 2.")) == {
        "Anan",
        "Xiao Mei",
    }
    (said,) = bodies("Xiao Mei says I < Anan and B > Xiao Li")
    assert show(spelt_out(said, scope)) == "Xiaomei says Xiaomei < An An and jar B > Xiao Li"


def test_two_names_with_the_same_letters_stay_apart():
    scope = scope_of(bodies("who Li An, Lian ; property won"))
    (clue,) = bodies("Li An = won and Lian != won")
    assert spelt_out(clue, scope) == clue and not respellings_in(scope, "Li-an won.")


def test_a_declared_value_is_put_back_in_the_texts_words():
    (declared,) = bodies("match job: painting, baker, thirty, unpaid")
    text = ["They are painters, bakers, thirteen and paid."]
    assert tidied([declared], [], text)[0].members == ("painter", "baker", "thirty", "unpaid")


@pytest.mark.parametrize(
    ("text", "places"),
    [("Ada, Bo, Cy, Di and Ed queue up.", 5), ("Ed times the four runners Ada, Bo, Cy and Di.", 4)],
)
def test_places_are_recounted_unless_the_text_gives_their_number(text, places):
    _, order = tidied(bodies("who Ada, Bo, Cy, Di, Ed ; order place: 1..4"), [], [text])
    assert order.members == tuple("12345"[:places])


@pytest.mark.parametrize(
    ("row", "added"),
    [
        ("if kettle boils then whistle", ["fact whistle"]),
        ("if kettle then whistle", ["fact whistle"]),
        ("if kettle boils then siren", []),
        ("whistle ; not whistle sounds", []),
    ],
)
def test_a_fact_is_declared_for_the_rows_only_if_it_is_new_and_in_the_text(row, added):
    lines = tidied(bodies("fact kettle boils"), bodies(row), ["If the kettle boils, the whistle sounds."])
    assert [show(line) for line in lines[1:]] == added


@pytest.mark.parametrize(
    ("written", "meant"),
    [("pastry chef", "chef"), ("vet surgeon", "vet"), ("vet chef", "vet chef"), ("third chef", "third chef")],
)
def test_a_longer_form_of_one_declared_value_is_that_value(written, meant):
    (clue,) = bodies(f"Ada = {written}")
    assert show(spelt_out(clue, SCOPE)) == f"Ada = {meant}"


def test_a_value_that_its_sentence_does_not_mention_is_doubted():
    assert "uses 'vet'" in doubt("Ada is a cook.", bodies("Ada = vet"), SETS)
    assert doubt("Ada is a veterinarian.", bodies("Ada = vet"), SETS) is None


@pytest.mark.parametrize(
    ("first", "second", "speaker"),
    [
        ('Ada says, "Bo is the vet.', 'Cy is the chef."', "Ada"),
        ("Ada: “Bo is the vet.", "Cy is the chef.”", "Ada"),
        ('Ada says, "Bo is the vet."', 'Cy is the "chef".', None),
        ('Ada says, "Bo is the vet.', "Cy is the chef.", None),
        ('Ada says, "Bo is the vet.', 'Bo says, "Cy is the chef."', None),
        ('Ada says, "Bo is the vet.', 'Bo says, Cy is the chef."', None),
        ('The judge said, "Ada calls Bo the vet.', 'Bo calls Cy the chef."', None),
    ],
)
def test_a_speech_runs_on_only_inside_its_speakers_closed_quotation(first, second, speaker):
    found = still_speaking([first, second], [bodies("Ada says Bo = vet")])
    assert (found and found.text) == speaker


def test_a_common_noun_speaks_only_near_reported_speech_or_as_the_subject():
    sentences = ["Ada stands by the old guard.", "The old guard says that I won.", "The census has Bo."]
    assert "old guard" not in possible_speakers(sentences, 0)
    assert {"old guard", "Ada"} <= set(possible_speakers(sentences, 1))
    assert "I" not in possible_speakers(sentences, 1)
    assert "census" in possible_speakers(sentences, 2)


@pytest.mark.parametrize(
    ("sentence", "right", "wrong"),
    [
        ("Ada is not the vet.", "Ada != vet", "Ada = vet"),
        ("Bo said: I am the vet, Cy said: no.", "Bo says Bo = vet ; Cy says Bo = false", "Bo says Cy = vet"),
        ("Ada lives in Rome.", "Ada = Rome", "filler"),
        ("What does Bo do?", "ask job(Bo)", "ask who = vet"),
        ("What could Bo be?", "ask which could", "ask who = vet"),
        ("If Bo is the vet, which is true?", "Bo = vet ; ask which", "ask which"),
        ("Work out Cy's trade.", "ask job(Cy)", "ask Cy = true"),
        ("Is the vet from Lima?", "ask vet = Lima", "ask who = vet and who = Lima"),
    ],
)
def test_a_misreading_is_doubted_and_the_right_reading_is_not(sentence, right, wrong):
    assert doubt(sentence, bodies(wrong), SETS)
    assert doubt(sentence, bodies(right), SETS) is None


def test_an_article_is_not_the_letter_of_a_name():
    sets = bodies("one gold: jar A, jar B, jar C")
    assert doubt("A note puts a coin in jar B.", bodies("gold = jar B"), sets) is None
    assert doubt("It is in jar A or jar B.", bodies("gold = jar B"), sets)


@pytest.mark.parametrize(
    ("rule", "words", "lines"),
    [
        ("all elf = true ; all imp = false", "Bo is an elf and Cy is an imp", 1),
        ("all elf = true ; all imp = false", "Bo is an elf, Cy is an imp", 2),
        ("all elf = true ; all imp = half true", "Bo is an elf and Cy is an imp", 2),
        ("exactly 1 = true", "Bo is an elf and Cy is an imp", 2),
        ("setup", "Bo is an elf and Cy is an imp", 2),
    ],
)
def test_a_conjunction_is_one_statement_where_speakers_are_judged_by_kind(rule, words, lines):
    split = bodies("Ada says Bo = elf ; Ada says Cy = imp")
    row = rejoined(split, f'Ada says, "{words}."', bodies(rule))
    assert row == (split if lines == 2 else bodies("Ada says Bo = elf and Cy = imp"))


@pytest.mark.parametrize("written", ["non chef", "former chef", "vet free"])
def test_a_word_that_undoes_a_value_is_not_dropped(written):
    (clue,) = bodies(f"Ada = {written}")
    assert spelt_out(clue, SCOPE) == clue


@pytest.mark.parametrize(
    ("sets", "sentence", "right", "wrong"),
    [
        ("fact rain, wind", "There was rain and no wind.", "rain ; not wind", "not wind"),
        ("fact rain, wind", "(2) If there is rain, so is there wind.", "if rain then wind", "rain ; wind"),
    ],
)
def test_a_lost_fact_or_condition_is_doubted(sets, sentence, right, wrong):
    assert doubt(sentence, bodies(wrong), bodies(sets))
    assert doubt(sentence, bodies(right), bodies(sets)) is None


def test_a_clock_time_may_be_written_bare_and_is_then_quoted():
    row = ' order time: 9:00, "9:30", 10:15\n'
    assert accepts("gbnf", declarations_gbnf(), row)
    (times,) = bodies(with_clocks_quoted(row).strip())
    assert times.members == ("9:00", "9:30", "10:15")
    grammar = scoped_gbnf("entry", [], scope_of([*bodies("who Ada, Bo, Cy"), times]), {}, [])
    assert accepts("gbnf", grammar, " Ada = 9:30\n") and not accepts("gbnf", grammar, " Ada = 9:45\n")
    assert with_clocks_quoted(' Ada = "the 9:30 bus"\n') == ' Ada = "the 9:30 bus"\n'


@pytest.mark.parametrize(
    ("sets", "text", "kinds"),
    [
        ("match gate: 2, 4", "Ada's gate is lower than Bo's.", ["order"]),
        ("match gate: 2, 4", "Ada's gate is 2.", ["match"]),
        ("match gate: 4, 2", "Ada's gate is lower than Bo's.", ["match"]),
        ("match gate: 2, 4 ; match age: 7, 9", "Ada is older than Bo.", ["match", "match"]),
        ("match gate: 2, 4 ; order size: small, big", "Ada is bigger than Bo.", ["match", "order"]),
    ],
)
def test_numbers_become_the_scale_only_where_nothing_else_could_be(sets, text, kinds):
    assert [found.kind for found in tidied(bodies(sets), [], [text])] == kinds


@pytest.mark.parametrize(
    ("second", "rule", "speakers"),
    [
        ("claim Bo = vet ; claim Cy = chef", "all speakers = half true", ["1", "1", "2", "2"]),
        ("claim Bo = vet ; claim Cy = chef", "exactly 1 = true", []),
        ("claim Bo = vet", "all speakers = half true", []),
    ],
)
def test_unsigned_pairs_get_a_speaker_each_where_the_rule_judges_pairs(second, rule, speakers):
    rows = numbered([bodies(row) for row in ("setup", "claim Ada = vet ; claim Bo = chef", second, rule)])
    lines = [body for row in rows for body in row]
    assert [body.speaker.text for body in lines if getattr(body, "speaker", None)] == speakers
    assert miscast(lines) == (second == "claim Bo = vet")


@pytest.mark.parametrize(
    ("sentence", "right", "wrong"),
    [
        ("P and QR are honest.", "all (P, Q, R) = true", "all (P, Q) = true"),
        ("P. Both Q and R lied.", "all (P, Q, R) = false", "all (Q, R) = false"),
        ("Four sat the exam, and only one passed.", "exactly 1 = passed", "setup"),
        ("More than one of them may have passed.", "setup", None),
    ],
)
def test_a_lost_speaker_or_count_is_doubted_firmly(sentence, right, wrong):
    def doubted(row):
        return firm_doubt(sentence, bodies(row), bodies(f"who P, Q, R, S ; property passed ; {row}"))

    assert not doubted(right) and (not wrong or doubted(wrong))


@pytest.mark.parametrize(
    ("sentence", "row", "doubted"),
    [
        ("Two of them may pick the same tea.", "setup", True),
        ("Their teas are not necessarily different.", "setup", True),
        ("They may not pick the same tea.", "setup", False),
        ("It is not allowed to pick the same tea.", "setup", False),
        ("P and Q picked different teas.", "differ (P, Q) by tea", True),
        ("P picked what Q did.", "same (P, Q) by tea", True),
        ("P, Q and R all differ.", "differ (P, Q, R) by tea", False),
    ],
)
def test_one_each_is_doubted_firmly_where_the_text_suggests_sharing(sentence, row, doubted):
    def doubts(kind):
        reading = bodies(f"who P, Q, R ; {kind} tea: mint, green, black ; {row}")
        return bool(firm_doubt(sentence, bodies(row), reading))

    assert doubts("match") == doubted and not doubts("each")


def test_a_fused_name_and_a_denied_place_are_not_lost_unnoticed():
    sets = bodies("who Xiao Mei, Xiao Bo, Cy ; order place: 1..3")
    assert "'Xiao Mei'" in doubt("Xiaomei is last.", bodies("Xiao Bo = @-1"), sets)
    assert "denies" in doubt("Xiaomei is not last.", bodies("Xiao Mei = @-1"), sets)
    assert doubt("Xiaomei is not last.", bodies("Xiao Mei != @-1"), sets) is None


def test_one_of_them_needs_no_count_where_it_is_declared():
    assert not firm_doubt("One of them passed.", bodies("setup"), bodies("one winner: P, Q, R"))


@pytest.mark.parametrize(
    ("other", "same"),
    [
        ("match work: tram driver, bakers", True),
        ("match job: driver, chef", False),
        ("match job: non driver, baker", False),
        ("match job: driver, baker, chef", False),
        ("each job: driver, baker", False),
        ("match job: driver, baker ; fact rain", False),
    ],
)
def test_declarations_are_the_same_under_other_labels_and_fuller_names(other, same):
    assert reworded(bodies("match job: driver, baker"), bodies(other)) == same


@pytest.mark.parametrize(
    ("sets", "meant"), [("who P, Q, R", "P, Q, R"), ("who P, Q, R, QR", "P, QR"), ("who P, Q", "P, QR")]
)
def test_initials_in_a_list_are_parted_only_if_each_is_a_name_and_the_run_is_not(sets, meant):
    (rule,) = bodies("all (P, QR) = true")
    assert show(spelt_out(rule, scope_of(bodies(sets)))) == f"all ({meant}) = true"


def test_a_rival_that_declares_nothing_readable_is_no_rewording():
    assert not reworded([], [])
