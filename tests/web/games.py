"""Games played in Python, for the page to go on from and to be compared with."""

import json
import random

from blockenv import Game, Move, load_rules
from blockenv.agents import load


def _rules(name, weights, **settings):
    pieces = [{"picture": picture, "weight": weight} for picture, weight in weights.items()]
    return (
        load_rules("fit").to_dict() | {"name": name, "title": name, "par": None, "pieces": pieces} | settings
    )


_SMALL = {"#": 5, "##": 9, "#/#": 9, "##/#.": 7, ".#/##": 3, "#.#": 2, "###/.#.": 4, "#/./#/#": 1}
_LARGE = {"#####/#...#/#...#/#...#/#####": 10**8, "####/####": 7 * 10**8, "#../.#./..#": 9 * 10**8}
ODD_RULES = {
    # Re-deals, swaps and trays that stay dead are common on so small a board.
    "tiny": _rules("tiny", {"##/##": 9, "#####": 9, "#/#/#/#/#": 9, "#.#/.#.": 1}, size=5, redeals=2),
    "bricks": _rules("bricks", _SMALL, size=6, clears=["columns", "boxes"], box=[2, 3], line_bonus=7),
    "huge": _rules("huge", _LARGE | _SMALL, size=11, clears=["rows"], highest_streak=3, redeals=1),
}
SCORING_AND_DEALING = {
    "graceful": _rules(
        "graceful",
        _SMALL,
        size=5,
        line_points=[18, 46, 5, 102, 130],
        streak_multiplies=False,
        streak_bonus=10,
        streak_grace=1,
        grace_per_piece=1,
    ),
    "level": _rules(
        "level",
        _SMALL,
        size=5,
        redeals=2,
        redeal_until="all-fit",
        start=["#.#..", "..#.#", ".....", "##..#", ".#..#"],
    ),
}
APPS = {"combo": "Block Blast", "wood": "Woodoku", "tenten": "1010!"}


def setup_games(site):
    """The names of the games that only Set up offers."""
    return [game["id"] for game in json.loads(site["site.json"])["setup_games"]]


def random_game(rules, board_number, until=lambda game: False):
    """Random moves, decided by the board number, until the game is over or `until(game)` holds."""
    game, chance = Game(rules, board_number), random.Random(board_number)
    while not game.over and not until(game):
        game.play(chance.choice(game.legal_moves()))
    return game


def game_where(wanted, rules="fit"):
    """The first random game that comes to a moment at which `wanted(game)` holds."""
    games = (random_game(rules, number, wanted) for number in range(1001, 9000))
    return next(game for game in games if not game.over)


def rewound(game, moves):
    """A game as it stood after this many of its moves, or this many before its end if negative."""
    earlier = Game(game.rules, game.board_number)
    for action in game.actions[:moves]:
        earlier.play(action)
    return earlier


def last_move(game):
    return Move.from_action(game.actions[-1], game.rules.size)


def link_to(position):
    """The query of a link to this position."""
    data = position.to_dict()
    cells, tray = "/".join(data["board"]), "_".join(piece or "." for piece in data["tray"])
    query = f"?game={position.rules.name}&cells={cells}&tray={tray}&streak={position.streak}"
    return query.translate(str.maketrans("#./", "10-"))


def classic_game():
    """A game that ends above par."""
    game, classic = Game("puzzle", 2), load("classic", "puzzle")
    while not game.over:
        game.play(classic.act(game.position))
    return game


def clearing_moves(game):
    return [move for move in game.legal_moves() if game.position.after(move)[1].lines]


def state_of(game):
    """What the page must show."""
    position = game.position.to_dict()
    return {"board": position["board"], "tray": position["tray"], "score": game.score}


def storage_key(kind, rules):
    return f"blockenv:{kind}:{rules.name}:{rules.fingerprint}"


def save_of(game, hints=0):
    """The entry of local storage that holds this game, as release 0.1.0 wrote it."""
    save = {"version": 1, "hints": hints, "board_number": game.board_number, "actions": list(game.actions)}
    return {storage_key("game", game.rules): json.dumps(save | state_of(game) | {"streak": game.streak})}
