"""The features that play pieces in their likely places, written from their descriptions."""

from blockenv.agents.search.features.block import LARGE_SHAPES
from blockenv.agents.search.features.geometry import shapes
from blockenv.agents.search.value import planned_streak
from tests.agents.slow_features import STEPS, SlowBoard, scarcity


def likely_place(board, piece):
    def touching(place):
        return min(sum((r + dr, c + dc) not in board.empty for r, c in place for dr, dc in STEPS), 16)

    return max(board.finishing(piece) or board.places(piece.cells), key=touching, default=set())


def played(board, place):
    """The board after clears, and how many regions cleared."""
    filled = board.filled | place
    full = [region for kind in board.rules.clears for region in board.regions(kind) if region <= filled]
    return SlowBoard(board.rules, filled.difference(*full)), len(full)


def edges(board):
    return sum(map(sum, board.open_sides(board.filled)))


def largest(rules):
    return rules.pieces[shapes(rules)[0][0]]


def pay(rules, lines, streak):
    multiplied = rules.line_pays[lines - 1] * (streak if rules.streak_multiplies else 1)
    return multiplied + rules.streak_bonus * (streak - 1)


def in_order(board, pieces, streak, grace):
    rules, stuck, points, unbroken = board.rules, 0, 0, True
    for number, piece in enumerate(pieces, 1):
        place = likely_place(board, piece)
        board, lines = played(board, place)
        if lines:
            streak = min(streak + 1, rules.highest_streak)
            grace = rules.streak_grace + rules.grace_per_piece * (len(pieces) - number)
            points += pay(rules, lines, streak) + rules.all_clear_bonus * (not board.filled)
        else:
            streak, grace = (streak, grace - 1) if grace else (0, 0)
        stuck, unbroken = stuck + (not place), unbroken and streak > 0
    least = {
        "rest_stuck": stuck,
        "rest_filled": len(board.filled) / 16 + stuck,
        "rest_edges": edges(board) / 16 + stuck,
        "rest_largest_scarcity": scarcity(board.places(largest(rules).cells)) + stuck,
    }
    most = {
        "rest_points": min(points / max(pay(rules, 1, planned_streak(rules, rules.highest_streak)), 1), 64),
        "rest_streak": min(streak, 16) / 4,
        "rest_grace": (min(grace, 8) + (streak > 0)) / 4,
        "rest_keeps_streak": float(unbroken),
    }
    return least, most


def rest_of_tray(board, pieces, streak, grace):
    ends = [in_order(board, order, streak, grace) for order in (pieces, pieces[::-1])]
    return {
        name: best(end[side][name] for end in ends)
        for side, best in enumerate((min, max))
        for name in ends[0][side]
    }


def tried_places(board, piece, tries):
    """Its likely place, and then its first and last other places by turns."""
    likely = likely_place(board, piece)
    rest = [place for place in board.places(piece.cells) if place != likely]
    return [likely] * bool(likely) + [rest.pop(-(turn % 2)) for turn in range(min(tries - 1, len(rest)))]


def bag(board):
    rules, big, features = board.rules, largest(board.rules), {}
    once = [played(board, place)[0] for place in tried_places(board, big, 5)]
    twice = [played(each, place)[0] for each in once for place in tried_places(each, big, 3)]

    def add(name, value):
        features[name] = features.get(name, 0) + value

    for rank, ids in enumerate(shapes(rules)):
        picture, total = rules.pieces[ids[0]].picture, sum(rules.weights[number] for number in ids)
        shares = {rules.pieces[number]: rules.weights[number] / total for number in ids}
        for piece, share in shares.items():
            after, lines = played(board, likely_place(board, piece))
            added, room = edges(after) - edges(board), scarcity(after.places(big.cells))
            chance = share * total / sum(rules.weights)
            add("next_clears", chance * (lines > 0))
            add("next_clears_two", 4 * chance * (lines > 1))
            add("next_edges", chance * added / 4)
            add("next_largest_scarcity", chance * room)
            add(f"edges_added {picture}", share * added / 8)
            add(f"largest_scarcity {picture}", share * room)
        for name, boards in {"after_largest": once, "after_largest_twice": twice}.items():
            if rank < LARGE_SHAPES:
                means = [
                    sum(s * scarcity(each.places(p.cells)) for p, s in shares.items()) for each in boards
                ]
                add(f"{name} {picture}", min(means, default=1))
    return features
