"""Advice for positions of any game, and the stream that answers one JSON position a line."""

import codecs
import functools
import io
import json
from collections.abc import Iterator, Mapping
from typing import Any, TextIO, cast

from blockenv.agents import Advice, HintAgent, load
from blockenv.agents.hint_agent import check_effort, check_goal
from blockenv.agents.registry import NAMES
from blockenv.evaluation.user_agents import is_users
from blockenv.files import decode_text, parse_json
from blockenv.formats.position_text import LARGEST_POSITION
from blockenv.position import Position
from blockenv.rules import Rules, RulesSource, load_rules

_AGENT_FOR = {"safe": "hint", "points": "points"}


class Adviser:
    """The shipped hint of whichever game is asked about, or one checkpoint's.

    Attributes:
        rules: for positions that name no game; None leaves that to their size.
        goal: for questions that name none. By default `safe`, unless the agent is `points` or `points:PATH`.
    """

    def __init__(
        self,
        agent: str = "hint",
        game: RulesSource | None = None,
        effort: str = "normal",
        goal: str | None = None,
    ) -> None:
        kind, colon, path = agent.partition(":")
        if kind not in _AGENT_FOR.values():
            if agent in NAMES or agent.startswith("ppo:") or is_users(agent):
                raise ValueError(f"{agent} plays but gives no advice; use hint, or a checkpoint's path")
            kind, colon, path = "hint", ":", agent
        self._checkpoint, self._effort = colon + path, effort
        self.goal = ("points" if kind == "points" else "safe") if goal is None else goal
        check_effort(effort)
        check_goal(self.goal)
        self.rules = None if game is None else load_rules(game)
        self.agent_for = functools.lru_cache(maxsize=16)(self._load)
        if self._checkpoint or self.rules:  # A mistake shows now, and not with each position.
            own = self.agent_for(self.rules, self.goal).rules
            self.rules = self.rules or own

    def advise(self, position: Position, goal: str | None = None) -> Advice | None:
        """The advice, or None if no move is legal."""
        goal = self.goal if goal is None else goal
        check_goal(goal)
        return self.agent_for(position.rules, goal).advise(position)

    def _load(self, rules: Rules | None, goal: str) -> HintAgent:
        return cast(HintAgent, load(_AGENT_FOR[goal] + self._checkpoint, rules, effort=self._effort))


def answer_stream(adviser: Adviser, requests: io.BufferedReader, answers: TextIO) -> None:
    """Write one line for each line read, at once, until the input ends. Blank lines are passed over."""
    for line in _lines(requests):
        answers.write(json.dumps(_answer(adviser, line)) + "\n")
        answers.flush()


def _lines(requests: io.BufferedReader) -> Iterator[str]:
    """Each line, cut off just past the limit, so that an endless one costs no memory."""
    wide = requests.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    text = io.TextIOWrapper(requests, "utf-16" if wide else "utf-8-sig", errors="replace")
    while line := text.readline(LARGEST_POSITION + 1):
        if line.strip():
            yield line.removesuffix("\n")
        while line and not line.endswith("\n"):
            line = text.readline(LARGEST_POSITION)


def _answer(adviser: Adviser, line: str) -> dict[str, Any]:
    answer: dict[str, Any] = {"id": None}
    goal = None
    try:
        request = parse_json(decode_text(line, limit=LARGEST_POSITION, what="line"), what="line")
        if isinstance(request, Mapping):
            answer["id"] = _echo(request.get("id"))
            goal = {key.strip().lower(): value for key, value in request.items()}.get("goal")
            request = request.get("position", request)
        advice = adviser.advise(Position.from_dict(request, adviser.rules), goal)
    except (ValueError, OSError) as error:
        return answer | {"error": str(error)}
    return answer | {"advice": advice and advice.to_dict()}


def _echo(value: object) -> object:
    """Python reads more than JSON allows, such as NaN, and the other side could not read that back."""
    try:
        json.dumps([[value]], allow_nan=False)
    except (ValueError, RecursionError):
        raise ValueError("the id cannot be echoed as JSON; use a string or a finite number") from None
    return value
