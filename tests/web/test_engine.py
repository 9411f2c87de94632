"""The page's engine against the published vectors and against Python, in the browser."""

import json
from pathlib import Path

import pytest

from blockenv import Game, load_rules
from tests.odd_rules import OTHER_TRAYS
from tests.web.games import ODD_RULES, SCORING_AND_DEALING, random_game

VECTORS = json.loads((Path(__file__).parents[1] / "vectors.json").read_text())
PLAY = """({ board_number, actions = [], board }) => {
  const start = board && Position.fromJSON(rules, { board, tray: [null, null, null] });
  const game = new Game(rules, board_number, start);
  const ids = () => [...game.position.tray, ...game.position.preview].map((piece) => piece?.id ?? null);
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
          const files = ["game", "position", "rules"].map((name) => import(`./engine/${{name}}.js`));
          const {{ Game, Position, Rules }} = Object.assign({{}}, ...(await Promise.all(files)));
          const [data, cases] = JSON.parse(text), rules = await Rules.load(data);
          return JSON.stringify(cases.map({function}));
        }}"""
        assert cases
        return json.loads(blank_page.evaluate(script, json.dumps([load_rules(game).to_dict(), cases])))

    return each


def vectors(kind, game):
    return [case for case in VECTORS[kind] if case["game"] == game]


@pytest.mark.parametrize("game", ["fit", "puzzle"])
def test_first_trays_match_the_vectors(run, game):
    cases = vectors("first_trays", game)
    assert [each["trays"][0] for each in run(PLAY, game, cases)] == [case["trays"][0] for case in cases]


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


OWN_RULES = ODD_RULES | SCORING_AND_DEALING | OTHER_TRAYS


@pytest.mark.parametrize("game", ["fit", "puzzle", "blast", "boxes", "tenten", "combo", *OWN_RULES])
def test_25_random_games_are_the_same_move_for_move(run, game):
    rules = load_rules(OWN_RULES.get(game, game))
    numbers = [*range(1001, 1024), 2**32, 2**53 - 1]
    records = [random_game(rules, number, lambda game: game.moves == 100).record() for number in numbers]
    for record, played in zip(records, run(PLAY, rules, records), strict=True):
        assert played == played_in_python(rules, record)


@pytest.mark.parametrize("game", ["fit", *OTHER_TRAYS])
def test_a_game_goes_on_from_a_position_as_in_python(run, game):
    script = """([start, actions]) => {
      const game = new Game(rules, 7, Position.fromJSON(rules, start));
      return actions.map((action) => game.play(rules.moveOf(action)) && game.position.toJSON());
    }"""
    first = Game(OTHER_TRAYS.get(game, game), 3).position
    start, _ = first.after(first.legal_moves()[-1])
    game, positions = Game.from_position(start, 7), []
    while not game.over and game.moves < 8:
        game.play(game.legal_moves()[0])
        positions.append(game.position.to_dict() | {"game": game.rules.name})
    assert run(script, game.rules, [[start.to_dict(), game.actions]]) == [positions] != [[]]


def ids_in_view(game):
    return [piece and piece.id for piece in (*game.tray, *game.preview)]


def played_in_python(rules, record):
    game = Game(rules, record["board_number"])
    played = {"points": [], "trays": [ids_in_view(game)], "legal": [], "streaks": []}
    for action in record["actions"]:
        played["legal"].append(",".join(map(str, game.position.action_mask.nonzero()[0].tolist())))
        played["points"].append(game.play(action).points)
        played["trays"].append(ids_in_view(game))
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
        {"slot": 0, "row": 0, "col": 0, "turn": 1},
        {"slot": 0, "row": 0.5, "col": -1},
    ]
    assert run(script, "fit", moves) == [["RangeError", True]] * 4
