import tomllib

import pytest

from blockenv import load_rules
from blockenv.cli.app import main
from blockenv.formats.rules_file import preset_file
from blockenv.rules import PRESETS


def test_with_no_game_it_lists_the_presets(capsys):
    assert main(["rules"]) == 0
    assert tuple(line.split()[0] for line in capsys.readouterr().out.splitlines()[1:]) == PRESETS


def test_it_draws_a_files_bag_with_ids_and_shares(tmp_path, capsys):
    path = tmp_path / "mine.toml"
    path.write_text('size = 7\npieces = [{ picture = "#", weight = 3 }, ".#/##"]')
    assert main(["rules", str(path)]) == 0
    assert capsys.readouterr().out.splitlines()[-3:] == [
        "  0: 75.0%     1: 25.0%",
        "  #            . #",
        "               # #",
    ]


def test_it_shows_the_scoring_the_dealing_and_the_start(tmp_path, capsys):
    path = tmp_path / "mine.toml"
    level = f'redeals = 3\nredeal_until = "all-fit"\nstart = {["##......"] + ["........"] * 7}\n'
    path.write_text(level + preset_file("combo").read_text())
    assert main(["rules", str(path)]) == 0
    output = capsys.readouterr().out
    for part in "10, 20, 60, 120, 200, 300", "survives: 2, plus 1", "all pieces fit", "# # . . . . . .":
        assert part in output


@pytest.mark.parametrize("game", PRESETS)
def test_a_presets_file_can_be_copied_and_its_measured_par_is_its_own(game, tmp_path, capsys):
    path = tmp_path / "mine.toml"
    assert main(["rules", game, "--toml"]) == 0
    path.write_text(capsys.readouterr().out)
    assert main(["rules", str(path), "--measure-par"]) == 0
    output = capsys.readouterr().out
    assert f"plays as {game}" in output
    assert tomllib.loads(output.splitlines()[-1]) == {"par": load_rules(game).par}


def test_a_game_too_short_for_hundreds_gets_its_median_as_par(tmp_path, capsys):
    (tmp_path / "mine.toml").write_text('size = 5\npieces = ["###/###/###"]')
    assert main(["rules", str(tmp_path / "mine.toml"), "--measure-par"]) == 0
    assert tomllib.loads(capsys.readouterr().out.splitlines()[-1]) == {"par": 9}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["mine.toml"], "mine.toml: pieces, entry 1: weight must be"),
        (["tetris"], "choose from fit, puzzle"),
        (["--measure-par"], "needs a game"),
        (["mine.toml", "--toml"], "only a preset's file"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.toml").write_text('size = 7\npieces = [{ picture = "#", weight = -1 }]')
    assert main(["rules", *arguments]) == 2
    output = capsys.readouterr()
    assert output.out == "" and output.err.count("\n") == 1 and cause in output.err


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"###/###/###", weight = 8', '"###/###/###", weight = 0', "Par 500 is far below"),
        ("size = 8", "size = 7", "Par 500 is far above"),
        ("par = 500", "par = 5000", "Par 5,000 is far above"),
        ("par = 500", "par = 510", None),
    ],
)
def test_it_says_when_a_copied_par_no_longer_fits(old, new, words, tmp_path, capsys):
    (tmp_path / "mine.toml").write_text(preset_file("blast").read_text().replace(old, new))
    assert main(["rules", str(tmp_path / "mine.toml")]) == 0
    output = capsys.readouterr().out
    assert words in output and "\npar = " in output if words else "median" not in output
