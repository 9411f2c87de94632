"""The functions that the core exports, and the records that they take."""

from collections.abc import Callable
from typing import Any

import numpy as np

from blockenv.agents.hint_agent import PLANS_COMPARED
from blockenv.agents.reasons import FACTS, find_facts
from blockenv.agents.search.beam import SWEEP, WORKSPACE, plan_trays
from blockenv.agents.search.exhaustive import explore
from blockenv.agents.search.features.block import BLOCK, STATE
from blockenv.agents.search.features.catalog import write_features
from blockenv.agents.search.features.geometry import GEOMETRY, complete_geometry
from blockenv.agents.search.network import NETWORK
from blockenv.agents.search.top_k import PLAN
from blockenv.agents.search.value import COSTS, planned_streak
from blockenv.engine.records import PIECE, RULES, Record, complete_piece, complete_rules

# Kernels take arrays, so even a single record is kept as an array of one.
_FIELDS: dict[str, Any] = {
    "game": [("rules", RULES, (1,)), ("geometry", GEOMETRY, (1,))],
    "search": [("networks", NETWORK, (4,)), ("stakes", COSTS, (1,)), ("sweeps", SWEEP, (3,))],
    "scratch": [("workspace", WORKSPACE, (1,)), ("actions", np.int64, (3,))],
    "question": [("state", STATE, (1,)), ("tray", PIECE, (1, 3)), ("most", np.int64), ("follow", np.int64)],
    "answer": [
        ("plans", PLAN, (1, PLANS_COMPARED)),
        ("followed", PLAN, (1,)),
        ("facts", FACTS, (1,)),  # of the plan that is followed
        ("partial", np.int64, (2,)),  # for a lost tray, the actions that score most, or -1
    ],
    "streak": [("streak", np.int64)],
}
RECORDS = {name: np.dtype(fields, align=True) for name, fields in _FIELDS.items()}


def prepare(game: Record) -> None:
    """Work out the rest of the rules, and their geometry."""
    complete_rules(game.rules[0])
    complete_geometry(game.rules[0], game.geometry[0])


def plan(game: Record, search: Record, scratch: Record, question: Record, answer: Record) -> None:
    """Fill in a zeroed answer with the `most` best plans and, if `follow` is 1, with the rest."""
    state, tray, followed = question.state[0], question.tray[0], answer.followed[: question.follow]
    for slot in range(3):
        complete_piece(tray[slot], game.rules[0].size)
    plan_trays(
        game.rules,
        game.geometry,
        search.networks,
        search.stakes,
        search.sweeps,
        scratch.workspace,
        question.state,
        question.tray,
        answer.plans[:, : question.most],
        followed,
    )
    streak, grace = state.streak + 0, state.grace + 0  # Widened to 64 bits.
    answer.partial[0] = answer.partial[1] = -1
    if question.follow and followed[0].length:
        actions = scratch.actions[: followed[0].length]
        for step in range(len(actions)):
            actions[step] = followed[0].actions[step]
        find_facts(game.rules, state.board, tray, streak, grace, actions, answer.facts)
    elif question.follow:
        explore(game.rules, state.board, tray, streak, grace, answer.partial)


def plan_streak(game: Record, streak: Record) -> None:
    """Change a streak to the one that plans are scored from."""
    streak.streak = planned_streak(game.rules[0], streak.streak)


ENTRIES: dict[Callable[..., None], tuple[str, ...]] = {
    entry: entry.__code__.co_varnames[: entry.__code__.co_argcount] for entry in (prepare, plan, plan_streak)
}
"""Each function's arguments are named after their `RECORDS`."""

SHARED = write_features, (RULES, GEOMETRY, BLOCK)
