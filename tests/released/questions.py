"""Questions about the files that release 0.2.0 stored. Each takes their folder, and answers in JSON's types.

`freeze` recorded that release's answers, and `test_stored` puts the same questions to today's code.
"""

import csv
import json
import pickle
import re
import tempfile
import warnings
from functools import partial
from pathlib import Path

from sb3_contrib import MaskablePPO

from blockenv import Game, Position
from blockenv.agents import board_value, hint, load
from blockenv.evaluation import evaluate, read_report, write_report
from blockenv.training import load_model
from tests.command_line import output
from tests.released.behaviour import chosen_action, facts, play_on

PRESETS = ("fit", "puzzle", "blast", "combo", "boxes", "tenten")
CHECKPOINTS = ("trained", "borrowed", "exported")
MODELS = ("placement-policy", "afterstate-policy", "stock-policy")
SURVIVAL = "benchmark --game fit --agent hint --agent classic --survival 640 --jobs 1"


def positions(rules):
    """Return an early position of a careless game and its last six, with partial and lost trays."""
    game, seen = Game(rules, 1001), []
    while play_on(game, 1):
        seen.append(game.position)
    return [seen[2], *seen[-7:-1]]


def advice(rules, goal, agent=None, effort="normal"):
    return [_advice_fields(each) for each in hint(positions(rules), agent, effort, goal)]


def _advice_fields(advice):
    """Return the JSON form. Where `points` passes some points up, its reason is free to change."""
    fields, position = advice.to_dict(), advice.position
    points_now = {move: position.after(move)[1].points for move in position.legal_moves()}
    passes_up = points_now[advice.move] < max(points_now.values()) or any(
        other.points > advice.points for other in advice.alternatives
    )
    if advice.goal == "points" and passes_up:
        del fields["reason"]
    return fields


def checkpoint(name, folder):
    path, rules = folder / f"{name}.safetensors", folder / "mine.toml"
    games = [evaluate(f"{agent}:{path}", rules, [1001], 30, jobs=1) for agent in ("hint", "points", "ppo")]
    keeps_hash = name != "exported"  # An export's hash once covered a critic of zeros.
    return {
        "safe": advice(rules, "safe", path),
        "points": advice(rules, "points", path),
        "risks": [value.risk for value in board_value(positions(rules), "safe", path)],
        "games": [[each.weights_hash if keeps_hash else None, *each.games[0]] for each in games],
    }


def checkpoint_as_model(name, folder):
    model = load_model(folder / f"{name}.safetensors")
    return [chosen_action(model, position) for position in positions(folder / "mine.toml")]


def shipped(game, _folder):
    policy = load("ppo", game)
    return {
        "safe": advice(game, "safe"),
        "points": advice(game, "points"),
        "ppo": [policy.act(position) for position in positions(game)],
    }


def model(name, folder):
    # A zip holds its schedules as bytecode, which only the Python that wrote it can run.
    schedules = dict.fromkeys(("learning_rate", "lr_schedule", "clip_range"), 0.1)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Could not deserialize")
        loaded = MaskablePPO.load(folder / f"{name}.zip", device="cpu", custom_objects=schedules)
    # Moves on a nearly empty board tie, so which of them is played may differ between processors.
    played = evaluate(f"sb3:{folder / name}.zip", "fit", [1001], 3, jobs=1)
    return {
        "actions": [chosen_action(loaded, position) for position in positions("fit")],
        "as an agent": [played.weights_hash, played.illegal, played.moves],
    }


def report(suffix, folder):
    path = folder / f"report.{suffix}"
    table = [line.split() for line in output("compare", path).splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        write_report(read_report(path), again := Path(scratch, "again.csv"))
        rows = [*csv.DictReader(again.read_text("utf-8-sig").splitlines())]
    as_json = re.sub(r" With one run a side[^.]*\.", "", output("compare --json", path))  # A later caveat.
    return {
        "json": json.loads(as_json),
        "table": [row for row in table if row[1:] and "/" in row[1]],
        "csv": rows,
    }


def review(name, goal, folder):
    found = json.loads(output(f"review --json --top 3 --goal {goal}", folder / name))
    if goal == "points":  # `advice` checks those reasons that must stay.
        for each in [*(mistake["better"] for mistake in found["mistakes"]), found["last_tray"]["rescue"]]:
            (each or {}).pop("reason", None)
    return found


def pickles(folder):
    *things, resumed = pickle.loads((folder / "things.pickle").read_bytes())
    return [*map(facts, things), [play_on(resumed, 12), resumed.score]]  # A resumed game has no record.


def strange_piece(_folder):
    board = positions("fit")[1].board
    return _advice_fields(hint(Position("fit", board, ["#.#/.#./#.#", None, "##"], streak=2)))


QUESTIONS = {
    **{f"{name} checkpoint": partial(checkpoint, name) for name in CHECKPOINTS},
    **{f"{name} checkpoint as a model": partial(checkpoint_as_model, name) for name in CHECKPOINTS},
    **{f"shipped {game}": partial(shipped, game) for game in PRESETS},
    **{
        f"effort {effort}": lambda _, e=effort: advice("fit", "safe", effort=e)
        for effort in ("quick", "deep")
    },
    "untrained hint": lambda folder: advice(folder / "mine.toml", "safe"),
    "piece from outside the bag": strange_piece,
    **{name: partial(model, name) for name in MODELS},
    **{f"{suffix} report": partial(report, suffix) for suffix in ("json", "html")},
    "record of own rules": partial(review, "own-record.json", "safe"),
    **{
        f"{name} under {goal}": partial(review, name, goal)
        for name in ("record.json", "log.jsonl")
        for goal in ("safe", "points")
    },
    "pickles": pickles,
}
