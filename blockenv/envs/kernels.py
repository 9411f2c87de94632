"""The environments' compiled code: starting episodes, stepping one game, and stepping a batch.

A kernel that writes observations takes `layout, board, tray, streak` as `_write_observations` does.
One that starts games takes `starts`: `GAME` records that lack a board number, and may lack their pieces.
"""

import functools
from typing import Any

import numpy as np

from blockenv.compiler.atomics import prefetch
from blockenv.compiler.bitboard import (
    Bitboard,
    clear_lsb,
    copy_bytes,
    high_word,
    join_words,
    load,
    load_boards,
    low_word,
    lsb,
    popcount,
    shift_each,
    store,
    store_boards,
    write_byte,
    write_cells,
)
from blockenv.compiler.floats import LANES, store_floats
from blockenv.compiler.jit import Direct, inline, kernel, routine, short_kernel
from blockenv.engine.actions import decode_action, encode_action
from blockenv.engine.dealing import (
    FIRST_TRAINING_BOARD,
    GOLDEN,
    HIGHEST_BOARD_NUMBER,
    can_move,
    deal,
    deal_first_attempt,
    draw,
    mix,
    redeal,
)
from blockenv.engine.game import advance, finish_move, make_move
from blockenv.engine.moves import clear_lines, footprint, placement_count, placements
from blockenv.engine.records import GAME, MOST_PREVIEW, MOST_SLOTS, NO_PIECE, RULES, TURNS, Record, Records
from blockenv.envs.thread_pool import CHUNK, Counters, begin_step, claim_chunk, finish_chunk, spin_wait
from blockenv.observations import FLAT, PICTURE_CELLS, PLANES
from blockenv.rules import Rules

EPISODE = np.dtype(
    [
        ("game", GAME),  # `game.over` also marks an episode that an illegal action has ended
        ("stream", np.uint64),  # the state of the generator of this game's next board numbers
        ("ended", np.bool_),  # terminated or truncated
    ],
    align=True,
)

# Starting episodes

FROM_STREAM = 0
"""In place of a board number: take the stream's next one."""

_TRAINING_BOARDS = np.uint64(HIGHEST_BOARD_NUMBER + 1 - FIRST_TRAINING_BOARD)
_CROWDING_ATTEMPT = 31  # No deal makes this many attempts, so crowding's draws tell nothing about the trays.


@kernel
def first_hopeless(table: Records, starts: Records) -> int:
    """Return the index of the first start with no legal move, where hardly any deal would give one. Or -1."""
    rules = table[0]
    least = 1 if rules.redeals else rules.total_weight / 1000
    for index in range(len(starts)):
        start, fitting, used = starts[index], 0, 0
        board = load(start.board)
        for piece in range(rules.piece_count):
            fitting += rules.bag[piece].weight if placement_count(rules.bag[piece], board) else 0
        for slot in range(rules.tray_size):
            used += start.tray[slot] == NO_PIECE
        is_dealt = used >= (1 if rules.refills else rules.tray_size)
        if not (can_move(rules, start.tray, board) or (is_dealt and fitting >= least)):
            return index
    return -1


@kernel
def start_episodes(table: Records, episodes: Records, starts: Records, crowding: int) -> None:
    """Start the next game of every episode's stream."""
    for index in range(len(episodes)):
        _start_next(table[0], episodes[index], starts, crowding)


@kernel
def start_chosen(table: Records, episodes: Records, starts: Records, board_number: int) -> None:
    """Start every episode from the first of the starts, with no crowding."""
    for index in range(len(episodes)):
        episode = episodes[index]
        number = _next_board_number(episode) if board_number == FROM_STREAM else board_number
        _start(table[0], episode, starts[0], number)


@inline
def _next_random(episode: Record) -> Any:
    episode.stream += GOLDEN
    return mix(episode.stream)


@inline
def _next_board_number(episode: Record) -> Any:
    return FIRST_TRAINING_BOARD + np.int64(_next_random(episode) % _TRAINING_BOARDS)


@routine
def _start(rules: Record, episode: Record, start: Record, board_number: Any) -> None:
    """Begin a game as `Game.from_position` does."""
    game, board = episode.game, load(start.board)
    store(game.board, board)
    copy_bytes(game.tray, 0, start.tray, MOST_SLOTS)
    copy_bytes(game.preview, 0, start.preview, MOST_PREVIEW)
    game.board_number, game.trays, game.streak, game.grace = (
        board_number,
        start.trays,
        start.streak,
        start.grace,
    )
    game.score = game.moves = 0
    if start.trays == 0 or rules.refills:
        deal(rules, game)
    game.over, episode.ended = bool(board) and not can_move(rules, game.tray, board), False


@routine
def _start_next(rules: Record, episode: Record, starts: Records, crowding: int) -> None:
    """Draw a start, give it the stream's next board number that leaves a legal move, and crowd its board."""
    start = starts[np.int64(_next_random(episode) % np.uint64(len(starts))) if len(starts) > 1 else 0]
    episode.game.over = True
    while episode.game.over:
        _start(rules, episode, start, _next_board_number(episode))
    if crowding:
        _crowd(rules, episode, start, crowding)


@routine
def _crowd(rules: Record, episode: Record, start: Record, crowding: int) -> None:
    """Play 0 to `crowding` random moves. If one ends the game, replay the game up to that move."""
    game = episode.game
    moves = draw(game.board_number, 0, _CROWDING_ATTEMPT, 1) * (crowding + 1) >> 32
    while game.moves < moves:
        _play_random_move(rules, game)
        if game.over:
            moves = game.moves - 1
            _start(rules, episode, start, np.int64(game.board_number))
    game.score = game.moves = 0


@inline
def _play_random_move(rules: Record, game: Record) -> None:
    board, choices = load(game.board), 0
    for slot in range(rules.tray_size):
        choices += placement_count(rules.bag[game.tray[slot]], board)
    choice = draw(game.board_number, game.moves, _CROWDING_ATTEMPT, 0) * choices >> 32
    for turn in range(rules.turn_count):
        for slot in range(rules.tray_size):
            cells = placements(rules.bag[game.tray[slot]].turns[turn], board)
            if choice < popcount(cells):
                for _ in range(choice):
                    cells = clear_lsb(cells)
                advance(rules, game, slot, turn, lsb(cells))
                return
            choice -= popcount(cells)


# Checking actions, and writing observations and masks

_AHEAD = 16  # How many games ahead a large batch prefetches.


@kernel
def all_in_space(actions: Any, episodes: Records, action_count: int) -> bool:
    """Return whether all running games' actions are in the action space. Set an ended game's bad one to 0."""
    for index in range(len(actions)):
        if not 0 <= actions[index] < action_count:
            if not episodes[index].ended:
                return False
            actions[index] = 0
    return True


@kernel
def first_illegal(table: Records, episodes: Records, actions: Any) -> int:
    """Return the index of the first running episode whose action is illegal, or -1."""
    for index in range(len(episodes)):
        slot, turn, cell = decode_action(table[0], actions[index])
        if not episodes[index].ended and not _is_legal(table[0], episodes[index].game, slot, turn, cell):
            return index
    return -1


@inline
def _is_legal(rules: Record, game: Record, slot: int, turn: int, cell: int) -> bool:
    piece = rules.bag[game.tray[slot]].turns[turn]
    is_inside = piece.anchors[cell >> 6 & 1] >> np.uint64(cell & 63) & np.uint64(1)
    return bool(is_inside) & (not bool(footprint(piece, cell) & load(game.board)))


@kernel
def write_observations(
    table: Records, episodes: Records, layout: int, board: Any, tray: Any, streak: Any
) -> None:
    """Write every episode's observation."""
    _write_observations(table[0], episodes, 0, False, layout, board, tray, streak)


@inline
def _write_observations(
    rules: Record,
    episodes: Records,
    first: int,
    fetch_ahead: bool,
    layout: int,
    board: Any,
    tray: Any,
    streak: Any,
) -> None:
    """Write games into a batch's arrays from row `first` on, without any grace or preview.

    For `FLAT` and `PLANES`, `board`, `tray` and `streak` are all the same int8 array.
    """
    cells, slots = rules.size * rules.size, rules.tray_size
    if layout == PLANES:
        for index in range(len(episodes)):
            _write_planes(rules, episodes[index].game, board, (first + index) * (slots + 2) * cells)
        return
    board_row, streak_row, tray_row, streak_at, tray_at = cells, 1, slots * PICTURE_CELLS, 0, 0
    if layout == FLAT:
        streak_at, tray_at = cells, cells + 1
        board_row = streak_row = tray_row = tray_at + tray_row
    for index in range(len(episodes)):
        game = episodes[index].game
        write_cells(board, (first + index) * board_row, load(game.board), cells)
        _prefetch_run(fetch_ahead, board, (first + index + _AHEAD) * board_row, cells)
        streak.flat[np.uint64((first + index) * streak_row + streak_at)] = game.streak
        for slot in range(slots):
            picture = rules.bag[game.tray[slot]].picture
            at = (first + index) * tray_row + tray_at + slot * PICTURE_CELLS
            copy_bytes(tray, at, picture, PICTURE_CELLS)
            _prefetch_run(fetch_ahead, tray, at + _AHEAD * tray_row, PICTURE_CELLS)


@inline
def _prefetch_run(wanted: bool, array: Any, start: int, length: int) -> None:
    """Start fetching up to 128 bytes that a later game needs."""
    if wanted:
        prefetch(array, start)
        if length > 64:
            prefetch(array, start + 64)


@inline
def _write_planes(rules: Record, game: Record, planes: Any, start: int) -> None:
    cells, streak = rules.size * rules.size, game.streak
    for plane in range(1 + rules.tray_size):
        filled = load(rules.bag[game.tray[plane - 1]].turns[0].mask) if plane else load(game.board)
        write_cells(planes, start + plane * cells, filled, cells)
    for cell in range(cells):
        write_byte(planes, start + (1 + rules.tray_size) * cells + cell, streak)


@kernel
def write_masks(table: Records, episodes: Records, masks: Any) -> None:
    """Write every episode's action mask."""
    for index in range(len(episodes)):
        _write_mask(table[0], episodes[index].game, index, masks)


@inline
def _write_mask(rules: Record, game: Record, index: int, masks: Any) -> bool:
    """Write row `index` of the masks, and return whether any action is legal. None is once `game.over`."""
    anywhere = join_words(0, 0)
    for turn in range(rules.turn_count):
        for slot in range(rules.tray_size):
            piece = rules.bag[np.uint8(NO_PIECE) if game.over else game.tray[slot]]
            legal = placements(piece.turns[turn], load(game.board))
            _write_slot_mask(rules, slot, turn, legal, index, masks)
            anywhere |= legal
    return bool(anywhere)


@inline
def _write_slot_mask(rules: Record, slot: int, turn: int, legal: Bitboard, index: int, masks: Any) -> None:
    write_cells(
        masks, index * masks.shape[-1] + encode_action(rules, slot, turn, 0), legal, rules.size * rules.size
    )


# One game


@kernel
def reset_one(
    table: Records,
    episodes: Records,
    starts: Records,
    crowding: int,
    layout: int,
    board: Any,
    tray: Any,
    streak: Any,
    mask: Any,
) -> Any:
    """Start a single environment's next game, write its observation and mask, and return its board number."""
    rules, game = table[0], episodes[0].game
    _start_next(rules, episodes[0], starts, crowding)
    _write_observations(rules, episodes, 0, False, layout, board, tray, streak)
    _write_mask(rules, game, 0, mask)
    return game.board_number


@short_kernel
def step_one(
    table: Records, episodes: Records, action: int, layout: int, board: Any, tray: Any, streak: Any, mask: Any
) -> tuple[int, int, bool, bool]:
    """Step a single environment, and write its observation and mask.

    Return the points, the lines, whether the action was illegal and whether the game is over.
    """
    rules, game = table[0], episodes[0].game
    slot, turn, cell = decode_action(rules, action)
    game.over = illegal = not _is_legal(rules, game, slot, turn, cell)
    points, lines = (0, 0) if illegal else make_move(rules, game, slot, turn, cell)
    _write_observations(rules, episodes, 0, False, layout, board, tray, streak)
    game.over = not _write_mask(rules, game, 0, mask)
    return points, lines, illegal, game.over


# A batch. Clearing lines and finding the legal moves run on the vector units, for `LANES` games at once.
# Each stage covers a whole chunk, since a vector load stalls if its words were only just stored one by one.

NEXT_STEP, SAME_STEP, DISABLED = range(3)
"""Gymnasium's autoreset modes."""
COUNTS, FLAGS = 3, 3
SCORE, LINES, BOARD_NUMBER = range(COUNTS)
"""The rows of `counts`."""
TERMINATED, TRUNCATED, ILLEGAL = range(FLAGS)
"""The rows of `flags`."""

_FILLED, _BOARDS, _OFFSETS, _BLOCKED = range(4)  # The last starts a row for each turn and slot.
_ROWS = _BLOCKED + TURNS * MOST_SLOTS

SCRATCH = np.dtype(
    [
        ("low", np.uint64, _ROWS * CHUNK),  # rows of bitboards, with one for each game
        ("high", np.uint64, _ROWS * CHUNK),
        ("movable", np.uint8, CHUNK),  # 1 if the game has a legal move
        ("lines", np.float32, CHUNK),
        ("slots", np.uint8, CHUNK),
        ("legal", np.uint8, CHUNK),
        ("padding", np.uint8, 128),  # so that no two threads write to one cache line
    ]
)
"""One thread's working memory."""


@functools.cache
def batch_kernel(built_in: Rules | None, fetch_ahead: bool) -> Direct:
    """Return the kernel that steps a batch: one for any rules, or a faster one with these as constants.

    With `fetch_ahead` it prefetches the next games' memory, which pays only if the batch outgrows the cache.
    """
    constant = np.zeros(0, RULES) if built_in is None else built_in.table

    def step_batch(
        thread: int,
        progress: Counters,
        steps: Counters,
        scratches: Records,
        table: Records,
        episodes: Records,
        actions: Any,
        max_steps: int,
        starts: Records,
        crowding: int,
        autoreset: int,
        finals: Records,
        layout: int,
        board: Any,
        tray: Any,
        streak: Any,
        masks: Any,
        rewards: Any,
        counts: Any,
        flags: Any,
    ) -> bool:
        """Do one thread's share of a batch's step, as `ThreadPool.run` describes.

        With `SAME_STEP`, a game that ends is copied to `finals` and the next starts at once. The observation
        and mask are then the new game's, and all else the old one's. Otherwise it restarts in place of its
        next move.
        """
        rules = constant[0] if len(constant) else table[0]
        scratch, steps_begun = scratches[thread], begin_step(steps, thread)
        while True:
            first, stop = claim_chunk(progress, thread, len(episodes))
            if first == stop:
                return spin_wait(progress, steps, thread, steps_begun, len(episodes))
            group = episodes[first:stop]
            _place_and_clear(rules, group, actions[first:], scratch)
            dealt = 0  # A bit for each lane.
            for lane in range(len(group)):
                # An unsigned index skips numba's test for a negative one.
                index, episode = np.uint64(first + lane), group[lane]
                flags[TRUNCATED, index] = (episode.game.moves + 1 >= max_steps) & (not episode.ended)
                points, lines, needs_tray = _finish_move_or_restart(
                    rules, episode, starts, crowding, scratch, lane
                )
                rewards[index], counts[LINES, index] = points, lines
                flags[ILLEGAL, index] = episode.game.over
                dealt |= needs_tray << lane
            _deal(rules, group, dealt)
            _write_group_masks(rules, group, scratch, first, fetch_ahead, masks)
            for lane in range(len(group)):
                index, episode = np.uint64(first + lane), group[lane]
                game = episode.game
                if game.over | (scratch.movable[lane] == 0):
                    _redeal_or_end(rules, game, dealt >> lane & 1, autoreset, first + lane, masks)
                flags[TERMINATED, index], episode.ended = game.over, game.over | flags[TRUNCATED, index]
                counts[SCORE, index], counts[BOARD_NUMBER, index] = game.score, game.board_number
                if autoreset == SAME_STEP and episode.ended:
                    finals[index] = episode
                    _start_next(rules, episode, starts, crowding)
                    _write_mask(rules, game, first + lane, masks)
            _write_observations(rules, group, first, fetch_ahead, layout, board, tray, streak)
            finish_chunk(progress, stop - first)

    # Machine code is found by its name, also when it comes from the cache on disk.
    step_batch.__qualname__ = f"step_batch_{built_in.fingerprint if built_in else 'any'}_{fetch_ahead}"
    return Direct(kernel(step_batch))


@inline
def _place_and_clear(rules: Record, episodes: Records, actions: Any, scratch: Record) -> None:
    """Store each action's slot and whether it is legal, and if so the lines it clears and the board after."""
    for lane in range(len(episodes)):
        game = episodes[lane].game
        slot, turn, cell = decode_action(rules, actions[lane])
        filled = load(game.board) | footprint(rules.bag[game.tray[slot]].turns[turn], cell)
        scratch.slots[lane], scratch.legal[lane] = slot, _is_legal(rules, game, slot, turn, cell)
        _store_lane(scratch, _FILLED, lane, filled)
    for lane in range(0, len(episodes), LANES):
        boards, lines = clear_lines(rules, _load_lanes(rules, scratch, _FILLED, lane))
        _store_lanes(scratch, _BOARDS, lane, boards)
        store_floats(scratch.lines, lane, lines)


@inline
def _finish_move_or_restart(
    rules: Record, episode: Record, starts: Records, crowding: int, scratch: Record, lane: int
) -> tuple[int, int, bool]:
    """Follow `_place_and_clear` for one game. Return the points, the lines and whether a tray is due."""
    if episode.ended:
        _start_next(rules, episode, starts, crowding)
    elif scratch.legal[lane]:
        slot, lines = scratch.slots[lane], int(scratch.lines[lane])
        filled, board = _load_lane(scratch, _FILLED, lane), _load_lane(scratch, _BOARDS, lane)
        points, needs_deal = finish_move(rules, episode.game, slot, filled, board, lines)
        return points, lines, needs_deal
    else:
        episode.game.over = True
    return 0, 0, False


@inline
def _deal(rules: Record, episodes: Records, lanes: int) -> None:
    """Deal to the games whose bits are set. Testing each game in turn would be an unpredictable branch."""
    waiting = join_words(lanes, 0)
    while waiting:
        deal_first_attempt(rules, episodes[lsb(waiting)].game)
        waiting = clear_lsb(waiting)


@inline
def _write_group_masks(
    rules: Record, episodes: Records, scratch: Record, first: int, fetch_ahead: bool, masks: Any
) -> None:
    """Write the masks from row `first` on as if no game were over, and set `scratch.movable`."""
    cells, width = rules.size * rules.size, masks.shape[-1]
    for lane in range(len(episodes)):
        _store_lane(scratch, _BOARDS, lane, load(episodes[lane].game.board))
    for turn in range(rules.turn_count):
        for slot in range(rules.tray_size):
            _find_blocked(rules, episodes, slot, turn, scratch)
    for lane in range(len(episodes)):
        game, anywhere = episodes[lane].game, join_words(0, 0)
        for turn in range(rules.turn_count):
            for slot in range(rules.tray_size):
                blocked = _load_lane(scratch, _BLOCKED + turn * rules.tray_size + slot, lane)
                legal = load(rules.bag[game.tray[slot]].turns[turn].anchors) & ~blocked
                at = (first + lane) * width + encode_action(rules, slot, turn, 0)
                write_cells(masks, at, legal, cells)
                _prefetch_run(fetch_ahead, masks, at + _AHEAD * width, cells)
                anywhere |= legal
        scratch.movable[lane] = bool(anywhere)
        _prefetch_run(fetch_ahead, episodes, (lane + CHUNK) * episodes.itemsize, episodes.itemsize)


@inline
def _find_blocked(rules: Record, episodes: Records, slot: int, turn: int, scratch: Record) -> None:
    """Store the corners at which each game's piece would cover a filled cell."""
    row = _BLOCKED + turn * rules.tray_size + slot
    for first in range(0, rules.most_cells, 8):  # A word holds eight offsets.
        for lane in range(len(episodes)):
            turned = rules.bag[episodes[lane].game.tray[slot]].turns[turn]
            copy_bytes(scratch.low, np.uint64(_OFFSETS * CHUNK + lane), turned.offsets[first:], 8)
        for lane in range(0, len(episodes), LANES):
            boards, offsets = (
                _load_lanes(rules, scratch, _BOARDS, lane),
                _load_lanes(rules, scratch, _OFFSETS, lane),
            )
            blocked = _load_lanes(rules, scratch, row, lane) if first else boards ^ boards
            for byte in range(min(rules.most_cells - first, 8)):
                blocked |= shift_each(boards, offsets, byte)
            _store_lanes(scratch, row, lane, blocked)


@routine
def _redeal_or_end(
    rules: Record, game: Record, just_dealt: int, autoreset: int, index: int, masks: Any
) -> None:
    """Handle a game that is over or has no legal move: deal again if the rules do, or else end it."""
    if rules.redeals and just_dealt:
        redeal(rules, game)
        if _write_mask(rules, game, index, masks):
            return
    game.over = True
    # With `NEXT_STEP` its next action is ignored, so the mask allows every one.
    allowed = load(rules.whole) if autoreset == NEXT_STEP else join_words(0, 0)
    for turn in range(rules.turn_count):
        for slot in range(rules.tray_size):
            _write_slot_mask(rules, slot, turn, allowed, index, masks)


@inline
def _load_lanes(rules: Record, scratch: Record, row: int, lane: int) -> Bitboard:
    """Where the rules are constants and a board fits one word, the `&` removes all work on the other."""
    return load_boards(scratch.low, scratch.high, row * CHUNK + lane) & join_words(
        -1, -1 if rules.size > 8 else 0
    )


@inline
def _store_lanes(scratch: Record, row: int, lane: int, boards: Bitboard) -> None:
    store_boards(scratch.low, scratch.high, row * CHUNK + lane, boards)


@inline
def _load_lane(scratch: Record, row: int, lane: int) -> Bitboard:
    at = np.uint64(row * CHUNK + lane)
    return join_words(scratch.low[at], scratch.high[at])


@inline
def _store_lane(scratch: Record, row: int, lane: int, board: Bitboard) -> None:
    at = np.uint64(row * CHUNK + lane)
    scratch.low[at], scratch.high[at] = low_word(board), high_word(board)
