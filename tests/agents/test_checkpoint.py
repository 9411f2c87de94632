import json
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from blockenv import Game
from blockenv.agents import hint, load
from blockenv.agents.checkpoint import LARGEST_FILE, Checkpoint, load_checkpoint, shipped_checkpoint
from blockenv.evaluation import measure_survival
from tests.agents.positions import drawn, random_checkpoint
from tests.odd_rules import ODD_RULES

ROOT = Path(__file__).parents[2]
PRESETS = sorted(path.stem for path in (ROOT / "blockenv" / "games").glob("*.toml"))
GOOD = random_checkpoint("fit").to_bytes()


def with_about(**changes):
    header = json.loads(GOOD[8 : 8 + int.from_bytes(GOOD[:8], "little")])
    about = json.loads(header["__metadata__"]["blockenv"]) | changes
    return safetensors.numpy.save(safetensors.numpy.load(GOOD), {"blockenv": json.dumps(about)})


def test_a_checkpoint_carries_its_rules_weights_and_record(tmp_path):
    saved = replace(random_checkpoint(ODD_RULES["six-wide-boxes"]), training={"seed": 7})
    saved.save(tmp_path / "agent.safetensors")
    agent = load(tmp_path / "agent.safetensors")
    assert (agent.rules, agent.checkpoint.digest) == (saved.rules, saved.digest)
    assert (agent.checkpoint.training, agent.checkpoint.search.thresholds) == ({"seed": 7}, (-3, -2))
    assert agent.checkpoint.points.costs == saved.points.costs


def test_a_file_of_format_1_gives_the_advice_that_it_always_gave():
    path = ROOT / "tests" / "samples" / "run-1-search" / "agent.safetensors"
    position = drawn("fit", ["#.......", "##....##", "###..###"], ["##/#.", None, None])
    advice = hint(position, agent=path, effort="deep")
    assert (advice.move, advice.risk) == ((0, 6, 4), 0.00019)
    assert load(f"ppo:{path}").act(position) == (0, 1, 1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "truncated"),
        (GOOD[:100], "truncated"),
        (GOOD[:-1], "truncated"),
        (GOOD[:-20] + b"\x01\x3f" + GOOD[-18:], "do not match their hash"),
        (safetensors.numpy.save({"weight": np.zeros(3)}), "not written by blockenv"),
        (with_about(format=4), "upgrade blockenv"),
        (with_about(features={"actor": ["x"], "critic": ["y"]}), "must read its features"),
        (
            with_about(features={"actor": ["luck"] * 37, "critic": ["filled"] * 37}),
            "no feature 'luck'.*upgrade",
        ),
        (with_about(stakes={"safe": {"price": -1}}), "not negative"),
        (with_about(features=3), "damaged"),
        (with_about(training=[]), "damaged"),
        (bytes(LARGEST_FILE + 1), "under 4 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, content, cause):
    (tmp_path / "bad.safetensors").write_bytes(content)
    with pytest.raises(ValueError, match=rf"bad\.safetensors.*{cause}"):
        load_checkpoint(tmp_path / "bad.safetensors")


def test_a_changed_byte_is_refused_or_leaves_the_weights_as_they_were():
    rng, digest, refused = np.random.default_rng(0), Checkpoint.from_bytes(GOOD).digest, 0
    for at in rng.integers(len(GOOD), size=300).tolist():
        try:
            assert Checkpoint.from_bytes(GOOD[:at] + bytes([GOOD[at] ^ 1]) + GOOD[at + 1 :]).digest == digest
        except ValueError:
            refused += 1
    assert refused > 250


def test_a_checkpoint_is_refused_for_a_game_that_plays_differently(tmp_path):
    (tmp_path / "fit.safetensors").write_bytes(GOOD)
    with pytest.raises(ValueError, match=r"other rules \(fit\): those given differ in pieces, weights, "):
        hint(Game("blast", 5000), agent=tmp_path / "fit.safetensors")
    with pytest.raises(ValueError, match=r"differ in line_bonus \(20, not 10\)\. Use"):
        load(tmp_path / "fit.safetensors", replace(Game("fit").rules, line_bonus=20))


@pytest.mark.parametrize("game", PRESETS)
def test_a_shipped_checkpoint_is_small_and_was_made_by_the_settings_beside_it(game):
    assert (ROOT / "checkpoints" / f"{game}.safetensors").stat().st_size < 300_000
    record, manual = shipped_checkpoint(game).training, (ROOT / "docs" / "training.md").read_text()
    while "command" in (record or {}):  # The general networks record none.
        assert record["command"].partition(" --out ")[0] in manual
        path = ROOT / record["command"].partition("--settings ")[2].split()[0]
        stated, used = tomllib.loads(path.read_text()), record["settings"]
        assert stated.pop("search", {}).items() <= used["search"].items()
        assert stated.items() <= used.items()
        record = record["parent"]


@pytest.mark.parametrize("game", PRESETS)
def test_each_shipped_agent_outlives_the_one_before(game):
    classic, ppo, searching = (
        measure_survival(name, game, moves, jobs=1).moves_per_death.value
        for name, moves in (("classic", 20_000), ("ppo", 20_000), ("hint", 6000))
    )
    assert 2 * classic < ppo
    assert ppo < searching or ppo == searching == float("inf")  # In some games, neither dies so soon.
