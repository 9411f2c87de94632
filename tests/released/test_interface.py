"""A program written against release 0.1.0 keeps working. Additions are allowed."""

import json

import pytest

from blockenv import Game, Move, Outcome
from blockenv.agents import hint
from blockenv.envs import symmetries
from tests.released.behaviour import SAMPLES
from tests.released.interface import broken_calls, examples, flags, names


def test_every_released_name_is_there_and_takes_the_same_calls():
    released, now = json.loads((SAMPLES / "names.json").read_text()), names()
    assert released.keys() - now.keys() == set()
    broken = {name: list(broken_calls(old, now[name] or [])) for name, old in released.items() if old}
    assert {name: reasons for name, reasons in broken.items() if reasons} == {}


def test_every_released_command_and_flag_is_read_as_it_was():
    released, now = json.loads((SAMPLES / "flags.json").read_text()), flags()
    assert {flag: now.get(flag) for flag in released} == released
    commands = {flag.split()[0] for flag in released}
    assert [f for f in now.keys() - released.keys() if f.split()[0] in commands and now[f]["required"]] == []


def test_released_tuples_unpack_to_as_many_parts():
    game = Game("fit", 1001)
    advice = hint(game)
    tuples = [advice.move, advice.alternatives[0], symmetries("fit")[0], game.play(advice.move)]
    assert isinstance(tuples[0], Move) and isinstance(tuples[-1], Outcome)
    assert [len([*each]) for each in (*tuples, examples()["Afterstates"])] == [3, 4, 3, 5, 7]


@pytest.mark.parametrize(
    ("new", "reasons"),
    [
        ("a b=1 c=2", []),
        ("a=0 b=1", []),
        ("a", ["b is gone"]),
        ("a c=2 b=1", ["b has moved"]),
        ("a b=2", ["b defaults to 2, not 1"]),
        ("a b=1 c", ["c is new and required"]),
    ],
)
def test_the_guard_tells_an_addition_from_a_break(new, reasons):
    def arguments(text):
        return [[word[0], "POSITIONAL_OR_KEYWORD", word[2:] or None] for word in text.split()]

    assert list(broken_calls(arguments("a b=1"), arguments(new))) == reasons
