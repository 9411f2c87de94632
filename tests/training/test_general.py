import itertools

import numpy as np

from benchmarks.borrowed import GAMES
from blockenv import load_rules
from blockenv.agents.checkpoint import Checkpoint, general_checkpoint
from blockenv.training.general.__main__ import train_general
from blockenv.training.general.games import made_up_games


def test_the_made_up_games_take_each_size_in_turn_and_are_not_the_benchmarks():
    games = list(itertools.islice(made_up_games(np.random.default_rng(0)), 7))
    assert [each.size for each in games] == [6, 7, 8, 9, 10, 11, 6]
    assert games[0].fingerprint == general_checkpoint().rules.fingerprint
    assert not {each.fingerprint for each in games} & {load_rules(each).fingerprint for each in GAMES}


def test_a_short_run_makes_a_file_like_the_shipped_one_and_each_round_changes_it():
    short, longer = (Checkpoint.from_bytes(train_general(2, rounds, 0).to_bytes()) for rounds in (1, 2))
    shipped = general_checkpoint()
    assert short.borrowed_from == shipped.borrowed_from == "general"
    assert short.search.risk.features == shipped.search.risk.features
    assert short.training["settings"]["search"] == shipped.training["settings"]["search"]
    assert not np.array_equal(short.search.risk.layers[0][0], longer.search.risk.layers[0][0])
