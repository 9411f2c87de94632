"""A benchmark's results outlast kills, crashes, bad destinations and unruly agents."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from blockenv.evaluation import read_report
from tests.command_line import output, refusal, run, started

AGENTS = "tests.evaluation.sample_agents"
CLASSIC = "benchmark --game fit --boards 1-9 --agent classic"
UNRULY = """
import atexit, ctypes, os, sys
os.chdir("elsewhere")
atexit.register(print, "goodbye")
def policy(position):
    print("hm")
    os.write(1, b"hm")
    sys.__stdout__.write("hm")
    ctypes.CDLL(None).printf(b"hm")
    return position.legal_moves()[0]
"""
COMPILED = """
import numba, numpy
@numba.njit(cache=True)
def first(mask):
    return mask.argmax()
def policy(position):
    return int(first(numpy.array(position.action_mask, bool)))
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(path):
    return [(len(each.games), each.complete) for each in read_report(path)]


def test_a_kill_keeps_the_agents_that_had_finished():
    Path("hangs.py").write_text("import time\ndef policy(_):\n    open('hanging', 'w')\n    time.sleep(100)")
    with started(CLASSIC, "--agent hangs.py:policy --jobs 1 --out r.json") as process:
        while not Path("hanging").exists():
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.05)
    assert saved("r.json") == [(9, True)]


def test_an_agent_that_ends_its_process_is_an_error_and_leaves_a_report():
    done = run(CLASSIC, f"--agent {AGENTS}:crashes_on_board_5 --out r.json")
    assert done.status == 2 and "the agent crashed it" in done.err and saved("r.json")[0] == (9, True)


def test_only_a_finished_run_replaces_an_earlier_report():
    output(CLASSIC, "--out r.json")
    done = run(CLASSIC, f"--agent {AGENTS}:raises_on_board_5 --jobs 1 --out r.json")
    assert done.status == 2 and "r.partial.json" in done.err
    assert (saved("r.json"), saved("r.partial.json")) == ([(9, True)], [(9, True), (4, False)])

    done = run(CLASSIC, "--agent greedy --out r.json")
    assert (done.status, done.err, saved("r.json")) == (0, "", [(9, True)] * 2)
    assert [path.name for path in Path().iterdir()] == ["r.json"]


def test_a_destination_that_cannot_be_written_is_refused_before_any_game():
    Path("link.json").symlink_to("absent/r.json")
    Path("folder.json").mkdir()
    for name in "link.json", "folder.json", "r" * 300 + ".json":
        assert f"cannot write {name}" in refusal(CLASSIC, "--out", name)


def test_a_destination_that_fails_later_does_not_cost_the_others():
    Path("gone").mkdir()
    Path("tidy.py").write_text(f"import os\nos.rmdir('gone')\nfrom {AGENTS} import first_legal")
    done = run(CLASSIC, "--agent tidy.py:first_legal --jobs 1 --out gone/r.json --out r.json")
    assert done.status == 2 and "gone/r.json: No such file" in done.err
    assert "classic" in done.out and saved("r.json") == [(9, True)] * 2


def test_an_agent_that_prints_by_any_means_and_changes_folder_spoils_nothing():
    Path("elsewhere").mkdir()
    Path("unruly.py").write_text(UNRULY)
    Path("next.py").write_text(f"from {AGENTS} import first_legal")
    flags = "--agent unruly.py:policy --agent next.py:first_legal --jobs 1 --json --out r.json"
    with started(CLASSIC, flags, env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}) as process:
        out, err = process.communicate(timeout=120)
    assert json.loads(out) == json.loads(Path("r.json").read_text()) and "goodbye" in err
    assert saved("r.json") == [(9, True)] * 3


def test_an_agents_own_script_can_use_the_numba_cache_that_a_benchmark_filled():
    Path("compiled_agent.py").write_text(COMPILED)
    output("benchmark --game fit --boards 1 --jobs 1 --agent compiled_agent.py:policy")
    script = "from compiled_agent import *; first(numpy.ones(3, bool)); print(len(first.stats.cache_hits))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "1\n"
