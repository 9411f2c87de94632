"""The JavaScript hint against Python's, and as other people's pages use it."""

import base64
import json
import random
from itertools import pairwise

import numpy as np
import pytest
from playwright.sync_api import expect

from blockenv import Game, Position, load_rules
from blockenv.agents import hint
from blockenv.agents.checkpoint import Checkpoint, SearchNetworks, shipped_checkpoint
from blockenv.agents.hint_agent import HintAgent
from blockenv.agents.search.features.catalog import catalog
from blockenv.agents.search.features.patterns import EMBEDDING_ROWS
from blockenv.agents.search.network import EMBEDDING_WIDTH, Network
from blockenv.agents.search.value import Costs, has_long_streaks
from blockenv.agents.transfer import checkpoint_for
from blockenv.cli.app import main
from tests.odd_rules import ODD_RULES as RULES_AT_THE_LIMITS
from tests.odd_rules import OTHER_TRAYS
from tests.web.games import ODD_RULES, SCORING_AND_DEALING, random_game
from tests.web.hosting import static_host

ADVISE = """async ([weights, options, positions]) => {
  const { loadHint } = await import("./hint/index.js");
  try {
    const hint = await loadHint(Uint8Array.from(atob(weights), (byte) => byte.charCodeAt(0)), options);
    return JSON.stringify(JSON.parse(positions).map((position) => hint(position)));
  } catch (error) {
    return JSON.stringify(`${error.name}: ${error.message}`);
  }
}"""
RATE = ADVISE.replace("(position) => hint(position)", "([position, action]) => hint.after(position, action)")
JUDGE = RATE.replace("hint.after", "hint.judge")
ASK_WORKER = """async (requests) => {
  const [worker, answers] = [new Worker("hint/worker.js", { type: "module" }), []];
  for (const request of requests) {
    worker.postMessage(request);
    answers.push((await new Promise((onmessage) => Object.assign(worker, { onmessage }))).data);
  }
  worker.terminate();
  return answers;
}"""
STRANGERS = ["#.#/.#./#.#", "#...#", "##/../##", "#####/#####"]


def advise_in_browser(page, content, positions, script=ADVISE, **options):
    return json.loads(
        page.evaluate(script, [base64.b64encode(content).decode(), options, json.dumps(positions)])
    )


def assert_same_advice(page, agent, positions):
    """Gives the advice."""
    forms = [position.to_dict() for position in positions]
    answers = advise_in_browser(
        page, agent.checkpoint.to_bytes(), forms, effort=agent.effort, goal=agent.goal
    )
    for position, answer in zip(positions, answers, strict=True):
        advice = agent.advise(position)
        assert answer == (advice and advice.to_dict()), f"\n{position}"
    return answers


def assert_same_ratings(page, agent, positions):
    """Of some moves from each position. Gives the ratings."""
    moves = [
        (each, move)
        for each in positions
        for move in each.legal_moves()[:: 17 * (1 + 9 * agent.rules.turning)]
    ]
    asked = [[position.to_dict(), agent.rules.actions.number(move)] for position, move in moves]
    answers = advise_in_browser(
        page, agent.checkpoint.to_bytes(), asked, RATE, effort=agent.effort, goal=agent.goal
    )
    knows_risk = agent.checkpoint.search and not agent.checkpoint.borrowed_from
    for (position, move), answer in zip(moves, answers, strict=True):
        risk = agent.risk_after(position, move) if knows_risk else None
        assert answer == {"risk": risk, "worth": agent.worth_after(position, move)}, f"{move}\n{position}"
    return answers


def crowded_positions(rules, amount):
    """The ends of careless games: dead positions, lost trays, and some pieces from outside the bag."""
    positions, chance = [], random.Random(0)
    for number in range(5001, 5001 + amount // 5):
        game = Game(rules, number)
        history = [game.position]
        for action in random_game(rules, number).actions:
            game.play(action)
            history.append(game.position)
        some = chance.choice(history)
        tray = [chance.choice(STRANGERS), *some.tray[1:]]
        stranger = Position(rules, some.board, tray, some.streak, preview=some.preview[: number % 5])
        positions += [stranger, *(history * 4)[-4:]]
    return positions


def assert_same_judgements(page, agent, positions):
    moves = [
        (each, move)
        for each in positions
        for move in each.legal_moves()[:: 31 * (1 + 9 * agent.rules.turning)]
    ]
    asked = [[position.to_dict(), agent.rules.actions.number(move)] for position, move in moves]
    options = {"effort": agent.effort, "goal": agent.goal}
    answers = advise_in_browser(page, agent.checkpoint.to_bytes(), asked, JUDGE, **options)
    for (position, move), answer in zip(moves, answers, strict=True):
        advice, risk, loss, lost_tray, _ = agent.judge(position, move)
        assert answer == {"advice": advice.to_dict(), "risk": risk, "loss": loss, "lost_tray": lost_tray}


def untrained(rules, searching):
    """Random weights, under which every feature counts. Those of the goal `points` are stored as float16."""
    chance, names = np.random.default_rng(0), list(catalog(rules))

    def network(inputs, *widths, kind=np.float32):
        features = tuple(chance.permutation(names)[:inputs].tolist())
        shapes = [((outputs, inputs), outputs) for inputs, outputs in pairwise([len(features), *widths])]
        layers = ([chance.normal(0, 0.2, s).astype(kind).astype(np.float32) for s in pair] for pair in shapes)
        return Network(features, tuple(map(tuple, layers)))

    def for_goal(costs, kind):
        leaf_filter, move_ordering, risk = (
            network(*widths, 3, kind=kind) for widths in ((2, 8), (3, 8), (376, 16, 8))
        )
        tables = chance.normal(0, 0.1, (2, EMBEDDING_ROWS, EMBEDDING_WIDTH)).astype(kind).astype(np.float32)
        (weight, bias), *rest = risk.layers
        weight = np.hstack([weight, weight[:, : 2 * EMBEDDING_WIDTH]])
        risk = Network(risk.features, ((weight, bias), *rest), tuple(tables))
        return SearchNetworks(leaf_filter, risk, (0.0, 0.5), move_ordering, costs)

    streak_price = 70.0 * has_long_streaks(rules)
    safe = for_goal(Costs(5000.3, streak_price, 2.0), np.float32) if searching else None
    points = for_goal(Costs(50.0, streak_price, 9.1), np.float16) if searching else None
    return Checkpoint(rules, network(20, 8, 1), network(1, 1), safe, points=points)


def with_streaks(positions):
    """The same boards and trays, with any streak and grace that the rules allow."""
    chance, rules = random.Random(0), positions[0].rules
    streaks = [min(chance.choice([0, 1, 2, 20, 300, 10**6]), rules.highest_streak) for _ in positions]
    graces = [chance.randint(0, rules.highest_grace) if streak else 0 for streak in streaks]
    return [
        Position(rules, each.board, each.tray, streak, grace, each.preview)
        for each, streak, grace in zip(positions, streaks, graces, strict=True)
    ]


@pytest.mark.parametrize("name", ["fit", "puzzle"])
def test_advice_is_identical_on_1000_positions_of_each_game(blank_page, name):
    agent, positions = HintAgent(shipped_checkpoint(name)), crowded_positions(name, 600)
    for number in range(6001, 6021):
        game = Game(name, number)
        while game.moves < 20:
            positions.append(game.position)
            game.play(agent.act(game.position))
    assert len(positions) == 1000
    answers = assert_same_advice(blank_page, agent, positions)
    kinds = {answer and (answer["whole"], answer["approximate"]) for answer in answers}
    assert kinds == {None, (True, True), (True, False), (False, True), (False, False)}


@pytest.mark.parametrize(
    ("name", "effort"), [("blast", "normal"), ("boxes", "normal"), ("tenten", "quick"), ("fit", "deep")]
)
def test_advice_is_identical_for_the_other_presets_and_efforts(blank_page, name, effort):
    assert_same_advice(blank_page, HintAgent(shipped_checkpoint(name), effort), crowded_positions(name, 60))


@pytest.mark.parametrize("searching", [True, False], ids=["with risk", "actor alone"])
@pytest.mark.parametrize("name", ODD_RULES)
def test_advice_is_identical_for_odd_rules_and_any_weights(blank_page, name, searching):
    rules = load_rules(ODD_RULES[name])
    assert_same_advice(
        blank_page, HintAgent(untrained(rules, searching), "quick"), crowded_positions(rules, 60)
    )


@pytest.mark.parametrize("goal", ["safe", "points"])
@pytest.mark.parametrize("game", ["fit", "combo", *SCORING_AND_DEALING, "ten-small-boxes", "eleven-heavy"])
def test_advice_and_ratings_are_identical_for_both_goals_and_any_streak(blank_page, game, goal):
    rules = load_rules((SCORING_AND_DEALING | RULES_AT_THE_LIMITS).get(game, game))
    agent = HintAgent(untrained(rules, searching=True), "quick", goal=goal)
    positions = with_streaks(crowded_positions(rules, 60))
    assert_same_advice(blank_page, agent, positions)
    assert_same_ratings(blank_page, agent, positions)
    assert_same_judgements(blank_page, agent, positions)


@pytest.mark.parametrize("name", OTHER_TRAYS)
def test_advice_and_ratings_are_identical_for_other_trays(blank_page, name):
    rules = OTHER_TRAYS[name]
    positions = with_streaks(crowded_positions(rules, 30 if rules.tray_size < 4 else 10))
    borrowed, checkpoint = HintAgent(checkpoint_for(rules)), untrained(rules, searching=True)
    answers = [answer for answer in assert_same_advice(blank_page, borrowed, positions) if answer]
    assert {"turn" in move for answer in answers for move in answer["plan"]} == {rules.turning}
    assert_same_advice(blank_page, HintAgent(checkpoint), positions)
    agent = HintAgent(checkpoint, "quick", goal="points")
    assert_same_ratings(blank_page, agent, positions)
    assert_same_judgements(blank_page, agent, positions)


def test_borrowed_networks_give_pythons_advice_and_no_risk(blank_page):
    agent = HintAgent(checkpoint_for(ODD_RULES["bricks"]))
    positions = crowded_positions(agent.rules, 60)
    assert all(answer["untrained"] for answer in assert_same_advice(blank_page, agent, positions) if answer)
    assert {rating["risk"] for rating in assert_same_ratings(blank_page, agent, positions)} == {None}


@pytest.mark.parametrize("searching", [True, False], ids=["shipped", "actor alone"])
def test_a_moves_rating_is_pythons_and_has_no_risk_without_a_risk_network(blank_page, searching):
    checkpoint = shipped_checkpoint("fit") if searching else untrained(load_rules("fit"), searching)
    ratings = assert_same_ratings(blank_page, HintAgent(checkpoint), crowded_positions("fit", 100))
    risks = {rating["risk"] for rating in ratings}
    assert {1} < risks if searching else risks == {None}


@pytest.mark.parametrize(
    ("options", "action", "cause"),
    [
        ({"goal": "points"}, 0, "no networks for the goal points"),
        ({"goal": "fast"}, 0, "goal must be one of safe, points"),
        ({"effort": "constructor"}, 0, "effort must be one of quick, normal, deep"),
        ({}, 63, "cannot go to row 7, column 7"),
        ({}, 999, "cannot go to"),
        ({}, "0", "action number"),
    ],
)
def test_a_bad_goal_effort_or_move_throws_an_error_that_names_the_cause(blank_page, options, action, cause):
    content = untrained(load_rules("fit"), searching=False).to_bytes()
    position = {"board": ["........"] * 8, "tray": ["##", None, None]}
    answer = advise_in_browser(blank_page, content, [[position, action]], RATE, **options)
    assert answer.startswith("RangeError") and cause in answer


def test_the_game_and_goal_in_a_position_are_followed_or_refused(blank_page):
    position, agent = Game("fit", 1).position, HintAgent(shipped_checkpoint("fit"), goal="points")
    form = position.to_dict() | {"game": None}
    wrapped = {"Game": "fit", "goal": "points", "position": form}
    followed, refused, unnamed = blank_page.evaluate(
        ASK_WORKER, [{"position": wrapped}, {"position": wrapped, "goal": "safe"}, {"position": form}]
    )
    assert followed["advice"] == agent.advise(position).to_dict()
    assert "the position's goal is points" in refused["error"] and "name the game" in unnamed["error"]


def test_the_worker_advises_rates_and_refuses(blank_page):
    position, agent = Game("fit", 1).position, HintAgent(shipped_checkpoint("fit"))
    asked = {"position": position.to_dict(), "goal": "safe"}
    answers = blank_page.evaluate(
        ASK_WORKER, [asked | {"id": 1}, asked | {"id": 2, "after": 0}, {"id": 3}, None]
    )
    rating = {"risk": agent.risk_after(position, 0), "worth": agent.worth_after(position, 0)}
    assert answers[:2] == [{"id": 1, "advice": agent.advise(position).to_dict()}, {"id": 2, "after": rating}]
    assert all("is an object" in answer["error"] for answer in answers[2:]) and answers[2]["id"] == 3


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"board": ["........"] * 7}, "8 rows of 8 cells"),
        ({"board": ["########"] + ["........"] * 7}, "full line"),
        ({"tray": ["#"] * 4}, "slots"),
        ({"tray": ["#", 37, None]}, "a piece is"),
        ({"streak": 1.5}, "whole number from 0 to 5"),
        ({"game": "blast"}, "for fit, not blast"),
    ],
)
def test_a_malformed_position_throws_an_error_that_names_the_cause(blank_page, change, cause):
    position = Game("fit", 1).position.to_dict() | change
    answer = advise_in_browser(blank_page, shipped_checkpoint("fit").to_bytes(), [position])
    assert answer.startswith("RangeError") and cause in answer


def test_rows_of_numbers_and_pieces_by_id_are_read_as_python_reads_them(blank_page):
    game = random_game("fit", 3, lambda game: game.moves == 4)
    tray = [piece and piece.id for piece in game.tray]
    forms = [{"board": game.board.astype(kind).tolist(), "tray": tray} for kind in (int, bool)]
    answers = advise_in_browser(blank_page, shipped_checkpoint("fit").to_bytes(), forms)
    assert answers == [hint(Position.from_dict(form)).to_dict() for form in forms]


def test_damaged_weights_are_refused(blank_page):
    content = shipped_checkpoint("fit").to_bytes()
    for damaged in (b"", b"<!doctype html>", content[:200], content[:-4], content + bytes(4)):
        assert "the weights are damaged" in advise_in_browser(blank_page, damaged, [])


def test_the_example_page_works_with_the_hint_the_engine_and_the_weights_alone(browser, site, tmp_path):
    for path, content in site.items():
        if path.startswith(("hint/", "engine/", "weights/fit", "example")):
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_bytes(content)
    with static_host(tmp_path) as host, browser.new_page() as page:
        page.goto(host + "example.html")
        advice = hint(Position.parse(page.locator("#position").input_value()))
        page.get_by_role("button").click()
        slot, row, col = advice.move
        expect(page.get_by_role("status")).to_have_text(
            f"Slot {slot} at row {row}, column {col}: {advice.reason}"
        )


def test_a_checkpoint_alone_exports_a_page_that_plays_its_rules(visit, tmp_path):
    rules = load_rules(ODD_RULES["bricks"] | {"name": "my-bricks", "title": "<b>Bricks</b> & mortar"})
    agent = HintAgent(untrained(rules, searching=True))
    agent.checkpoint.save(tmp_path / "agent.safetensors")
    assert main(["export-web", str(tmp_path / "site"), "--agent", str(tmp_path / "agent.safetensors")]) == 0
    game = Game(rules, 5)
    with static_host(tmp_path / "site") as host:
        player = visit("?board=5", at=host, touch=True)
        expect(player["h1"]).to_have_text(rules.title)
        assert len(player.cells("shaded")) == 18
        while game.moves < 6 and not game.over:
            player.press("Hint")
            assert player.marks() == [agent.advise(game.position).cells]
            player.tap_move(game, agent.act(game.position))
        player.sees(game)
        player["#boards"].click()
        with player.page.expect_download() as download:
            player.press("Download record")
        assert json.loads(download.value.path().read_text()) == game.record()
