"""What a release does with the things that users store, in forms that JSON can hold."""

import random
from pathlib import Path

from blockenv import Game

SAMPLES = Path(__file__).parents[1] / "samples" / "release-0.1.0"
LATER_SAMPLES = SAMPLES.with_name("release-0.2.0")


def play_on(game, moves):
    """Play seeded legal moves, clearing when one can. Return the actions, points, streaks and trays."""
    chance, story = random.Random(game.board_number), []
    while not game.over and len(story) < moves:
        legal = game.legal_moves()
        move = max(legal, key=lambda move: (game.position.after(move)[1].lines, chance.random()))
        points = game.play(move).points
        story.append([game.actions[-1], points, game.streak, [piece and piece.id for piece in game.tray]])
    return story


def facts(thing):
    """Return what an unpickled `Rules`, `Piece`, `Position`, `Move` or `Game` says, and how it plays on."""
    match type(thing).__name__:
        case "Rules":
            return [thing.name, thing.fingerprint, thing.par, play_on(Game(thing, 1001), 12)]
        case "Piece":
            return [thing.picture, thing.id, thing.height, thing.width]
        case "Position":
            return [thing.to_dict(), play_on(Game.from_position(thing, 1002), 12)]
        case "Move":
            return [*thing, thing.action(8)]
    return [thing.score, thing.moves, thing.over, play_on(thing, 12), thing.score, thing.record()]


def gist(advice):
    """Return the fields of an advice's JSON form that were recorded for release 0.1.0."""
    return advice and {key: advice[key] for key in ("action", "risk", "whole")}


def chosen_action(model, position):
    """Return the legal action that an SB3 model likes best."""
    return int(model.predict(position.observation, deterministic=True, action_masks=position.action_mask)[0])
