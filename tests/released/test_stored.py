"""What users stored with a release opens, and gives the answers that it gave then."""

import csv
import json
import operator
import pickle
import shutil

import pytest
from sb3_contrib import MaskablePPO

from blockenv import Game, Position, load_rules
from blockenv.agents import board_value, hint, load
from blockenv.training import load_model
from tests.command_line import output
from tests.released.behaviour import LATER_SAMPLES, SAMPLES, chosen_action, facts, gist
from tests.released.questions import CHECKPOINTS, QUESTIONS, SURVIVAL, positions


def read(path):
    return json.loads(path.read_text("utf-8"))


CHOICES = {"slot", "row", "col", "action", "cells", "plan", "points", "risk", "alternatives", "reason"}
"""What an advice holds of the search's choice, which a stronger release may make otherwise."""
HINTS_OWN = {"ppo", "mistakes", "games"}
"""The same for the shipped policy's moves, a review's mistakes, and the games that a checkpoint plays."""


def assert_same(now, then, where="the answer"):
    """Compare as JSON. `now` may have more keys, and its floats may differ in their last bits."""
    if isinstance(then, dict):
        assert now.keys() >= then.keys(), where
        for key in then.keys() - (CHOICES if "whole" in then else HINTS_OWN):
            assert_same(now[key], then[key], f"{where}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for index, pair in enumerate(zip(now, then, strict=True)):
            assert_same(*pair, f"{where}[{index}]")
    else:
        assert now == (pytest.approx(then, rel=1e-9) if isinstance(then, float) else then), where


class TestRelease020:
    answers = read(LATER_SAMPLES / "answers.json")

    @pytest.mark.parametrize("question", answers)
    def test_a_question_gets_the_released_answer(self, question):
        assert_same(QUESTIONS[question](LATER_SAMPLES), self.answers[question])

    @pytest.mark.parametrize("name", CHECKPOINTS)
    def test_a_checkpoint_saved_again_gives_the_same_answers(self, name, tmp_path):
        load(LATER_SAMPLES / f"{name}.safetensors").checkpoint.save(tmp_path / f"{name}.safetensors")
        shutil.copy(LATER_SAMPLES / "mine.toml", tmp_path)
        assert_same(QUESTIONS[f"{name} checkpoint"](tmp_path), self.answers[f"{name} checkpoint"])

    @pytest.mark.parametrize("goal", ["safe", "points"])
    def test_a_checkpoint_gives_each_released_plan_its_released_risk(self, goal):
        path, rules = LATER_SAMPLES / "trained.safetensors", LATER_SAMPLES / "mine.toml"
        whole = [
            pair
            for pair in zip(positions(rules), self.answers["trained checkpoint"][goal], strict=True)
            if pair[1]["whole"]
        ]
        for position, advice in whole:
            for move in advice["plan"]:
                position = position.after(move["action"])[0]
            assert board_value(position, goal, path).risk == advice["risk"]
        assert len(whole) > 3

    @pytest.mark.parametrize("name", CHECKPOINTS)
    def test_a_checkpoint_keeps_its_hash_and_its_policys_game(self, name):
        question = f"{name} checkpoint"
        assert QUESTIONS[question](LATER_SAMPLES)["games"][2] == self.answers[question]["games"][2]

    def test_a_report_converts_to_the_released_csv(self):
        rows = csv.DictReader((LATER_SAMPLES / "report.csv").read_text("utf-8-sig").splitlines())
        assert_same(QUESTIONS["json report"](LATER_SAMPLES)["csv"], list(rows))

    def test_a_survival_file_is_written_with_the_released_keys_and_figures(self, tmp_path):
        output(SURVIVAL, "--out", tmp_path / "survival.json")
        now, then = read(tmp_path / "survival.json"), read(LATER_SAMPLES / "survival.json")
        for row in [*now["survival"], *then["survival"]]:
            for varies in ("cpu_seconds", "seconds_per_tray", "version"):
                del row[varies]
            for improves in ("points", "points_per_move", "weights_hash") if row["agent"] == "hint" else ():
                del row[improves]
        assert_same(now, then)


class TestRelease010:
    presets = read(SAMPLES / "presets.json")
    answers = tuple(read(SAMPLES / "answers.json").values())
    checkpoint = SAMPLES / "fit.safetensors"

    @pytest.mark.parametrize("name", presets)
    def test_a_preset_keeps_its_fingerprint_par_deals_and_scoring(self, name):
        assert facts(load_rules(name)) == self.presets[name]

    def test_pickled_rules_pieces_positions_moves_and_games_play_on_identically(self):
        things = pickle.loads((SAMPLES / "things.pickle").read_bytes())
        assert {type(thing).__name__ for thing in things} == {"Rules", "Piece", "Position", "Move", "Game"}
        for game in (thing for thing in things if isinstance(thing, Game)):
            replayed = Game(game.rules, game.board_number)
            for action in game.actions:
                replayed.play(action)
            assert (game.position, game.score) == (replayed.position, replayed.score)
        assert [facts(thing) for thing in things] == list(read(SAMPLES / "things.json").values())

    def test_a_checkpoint_gives_nearly_the_same_advice_and_again_once_saved(self, tmp_path):
        load(self.checkpoint).checkpoint.save(tmp_path / "again.safetensors")
        for path in (self.checkpoint, tmp_path / "again.safetensors"):
            advice = [hint(Position.from_dict(answer["position"]), path) for answer in self.answers]
            now, then = (
                [gist(each and each.to_dict()) for each in advice],
                [each["hint"] for each in self.answers],
            )
            assert_same(now, then)
            assert sum(map(operator.eq, now, then)) > 0.8 * len(then)
            assert {each and each.whole for each in advice} == {True, False, None}

    def test_an_afterstate_policy_picks_the_same_actions_from_a_zip_and_from_a_checkpoint(self):
        playable = [answer for answer in self.answers if answer["policy"] is not None]
        for model in (MaskablePPO.load(SAMPLES / "afterstate-policy.zip"), load_model(self.checkpoint)):
            chosen = [chosen_action(model, Position.from_dict(answer["position"])) for answer in playable]
            assert chosen == [answer["policy"] for answer in playable]
