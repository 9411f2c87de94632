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


class ReferenceGame:
    """Takes `Rules.to_dict()`. The tray holds pictures."""

    def __init__(self, rules, board_number, board=()):
        self.rules, self.board_number, self.size = rules, board_number, rules["size"]
        self.everywhere = set(product(range(self.size), repeat=2))
        self.filled = cells_of(board or rules.get("start", ()))
        self.score = self.streak = self.grace = self.trays = 0
        self.deal()

    def covered(self, picture, top, left):
        return {(top + row, left + col) for row, col in cells_of(picture.split("/"))}

    def places(self, picture, filled=None):
        empty, cells = (
            self.everywhere - (self.filled if filled is None else filled),
            cells_of(picture.split("/")),
        )
        return [
            (top, left)
            for top, left in sorted(self.everywhere)
            if all((top + row, left + col) in empty for row, col in cells)
        ]

    def legal_moves(self):
        return [
            (slot, *at) for slot, picture in enumerate(self.tray) if picture for at in self.places(picture)
        ]

    def fit_in_order(self, pictures, filled):
        return not pictures or any(
            self.fit_in_order(pictures[1:], self.clear(filled | self.covered(pictures[0], *at))[0])
            for at in self.places(pictures[0], filled)
        )

    def deal(self):
        bag, redeals, tray = self.rules["pieces"], self.rules["redeals"], self.trays
        self.trays += 1
        attempts = [
            [pick(bag, draw(self.board_number, tray, attempt, slot)) for slot in range(3)]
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
            slot = draw(self.board_number, tray, redeals + 1, 0) * 3 >> 32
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

    def play(self, slot, top, left):
        """Gives the points, and the numbers of the cleared rows, columns and boxes."""
        cells, rules = self.covered(self.tray[slot], top, left), self.rules
        self.tray[slot] = None
        self.filled, full = self.clear(self.filled | cells)
        lines, points = sum(map(len, full.values())), len(cells)
        if lines:
            self.streak = min(self.streak + 1, rules["highest_streak"])
            pieces_left = 3 - self.tray.count(None)
            self.grace = rules.get("streak_grace", 0) + rules.get("grace_per_piece", 0) * pieces_left
            points += self.pay(lines)
        elif self.grace:
            self.grace -= 1
        else:
            self.streak = 0
        if not self.filled:
            points += self.rules["all_clear_bonus"]
        self.score += points
        if self.tray == [None] * 3:
            self.deal()
        return points, lines, full["rows"], full["columns"], full["boxes"]
