"""Settings: their budgets, their files and their limits."""

import re

import numpy as np
import pytest

from blockenv.training import SearchSettings, TrainingSettings
from blockenv.training.settings import gather_settings, settings_as_toml

FILE = "seed = 3\nsteps = 2e6\nactor_widths = [32, 16]\n\n[search]\ntrays = 2\nreuse = 5\n"


@pytest.mark.parametrize(
    ("given", "ppo", "search"),
    [
        ({}, (1_000_000, None), (200, None)),
        ({"steps": 50_000}, (50_000, None), (10, None)),
        ({"steps": 0}, (0, None), (200, None)),
        ({"search_rounds": 7}, (1_000_000, None), (7, None)),
        ({"minutes": 10}, (None, 2.5), (None, 10)),
        ({"minutes": 45}, (None, 5), (None, 45)),
        ({"minutes": 10, "search_rounds": 0}, (None, 10), (0, 10)),
        ({"minutes": 10, "steps": 9}, (9, 10), (None, 10)),
    ],
)
def test_the_budgets_follow_from_what_is_given_and_survive_a_settings_file(given, ppo, search, tmp_path):
    settings = TrainingSettings(**given)
    (tmp_path / "settings.toml").write_text(settings_as_toml(settings.with_budgets_stated()))
    for each in (settings, gather_settings(tmp_path / "settings.toml")):
        assert (each.ppo_budget, each.search_budget) == (ppo, search)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_flags_override_assignments_which_override_a_file_however_it_was_saved(encoding, tmp_path):
    (tmp_path / "mine.toml").write_text(FILE, encoding, newline="\r\n")
    settings = gather_settings(tmp_path / "mine.toml", ["seed=4", "search.trays=8"], seed=5, steps=None)
    search = SearchSettings(trays=8, reuse=5)
    assert settings == TrainingSettings(seed=5, steps=2_000_000, actor_widths=(32, 16), search=search)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("epocs = 3", "unknown key 'epocs'; did you mean 'epochs'?"),
        ("search.tray = 3", "did you mean 'search.trays'?"),
        ("search = 3", "search must be a table"),
        ('game = "fit"', "give it on the command line, as --game"),
        ("epochs = 1.5", "epochs cannot be 1.5. Expected `int`"),
        ("epochs = true", "epochs cannot be True"),
        ('discount = "0,9"', "discount cannot be '0,9'"),
        ("steps = inf", "steps cannot be inf"),
        ("search.boards = 1", "search.boards cannot be 1. Expected `int` >= 16"),
        ("actor_widths = [50]", "a multiple of 8"),
        ("actor_widths = 64", "Expected `array`"),
        ("games = 60000\nround_moves = 4000", "games × round_moves × shortlist must be at most"),
        ("batch_size = 8191", "a last batch of one move"),
        ("steps = 0\nsearch_rounds = 0", "skip both stages"),
        ("discount = 0,9", "is not valid TOML"),
        ("", "holds no settings"),
        ("format = 2", "has format 2"),
        pytest.param("a = " + "[" * 9000, "nested too deeply", id="deep"),
        pytest.param("#" * 70_000, "over the limit of 64 KB", id="huge"),
    ],
)
def test_a_mistake_in_a_file_names_the_key_and_the_cause(text, cause, tmp_path):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(ValueError, match=re.escape(cause)):
        gather_settings(tmp_path / "mine.toml")


@pytest.mark.parametrize("text", ["epochs", "epochs=three", ""])
def test_an_assignment_needs_a_name_and_a_value(text):
    with pytest.raises(ValueError, match="--set takes a name and a number"):
        gather_settings(None, [text])


def test_numpys_numbers_are_settings_too():
    settings = TrainingSettings(seed=np.int64(3), discount=np.float32(0.5))
    assert "seed = 3\n" in settings_as_toml(settings) and settings.discount == 0.5
