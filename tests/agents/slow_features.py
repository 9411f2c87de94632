"""Every feature, written from its description with sets of cells."""

import math
from itertools import combinations, product

from blockenv.agents.search.features.block import LARGE_SHAPES
from blockenv.agents.search.features.geometry import shapes

STEPS = (0, -1), (0, 1), (-1, 0), (1, 0)


def scarcity(things):
    return 1 / (1 + len(things))


def block(height, width):
    return tuple(product(range(height), range(width)))


class SlowBoard:
    def __init__(self, rules, filled):
        self.rules, self.size, self.filled = rules, rules.size, set(filled)
        self.empty = set(block(self.size, self.size)) - self.filled

    def places(self, cells):
        """The cells that each legal place covers, in action order."""
        moved = ({(top + r, left + c) for r, c in cells} for top, left in block(self.size, self.size))
        return [place for place in moved if place <= self.empty]

    def outside(self, cells):
        return len(self.empty.difference(*self.places(cells)))

    def regions(self, kind):
        if kind not in self.rules.clears:
            return []
        height, width = self.rules.tiles[self.rules.clears.index(kind)]
        corners = product(range(0, self.size, height), range(0, self.size, width))
        return [{(top + r, left + c) for r, c in block(height, width)} for top, left in corners]

    def lines(self):
        return self.regions("rows") + self.regions("columns")

    def finishing(self, piece):
        gaps = [line & self.empty for line in self.lines()]
        return [place for place in self.places(piece.cells) if any(gap and gap <= place for gap in gaps)]

    def stops(self, piece):
        """For each place, whether the piece cannot slide left, right, up and down."""
        places = self.places(piece.cells)
        return [[{(r + dr, c + dc) for r, c in place} not in places for dr, dc in STEPS] for place in places]

    def taking(self, piece, index):
        """The board once the piece has taken its first (0) or last (-1) place, if it has one."""
        places = self.places(piece.cells)
        return SlowBoard(self.rules, self.filled | (places[index] if places else set()))

    def beside(self, placed, piece):
        return max((self.taking(placed, index).places(piece.cells) for index in (0, -1)), key=len)

    def open_sides(self, cells):
        return [[(r + dr, c + dc) in self.empty for dr, dc in STEPS] for r, c in cells]


def outline(board):
    last, filled = board.size - 1, board.filled
    around_empty, around_filled = board.open_sides(board.empty), board.open_sides(filled)
    edges = [(a, b) for a in filled for dr, dc in STEPS if (b := (a[0] + dr, a[1] + dc)) in board.empty]
    windows = [[(r + dr, c + dc) in filled for dr, dc in block(2, 2)] for r, c in block(last, last)]
    lines, boxes = board.lines(), board.regions("boxes")
    features = {
        "filled": len(filled) / 16,
        "edges": len(edges) / 16,
        "on_walls": sum((r in (0, last)) + (c in (0, last)) for r, c in filled) / 8,
        "holes": sum(not any(sides) for sides in around_empty),
        "dead_ends": sum(sum(sides) == 1 for sides in around_empty) / 2,
        "nooks": sum(sum(sides) == 2 and sides[0] != sides[1] for sides in around_empty) / 4,
        "corridors": sum(sum(sides) == 2 and sides[0] == sides[1] for sides in around_empty) / 4,
        "juts": sum(any(sides[:2]) and any(sides[2:]) for sides in around_filled) / 4,
        "spikes": sum(all(sides[:2]) or all(sides[2:]) for sides in around_filled) / 4,
        "diagonals": sum(a == d != b == c for a, b, c, d in windows) / 2,
        "square_scarcity": scarcity(board.places(block(3, 3))),
        "outside_squares": board.outside(block(3, 3)) / 16,
        "outside_small_squares": board.outside(block(2, 2)) / 8,
        "short_runs": (board.outside(block(1, 3)) + board.outside(block(3, 1))) / 16,
        "bar_scarcity": scarcity(board.places(block(1, 5))) + scarcity(board.places(block(5, 1))),
        "empty_lines": sum(line <= board.empty for line in lines) / 4,
        "empty_boxes": sum(box <= board.empty for box in boxes) / 4,
        "box_edges": sum(not any({a, b} <= box for box in boxes) for a, b in edges) * bool(boxes) / 8,
    }
    for (name, regions), n in product((("lines", lines), ("boxes", boxes)), range(1, 8)):
        features[f"{name}_lacking_{n}"] = sum(len(region & board.empty) == n for region in regions) / 4
    return features


def tray(board, pieces, points, streak, grace):
    rules = board.rules
    bag = [
        (board.places(piece.cells), weight / sum(rules.weights))
        for piece, weight in zip(rules.pieces, rules.weights, strict=True)
    ]
    stuck = sum(not board.places(piece.cells) for piece in pieces)
    finishers = sum(bool(board.finishing(piece)) for piece in pieces)
    pairs = [
        max(len(board.beside(a, b)) * bool(board.places(a.cells)) for a, b in (pair, pair[::-1]))
        for pair in combinations(pieces, 2)
    ]
    wedged = [
        piece
        for piece in pieces
        if any(any(s[:2]) and any(s[2:]) and (all(s[:2]) or all(s[2:])) for s in board.stops(piece))
    ]
    return {
        "points": min(points, 256) / 64,
        "streak": streak / rules.highest_streak,
        "has_streak": float(streak > 0),
        "short_streak": min(streak, 16) / 4,
        "grace": min(grace, 8) / 4,
        "next_stuck": 4 * sum(chance for places, chance in bag if not places),
        "next_scarcity": 4 * sum(chance * scarcity(places) for places, chance in bag),
        "pieces_left": len(pieces) / 2,
        "cells_left": sum(len(piece.cells) for piece in pieces) / 8,
        "stuck": stuck,
        "piece_scarcity": sum(scarcity(board.places(piece.cells)) for piece in pieces),
        "finishers": finishers,
        "finisher_scarcity": sum(scarcity(board.finishing(piece)) for piece in pieces),
        "wedged": sum(len(piece.cells) for piece in wedged) / 4,
        "doomed": float(stuck > 0 and not finishers),
        "pair_scarcity": 1 / (1 + min(pairs)) if pairs else 0,
        "pair_stuck": float(0 in pairs and not finishers),
    }


def room(board):
    rules, last = board.rules, board.size - 1
    depths = [min(r, c, last - r, last - c, 3) for r, c in board.filled]
    features = {"in_corners": len(board.filled & set(product((0, last), repeat=2)))}
    features |= {f"in_ring_{ring}": depths.count(ring) / 8 for ring in (1, 2, 3)}
    for height, width in product(range(2, 7), repeat=2):
        name = f"spaces_{min(height, width)}x{max(height, width)}"
        features[name] = features.get(name, 0) + math.sqrt(len(board.places(block(height, width))))

    largest = rules.pieces[shapes(rules)[0][0]]
    for rank, ids in enumerate(shapes(rules)):
        for number in ids:
            piece, share = rules.pieces[number], rules.weights[number] / sum(rules.weights[i] for i in ids)
            own = {
                "scarcity": scarcity(board.places(piece.cells)),
                "out_of_reach": board.outside(piece.cells) / 16,
                "finisher_scarcity": scarcity(board.finishing(piece)),
                "corner_scarcity": scarcity([s for s in board.stops(piece) if any(s[:2]) and any(s[2:])]),
            }
            if rank < LARGE_SHAPES:
                own["second_scarcity"] = scarcity(board.beside(piece, piece))
                own["third_scarcity"] = scarcity(board.taking(piece, 0).taking(piece, -1).places(piece.cells))
                own["beside_scarcity"] = scarcity(board.beside(largest, piece))
            for name, value in own.items():
                key = f"{name} {rules.pieces[ids[0]].picture}"
                features[key] = features.get(key, 0) + share * value
    return features


def prospects(board):
    size, features = board.size, {}
    along_walls = [{(edge, at) for at in range(size)} for edge in (0, size - 1)]
    along_walls += [{(c, r) for r, c in line} for line in along_walls]

    def runs(cells, *shapes):
        only = SlowBoard(board.rules, set(block(size, size)) - cells)
        return sum(len(only.places(block(*shape))) for shape in shapes)

    for most in range(1, 5):
        near = [line for line in board.lines() if 1 <= len(line & board.empty) <= most]
        rows, cols = (set().union(*(x for x in near if x in board.regions(k))) for k in ("rows", "columns"))
        row_gaps, col_gaps, freed = rows & board.empty, cols & board.empty, board.empty | rows | cols
        own = {
            "in_pairs": (runs(rows, (2, 1)) + runs(cols, (1, 2))) / 16,
            "in_threes": (runs(rows, (3, 1)) + runs(cols, (1, 3))) / 16,
            "on_walls": sum(len(rows & x) for x in along_walls[:2]) / 16
            + sum(len(cols & x) for x in along_walls[2:]) / 16,
            "joined_gaps": (runs(row_gaps, (1, 2)) + runs(col_gaps, (2, 1))) / 4,
            "aligned_gaps": (runs(row_gaps, (2, 1)) + runs(col_gaps, (1, 2))) / 4,
            "shared_gaps": len(row_gaps & col_gaps) / 4,
            "filled_after": len(board.filled - freed) / 16,
            "square_scarcity_after": 1 / (1 + runs(freed, (3, 3))),
            "squares_after": math.sqrt(runs(freed, (3, 3))) / 2,
            "slabs_after": math.sqrt(runs(freed, (3, 6), (6, 3))) / 2,
            "bars_after": math.sqrt(runs(freed, (1, 5), (5, 1))) / 2,
        }
        features |= {f"{name}_{most}": value for name, value in own.items()}
    blockers = [len(window & board.filled) for window in SlowBoard(board.rules, ()).places(block(3, 3))]
    return features | {f"squares_blocked_by_{n}": math.sqrt(blockers.count(n)) / 2 for n in range(1, 7)}
