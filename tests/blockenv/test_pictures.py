import dataclasses
import textwrap

import numpy as np
import pytest

from blockenv import Game, Position
from blockenv.pictures import draw_rgb, draw_text
from tests.odd_rules import ODD_RULES, OTHER_TRAYS

RULES = ODD_RULES["six-wide-boxes"]
POSITION = Position(RULES, ["##....", *["......"] * 4, ".....#"], ["##/#.", None, "###"], streak=2)


def test_text_shows_the_score_the_boxes_the_tray_and_a_plan():
    expected = """\
        six-wide-boxes   score 1,200   streak 2
            0 1 2   3 4 5
         0  # # . | . . .
         1  . . . | . . .
            ------+------
         2  1 . . | . . .
         3  . . . | 2 . .
            ------+------
         4  . . . | . . .
         5  . . . | . . #

        slot 0     slot 1     slot 2
        # #        -          # # #
        # ."""
    assert draw_text(POSITION, score=1200, highlight={(2, 0): 1, (3, 3): 2}) == textwrap.dedent(expected)


def test_text_shows_the_preview_beside_the_tray():
    position = Position(OTHER_TRAYS["one-and-four-to-come"], ["......"] * 6, ["#"], preview=["##/#.", "###"])
    expected = """\
        slot 0     next 1     next 2
        #          # #        # # #
                   # ."""
    assert draw_text(position).endswith(textwrap.dedent(expected))


def test_each_piece_in_view_shows_in_a_picture_of_one_shape_at_the_smallest_scale():
    rules = dataclasses.replace(OTHER_TRAYS["one-and-four-to-come"], size=5, tray_size=4)
    views = [["#"] * 8, ["#"] * 5, *(["#"] * at + ["###"] + ["#"] * (7 - at) for at in range(8))]
    positions = [Position(rules, ["....."] * 5, view[:4], preview=view[4:]) for view in views]
    pictures = [draw_rgb(each, highlight={(0, 0): 8}, cell=8) for each in positions]
    assert len({each.shape for each in pictures}) == 1
    assert len({each.tobytes() for each in pictures}) == len(views)


def test_a_game_prints_as_its_picture():
    assert str(Game("puzzle", 1)).startswith("Block Puzzle   score 0\n")


@pytest.mark.parametrize("rules", ["fit", ODD_RULES["five"], ODD_RULES["eleven"]], ids=str)
def test_every_frame_of_a_game_has_one_even_shape(rules):
    game, frames = Game(rules, 1), []
    while not game.over and game.moves < 3:
        frames.append(draw_rgb(game.position, score=10**game.score, caption="a long caption " * game.score))
        game.play(game.legal_moves()[0])
    ((height, width, colours),) = {frame.shape for frame in frames}
    assert (height % 2, width % 2, colours, frames[0].dtype) == (0, 0, 3, np.uint8)


def test_a_highlight_changes_its_own_cell_and_nothing_else():
    changed = (draw_rgb(POSITION, highlight=[(2, 4)], cell=20) != draw_rgb(POSITION, cell=20)).any(axis=2)
    rows, cols = np.nonzero(changed)
    assert (set((rows - 30) // 20), set((cols - 10) // 20)) == ({2}, {4})


def test_each_part_of_a_position_shows_in_the_picture():
    board, tray = POSITION.board, POSITION.tray
    pictures = [
        draw_rgb(POSITION),
        draw_rgb(POSITION, score=5),
        draw_rgb(POSITION, caption="move 3"),
        draw_rgb(Position(RULES, board.T, tray, 2)),
        draw_rgb(Position(RULES, board, tray[::-1], 2)),
        draw_rgb(Position(RULES, board, tray, 1)),
        draw_rgb(Position(dataclasses.replace(RULES, box=(3, 2)), board, tray, 2)),
    ]
    pictures += [draw_rgb(Position(ODD_RULES["six-graceful"], board, tray, 2, grace)) for grace in (0, 1)]
    assert len({picture.tobytes() for picture in pictures}) == len(pictures)


@pytest.mark.parametrize("draw", [draw_text, draw_rgb])
def test_a_highlight_outside_the_board_is_refused(draw):
    with pytest.raises(ValueError, match="highlighted row must be a whole number from 0 to 5"):
        draw(POSITION, highlight=[(6, 0)])
