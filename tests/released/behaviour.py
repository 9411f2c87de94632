"""What a release did with the things that users store, in forms that JSON can hold."""

import random
from pathlib import Path

from blockenv import Game, Position

SAMPLES = Path(__file__).parents[1] / "samples" / "release-0.1.0"


def play_on(game, moves):
    """Play seeded legal moves, clearing when one can. Gives the actions, points, streaks and trays."""
    chance, story = random.Random(game.board_number), []
    while not game.over and len(story) < moves:
        legal = game.legal_moves()
        move = max(legal, key=lambda move: (game.position.after(move)[1].lines, chance.random()))
        points = game.play(move).points
        story.append([game.actions[-1], points, game.streak, [piece and piece.id for piece in game.tray]])
    return story


def facts(thing):
    """What an unpickled `Rules`, `Piece`, `Position`, `Move` or `Game` says, and how it goes on."""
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
    """The part of an advice's JSON form that a checkpoint must go on giving."""
    return advice and {key: advice[key] for key in ("action", "risk", "whole")}


def chosen_action(model, form):
    position = Position.from_dict(form)
    return int(model.predict(position.observation, deterministic=True, action_masks=position.action_mask)[0])
