import itertools
import json
import pickle
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blockenv import Game, Position, Rules, load_rules
from blockenv.formats.rules_file import preset_file
from blockenv.rules import KEYS

SAMPLE = Path(__file__).parents[1] / "samples" / "rules-1.toml"
SIZE, PIECES = "size = 7\n", 'pieces = ["#"]\n'


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "mine.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_rules(path)

    return load


def pictures(rules):
    return [piece.picture for piece in rules.pieces]


def test_the_sample_of_format_1_reads_in_full():
    rules = load_rules(SAMPLE)
    assert {key: value for key, value in rules.to_dict().items() if key != "pieces"} == {
        "format": 1,
        "name": "sixes",
        "title": "Sixes",
        "size": 6,
        "clears": ["rows", "columns", "boxes"],
        "box": [2, 3],
        "highest_streak": 3,
        "line_bonus": 20,
        "all_clear_bonus": 50,
        "redeals": 2,
        "par": 400,
    }
    assert pictures(rules)[:6] == ["#", "##", "#/#", "##/##", "#.#", "#./#./##"]
    assert rules.weights == (1, 4, 4, 2, 2, *[1] * 8)


def test_size_and_pieces_are_all_that_a_file_needs(load):
    rules = load(SIZE + PIECES)
    assert (rules.name, rules.title, rules.clears, rules.par) == ("mine", "mine", ("rows", "columns"), None)
    assert (rules.highest_streak, rules.line_bonus, rules.all_clear_bonus, rules.redeals) == (1, 10, 0, 0)


@pytest.mark.parametrize(
    ("picture", "ways", "bag"),
    [
        ("#./#./##", "drawn", "#./#./##"),
        ("#./#./##", "turns", "#./#./## ###/#.. ##/.#/.# ..#/###"),
        ("#./#./##", "all", "#./#./## ###/#.. ##/.#/.# ..#/### .#/.#/## #../### ##/#./#. ###/..#"),
        (".##/##.", "all", ".##/##. #./##/.# ##./.## .#/##/#."),
        ("##/##", "all", "##/##"),
    ],
)
def test_turns_come_clockwise_and_then_the_mirror_images_without_repeats(load, picture, ways, bag):
    assert pictures(load(SIZE + f'pieces = [{{ picture = "{picture}", ways = "{ways}" }}]')) == bag.split()


def test_a_picture_may_be_drawn_on_several_lines(load):
    drawn = SIZE + '[[pieces]]\npicture = """\n  X X\n  X .\n"""\n'
    assert pictures(load(drawn.replace("\n", "\r\n"))) == ["##/#."]


def test_a_picture_may_be_a_list_of_rows_and_clears_one_word(load):
    rules = load(SIZE + 'clears = "rows"\npieces = [["##", "#."], { picture = ["#", "#"] }]')
    assert (rules.clears, pictures(rules)) == (("rows",), ["##/#.", "#/#"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(load, encoding):
    rules = load(SAMPLE.read_text().replace("Sixes", "Café").replace("\n", "\r\n").encode(encoding))
    assert (rules, rules.title) == (load_rules(SAMPLE), "Café")


def test_a_file_goes_wherever_a_name_goes_and_an_edit_is_noticed(tmp_path):
    path = tmp_path / "mine.toml"
    for size in 5, 6:
        path.write_text(f"size = {size}\n{PIECES}")
        assert Game(str(path), 1).position == Position(path, ["." * size] * size, ["#"] * 3)


def test_rules_that_play_alike_are_equal_whatever_their_names(load):
    fit, text = load_rules("fit"), preset_file("fit").read_text()
    renamed = load(text.replace("Block Fit", "Mine").replace("par = 1000", 'clears = ["columns", "rows"]'))
    assert (renamed, hash(renamed), renamed.fingerprint, renamed.preset) == (
        fit,
        hash(fit),
        fit.fingerprint,
        "fit",
    )
    reweighted = load(text.replace("weight = 40", "weight = 41"))
    assert reweighted != fit and reweighted.fingerprint != fit.fingerprint and reweighted.preset is None


def test_rules_survive_json_and_pickle():
    rules = load_rules(SAMPLE)
    for twin in Rules.from_dict(json.loads(json.dumps(rules.to_dict()))), pickle.loads(pickle.dumps(rules)):
        assert twin == rules and twin.to_dict() == rules.to_dict()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PIECES, "size is missing"),
        (SIZE, "pieces is missing"),
        (SIZE + PIECES + "redeal = 3", "unknown key 'redeal'; did you mean 'redeals'?"),
        (SIZE + PIECES + "music = true", "unknown key 'music'; the keys are"),
        (SIZE + PIECES + "gravity = true", "'gravity' is not supported"),
        (SIZE + "pieces = [[[0, 0], [1, 0], [1, 1]]]", "could be a list of [row, col] cells"),
        (SIZE + 'pieces = ["##", "##"]', "Remove one picture, and raise weight"),
        (SIZE + PIECES + "format = 2", "format is 2; this version of blockenv reads format 1"),
        ("size = 4\n" + PIECES, "size must be a whole number from 5 to 11, not 4"),
        ("size = 12\n" + PIECES, "size must be a whole number from 5 to 11, not 12"),
        ('size = "7"\n' + PIECES, "size must be a whole number"),
        (SIZE + PIECES + "redeals = 26", "redeals must be a whole number from 0 to 25"),
        (SIZE + PIECES + "highest_streak = 0", "highest_streak must be"),
        (SIZE + PIECES + "line_bonus = true", "line_bonus must be"),
        (SIZE + PIECES + "all_clear_bonus = -1", "all_clear_bonus must be"),
        (SIZE + PIECES + "par = 0.5", "par must be"),
        (SIZE + PIECES + 'title = "\\u001b[2J"', "title must be text"),
        (SIZE + PIECES + 'clears = ["diagonals"]', "clears must list"),
        (SIZE + PIECES + "clears = []", "clears must list"),
        (SIZE + PIECES + "box = [2, 2]", "box is set, but boxes do not clear"),
        (SIZE + PIECES + 'clears = ["boxes"]', "none tile a board of size 7"),
        ("size = 9\n" + PIECES + 'clears = ["boxes"]', "box must be [height, width], each 3"),
        ("size = 8\n" + PIECES + 'clears = ["boxes"]\nbox = [3, 3]', "each 2 or 4 to tile the board"),
        (SIZE + "pieces = []", "pieces: a bag holds 1 to 128 pieces, not 0"),
        (SIZE + 'pieces = "#"', "pieces must be a list"),
        (SIZE + 'pieces = ["#", "######"]', "pieces, entry 2: piece '######' is 1×6"),
        (SIZE + 'pieces = ["L"]', "pieces, entry 1: piece 'L' is no picture"),
        (SIZE + 'pieces = [{picture = "##", ways = "all"}, "#/#"]', "'#/#' is given twice; entry 1"),
        (SIZE + 'pieces = [{picture = "#", weight = -1}]', "entry 1: weight must be a whole number from 0"),
        (SIZE + 'pieces = [{picture = "#", weight = 0.5}]', "entry 1: weight must be a whole number from 0"),
        (SIZE + 'pieces = [{picture = "#", wieght = 2}]', "entry 1: unknown key 'wieght'"),
        (SIZE + 'pieces = [{picture = "#", ways = true}]', "entry 1: ways must be"),
        (SIZE + "pieces = [{weight = 2}]", "entry 1: give either picture"),
        (SIZE + '[[pieces]]\npicture = "#"\npar = 100', "settings go above the pieces"),
        (SIZE + 'pieces = [{pictures = ["#", "##"], weight = 2147483648}]', "the weights sum to over"),
        (SIZE + "pieces = [#]", "is not valid TOML"),
        (SIZE + PIECES + SIZE, "(at line 3, column 9): 'size = 7'"),
        ("size = seven\n" + PIECES, "(at line 1, column 8): 'size = seven'"),
        ("size = " + "[" * 20_000, "nested too deeply"),
        (SIZE + PIECES + "#" * 65_536, "over the limit of 64 KB"),
    ],
    ids=itertools.count(),
)
def test_a_mistake_names_the_file_the_key_and_the_cause(load, content, message):
    with pytest.raises(ValueError, match=rf"mine\.toml.*{re.escape(message)}"):
        load(content)


def test_a_bag_holds_128_pieces_and_no_more():
    bag = [
        "#####/" + f"{number:05b}/{last}".replace("0", ".")
        for last in ("1...1", "1.1.1", "11..1", "1..11")
        for number in range(32)
    ]
    assert len(Rules.from_dict({"size": 7, "pieces": bag}).pieces) == 128
    with pytest.raises(ValueError, match="entry 129: a bag holds at most 128 pieces"):
        Rules.from_dict({"size": 7, "pieces": [*bag, "#"]})


def test_a_missing_file_says_so(tmp_path):
    with pytest.raises(ValueError, match=r"there is no rules file .*absent\.toml"):
        load_rules(tmp_path / "absent.toml")


VALUES = st.recursive(
    st.one_of(st.none(), st.booleans(), st.integers(), st.floats(), st.text("#./", max_size=7))
    | st.sampled_from([2, 3, 6, "rows", "boxes", "all"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["picture", "pictures", "weight", "ways"]), inner)
    ),
    max_leaves=6,
)


@settings(max_examples=300)
@given(st.sampled_from(KEYS), VALUES)
def test_any_value_is_refused_by_name_or_gives_a_playable_game(key, value):
    try:
        game = Game(load_rules(SAMPLE).to_dict() | {key: value}, 1)
    except ValueError as error:
        assert key in str(error) or (key == "size" and "box" in str(error))
    else:
        assert game.play(game.legal_moves()[0]).points > 0 or key == "cell_points"


def test_a_weight_of_0_leaves_an_entry_out_but_still_checks_it():
    def rules(*pieces):
        return load_rules({"size": 8, "pieces": pieces})

    assert rules({"picture": "##", "weight": 0, "ways": "all"}, "#", "##") == rules("#", "##")
    with pytest.raises(ValueError, match="every weight is 0"):
        rules({"picture": "##", "weight": 0})
    with pytest.raises(ValueError, match="largest allowed"):
        rules("#", {"picture": "######", "weight": 0})
