"""The looks of made-up block puzzles, each decided by a random generator."""

import colorsys
import math
from dataclasses import dataclass
from random import Random

from PIL import Image, ImageDraw

Colour = tuple[int, int, int]
WHITE, BLACK = (255, 255, 255), (0, 0, 0)
STYLES = ["flat", "seamless", "outlined", "bevelled", "gem", "glossy", "round"]
_SIDE = 120  # A tile is drawn this large and then shrunk, for smooth edges.


@dataclass(frozen=True)
class Theme:
    """Colours and shapes. Lengths are fractions of a cell."""

    style: str
    page: Colour
    page_below: Colour
    lines: Colour
    empty: Colour
    shaded: Colour
    tints: list[Colour]
    gap: float
    empty_gap: float
    radius: float
    grain: float
    shadow: bool

    def tile(self, tint: Colour, side: int, icon: bool = False) -> Image.Image:
        """A filled cell."""
        tile = Image.new("RGBA", (_SIDE, _SIDE), (*tint, 0))
        draw = ImageDraw.Draw(tile)
        near, far, radius = _SIDE * self.gap / 2, _SIDE * (1 - self.gap / 2) - 1, _SIDE * self.radius
        if self.style in ("bevelled", "gem"):
            corners = [(near, near), (far, near), (far, far), (near, far)]
            for index, light in enumerate([0.45, -0.2, -0.4, 0.15]):
                facet = [corners[index], corners[(index + 1) % 4], (_SIDE / 2, _SIDE / 2)]
                draw.polygon(facet, mix(tint, WHITE if light > 0 else BLACK, abs(light)))
            inset = _SIDE * (0.12 if self.style == "bevelled" else 0.27)
            draw.rectangle((near + inset, near + inset, far - inset, far - inset), tint)
        else:
            rim = mix(tint, BLACK, 0.6) if self.style == "outlined" else tint
            draw.rounded_rectangle((near, near, far, far), radius, tint, rim, 4)
        if self.style in ("glossy", "round"):
            draw.ellipse((0.25 * _SIDE, 0.18 * _SIDE, 0.65 * _SIDE, 0.42 * _SIDE), mix(tint, WHITE, 0.5))
        if icon:
            draw.regular_polygon((_SIDE / 2, _SIDE / 2, 0.28 * _SIDE), 5, fill=WHITE, outline=BLACK)
        return tile.resize((side, side), Image.Resampling.BOX)

    def hollow(self, shaded: bool, side: int) -> Image.Image:
        """An empty cell."""
        colour = self.shaded if shaded else self.empty
        tile = Image.new("RGBA", (_SIDE, _SIDE), (*colour, 0))
        near, far = _SIDE * self.empty_gap / 2, _SIDE * (1 - self.empty_gap / 2) - 1
        radius = _SIDE * min(self.radius, 0.25) * (self.empty_gap == self.gap)
        ImageDraw.Draw(tile).rounded_rectangle((near, near, far, far), radius, colour)
        return tile.resize((side, side), Image.Resampling.BOX)


def mix(colour: Colour, other: Colour, share: float) -> Colour:
    """A colour moved this share of the way to another."""
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(colour, other, strict=True))
    return red, green, blue


def colour_of(hue: float, saturation: float, value: float) -> Colour:
    """A colour from its hue, saturation and value, each from 0 to 1."""
    red, green, blue = (round(255 * part) for part in colorsys.hsv_to_rgb(hue % 1, saturation, value))
    return red, green, blue


def random_theme(chance: Random, style: str | None = None) -> Theme:
    """A light, dark, coloured or wooden theme, in which tiles stand out from the board and the page."""
    style = style or chance.choice(STYLES)
    between, hue = chance.uniform, chance.random()
    kind = chance.choice(["light", "dark", "coloured", "wood"])
    if kind == "light":
        page = colour_of(hue, between(0, 0.12), between(0.93, 1))
        empty, lines = chance.sample([page, mix(page, BLACK, between(0.07, 0.18))], 2)
    elif kind == "dark":
        page = colour_of(hue, between(0, 0.6), between(0.03, 0.2))
        empty, lines = chance.sample([page, mix(page, WHITE, between(0.06, 0.18))], 2)
    else:
        hue = between(0.05, 0.1) if kind == "wood" else hue
        page = colour_of(hue, between(0.3, 0.7), between(0.45, 0.9))
        empty = mix(page, BLACK, between(0.4, 0.65))
        lines = mix(empty, BLACK, between(0.15, 0.5))
    below = mix(page, chance.choice([BLACK, WHITE]), chance.choice([0, between(0, 0.25)]))
    shaded = mix(empty, (128, 128, 128), between(0.1, 0.25))
    tints: list[Colour] = []
    count, spread = chance.choice([1, 1, 2, 7, 7]), 0.04 if kind == "wood" else 0.5
    while len(tints) < count:
        tint = colour_of(hue + between(-spread, spread), between(0.3, 0.9), between(0.55, 1))
        if all(math.dist(tint, other) > 65 for other in (page, below, empty, shaded)):
            tints.append(tint)
    gap = 0 if style == "seamless" else between(0.05, 0.14) if style == "flat" else between(0.01, 0.08)
    radius = {"flat": between(0, 0.25), "glossy": between(0.1, 0.25), "round": 0.45}.get(style, 0)
    return Theme(
        style,
        page,
        below,
        lines,
        empty,
        shaded,
        tints,
        gap,
        empty_gap=gap if gap > 0.04 else 0.04,
        radius=radius,
        grain=between(3, 8) if kind == "wood" else 0,
        shadow=chance.random() < 0.4,
    )
