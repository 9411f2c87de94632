import itertools

import numpy as np
import pytest

from benchmarks.borrowed import GAMES
from blockenv import Game, load_rules
from blockenv.agents import hint
from blockenv.agents.checkpoint import Checkpoint, general_checkpoint, load_checkpoint
from blockenv.agents.search.planner import as_records
from blockenv.agents.transfer import transfer
from blockenv.cli.app import main
from blockenv.training.general import made_up_games, train_general
from tests.agents.positions import network_inputs, random_positions, run_network
from tests.training.runs import tiny


def test_the_made_up_games_take_each_size_in_turn_and_are_not_the_benchmarks():
    games = list(itertools.islice(made_up_games(np.random.default_rng(0)), 7))
    assert [each.size for each in games] == [6, 7, 8, 9, 10, 11, 6]
    assert not {each.fingerprint for each in games} & {load_rules(each).fingerprint for each in GAMES}


def test_a_short_run_makes_a_file_like_the_shipped_one_and_each_round_changes_it():
    short, longer = (Checkpoint.from_bytes(train_general(2, rounds, 0).to_bytes()) for rounds in (1, 2))
    shipped = general_checkpoint()
    assert short.borrowed_from == shipped.borrowed_from == "general"
    assert transfer(short, shipped.rules).search.risk.features == shipped.search.risk.features
    assert short.training["settings"]["search"] == shipped.training["settings"]["search"]
    assert not np.array_equal(short.search.risk.layers[0][0], longer.search.risk.layers[0][0])


@pytest.mark.parametrize("pieces", ['["##", "###/#.."]', '["###"]'], ids=["two shapes", "one"])
def test_training_starts_from_the_general_risk_however_few_shapes_there_are(pieces, tmp_path):
    (tmp_path / "mine.toml").write_text(f"size = 6\npieces = {pieces}")
    rules, still = load_rules(tmp_path / "mine.toml"), ["search.learning_rate=0"]
    flags = {"game": tmp_path / "mine.toml", "rounds": 0, "search_rounds": 1, "settings": still}
    assert main(tiny(tmp_path / "run", "--from", "general", **flags)) == 0
    trained, positions = load_checkpoint(tmp_path / "run/latest.safetensors"), random_positions(rules, 20)
    ours, theirs = (
        run_network(risk, network_inputs(rules, risk, as_records(positions)[0]))[:, 0]
        for risk in (trained.search.risk, transfer(general_checkpoint(), rules).search.risk)
    )
    assert ours == pytest.approx(theirs, abs=0.1)


def test_training_goes_on_from_the_borrowed_networks_of_an_export(tmp_path):
    assert main(["export-web", str(tmp_path / "site"), "--game", str(GAMES[0])]) == 0
    (start,) = (tmp_path / "site").rglob("*.safetensors")
    assert main(tiny(tmp_path / "run", "--from", start, game=None, rounds=1, search_rounds=1)) == 0
    advice = hint(Game(GAMES[0], 10**9), tmp_path / "run/latest.safetensors")
    assert advice.risk > 0 and not advice.untrained
