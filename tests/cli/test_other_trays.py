"""Every command, on rules with other tray sizes, a refill, a preview or turning."""

import json
from pathlib import Path

import pytest

from blockenv import Game, Position, load_rules
from blockenv.evaluation import BatchPolicy, evaluate, read_log, read_record, read_report, review, save_record
from blockenv.observations import LAYOUTS
from tests.command_line import output, refusal
from tests.evaluation.sample_agents import endings, first_legal, played_out
from tests.odd_rules import OTHER_TRAYS


@pytest.fixture(params=OTHER_TRAYS)
def rules(request, tmp_path, monkeypatch):
    """The rules, which are also in mine.toml."""
    monkeypatch.chdir(tmp_path)
    write_rules("mine.toml", OTHER_TRAYS[request.param])
    return load_rules("mine.toml")


def write_rules(path, rules):
    keys = {key: value for key, value in rules.to_dict().items() if value is not None}
    pieces = ", ".join(
        f'{{ picture = "{each["picture"]}", weight = {each["weight"]} }}' for each in keys.pop("pieces")
    )
    lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
    Path(path).write_text("\n".join([*lines, f"pieces = [{pieces}]"]))


def last_legal(position):
    return position.legal_moves()[-1]


def log_lines(game):
    again, lines = Game(game.rules, game.board_number), []
    for action in game.actions:
        lines.append(again.position.to_dict() | {"move": game.rules.actions.moves[action]})
        again.play(action)
    return [*lines, again.position.to_dict()]


def write_log(lines):
    Path("log.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return "log.jsonl"


def test_rules_shows_the_tray_and_what_cells_pay(rules):
    shown = output("rules mine.toml")
    assert f"{rules.tray_size} slot" in shown and f"{rules.cell_points:,} a cell;" in shown
    keys = rules.refill == "move", rules.preview, rules.turning, rules.cleared_cell_points
    assert [word in shown for word in ("refilled", "preview", "turned", "cleared")] == [*map(bool, keys)]


def test_hint_draws_each_step_and_writes_turns_only_with_turning(rules):
    length = played_out(first_legal, rules, 1001).moves
    position = played_out(first_legal, rules, 1001, max_moves=length // 2).position
    request = json.dumps(position.to_dict()).encode()
    advice = json.loads(output("hint --stream --effort quick", stdin=request))["advice"]
    assert ("turn" in advice) == rules.turning
    shown = output("hint - --effort quick", stdin=request)
    assert shown.count("step ") == len(advice["plan"]) and ("in view" in shown) == (rules.refill == "move")
    moves = advice["plan"] + advice["alternatives"]
    assert shown.count("clockwise") == sum(bool(move.get("turn")) for move in moves)


def test_a_watched_game_is_recorded_and_replayed(rules):
    watched = output("watch --game mine.toml --agent casual:2 --max-moves 12 --record game.json")
    game = read_record("game.json")
    assert output("replay game.json") == watched
    assert Position.parse(watched[watched.rindex(rules.title) :], rules) == game.position
    assert watched.count("clockwise") == sum(bool(rules.actions.moves[each].turn) for each in game.actions)
    output("replay game.json --from-move -1 --gif end.gif")


def test_a_log_is_reviewed_as_its_record_is(rules):
    game = played_out(last_legal, rules, 1001)
    save_record(game, "game.json")
    names = "game.json", write_log(log_lines(game))
    recorded, logged = (json.loads(output("review --json --effort quick", name)) for name in names)
    assert recorded["over"] and recorded == logged | {"board_number": 1001}
    assert all(("turn" in each["played"]) == rules.turning for each in recorded["mistakes"])
    assert ("tray could" in output("review game.json --effort quick")) == (rules.refill == "tray")
    assert recorded["avoidable"] == evaluate(last_legal, rules, [1001]).avoidable_deaths


@pytest.mark.parametrize("name", ["one-and-four-to-come", "two-turning"])
def test_an_avoidable_death_is_one_that_brute_force_avoids(name):
    rules, avoidable = OTHER_TRAYS[name], 0
    for number in range(1001, 1013):
        moves = played_out(first_legal, rules, number).moves
        dealt = moves - 1 if rules.refill == "move" else moves // 2 * 2
        avoidable += next(endings(played_out(first_legal, rules, number, dealt).position), None) is not None
    assert 0 < avoidable == evaluate(first_legal, rules, range(1001, 1013)).avoidable_deaths


def test_a_log_that_stops_before_the_refill_is_not_over(rules):
    lines = log_lines(played_out(last_legal, rules, 1001))
    log = read_log(write_log(lines[:-1]))
    assert not (log.over and rules.refill == "move" and not rules.preview)
    assert review(log, effort="quick").game.moves == len(lines) - 1


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("refill", lambda line: {"tray": [None, *line["tray"][1:]]}, "refilled at once"),
        ("refill", lambda line: {"tray": [line["tray"][0], "#.#", "#.#"]}, "leaves the tray"),
        ("one-and-four-to-come", lambda line: {"preview": ["#.#"]}, "leaves the preview"),
        ("two-turning", lambda line: {"move": line["move"][:3]}, "[slot, row, col, turn]"),
    ],
)
def test_a_log_that_breaks_these_rules_says_how(name, change, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, second, *_ = log_lines(played_out(first_legal, OTHER_TRAYS[name], 1001))
    assert cause in refusal("review", write_log([first, second | change(second)]))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_batch_policy_plays_as_a_function_does(rules, layout):
    def policy(batch, masks):
        one = {key: part[0] for key, part in batch.items()} if layout == "dict" else batch[0]
        assert (Position.from_observation(rules, one).action_mask == masks[0]).all()
        return masks.argmax(axis=1)

    starts = [Game(rules, 7).position, ["#" + "." * (rules.size - 1)] + ["." * rules.size] * (rules.size - 1)]
    batched, alone = (
        evaluate(each, rules, "1-3", 20, starts=starts) for each in (BatchPolicy(policy, layout), first_legal)
    )
    assert (batched.games, batched.last_pieces) == (alone.games, alone.last_pieces)


def test_a_designer_compares_them_all_on_one_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, rules in OTHER_TRAYS.items():
        write_rules(f"{name}.toml", rules)
    games = [f"--game {name}.toml" for name in OTHER_TRAYS]
    flags = "--agent casual:0 --agent casual:9 --boards 1-8 --max-moves 40 --jobs 1 --out page.html"
    assert "Hardest for casual:9" in output("benchmark", *games, flags)
    results = read_report("page.html")
    for weak, strong, rules in zip(results[::2], results[1::2], OTHER_TRAYS.values(), strict=True):
        assert strong.moves > weak.moves and not weak.illegal + strong.illegal
        assert 0 < weak.deaths <= sum(weak.last_pieces.values()) <= rules.tray_size * weak.deaths
