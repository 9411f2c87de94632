"""The rules written for clarity alone, with sets of cells. It shares no code with the real engine."""

from itertools import permutations, product

GOLDEN = 0x9E3779B97F4A7C15


def mix(z):
    z %= 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def draw(board_number, tray, attempt, slot):
    return mix(mix(board_number + GOLDEN) + (128 * tray + 4 * attempt + slot + 1) * GOLDEN) >> 32


def pick(pieces, drawn):
    ticket = drawn * sum(piece["weight"] for piece in pieces) >> 32
    running = 0
    for piece in pieces:
        running += piece["weight"]
        if running > ticket:
            return piece["picture"]


def cells_of(rows):
    return {(row, col) for row, marks in enumerate(rows) for col, mark in enumerate(marks) if mark == "#"}


def turned(cells):
    """A quarter turn clockwise: the left column becomes the top row, and the bottom row the left column."""
    bottom = max(row for row, _ in cells)
    return {(col, bottom - row) for row, col in cells}


class ReferenceGame:
    """Takes `Rules.to_dict()`. The tray and the preview hold pictures."""

    def __init__(self, rules, board_number, board=()):
        self.rules, self.board_number, self.size = rules, board_number, rules["size"]
        self.tray_size, self.turning = rules.get("tray_size", 3), rules.get("turning", False)
        self.everywhere = set(product(range(self.size), repeat=2))
        self.filled = cells_of(board or rules.get("start", ()))
        self.score = self.streak = self.grace = self.trays = self.moves = 0
        self.deal()

    def piece_after(self, move):
        return pick(self.rules["pieces"], draw(self.board_number, move, 0, 0))

    @property
    def preview(self):
        return [self.piece_after(self.moves + 1 + ahead) for ahead in range(self.rules.get("preview", 0))]

    def shapes(self, picture):
        """Gives the cells after each turn, up to the first turn that repeats a shape."""
        shapes = [cells_of(picture.split("/"))]
        while self.turning and turned(shapes[-1]) not in shapes:
            shapes.append(turned(shapes[-1]))
        return shapes

    def covered(self, picture, top, left, turn=0):
        return {(top + row, left + col) for row, col in self.shapes(picture)[turn]}

    def places(self, picture, filled=None):
        empty = self.everywhere - (self.filled if filled is None else filled)
        return [
            (top, left, turn)
            for turn, cells in enumerate(self.shapes(picture))
            for top, left in sorted(self.everywhere)
            if all((top + row, left + col) in empty for row, col in cells)
        ]

    def action(self, slot, row, col, turn=0):
        return ((turn * self.tray_size + slot) * self.size + row) * self.size + col

    def legal_moves(self):
        moves = [(slot, *at) for slot, each in enumerate(self.tray) if each for at in self.places(each)]
        moves.sort(key=lambda move: self.action(*move))
        return moves if self.turning else [move[:3] for move in moves]

    def fit_in_order(self, pictures, filled):
        return not pictures or any(
            self.fit_in_order(pictures[1:], self.clear(filled | self.covered(pictures[0], *at))[0])
            for at in self.places(pictures[0], filled)
        )

    def deal(self):
        bag, redeals, tray = self.rules["pieces"], self.rules["redeals"], self.trays
        self.trays += 1
        attempts = [
            [pick(bag, draw(self.board_number, tray, attempt, slot)) for slot in range(self.tray_size)]
            for attempt in range(redeals + 1)
        ]
        if self.rules.get("redeal_until") == "all-fit":
            for self.last_attempt, self.tray in enumerate(attempts):
                if any(self.fit_in_order(order, self.filled) for order in permutations(self.tray)):
                    return
        for self.last_attempt, self.tray in enumerate(attempts):
            if redeals == 0 or self.legal_moves():
                return
        self.last_attempt = redeals + 1
        if fitting := [piece for piece in bag if self.places(piece["picture"])]:
            slot = draw(self.board_number, tray, redeals + 1, 0) * self.tray_size >> 32
            self.tray[slot] = pick(fitting, draw(self.board_number, tray, redeals + 1, 1))

    def region_of(self, kind, row, col):
        if kind == "boxes":
            height, width = self.rules["box"]
            return row // height * (self.size // width) + col // width
        return row if kind == "rows" else col

    def clear(self, filled):
        """Gives the cells that stay, and the numbers of the full regions of each kind."""
        full, cleared = {"rows": (), "columns": (), "boxes": ()}, set()
        for kind in self.rules["clears"]:
            unfinished = {self.region_of(kind, *cell) for cell in self.everywhere - filled}
            full[kind] = tuple(sorted({self.region_of(kind, *cell) for cell in filled} - unfinished))
            cleared |= {cell for cell in filled if self.region_of(kind, *cell) in full[kind]}
        return filled - cleared, full

    def pay(self, lines):
        rules = self.rules
        listed = rules.get("line_points")
        pay = listed[lines - 1] if listed else rules["line_bonus"] * lines * (lines + 1) // 2
        if rules.get("streak_multiplies", True):
            pay *= self.streak
        return pay + rules.get("streak_bonus", 0) * (self.streak - 1)

    def play(self, slot, top, left, turn=0):
        """Gives the points, and the numbers of the cleared rows, columns and boxes."""
        cells, rules = self.covered(self.tray[slot], top, left, turn), self.rules
        self.tray[slot] = None
        self.moves += 1
        before = self.filled | cells
        self.filled, full = self.clear(before)
        lines = sum(map(len, full.values()))
        points = rules.get("cell_points", 1) * len(cells)
        points += rules.get("cleared_cell_points", 0) * len(before - self.filled)
        if lines:
            self.streak = min(self.streak + 1, rules["highest_streak"])
            pieces_left = self.tray_size - self.tray.count(None)
            self.grace = rules.get("streak_grace", 0) + rules.get("grace_per_piece", 0) * pieces_left
            points += self.pay(lines)
        elif self.grace:
            self.grace -= 1
        else:
            self.streak = 0
        if not self.filled:
            points += self.rules["all_clear_bonus"]
        self.score += points
        if rules.get("refill") == "move":
            self.tray[slot] = self.piece_after(self.moves)
        elif not any(self.tray):
            self.deal()
        return points, lines, full["rows"], full["columns"], full["boxes"]
