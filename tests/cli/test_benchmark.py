import json
import os
import pty
import re
import signal
import sys
import time
from pathlib import Path

import pytest

from blockenv.agents import HintAgent
from blockenv.agents.checkpoint import shipped_checkpoint
from blockenv.evaluation import evaluate, read_report, reports
from tests.command_line import output, refusal, run, started
from tests.evaluation.sample_agents import counting_checkpoint, first_legal, played_out

AGENTS = "tests.evaluation.sample_agents"
CLASSIC = "benchmark --game puzzle --agent classic --jobs 1"
HANGS_AT_LAST = """
import os, time
def policy(position):
    with open("moves", "a") as moves:
        moves.write(f"{os.getpid():9}\\n")
    if os.path.getsize("moves") >= 10 * 3000:
        time.sleep(100)
    return position.legal_moves()[0]
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def results(*words):
    return json.loads(output(*words, "--json"))["results"]


def test_by_default_both_goals_play_beside_ppo_and_classic_in_both_games():
    found = results("benchmark --boards validation:2 --max-moves 6 --jobs 1")
    assert [(each["game"], each["agent"]) for each in found] == [
        (game, agent)
        for game in ("fit", "puzzle")
        for agent in ("hint", "points", "ppo", "classic")
        if agent != "points" or shipped_checkpoint(game).points
    ]
    assert all(bool(each["weights_hash"]) == (each["agent"] != "classic") for each in found)
    assert all((each["capped"], each["deaths"], each["moves"]) == (2, 0, 12) for each in found)


def test_a_checkpoint_plays_for_points_and_a_users_module_of_that_name_still_plays(monkeypatch):
    counting_checkpoint().save("mine.safetensors")
    Path("points.py").write_text(f"from {AGENTS} import first_legal")
    monkeypatch.setattr(sys, "path", list(sys.path))
    flags = "--agent points:mine.safetensors --agent points:first_legal --boards 1007 --max-moves 30 --jobs 1"
    found = results("benchmark --game fit", flags)
    del sys.modules["points"]
    agents = HintAgent(counting_checkpoint(), goal="points").act, first_legal
    assert [each["mean"] for each in found] == [played_out(act, "fit", 1007, 30).score for act in agents]


def test_the_short_answer_is_one_table_of_three_figures():
    assert [
        " ".join(line.split()) for line in output(CLASSIC, "--agent greedy").splitlines() if "a" in line
    ] == [
        "Block Puzzle (puzzle): boards 1-200, par 600, at most 1,000 moves a game",
        "agent boards at par mean score moves per death",
        "classic 95/200 777 104 (200 deaths)",
        "greedy 8/200 323 49.9 (200 deaths)",
    ]


@pytest.mark.parametrize("flags", ["--boards 7-9", "--survival 9 --first-board 1000000007"])
def test_the_first_illegal_move_is_shown_with_its_cause(flags):
    printed = output(f"benchmark --game fit --agent {AGENTS}:always_zero --jobs 1", flags)
    assert re.search(r"The first was on board \d*7, move 2: .* is illegal: slot 0 is empty", printed)


def test_the_details_have_each_figure_beside_the_published_row():
    rows = [line.split() for line in output(CLASSIC, "--agent greedy --details").splitlines()]
    scores, ends = (row for row in rows if row[:1] == ["classic"] and row[1] != "is")
    assert scores[1:7:2] == ["95/200", "777.3", "553.5"] and scores[2] == "(81-109)"
    assert ends[1:3] + ends[4:7] == ["20,826", "200", "0", "0", "104"]
    assert ["published", "92/200", "727", "571.5", "-"] in rows
    assert ["classic", "is", "better", "than", "greedy:"] in [row[:5] for row in rows]


def test_a_checkpoint_plays_its_own_game_at_the_effort_asked_for():
    counting_checkpoint().save("mine.safetensors")
    (found,) = results("benchmark --agent mine.safetensors --effort quick --boards 7 --max-moves 30")
    assert (found["game"], found["effort"]) == ("fit", "quick")
    assert found["mean"] == evaluate("mine.safetensors", boards=[7], max_moves=30, effort="quick").mean


def test_rules_of_ones_own_are_played_by_default_agents_and_have_no_par():
    Path("mine.toml").write_text('size = 6\npieces = ["##/##", "###"]')
    done = run("benchmark --game mine.toml --boards 1-3 --max-moves 9")
    assert "mine: boards 1-3, no par" in done.out and "\nhint " in done.out
    assert done.err.count("No agent is trained for mine") == 1
    assert "needs a par" in refusal("benchmark --game mine.toml --min-par 1")


def test_min_par_sets_the_exit_status():
    at_par = evaluate("classic", "puzzle", "1-10").reached_par
    assert run(CLASSIC, f"--boards 1-10 --min-par {at_par}").status == 0
    done = run(CLASSIC, f"--boards 1-10 --min-par {at_par + 1}")
    assert done.status == 1 and f"{at_par}/10" in done.out and f"short of {at_par + 1}" in done.err


def test_two_boards_are_too_few_to_call_an_agent_better():
    printed = output("benchmark --game fit --agent hint --agent ppo --boards 22-23 --max-moves 30 --details")
    assert "Too few boards" in printed and "better" not in printed


def test_games_that_differ_only_in_par_are_each_played_and_judged():
    Path("hard.toml").write_text(output("rules fit --toml").replace("par = 1000", "par = 5000"))
    done = run("benchmark --game fit --game hard.toml --agent classic --boards 1-30 --min-par 10 --jobs 1")
    assert done.status == 1 and "par 1,000" in done.out and "par 5,000" in done.out
    assert done.err.count("short of 10") == 1 and "reached par 5,000" in done.err


def test_agents_with_one_label_are_one_row_in_each_game_and_in_the_summary():
    command = (
        "benchmark --boards 1-20 --jobs 1 --agent a=classic --agent b=random --agent a=tips --agent a=greedy"
    )
    printed, report = output(command, "--out r.json"), json.loads(Path("r.json").read_text())
    rows = [line.split()[:2] for line in printed.splitlines()]
    assert rows.count(["a", "3"]) == rows.count(["b", "1"]) == 2 and "3 runs of a method" in printed
    ours = [each for each in report["results"] if each["label"] == "a"]
    assert [each["agent"] for each in ours] == ["classic", "tips", "greedy"] * 2
    assert report["methods"][0]["estimates"]["mean"]["value"] == pytest.approx(
        sum(each["mean"] for each in ours[:3]) / 3
    )
    middle = sorted(each["mean"] / each["par"] for each in ours)[1:-1]
    first, second = report["summary"]
    assert first["interquartile_mean"]["value"] == pytest.approx(sum(middle) / 4)
    assert f"{sum(middle) / 4:.2f}" in printed and (first["chance"], second["chance"]["value"]) == (None, 1)


def test_a_label_and_a_path_may_both_hold_an_equals_sign():
    Path("lr=0.1").mkdir()
    Path("lr=0.1/a.py").write_text(f"from {AGENTS} import first_legal as act")
    flags = "--agent lr=0.1/a.py:act --agent lr=0.1=lr=0.1/a.py:act --agent k=2=greedy"
    found = results("benchmark --game fit --boards 1 --jobs 1", flags)
    assert [(each["label"], each["agent"]) for each in found] == [
        (None, "lr=0.1/a.py:act"),
        ("lr=0.1", "lr=0.1/a.py:act"),
        ("k=2", "greedy"),
    ]


def test_survival_pools_a_labels_runs():
    printed = output("benchmark --game fit --survival 500 --agent a=random --agent a=greedy --out s.json")
    report = json.loads(Path("s.json").read_text())
    assert "a (2 runs) 1,000" in " ".join(printed.split())
    deaths = sum(each["deaths"] for each in report["survival"])
    assert report["methods"][0]["moves_per_death"]["value"] == 1000 / deaths


def test_a_designer_learns_which_game_is_hardest_what_a_weight_does_and_which_pieces_end_games():
    blast = output("rules blast --toml")
    Path("base.toml").write_text(blast)
    Path("hard.toml").write_text(blast.replace('"###/###/###", weight = 8', '"###/###/###", weight = 112'))
    flags = (
        "--game base.toml --game hard.toml --agent classic --boards 1-60 --jobs 1 --out r.json --out r.html"
    )
    printed = output("benchmark", flags)
    base, hard = read_report("r.json")
    (change,) = json.loads(Path("r.json").read_text())["changes"]
    assert (
        change["moves"]["value"] == pytest.approx((hard.moves - base.moves) / 60)
        and change["moves"]["high"] < 0
    )
    share = hard.last_pieces["###/###/###"] / sum(hard.last_pieces.values())
    for text in printed, re.sub("<[^>]*>", "", Path("r.html").read_text()):
        assert "Hardest for classic: hard." in text and f"{share:.1%} (50.0%)" in text


def test_three_casual_players_join_the_default_agents_when_rules_files_are_compared():
    Path("mine.toml").write_text(output("rules fit --toml").replace("par = 1000", "par = 900"))
    found = results("benchmark --game fit --game mine.toml --boards 1 --max-moves 3 --jobs 1")
    assert [each["agent"] for each in found[-4:]] == ["classic", "casual:3", "casual:6", "casual:9"]


def test_a_table_too_wide_for_the_terminal_is_halved_and_loses_no_figure(monkeypatch):
    command = "benchmark --game fit --game blast --agent classic --boards 1-20 --jobs 1 --details"
    wide = output(command)
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "70"}.items():
        monkeypatch.setenv(name, value)
    narrow = re.sub(r"\x1b\[[\d;]*m", "", output(command))
    assert max(map(len, narrow.splitlines())) <= 70 and narrow.count("mean score") == 1
    assert {word for word in wide.split() if "─" not in word} <= set(narrow.split())


def test_an_exception_is_one_message_and_the_finished_games_are_shown_and_saved():
    done = run(
        CLASSIC.replace("puzzle", "fit"), f"--agent {AGENTS}:raises_on_board_5 --boards 1-9 --out r.json"
    )
    assert done.status == 2 and "board 5, move 4: KeyError" in done.err and "Traceback" not in done.err
    assert "games counted: 4" in done.out
    assert [(len(each.games), each.complete) for each in read_report("r.json")] == [(9, True), (4, False)]


@pytest.mark.parametrize(
    ("stop", "flags"),
    [(signal.SIGINT, "--boards 1-500 --jobs 2"), (signal.SIGTERM, "--survival 1000000 --jobs 1")],
    ids=["ctrl-c", "sigterm"],
)
def test_a_signal_keeps_what_was_played_and_leaves_no_worker_behind(stop, flags):
    Path("slow.py").write_text(HANGS_AT_LAST)
    moves = Path("moves")
    with started("benchmark --game fit --agent slow.py:policy --out kept.json", flags) as process:
        while not moves.exists() or len(moves.read_text().split()) < 3000:
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.1)
        os.killpg(process.pid, stop)
        out, err = process.communicate(timeout=60)
    assert (process.returncode, err) == (128 + stop, "Interrupted. Whatever was finished is kept.\n")
    report = json.loads(Path("kept.json").read_text())
    assert "stopped early" in out and (report.get("results") or report["survival"])[0]["moves"] > 0
    for worker in set(moves.read_text().split()):
        with pytest.raises(ProcessLookupError):
            os.kill(int(worker), 0)


def test_a_terminal_gets_a_progress_bar_on_standard_error():
    screen, terminal = pty.openpty()
    with started(
        CLASSIC, "--boards 1-20 --json", stderr=terminal, env=os.environ | {"TERM": "xterm"}
    ) as process:
        assert json.loads(process.communicate(timeout=120)[0])["format"] == 1
    assert b"classic on puzzle" in os.read(screen, 4096)
    os.close(screen), os.close(terminal)


def test_survival_gives_moves_per_death_with_its_interval():
    assert "classic 2,000 11 182 (102-364) 7.83" in " ".join(output(CLASSIC, "--survival 2000").split())
    (count,) = json.loads(output(CLASSIC, "--survival 9000 --deaths 1 --first-board 2000000000 --json"))[
        "survival"
    ]
    assert (count["moves"], count["stopped_by"], count["first_board"]) == (1000, "deaths", 2 * 10**9)


def test_a_survival_count_is_saved_while_it_grows(monkeypatch):
    monkeypatch.setattr(reports, "SECONDS_BETWEEN_SAVES", 0)
    Path("spy.py").write_text(
        "import os, shutil\n"
        "def act(position):\n"
        "    if os.path.exists('count.json') and not os.path.exists('seen.json'):\n"
        "        shutil.copy('count.json', 'seen.json')\n"
        "    return position.legal_moves()[0]"
    )
    output("benchmark --game fit --agent spy.py:act --survival 2000 --jobs 1 --out count.json")
    seen, final = (json.loads(Path(name).read_text())["survival"][0] for name in ("seen.json", "count.json"))
    assert (seen["moves"], seen["stopped_by"], final["moves"]) == (1000, None, 2000)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--game tetris", "choose from fit, puzzle"),
        ("--agent best", "choose from random, greedy"),
        ("--agent model.zip", "sb3:model.zip"),
        ("--agent absent.safetensors", "no checkpoint at absent.safetensors"),
        ("--boards 0", "board number must be"),
        ("--effort huge", "'quick', 'normal', 'deep'"),
        ("--out report.doc", "must end in .json, .csv, .html, .md, .tex, .svg, .pdf or .png"),
        ("--agent casual:10", "casual:0 to casual:9"),
        ("--agent =classic", "write a label and a name"),
        ("--agent ours=", "write a label and a name"),
        ("--out absent/report.json", "folder that exists"),
        ("--survival 9 --out report.html", "must end in .json"),
        ("--survival 9 --boards 1-5", "--boards does not go with --survival"),
        ("--deaths 5", "--deaths needs --survival"),
        ("--cluster= --jobs 2", "--jobs does not go with --cluster"),
    ],
)
def test_bad_input_is_refused_before_any_game(flags, cause):
    assert cause in refusal("benchmark", flags)
