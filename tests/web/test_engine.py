"""The JavaScript engine against the published vectors and against Python, in the browser."""

import json
from pathlib import Path

import pytest

from blockenv import Game, Position, load_rules
from tests.web.games import ODD_RULES, SCORING_AND_DEALING, random_game

VECTORS = json.loads((Path(__file__).parents[1] / "vectors.json").read_text())
PLAY = """({ board_number, actions = [], board }) => {
  const start = board && Position.fromJSON(rules, { board, tray: [null, null, null] });
  const game = new Game(rules, board_number, start);
  const ids = () => game.position.tray.map((piece) => piece?.id ?? null);
  const played = { points: [], trays: [ids()], legal: [], streaks: [] };
  for (const action of actions) {
    played.legal.push(game.position.legalMoves().map((move) => rules.actionOf(move)).join());
    played.points.push(game.play(rules.moveOf(action)).points);
    played.trays.push(ids());
    played.streaks.push([game.position.streak, game.position.grace]);
  }
  return { ...played, score: game.score, board: game.position.toJSON().board, over: game.over };
}"""


@pytest.fixture(scope="module")
def run(blank_page):
    """Apply a JavaScript function to each case, with the engine and `rules` in scope."""

    def each(function, game, cases):
        script = f"""async (text) => {{
          const files = ["deal", "game", "position", "rules"].map((name) => import(`./engine/${{name}}.js`));
          const {{ deal, draw, Game, Position, Rules }} = Object.assign({{}}, ...(await Promise.all(files)));
          const [data, cases] = JSON.parse(text), rules = new Rules(data);
          return JSON.stringify(cases.map({function}));
        }}"""
        assert cases
        return json.loads(blank_page.evaluate(script, json.dumps([load_rules(game).to_dict(), cases])))

    return each


def vectors(kind, game):
    return [case for case in VECTORS[kind] if case["game"] == game]


def test_draws_match_the_vectors(run):
    drawn = run("(c) => Number(draw(c.board_number, c.tray, c.attempt, c.slot))", "fit", VECTORS["draws"])
    assert drawn == [case["u"] for case in VECTORS["draws"]]


@pytest.mark.parametrize("game", ["fit", "puzzle"])
def test_first_trays_match_the_vectors(run, game):
    cases = vectors("first_trays", game)
    script = (
        "(c) => c.trays.map((_, tray) => deal(rules, c.board_number, tray, () => true).map(({ id }) => id))"
    )
    assert run(script, game, cases) == [case["trays"] for case in cases]


def test_crowded_deals_match_the_vectors(run):
    cases = VECTORS["crowded_deals"]
    assert [played["trays"][0] for played in run(PLAY, "fit", cases)] == [case["tray"] for case in cases]


@pytest.mark.parametrize("game", ["fit", "puzzle"])
def test_moves_match_the_vectors(run, game):
    script = """({ board, tray, streak, move: [slot, row, col] }) => {
      const data = { board, streak, tray: tray.map((id) => rules.bag[id]?.picture ?? null) };
      const { points, position } = Position.fromJSON(rules, data).after({ slot, row, col });
      return [points, position.streak, position.toJSON().board];
    }"""
    cases = vectors("moves", game)
    assert run(script, game, cases) == [
        [case["points"], case["streak_after"], case["board_after"]] for case in cases
    ]


@pytest.mark.parametrize("game", ["fit", "puzzle"])
def test_whole_games_match_the_vectors(run, game):
    cases = vectors("games", game)
    for case, played in zip(cases, run(PLAY, game, cases), strict=True):
        assert (played["points"], played["score"], played["over"]) == (case["points"], case["score"], True)
        assert (played["board"], played["trays"][-1]) == (case["final_board"], case["final_tray"])


@pytest.mark.parametrize(
    "game", ["fit", "puzzle", "blast", "boxes", "tenten", "combo", *ODD_RULES, *SCORING_AND_DEALING]
)
def test_200_random_games_are_the_same_move_for_move(run, game):
    rules = load_rules((ODD_RULES | SCORING_AND_DEALING).get(game, game))
    numbers = [*range(1001, 1199), 2**32, 2**53 - 1]
    records = [random_game(rules, number).record() for number in numbers]
    for record, played in zip(records, run(PLAY, rules, records), strict=True):
        assert played == played_in_python(rules, record)


def played_in_python(rules, record):
    game = Game(rules, record["board_number"])
    played = {"points": [], "trays": [[piece.id for piece in game.tray]], "legal": [], "streaks": []}
    for action in record["actions"]:
        played["legal"].append(",".join(map(str, game.position.action_mask.nonzero()[0].tolist())))
        played["points"].append(game.play(action).points)
        played["trays"].append([piece and piece.id for piece in game.tray])
        played["streaks"].append([game.streak, game.grace])
    return played | {"score": game.score, "board": game.position.to_dict()["board"], "over": game.over}


def test_an_illegal_move_throws_and_leaves_the_game_as_it_was(run):
    script = """(move) => {
      const game = new Game(rules, 1), before = JSON.stringify(game);
      try { game.play(move); } catch (error) { return [error.name, JSON.stringify(game) === before]; }
    }"""
    moves = [
        {"slot": 0, "row": 7, "col": 0},
        {"slot": 3, "row": 0, "col": 0},
        {"slot": 0, "row": 0.5, "col": -1},
    ]
    assert run(script, "fit", moves) == [["RangeError", True]] * 3


def test_positions_are_read_as_python_reads_them_or_refused_as_it_does(run):
    board = ["........"] * 7 + ["##..####"]
    changes = [
        {"tray": [[[1, 1], [1, 0]], [[0, 0], [0, 0]], [[0, True], [0, True]]]},
        {"tray": [[[1, 1], [1]], None, None]},
        {"tray": [[[2]], None, None]},
        {"tray": [" ##/## ", None, None]},
        {"tray": ["1", "10", "11"]},
        {"streak": 70_000},
        {"streak": 3, "grace": 0},
        {"streak": 3, "grace": 5},
        {"grace": 1},
        {"combo": 2},
        {"current_streak": 2},
        {"best_streak": 2},
    ]
    cases = [{"game": "combo", "board": board, "tray": [3, None, "#"]} | each for each in changes]
    script = (
        "(data) => { try { return Position.fromJSON(rules, data); } catch (error) { return error.name; } }"
    )
    assert run(script, "combo", cases) == list(map(read_in_python, cases))


def read_in_python(data):
    try:
        return Position.from_dict(data).to_dict()
    except ValueError:
        return "RangeError"
