"""Block puzzles: their rules as data, a compiled engine, and games to play on it."""

import pkgutil

# Subpackages such as `agents` live beside this folder in a checkout and inside it once installed.
__path__ = pkgutil.extend_path(__path__, __name__)

from blockenv import envs as envs  # Registers the Gymnasium ids.
from blockenv.game import Game
from blockenv.move import IllegalMoveError, Move, Outcome, TurnedMove
from blockenv.piece import Piece
from blockenv.position import Position
from blockenv.rules import Rules, load_rules

__version__ = "0.3.0"
__all__ = [
    "Game",
    "IllegalMoveError",
    "Move",
    "Outcome",
    "Piece",
    "Position",
    "Rules",
    "TurnedMove",
    "load_rules",
]
