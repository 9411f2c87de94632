"""Screenshots of made-up games, with what each one shows."""

import io
from dataclasses import dataclass
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from benchmarks.reading.themes import BLACK, WHITE, Theme, colour_of, mix, random_theme
from blockenv import load_rules

PIECES = sorted(
    {piece["picture"] for game in ("fit", "puzzle") for piece in load_rules(game).to_dict()["pieces"]}
)


@dataclass(frozen=True)
class Scene:
    """A picture, and the position in it."""

    picture: Image.Image
    board: list[str]
    tray: list[str | None]


def random_scene(seed: int, style: str | None = None, tray_size: int = 3, tablet: bool = False) -> Scene:
    """A random position in a random theme, on a screen held upright or, one time in eight, on its side.

    A tablet has more room around its board, so its tray is farther away and its slots are farther apart.
    """
    chance = Random(seed)
    theme = random_theme(chance, style)
    size = chance.choice([5, 6, 7, 8, 8, 8, 8, 9, 9, 9, 10, 10, 10, 11])
    board = _random_board(chance, size)
    tray: list[str | None] = list(chance.choices(PIECES, k=tray_size))
    for slot in chance.sample(range(tray_size), min(chance.choice([0, 0, 0, 1, 1, 2]), tray_size - 1)):
        tray[slot] = None

    cell = round(720 * chance.uniform(0.8, 0.96) * (0.65 if tablet else 1) / size)
    span, margin = cell * size, (720 - cell * size) // 2
    small = round(min(cell * chance.uniform(0.42, 0.65), span / 5.5 / max(3, tray_size)))
    away = span + round(small * chance.uniform(3.2, 5) * (4 if tablet else 1))
    length = span * (chance.uniform(1, 1.5) if tablet else 1)
    along = [round(span / 2 + length * ((slot + 0.5) / tray_size - 0.5)) for slot in range(tray_size)]
    if chance.random() < 1 / 8:
        picture, (left, top) = _page(theme, (1400, 720)), (chance.randint(200, 350), margin)
        middles = [(left + away, top + each) for each in along]
    else:
        picture, (left, top) = _page(theme, (720, 1560)), (margin, chance.randint(220, 380))
        middles = [(left + each, top + away) for each in along]
        _draw_advert(picture, chance, top + away + round(small * chance.uniform(3, 6)))
    score = str(chance.randrange(10 ** chance.randint(1, 6)))
    place = (360, top - 90) if picture.width == 720 else (100, 90)
    ink = WHITE if sum(theme.page) < 550 else BLACK
    ImageDraw.Draw(picture).text(place, score, ink, ImageFont.load_default(left // 6 + 50), "mm")
    _draw_board(picture, chance, theme, board, (left, top), cell)
    _draw_tray(picture, chance, theme, tray, middles, small)
    return Scene(_grained(picture, theme.grain, seed), board, tray)


def saved(picture: Image.Image, scale: float = 1, quality: int | None = None) -> bytes:
    """A picture rescaled, as a PNG file or as a JPEG file of this quality."""
    file = io.BytesIO()
    picture = picture.resize((round(picture.width * scale), round(picture.height * scale)))
    picture.save(file, "JPEG" if quality else "PNG", quality=quality, compress_level=1)
    return file.getvalue()


def _random_board(chance: Random, size: int) -> list[str]:
    """Pieces dropped anywhere, from none to a nearly full board, with a hole in every line."""
    filled = np.zeros((size + 4, size + 4), bool)
    board, share = filled[2:-2, 2:-2], chance.choice([0, 0.05, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.9])
    while board.mean() < share:
        piece = np.array([[mark == "#" for mark in row] for row in chance.choice(PIECES).split("/")])
        row, col = (chance.randint(0, size + 4 - side) for side in piece.shape)
        filled[row : row + piece.shape[0], col : col + piece.shape[1]] |= piece
    for line in (*board, *board.T):
        if line.all():
            line[chance.randrange(size)] = False
    return ["".join(".#"[int(cell)] for cell in row) for row in board]


def _page(theme: Theme, size: tuple[int, int]) -> Image.Image:
    above, below = (Image.new("RGB", size, colour) for colour in (theme.page, theme.page_below))
    return Image.composite(below, above, Image.linear_gradient("L").resize(size))


def _draw_board(
    picture: Image.Image, chance: Random, theme: Theme, board: list[str], corner: tuple[int, int], cell: int
) -> None:
    (left, top), size, rim = corner, len(board), chance.randint(1, 12)
    frame = (left - rim, top - rim, left + size * cell + rim, top + size * cell + rim)
    ImageDraw.Draw(picture).rounded_rectangle(frame, rim, theme.lines)
    box = chance.choice([3, 3, size] if size == 9 else [1, *[size] * 7])
    icons = chance.choice([0, 0, 0.15])
    for row, col in np.ndindex(size, size):
        tiles = [theme.hollow((row // box + col // box) % 2 == 1, cell)]
        if board[row][col] == "#":
            tiles.append(theme.tile(chance.choice(theme.tints), cell, chance.random() < icons))
        for tile in tiles:
            picture.paste(tile, (left + col * cell, top + row * cell), tile)


def _draw_tray(
    picture: Image.Image,
    chance: Random,
    theme: Theme,
    tray: list[str | None],
    middles: list[tuple[int, int]],
    cell: int,
) -> None:
    cards, reach = chance.random() < 0.25, round(2.7 * cell)
    for piece, (x, y) in zip(tray, middles, strict=True):
        if cards:
            card = mix(theme.page, theme.empty, 0.3)
            ImageDraw.Draw(picture).rounded_rectangle((x - reach, y - reach, x + reach, y + reach), 12, card)
        if piece is None:
            continue
        rows, greyed = piece.split("/"), chance.random() < 0.12
        layer = Image.new("RGBA", ((len(rows[0]) + 2) * cell, (len(rows) + 2) * cell))
        tint = chance.choice(theme.tints)
        for row, col in np.argwhere([[mark == "#" for mark in line] for line in rows]):
            tile = theme.tile(tint, cell, chance.random() < 0.03)
            layer.paste(tile, ((col + 1) * cell, (row + 1) * cell))
        left, top, cover = x - layer.width // 2, y - layer.height // 2, layer.getchannel("A")
        if greyed:
            layer, cover = layer.convert("L"), cover.point(lambda alpha: alpha // 2)
        elif theme.shadow:
            shadow = cover.filter(ImageFilter.BoxBlur(cell / 12)).point(lambda alpha: alpha // 3)
            picture.paste(BLACK, (left + cell // 8, top + cell // 6), shadow)
        picture.paste(layer, (left, top), cover)


def _draw_advert(picture: Image.Image, chance: Random, top: int) -> None:
    """A banner, a row of buttons, or nothing."""
    draw, font, kind = ImageDraw.Draw(picture), ImageFont.load_default(36), chance.randrange(3)
    paper, ink, button = (colour_of(chance.random(), chance.random(), chance.random()) for _ in range(3))
    if kind == 0:
        draw.rectangle((40, top, 680, top + 100), paper)
        draw.rectangle((55, top + 15, 125, top + 85), ink)
        draw.rounded_rectangle((520, top + 25, 660, top + 75), 10, button)
        draw.text((145, top + 30), "Play 1001 levels", ink, font)
    elif kind == 1:
        for x, sign in zip((160, 360, 560), "?+<", strict=True):
            draw.rounded_rectangle((x - 42, top, x + 42, top + 84), 18, button)
            draw.text((x, top + 42), sign, WHITE, font, "mm")


def _grained(picture: Image.Image, depth: float, seed: int) -> Image.Image:
    """The picture with the long streaks of wood."""
    if not depth:
        return picture
    shape = (picture.height // 4, 9) if seed % 2 else (14, picture.width // 4)
    streaks = np.random.default_rng(seed).normal(0, depth, shape).astype(np.float32)
    grain = np.asarray(Image.fromarray(streaks).resize(picture.size, Image.Resampling.BICUBIC))
    return Image.fromarray((np.asarray(picture) + grain[..., None]).clip(0, 255).astype(np.uint8))
