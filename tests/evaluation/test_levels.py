"""Levels and long streaks, from the benchmark to a replay."""

import dataclasses
import json

import numpy as np
import pytest

from blockenv import Game, Position, load_rules
from blockenv.cli.app import main
from blockenv.evaluation import BatchPolicy, evaluate, measure_survival
from blockenv.formats.rules_file import preset_file
from blockenv.observations import LAYOUTS

LEVEL = dataclasses.replace(load_rules("blast"), name="level", start=["#.#.#.#.", ".#.#.#.#"] * 4)
BOARDS = range(1001, 1031)
DEAD_AT_ONCE = [number for number in BOARDS if Game(LEVEL, number).over]


@pytest.mark.parametrize(
    "agent", ["classic", BatchPolicy(lambda _, masks: masks.argmax(axis=1))], ids=["alone", "batch"]
)
def test_a_dead_first_tray_counts_as_a_death_in_no_moves(agent):
    result = evaluate(agent, LEVEL, boards=BOARDS, jobs=1)
    assert [game.board_number for game in result.games if not game.moves] == DEAD_AT_ONCE != []
    assert result.deaths == len(BOARDS)


def test_survival_counts_those_deaths_too():
    survival = measure_survival("classic", LEVEL, moves=100, jobs=1)
    assert survival.moves == 100 and survival.deaths > 50


@pytest.mark.parametrize("number", [DEAD_AT_ONCE[0], min({*BOARDS} - {*DEAD_AT_ONCE})])
def test_a_levels_record_replays_from_its_start(number, tmp_path, capsys):
    rules, path = tmp_path / "level.toml", tmp_path / "game.json"
    rules.write_text(f"start = {list(LEVEL.start)}\n{preset_file('blast').read_text()}")
    watch = [
        "watch",
        "--game",
        str(rules),
        "--agent",
        "classic",
        "--board",
        str(number),
        "--record",
        str(path),
    ]
    assert main(watch) == 0
    capsys.readouterr()
    game = Game(LEVEL, number)
    for action in json.loads(path.read_text())["actions"]:
        game.play(action)
    assert main(["replay", str(path)]) == 0
    assert f"game over after {game.moves} move" in (output := capsys.readouterr().out)
    assert Position.parse(output[output.index("game over") :], LEVEL) == game.position


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_batch_policy_sees_a_long_streak_and_its_grace(layout):
    position = Position("combo", ["........"] * 8, [0, 1, 2], streak=300, grace=3)

    def policy(batch, masks):
        one = {key: part[0] for key, part in batch.items()} if layout == "dict" else batch[0]
        assert Position.from_observation("combo", one) == position
        return np.array([7])

    assert BatchPolicy(policy, layout).act(position) == 7
