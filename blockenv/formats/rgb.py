"""The colours and shapes of `pictures.draw_rgb`. Lengths are in cells unless they are called pixels."""

import functools
import unicodedata

from PIL import Image, ImageDraw, ImageFont

from blockenv.piece import LARGEST, Piece
from blockenv.position import Position

Colour = tuple[int, int, int]

_PAGE, _PANEL, _WHITE = (20, 25, 43), (30, 37, 62), (255, 255, 255)
_EMPTY = (42, 51, 83), (58, 69, 108)  # Neighbouring boxes take turns.
_FILLED, _FADED = (88, 140, 245), (72, 80, 108)
_TEXT, _QUIET_TEXT = (240, 243, 252), (156, 166, 198)
_STEPS = (255, 196, 61), (255, 196, 61), (72, 214, 160), (255, 128, 160)

_LOOK_ALIKES = str.maketrans("×–—−·“”\u2018\u2019", "x----\"\"''")

_MARGIN, _RIM, _HEADER, _FOOTER = 0.5, 0.14, 1.5, 0.95
_SMOOTHING = 4
"""Shapes are drawn this many times too large and then shrunk, since Pillow does not smooth their edges."""


def paint(
    position: Position, score: int | None, caption: str, steps: dict[tuple[int, int], int], cell: int
) -> Image.Image:
    """The whole picture, with `cell` pixels to a cell."""
    rules, size = position.rules, position.rules.size
    image = _backdrop(size, rules.box, cell).copy()
    left, top = round(_MARGIN * cell), round(_HEADER * cell)
    for row, cells in enumerate(position.board.tolist()):
        for col, filled in enumerate(cells):
            step = steps.get((row, col))
            if step is not None:
                tile = _block(cell, _STEPS[step], str(step or ""))
            elif filled:
                tile = _block(cell, _FILLED)
            else:
                continue
            image.paste(tile, (left + col * cell, top + row * cell), tile)
    legal = position.action_mask.reshape(3, -1)
    for slot, piece in enumerate(position.tray):
        if piece:
            _paint_piece(image, piece, _slot_box(size, slot, cell), _FILLED if legal[slot].any() else _FADED)

    draw, middle = ImageDraw.Draw(image), (_HEADER - _RIM) * cell / 2
    points = "" if score is None else f"{score:,}"
    font = _font((0.72 if len(points) <= 7 else 0.45) * cell)  # A long score leaves room for its streak.
    draw.text((image.width - left, middle), points, _TEXT, font, "rm")
    room = (size - 0.3) * cell - font.getlength(points)
    has_streak = rules.highest_streak > 1 and position.streak > 0
    _write(draw, rules.title, (left, middle - 0.2 * cell * has_streak), room, 0.5 * cell, _TEXT, "lm")
    if has_streak:
        streak = f"streak {position.streak:,}" + f", grace {position.grace}" * bool(rules.highest_grace)
        _write(draw, streak, (left, middle + 0.3 * cell), room, 0.36 * cell, _STEPS[0], "lm")
    foot = image.width / 2, image.height - _FOOTER * cell / 2
    _write(draw, caption, foot, (size + _MARGIN) * cell, 0.42 * cell, _QUIET_TEXT, "mm")
    return image


def _slot_box(size: int, slot: int, cell: int) -> tuple[float, float, float]:
    """The left, top and side of a slot's square, in pixels."""
    gap = 2 * _RIM
    side = (size + 2 * _RIM - 2 * gap) / 3
    return (_MARGIN - _RIM + slot * (side + gap)) * cell, (_HEADER + size + _RIM + gap) * cell, side * cell


def _paint_piece(image: Image.Image, piece: Piece, box: tuple[float, float, float], colour: Colour) -> None:
    left, top, side = box
    small = int(side / (LARGEST + 0.5))
    x, y = round(left + (side - piece.width * small) / 2), round(top + (side - piece.height * small) / 2)
    tile = _block(small, colour)
    for row, col in piece.cells:
        image.paste(tile, (x + col * small, y + row * small), tile)


@functools.lru_cache(maxsize=16)
def _backdrop(size: int, box: tuple[int, int] | None, cell: int) -> Image.Image:
    """The page with an empty board and empty slots. Its sides are even, as video encoders want."""
    _, tray_top, side = _slot_box(size, 0, cell)
    left, top, rim = round(_MARGIN * cell), round(_HEADER * cell), round(_RIM * cell)
    width, height = 2 * left + size * cell, round(tray_top + side + _FOOTER * cell)
    image = Image.new("RGB", (width + width % 2, height + height % 2), _PAGE)
    panels = [(left - rim, top - rim, size * cell + 2 * rim), *(_slot_box(size, n, cell) for n in range(3))]
    for x, y, length in panels:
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
    """One filled cell, lit from above."""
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
    """A mask."""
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
