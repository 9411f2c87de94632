"""The C library that `blockenv export-c` writes. `other_builds.py` repeats these tests with other tools."""

import contextlib
import ctypes
import re
import struct
import subprocess
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blockenv import Game, Position, load_rules
from blockenv.agents import hint
from blockenv.agents.checkpoint import shipped_checkpoint
from blockenv.agents.hint_agent import HintAgent
from blockenv.agents.search.value import GOALS
from blockenv.native.export import game_file
from blockenv.rules import PRESETS
from tests.command_line import output, refusal, run
from tests.native.driver import (
    ADVICE,
    BAD_ARGUMENT,
    BAD_BOARD,
    BAD_TRAY,
    DAMAGED_FILE,
    DRIVER,
    OTHER_VERSION,
    SANITIZERS,
    STRICT,
    Refused,
    arguments,
    as_json,
    build,
    started,
)
from tests.odd_rules import ODD_RULES, OTHER_TRAYS
from tests.released.pages import BLOCK, write_program
from tests.test_docs import PAGES
from tests.web.test_hint import crowded_positions, untrained, with_streaks

GUIDE = PAGES["docs/your-game.md"]
ROWS = ["........"] * 5 + ["#.......", "##....##", "###..###"]
BOARD, TRAY = "/".join(ROWS), "##/#. - ##"
PREVIEWED = OTHER_TRAYS["nine-with-everything"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The manual's export, beside the files that the manual shows."""
    home = tmp_path_factory.mktemp("maker")
    write_program(GUIDE, home)
    with contextlib.chdir(home):
        done = run(re.search("^blockenv (export-c .*)", GUIDE.read_text(), re.MULTILINE)[1])
    assert done.status == 0 and done.err.count("untrained for mine") == 1, done.err
    return home / "native"


@pytest.fixture(scope="module")
def built(folder):
    build(folder, "make", "all", "example", f"CFLAGS=-O2 -std=c99 {' '.join(STRICT)}")
    return folder


@pytest.fixture(scope="module")
def command(built):
    """The readers are sanitized. So is the core in `other_builds.py`, where compiling may be slow."""
    build(built, "cc", *STRICT, *SANITIZERS, "-I.", "-o", "driver", DRIVER, "blockenv.c", "core.o", "-lm")
    return [built / "driver"]


@pytest.fixture(scope="module")
def driver(command):
    with started(*command) as driver:
        yield driver


@pytest.fixture(scope="module")
def fit():
    return game_file(shipped_checkpoint("fit"))


@pytest.fixture(scope="module")
def previewed():
    return game_file(untrained(PREVIEWED, searching=True), "quick")


def assert_same_advice(driver, checkpoint, positions, effort="normal", goals=GOALS):
    """One handle takes the goals by turns. Returns the advice."""
    driver.open(game_file(checkpoint, effort))
    agents, found = [HintAgent(checkpoint, effort, goal=goal) for goal in goals], []
    for position in positions:
        for goal, agent in enumerate(agents):
            advice = agent.advise(position)
            found.append(as_json(driver.advise(*arguments(position), goal), position.rules))
            assert found[-1] == (advice and advice.to_dict()), f"\n{position}"
    return found


def hinted_positions(rules, amount):
    game, positions = Game(rules, 6001), []
    for _ in range(amount):
        positions.append(game.position)
        game.play(hint(game).move)
        game = Game(rules, game.board_number + 1) if game.over else game
    return positions


def signed(content):
    """A game file with its size and checksum made right."""
    rest = struct.pack("<I", len(content)) + content[20:]
    return content[:12] + struct.pack("<I", zlib.crc32(rest)) + rest


class TestAdvice:
    @pytest.mark.parametrize("name", PRESETS)
    def test_it_is_pythons_in_every_field_for_a_preset(self, driver, name):
        positions = with_streaks(crowded_positions(load_rules(name), 150)) + hinted_positions(name, 100)
        found = assert_same_advice(driver, shipped_checkpoint(name), positions)
        assert len(found) == 500 and None in found
        assert all({each[key] for each in found if each} == {0, 1} for key in ("whole", "approximate"))

    @pytest.mark.parametrize("name", [*OTHER_TRAYS, *ODD_RULES])
    def test_it_is_pythons_in_every_field_for_other_rules_and_networks(self, driver, name):
        rules = (OTHER_TRAYS | ODD_RULES)[name]
        positions = [
            *with_streaks(crowded_positions(rules, 25 if name in OTHER_TRAYS else 10)),
            Game(rules, 6001).position,
        ]
        assert any(assert_same_advice(driver, untrained(rules, searching=True), positions, "quick"))

    def test_a_checkpoint_with_no_search_stage_plays_only_safe(self, driver):
        checkpoint = untrained(load_rules("fit"), searching=False)
        assert any(assert_same_advice(driver, checkpoint, hinted_positions("fit", 10), goals=["safe"]))
        with pytest.raises(Refused, match="no networks for the goal points"):
            driver.advise(BOARD, TRAY, goal=1)

    def test_it_says_when_its_networks_are_borrowed(self, driver, folder):
        position = Position(folder.parent / "mine.toml", ROWS, ["##/#.", None, "##"])
        driver.open((folder / "mine.blockenv").read_bytes())
        advice = as_json(driver.advise(BOARD, TRAY), position.rules)
        assert advice == hint(position).to_dict() and advice["untrained"] and advice["risk"] is None


def edited(text, alphabet):
    """A strategy for this text with a few stretches replaced."""
    edit = st.tuples(
        st.integers(0, len(text)), st.integers(0, 3), st.lists(st.sampled_from(alphabet), max_size=3)
    )

    def apply(edits):
        result = text
        for start, length, parts in edits:
            result = result[:start] + "".join(parts) + result[start + length :]
        return result

    return st.lists(edit, max_size=3).map(apply)


class TestPositions:
    @pytest.mark.parametrize(
        ("board", "tray"),
        [
            ("\r\n".join(ROWS) + "\r\n", "##/#.\t.\t##\n"),
            (BOARD.replace("#", "1,").replace(".", "0,"), " ..../.##./.#.. - ../##/.. "),
            (BOARD.replace("#", "X ").replace(".", "_ "), TRAY + " preview:"),
        ],
    )
    def test_each_simple_form_reads_the_same(self, driver, fit, board, tray):
        driver.open(fit)
        assert driver.advise(board, tray).tobytes() == driver.advise(BOARD, TRAY).tobytes()

    @pytest.mark.parametrize(
        ("change", "code", "message"),
        [
            ({"board": None}, BAD_ARGUMENT, "the board is a null pointer"),
            ({"board": ""}, BAD_BOARD, "has 0 rows, not 8"),
            ({"board": BOARD + "/........"}, BAD_BOARD, "has 9 rows, not 8"),
            ({"board": BOARD + "/"}, BAD_BOARD, "row 8 of the board has 0 cells"),
            ({"board": BOARD.replace("/", "")}, BAD_BOARD, "row 0 of the board has 64 cells, not 8"),
            ({"board": BOARD[:-1] + "■"}, BAD_BOARD, "cell 7 of row 7"),
            ({"board": BOARD[:-8] + "#" * 8}, BAD_BOARD, "at row 7, column 0 is full"),
            ({"board": "/".join(["..#....."] * 8)}, BAD_BOARD, "at row 0, column 2 is full"),
            ({"board": BOARD + " " * 10**6}, BAD_BOARD, "over 4096 bytes"),
            ({"tray": None}, BAD_ARGUMENT, "the tray is a null pointer"),
            ({"tray": "- - -"}, BAD_TRAY, "the tray is empty"),
            ({"tray": "# # # #"}, BAD_TRAY, "room for 3"),
            ({"tray": "# 11"}, BAD_TRAY, "slot 1 of the tray is no picture"),
            ({"tray": "##/#"}, BAD_TRAY, "different lengths"),
            ({"tray": "#....#"}, BAD_TRAY, "over 5 cells"),
            ({"tray": "#/#/#/#/#/#"}, BAD_TRAY, "over 5 cells"),
            ({"tray": "# # # preview: #"}, BAD_TRAY, "the preview has room for 0"),
            ({"tray": "#" * 10**6}, BAD_TRAY, "over 4096 bytes"),
            ({"streak": -1}, BAD_ARGUMENT, "streak must be from 0 to"),
            ({"streak": 2**31 - 1}, BAD_ARGUMENT, "streak must be from 0 to"),
            ({"streak": 1, "grace": 1}, BAD_ARGUMENT, "grace must be from 0 to 0"),
            ({"goal": 2}, BAD_ARGUMENT, "goal must be 0 for safe or 1 for points, not 2"),
        ],
    )
    def test_bad_input_gets_a_code_and_its_cause_and_spoils_nothing(self, driver, fit, change, code, message):
        driver.open(fit)
        before = driver.advise(BOARD, TRAY)
        with pytest.raises(Refused, match=message) as caught:
            driver.advise(**{"board": BOARD, "tray": TRAY} | change)
        assert caught.value.code == code and driver.advise(BOARD, TRAY).tobytes() == before.tobytes()

    @pytest.mark.parametrize(
        ("tray", "message"),
        [
            ("# # # # preview: - #", "a gap"),
            ("# - # # preview: #", "is used"),
            ("# preview: preview:", "twice"),
        ],
    )
    def test_an_impossible_preview_is_refused(self, driver, previewed, tray, message):
        driver.open(previewed)
        with pytest.raises(Refused, match=message):
            driver.advise("/".join(["." * 9] * 9), tray)

    def test_edited_text_is_read_as_python_reads_it_or_both_refuse_it(self, driver, fit):
        driver.open(fit)
        outcomes = set()

        @settings(max_examples=400)
        @given(edited(BOARD, "#./"), edited("##/#. - .#/##", ["#", ".", "/", " ", "/##", "####", " - "]))
        def check(board, tray):
            try:
                advice = hint(Position("fit", board, tray.split()))
            except ValueError:
                outcomes.add("refused")
                with pytest.raises(Refused):
                    driver.advise(board, tray)
            else:
                outcomes.add("read")
                assert as_json(driver.advise(board, tray), load_rules("fit")) == (advice and advice.to_dict())

        check()
        assert outcomes == {"read", "refused"}

    def test_any_bytes_and_numbers_get_advice_or_a_message(self, driver, previewed):
        driver.open(previewed)
        parts = [*"#./- \n%s0é", "preview:", "#" * 200, "/#" * 200]
        boards = st.binary() | edited("/".join(["#.#.#.#.#", ".#.#.#.#."] * 4 + ["#.#.#.#.#"]), parts)
        trays = st.binary() | edited("## # ###/#.. ## preview: ## #", parts)
        numbers = st.just(0) | st.integers(-(2**31), 2**31 - 1)

        @settings(max_examples=400)
        @given(st.tuples(boards, trays, numbers, numbers, numbers))
        def check(asked):
            try:
                driver.advise(*asked)
            except Refused as error:
                assert error.code in (BAD_ARGUMENT, BAD_BOARD, BAD_TRAY) and 20 < len(error.message) < 155

        check()


class TestGameFiles:
    @pytest.mark.parametrize(
        ("damage", "code", "message"),
        [
            (lambda file: None, BAD_ARGUMENT, "null pointer"),
            (lambda file: b"", DAMAGED_FILE, "not the contents of a .blockenv file"),
            (lambda file: b"native/games/of/a/long/path/fit.blockenv", DAMAGED_FILE, "not the contents"),
            (lambda file: file[:5000], DAMAGED_FILE, "has 5000 bytes, but should have"),
            (lambda file: file[:-50] + bytes(50), DAMAGED_FILE, "is damaged"),
            (lambda file: signed(file[:-1]), DAMAGED_FILE, "is damaged"),
            (lambda file: signed(file[:8] + b"\2" + file[9:]), OTHER_VERSION, "different versions"),
            (lambda file: signed(file[:20] + b"core" + file[24:]), OTHER_VERSION, "export them together"),
        ],
    )
    def test_a_wrong_file_gets_a_code_and_its_cause(self, driver, fit, damage, code, message):
        with pytest.raises(Refused, match=message) as caught:
            driver.open(damage(fit))
        assert caught.value.code == code
        with pytest.raises(Refused, match="the handle is a null pointer"):
            driver.advise(BOARD, TRAY)

    @settings(max_examples=150)
    @given(
        start=st.integers(0, 40) | st.integers(0, 10**5), length=st.integers(0, 8), new=st.binary(max_size=8)
    )
    def test_any_change_is_refused(self, driver, fit, start, length, new):
        if (changed := fit[:start] + new + fit[start + length :]) != fit:
            with pytest.raises(Refused, match=r"game file|\.blockenv"):
                driver.open(changed)

    def test_a_forged_file_with_a_right_checksum_crashes_nothing(self, command, previewed):
        chance, outcomes = np.random.default_rng(0), Counter()
        # Weights are mostly harmless, so the changes aim at the small numbers: counts, indexes and offsets.
        original = np.frombuffer(previewed, np.uint8)
        small = np.flatnonzero((original[32:-3] > 0) & (original[33:-2] == 0) & (original[34:-1] == 0)) + 32
        board = "/".join(["##..##.##", "..####..#", "#.##..##."] * 3)
        while outcomes.total() < 300:
            try:
                with started(*command) as driver:
                    for _ in range(20):
                        forged, places = original.copy(), chance.choice(small, 4) + chance.integers(4, size=4)
                        forged[places] = chance.choice([0, 1, 127, 128, 255], 4)
                        outcomes[outcome_of(driver, signed(forged.tobytes()), board, "## # ###/#.. ##")] += 1
            except TimeoutError:  # Such a file may ask for a search of any length.
                outcomes["slow"] += 1
        assert outcomes.keys() >= {"answered", ("open", DAMAGED_FILE), ("advise", DAMAGED_FILE)}


def outcome_of(driver, content, board, tray):
    driver.limit_time()
    stage = "open"
    try:
        driver.open(content)
        stage = "advise"
        driver.advise(board, tray)
    except Refused as error:
        return stage, error.code
    return "answered"


def expected_line(folder):
    """What each example prints for `BOARD` and `TRAY` in the manual's game."""
    advice = hint(Position(folder.parent / "mine.toml", ROWS, ["##/#.", None, "##"]))
    cells = " ".join(map(str, advice.cells))
    return f"Play slot {advice.move.slot}, turned 0 times, on {cells}: {advice.reason}\n"


def test_the_manuals_commands_print_pythons_hint(built):
    script = next(block["body"] for block in BLOCK.finditer(GUIDE.read_text()) if "make -C" in block["body"])
    printed = subprocess.check_output(script.partition("\n")[2], shell=True, cwd=built.parent, text=True)
    assert printed.endswith(expected_line(built))


def test_two_handles_work_on_two_threads(built, fit):
    library = ctypes.CDLL(built / "libblockenv.so")  # Its calls release the GIL.
    library.blockenv_open.restype = ctypes.c_void_p
    positions = hinted_positions("fit", 200)

    def advise_all(goal):
        handle, found = (
            ctypes.c_void_p(library.blockenv_open(fit, ctypes.c_size_t(len(fit)))),
            np.zeros(200, ADVICE),
        )
        for index, (board, tray, *counts) in enumerate(map(arguments, positions)):
            assert library.blockenv_advise(
                handle, board.encode(), tray.encode(), *counts, goal, found[index:].ctypes
            )
        library.blockenv_close(handle)
        return [as_json(each, positions[0].rules) for each in found]

    with ThreadPoolExecutor(2) as threads:
        for goal, found in zip(GOALS, threads.map(advise_all, (0, 1)), strict=True):
            assert found == [hint(position, goal=goal).to_dict() for position in positions]


def test_it_has_no_global_state_and_calls_only_plain_functions(built):
    listed = subprocess.check_output(["nm", "--portability", built / "libblockenv.a"], text=True)
    symbols = re.findall(r"^_*(\w+?)(?:_chk)? (\w)", listed, re.MULTILINE)
    assert [name for name, kind in symbols if kind in "bBdDC"] == []
    called = {name for name, kind in symbols if kind == "U"}
    plain = "blockenv_core_|mem|str|v?snprintf|calloc|free|(set|long)jmp|sqrt|floor|stack_chk|GLOBAL_OFFSET"
    assert "calloc" in called and [name for name in called if not re.match(plain, name)] == []


def test_exporting_again_touches_only_what_changed(tmp_path):
    output("export-c", tmp_path, "--game fit")
    times = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.*")}
    output("export-c", tmp_path, "--game fit --effort quick")
    assert [path.name for path in times if path.stat().st_mtime_ns != times[path]] == ["fit.blockenv"]
    assert (tmp_path / "fit.blockenv").read_bytes() == game_file(shipped_checkpoint("fit"), "quick")


def test_an_export_replaces_nothing_of_anothers(tmp_path):
    (tmp_path / "Makefile").write_text("mine")
    assert "Makefile exists and is not from an earlier export" in refusal("export-c", tmp_path, "--game fit")
    assert "is a file" in refusal("export-c", tmp_path / "Makefile", "--game fit")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
