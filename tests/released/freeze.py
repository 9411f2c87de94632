"""Make a release's samples: `python -m tests.released.freeze FOLDER`, with that release installed."""

import json
import pickle
import sys
from pathlib import Path
from unittest import mock

from blockenv import Game, Move, Piece, Position, load_rules
from blockenv.agents import hint, load
from blockenv.training import load_model
from tests.released.behaviour import chosen_action, facts, gist, play_on
from tests.released.interface import flags, names

PRESETS = ("fit", "puzzle", "blast", "tenten", "boxes")
OWN_RULES = {"name": "own", "size": 5, "par": 40, "pieces": [{"weight": 1, "pictures": ["#", "##", "##/#."]}]}


def played(game, board_number, moves):
    game = Game(game, board_number)
    play_on(game, moves)
    return game


def positions():
    """Early and late in careless games: full and partial trays, streaks, lost trays, and a strange piece."""
    found = []
    for number in range(1001, 1007):
        length = played("fit", number, 1000).moves
        found += [played("fit", number, moves).position for moves in (3, *range(length - 6, length + 1))]
    return [*found, Position("fit", found[0].board, ["#.#/.#./#.#", *found[0].tray[1:]])]


def things_to_pickle():
    games = [played(game, 1003, 10) for game in (*PRESETS, OWN_RULES)]
    over, streaking = played("fit", 1004, 1000), next(each for each in positions() if each.streak)
    parts = [part for game in games for part in (game.rules, game.position)]
    return [*games, over, *parts, streaking, games[0].rules.pieces[5], Piece("#.#/###"), Move(1, 2, 3)]


def write(path, entries):
    """One entry a line."""
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def freeze(folder):
    folder.mkdir(exist_ok=True)
    write(folder / "names.json", dict(sorted(names().items())))
    write(folder / "flags.json", flags())
    write(folder / "presets.json", {name: facts(load_rules(name)) for name in PRESETS})

    (folder / "things.pickle").write_bytes(content := pickle.dumps(things_to_pickle()))
    write(folder / "things.json", {str(n): facts(thing) for n, thing in enumerate(pickle.loads(content))})

    load("hint", "fit").checkpoint.save(folder / "fit.safetensors")
    model = load_model("fit")
    with mock.patch("stable_baselines3.common.save_util.get_system_info", return_value=({}, "")):
        model.save(folder / "afterstate-policy.zip")
    answers = {}
    for number, position in enumerate(positions()):
        form, advice = position.to_dict(), hint(position)
        policy = chosen_action(model, form) if advice and not position.approximate else None
        answers[str(number)] = {"position": form, "hint": gist(advice and advice.to_dict()), "policy": policy}
    write(folder / "answers.json", answers)


if __name__ == "__main__":
    freeze(Path(sys.argv[1]))
