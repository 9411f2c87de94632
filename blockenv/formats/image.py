"""A position as an image, for `pictures.draw_rgb`. Lengths are in cells unless they are called pixels."""

import functools
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from blockenv.formats import LARGEST

Colour = tuple[int, int, int]
Cells = Sequence[tuple[int, int]]
Square = tuple[float, float, float]
"""The left, top and side of a slot, in pixels."""

_PAGE, _PANEL, _WHITE = (20, 25, 43), (30, 37, 62), (255, 255, 255)
_EMPTY = (42, 51, 83), (58, 69, 108)  # Neighbouring boxes take turns.
_FILLED, _FADED = (88, 140, 245), (72, 80, 108)
_TEXT, _QUIET_TEXT = (240, 243, 252), (156, 166, 198)
_COMING = (132, 152, 204)
_STEPS = (255, 196, 61), (72, 214, 160), (255, 128, 160), (186, 150, 255), (255, 146, 72)

_LOOK_ALIKES = str.maketrans("×–—−·“”\u2018\u2019", "x----\"\"''")

_MARGIN, _RIM, _HEADER, _FOOTER = 0.5, 0.14, 1.5, 0.95
_SMOOTHING = 4
"""Shapes are drawn this many times too large and then shrunk, since Pillow does not smooth their edges."""


class Frame(NamedTuple):
    """What an image shows. Text that is empty is left out."""

    board: list[list[bool]]
    box: tuple[int, int] | None
    steps: dict[tuple[int, int], int]  # the highlighted cells; step 0 is drawn with no number
    tray: list[tuple[Cells, bool]]  # each slot's cells, and whether its piece fits anywhere
    preview: Sequence[Cells]  # the cells in each of its places
    title: str
    streak: str
    score: str
    caption: str


def paint(frame: Frame, cell: int) -> Image.Image:
    """Return the image, with `cell` pixels to a cell."""
    size = len(frame.board)
    squares = _slot_squares(size, len(frame.tray), len(frame.preview), cell)
    image = _backdrop(size, frame.box, squares, cell).copy()
    left, top = round(_MARGIN * cell), round(_HEADER * cell)
    for row, cells in enumerate(frame.board):
        for col, filled in enumerate(cells):
            step = frame.steps.get((row, col))
            if filled or step is not None:
                colour = _FILLED if step is None else _STEPS[max(step - 1, 0) % len(_STEPS)]
                tile = _block(cell, colour, str(step or ""))
                image.paste(tile, (left + col * cell, top + row * cell), tile)
    pieces = [(piece, _FILLED if fits else _FADED) for piece, fits in frame.tray]
    pieces += [(piece, _COMING) for piece in frame.preview]
    for (piece, colour), square in zip(pieces, squares, strict=True):
        if piece:
            _paint_piece(image, piece, square, colour)

    draw, middle = ImageDraw.Draw(image), (_HEADER - _RIM) * cell / 2
    font = _font((0.72 if len(frame.score) <= 7 else 0.45) * cell)  # A long score leaves room for the streak.
    draw.text((image.width - left, middle), frame.score, _TEXT, font, "rm")
    room = (size - 0.3) * cell - font.getlength(frame.score)
    _write(draw, frame.title, (left, middle - 0.2 * cell * bool(frame.streak)), room, 0.5 * cell, _TEXT, "lm")
    _write(draw, frame.streak, (left, middle + 0.3 * cell), room, 0.36 * cell, _STEPS[0], "lm")
    if frame.preview:
        x, y, side = squares[len(frame.tray)]
        draw.text((x - 2 * _RIM * cell, y + side / 2), "next", _QUIET_TEXT, _font(0.42 * cell), "rm")
    foot = image.width / 2, image.height - _FOOTER * cell / 2
    _write(draw, frame.caption, foot, (size + _MARGIN) * cell, 0.42 * cell, _QUIET_TEXT, "mm")
    return image


def _slot_squares(size: int, slots: int, preview: int, cell: int) -> tuple[Square, ...]:
    """Return the tray's squares, and then the preview's, which are smaller and in a row below."""
    gap = 2 * _RIM
    top, squares = _HEADER + size + _RIM + gap, []
    # Each row is centred, and is cut as if for `across` squares. The preview's label takes the room of one.
    for count, across, labels in (slots, max(slots, 3), 0), (preview, 5, 1):
        side = (size + 2 * _RIM - (across - 1) * gap) / across
        for place in range(count):
            left = _MARGIN - _RIM + (place + (across - count + labels) / 2) * (side + gap)
            squares.append((left * cell, top * cell, side * cell))
        top += side + gap
    return tuple(squares)


def _paint_piece(image: Image.Image, piece: Cells, square: Square, colour: Colour) -> None:
    left, top, side = square
    height, width = (max(axis) + 1 for axis in zip(*piece, strict=True))
    small = int(side / (LARGEST + 0.5))
    x, y = round(left + (side - width * small) / 2), round(top + (side - height * small) / 2)
    tile = _block(small, colour)
    for row, col in piece:
        image.paste(tile, (x + col * small, y + row * small), tile)


@functools.lru_cache(maxsize=16)
def _backdrop(size: int, box: tuple[int, int] | None, squares: tuple[Square, ...], cell: int) -> Image.Image:
    """Return the page with an empty board and empty slots. Its sides are even, as video encoders want."""
    _, last_top, side = squares[-1]
    left, top, rim = round(_MARGIN * cell), round(_HEADER * cell), round(_RIM * cell)
    width, height = 2 * left + size * cell, round(last_top + side + _FOOTER * cell)
    image = Image.new("RGB", (width + width % 2, height + height % 2), _PAGE)
    for x, y, length in (left - rim, top - rim, size * cell + 2 * rim), *squares:
        shape = _rounded_square(round(length), 0, 0.28 * cell)
        image.paste(_PANEL, (round(x), round(y)), shape)
    box_height, box_width = box or (size, size)
    shape = _rounded_square(cell, 0.05 * cell, 0.16 * cell)
    for row in range(size):
        for col in range(size):
            colour = _EMPTY[(row // box_height + col // box_width) % 2]
            image.paste(colour, (left + col * cell, top + row * cell), shape)
    return image


@functools.lru_cache(maxsize=128)
def _block(pixels: int, colour: Colour, label: str = "") -> Image.Image:
    """Return one filled cell, lit from above."""
    base = Image.new("RGB", (pixels, pixels), colour)
    tile = Image.blend(base, Image.new("RGB", base.size, _PAGE), 0.3)
    shape = _rounded_square(pixels, 0.05 * pixels, 0.16 * pixels)
    lit = Image.blend(base, Image.new("RGB", base.size, _WHITE), 0.22)
    face = Image.composite(base, lit, Image.linear_gradient("L").resize(base.size))
    tile.paste(face, (0, -round(0.08 * pixels)), shape)
    if label:
        ImageDraw.Draw(tile).text((pixels / 2, 0.47 * pixels), label, _PAGE, _font(0.58 * pixels), "mm")
    tile.putalpha(shape)
    return tile


def _rounded_square(pixels: int, inset: float, radius: float) -> Image.Image:
    """Return a mask with smooth edges."""
    mask = Image.new("L", (pixels * _SMOOTHING,) * 2)
    near = round(inset * _SMOOTHING)
    far = mask.width - 1 - near
    ImageDraw.Draw(mask).rounded_rectangle((near, near, far, far), round(radius * _SMOOTHING), fill=255)
    return mask.reduce(_SMOOTHING)


@functools.lru_cache(maxsize=32)
def _font(pixels: float) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(round(pixels))


def _write(
    draw: ImageDraw.ImageDraw,
    text: str,
    at: tuple[float, float],
    room: float,
    pixels: float,
    colour: Colour,
    anchor: str,
) -> None:
    """Write one line, shortened to `room` pixels."""
    font = _font(pixels)
    # Pillow's own font has little beyond ASCII.
    letters = unicodedata.normalize("NFKD", " ".join(text.split())[:120]).translate(_LOOK_ALIKES)
    line = text = "".join(c if c.isascii() else "?" for c in letters if not unicodedata.combining(c))
    while text and font.getlength(line) > room:
        text = text[:-1]
        line = text.rstrip() + "..."
    draw.text(at, line, colour, font, anchor)
