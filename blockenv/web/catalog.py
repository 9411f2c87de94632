"""Which games a site offers, and the checkpoint behind each one's hint button."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from blockenv.rules import Rules, RulesSource, load_rules

if TYPE_CHECKING:
    from blockenv.agents.checkpoint import Checkpoint

_USUAL_GAMES = ("fit", "puzzle")


class Listing(NamedTuple):
    """One game of a site."""

    rules: Rules
    checkpoint: "Checkpoint"


def list_games(games: Sequence[RulesSource], agents: Sequence[str | os.PathLike[str]]) -> list[Listing]:
    """Pair each game with the agent whose rules play the same, or else with a shipped or borrowed one."""
    from blockenv.agents.transfer import checkpoint_for

    wanted = list(dict.fromkeys(load_rules(game) for game in games))
    own: dict[Rules, Checkpoint] = {}
    for agent in [os.fspath(each) for each in agents]:
        if agent == "hint":
            continue
        checkpoint = _read_agent(agent)
        if wanted and checkpoint.rules not in wanted:
            meant = min(wanted, key=lambda rules: rules.name != checkpoint.rules.name)
            _read_agent(agent, meant)  # Raises, and says what differs.
        if own.setdefault(checkpoint.rules, checkpoint) is not checkpoint:
            raise ValueError(f"two agents are for {checkpoint.rules.name}; give each game one")
    return [
        Listing(rules, own.get(rules) or checkpoint_for(rules))
        for rules in wanted or list(own) or map(load_rules, _USUAL_GAMES)
    ]


def _read_agent(agent: str, rules: Rules | None = None) -> "Checkpoint":
    from blockenv.agents.baselines import BASELINES
    from blockenv.agents.checkpoint import load_checkpoint

    if agent in BASELINES or agent.partition(":")[0] in ("ppo", "sb3"):
        raise ValueError(
            f"the browser runs only the hint, not {agent}; give --agent the path of a checkpoint"
        )
    return load_checkpoint(agent.removeprefix("hint:"), rules)
