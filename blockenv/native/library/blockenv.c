/* Reads game files and positions into the core's records, and copies its reply out. The core does the rest.
 *
 * A game file is a header and three sections: the `game` record, and the `search` record of each goal. A
 * section is runs of bytes, each after its offset in the record and its length, and ends with a run of length
 * 0. The rest of the record is zero. Numbers take four bytes, with the lowest first. */

#if defined(BLOCKENV_SHARED) && defined(_WIN32)
#define BLOCKENV_API __declspec(dllexport)
#elif defined(__GNUC__)
#define BLOCKENV_API __attribute__((visibility("default")))
#endif

#include "blockenv.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define SPACES " \t\r\n"
#define PREVIEW "preview:"

enum { GOALS = 2, LARGEST_BOARD = 11, LARGEST_PIECE = 5, LONGEST_TEXT = 4096, LARGEST_FILE = 1 << 23 };

enum { TRAINED, BORROWED, MISSING }; /* a goal's networks */

struct header {
    char magic[8];
    uint32_t format;
    uint32_t checksum; /* the CRC-32 of all that follows it */
    uint32_t size;
    uint32_t core; /* the CRC-32 of the core whose records it holds */
    uint32_t networks[GOALS];
};

struct blockenv_hint {
    struct core core;
    int size, tray_size, preview; /* checked copies of the rules', which the core cannot overwrite */
    int goal;                     /* whose `search` record is in the core, which has room for one */
    struct header header;
    const uint8_t *searches[GOALS], *end;
    uint8_t sections[];
};

static int fail(blockenv_error *error, int code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return error->code = code;
}

static int damaged(blockenv_error *error) {
    return fail(error, BLOCKENV_DAMAGED_FILE,
                "the game file is damaged; copy it again as binary, or export it again");
}

static int is_within(int64_t number, int64_t lowest, int64_t highest) {
    return lowest <= number && number <= highest;
}

/* Game files. */

static uint32_t crc32(const uint8_t *bytes, size_t size) {
    uint32_t table[256], crc = 0xffffffff;
    for (uint32_t byte = 0; byte < 256; byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++) table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? 0xedb88320 : 0);
    }
    while (size--) crc = crc >> 8 ^ table[(crc ^ *bytes++) & 255];
    return ~crc;
}

static int read_header(const uint8_t *file, size_t size, struct header *header, blockenv_error *error) {
    const size_t unchecked = offsetof(struct header, size);
    if (!file) return fail(error, BLOCKENV_BAD_ARGUMENT, "the game file is a null pointer");
    if (size < sizeof *header || size > LARGEST_FILE || memcmp(file, "blockenv", sizeof header->magic))
        return fail(error, BLOCKENV_DAMAGED_FILE, "this is not the contents of a .blockenv file");
    memcpy(header, file, sizeof *header);
    if (header->format == GAME_FILE_FORMAT) {
        if (size != header->size)
            return fail(error, BLOCKENV_DAMAGED_FILE, "the game file has %lu bytes, but should have %lu",
                        (unsigned long)size, (unsigned long)header->size);
        if (header->checksum != crc32(file + unchecked, size - unchecked)) return damaged(error);
        if (header->core == CORE_CHECKSUM) return 0;
    }
    return fail(
        error, BLOCKENV_OTHER_VERSION,
        "the game file and the library are from different versions of blockenv; export them together, "
        "and build the library again");
}

/* Copies a section's runs into a record, or erases them. Returns where it ends, or NULL if it is malformed.
 */
static const uint8_t *unpack(const uint8_t *next, const uint8_t *end, void *record, size_t size, int erase) {
    struct {
        uint32_t offset, length;
    } run;
    do {
        if (!next || (size_t)(end - next) < sizeof run) return NULL;
        memcpy(&run, next, sizeof run);
        next += sizeof run;
        if (run.length > (size_t)(end - next) || (uint64_t)run.offset + run.length > size) return NULL;
        if (erase) memset((uint8_t *)record + run.offset, 0, run.length);
        else memcpy((uint8_t *)record + run.offset, next, run.length);
        next += run.length;
    } while (run.length);
    return next;
}

/* Erasing runs, where clearing the whole record would do, leaves most of its pages untouched and so unheld.
 */
static const uint8_t *set_goal(blockenv_hint *hint, int goal) {
    uint8_t *search = hint->core.memory.search;
    unpack(hint->searches[hint->goal], hint->end, search, sizeof hint->core.memory.search, 1);
    hint->goal = goal;
    return unpack(hint->searches[goal], hint->end, search, sizeof hint->core.memory.search, 0);
}

static int read_sections(blockenv_hint *hint) {
    struct game *game = &hint->core.memory.game;
    const uint8_t *next = unpack(hint->sections, hint->end, game, sizeof *game, 0);
    for (int goal = 0; goal < GOALS; goal++) {
        hint->searches[goal] = next;
        next = set_goal(hint, goal);
    }
    hint->size = (int)game->rules.size;
    hint->tray_size = (int)game->rules.tray_size;
    hint->preview = (int)game->rules.preview;
    const int places = COUNT(hint->core.memory.position.tray);
    return next == hint->end && is_within(hint->size, 1, LARGEST_BOARD) &&
           is_within(hint->tray_size, 1, places) && is_within(hint->preview, 0, places - hint->tray_size);
}

blockenv_hint *blockenv_try_open(const void *game_file, size_t size, blockenv_error *error) {
    blockenv_error ignored;
    struct header header;
    if (!error) error = &ignored;
    memset(error, 0, sizeof *error);
    if (read_header(game_file, size, &header, error)) return NULL;

    size -= sizeof header;
    blockenv_hint *hint = calloc(1, sizeof *hint + size);
    if (!hint) {
        fail(error, BLOCKENV_NO_MEMORY, "memory ran out");
        return NULL;
    }
    memcpy(hint->sections, (const uint8_t *)game_file + sizeof header, size);
    hint->header = header;
    hint->end = hint->sections + size;
    if (read_sections(hint)) return hint;
    damaged(error);
    free(hint);
    return NULL;
}

blockenv_hint *blockenv_open(const void *game_file, size_t size) {
    return blockenv_try_open(game_file, size, NULL);
}

void blockenv_close(blockenv_hint *hint) { free(hint); }

/* Positions. */

static int is_too_long(const char *text) {
    for (int length = 0; length <= LONGEST_TEXT; length++)
        if (!text[length]) return 0;
    return 1;
}

static int read_board(blockenv_hint *hint, const char *text, blockenv_error *error) {
    struct memory *memory = &hint->core.memory;
    const int size = hint->size;
    int rows = 0;
    for (text += strspn(text, SPACES); text[strspn(text, SPACES)]; rows++) {
        int cells = 0;
        for (text += rows > 0; *text && *text != '/' && *text != '\n'; text++) {
            if (strchr(SPACES ",", *text)) continue;
            if (!strchr("#Xx1._0", *text))
                return fail(
                    error, BLOCKENV_BAD_BOARD,
                    "cell %d of row %d of the board is neither # or 1 for filled, nor . or 0 for empty",
                    cells, rows);
            if (rows < size && cells < size)
                memory->position.board[rows * size + cells] = !strchr("._0", *text);
            cells++;
        }
        if (cells != size)
            return fail(error, BLOCKENV_BAD_BOARD,
                        "row %d of the board has %d cells, not %d; put / between rows", rows, cells, size);
    }
    if (rows != size) return fail(error, BLOCKENV_BAD_BOARD, "the board has %d rows, not %d", rows, size);

    if (!blockenv_core_find_full_regions(&hint->core)) return damaged(error);
    for (int cell = 0; memory->result.count && cell < size * size; cell++)
        if (memory->regions.cells[0][cell])
            return fail(error, BLOCKENV_BAD_BOARD,
                        "the line or box that starts at row %d, column %d is full, and would have cleared",
                        cell / size, cell % size);
    return 0;
}

/* Draws a picture without its empty margin. Returns what is wrong with it, or NULL. */
static const char *read_piece(const char *text, int length, struct position_tray *piece) {
    if ((int)strspn(text, "#./") < length || !memchr(text, '#', (size_t)length))
        return "is no picture; write rows of # and . with / between them, as in ##/#., or - for a used slot";
    const int stride = (int)strcspn(text, "/" SPACES) + 1;
    int top = length, left = length;
    for (int at = 0; at <= length; at++) {
        if ((at == length || text[at] == '/') != (at % stride == stride - 1))
            return "has rows of different lengths; fill the gaps with dots";
        if (text[at] == '#' && at / stride < top) top = at / stride;
        if (text[at] == '#' && at % stride < left) left = at % stride;
    }
    for (int at = 0; at < length; at++) {
        const int row = at / stride - top, col = at % stride - left;
        if (text[at] != '#') continue;
        if (row >= LARGEST_PIECE || col >= LARGEST_PIECE) return "is over 5 cells high or wide";
        piece->picture[row * LARGEST_PIECE + col] = 1;
    }
    return NULL;
}

/* Reads up to `most` slots, and moves `text` on to its end or to PREVIEW. Returns a bit for each that has a
 * piece. */
static int read_slots(const char **text, const char *what, struct position_tray *pieces, int most,
                      blockenv_error *error) {
    int held = 0;
    for (int slot = 0; *(*text += strspn(*text, SPACES)) && strncmp(*text, PREVIEW, strlen(PREVIEW));
         slot++) {
        const int length = (int)strcspn(*text, SPACES);
        if (slot == most)
            return fail(error, BLOCKENV_BAD_TRAY,
                        "the %s has room for %d in these rules; a piece has no spaces inside it", what, most);
        if (length > 1 || !strchr("-.", **text)) {
            const char *fault = read_piece(*text, length, &pieces[slot]);
            if (fault) return fail(error, BLOCKENV_BAD_TRAY, "slot %d of the %s %s", slot, what, fault);
            held |= 1 << slot;
        }
        *text += length;
    }
    return held;
}

static int read_tray(blockenv_hint *hint, const char *text, blockenv_error *error) {
    struct position_tray *pieces = hint->core.memory.position.tray;
    const int held = read_slots(&text, "tray", pieces, hint->tray_size, error);
    if (held < 0) return held;
    if (!held)
        return fail(error, BLOCKENV_BAD_TRAY,
                    "the tray is empty; at least one of its slots must hold a piece");
    if (!*text) return 0;

    text += strlen(PREVIEW);
    const int coming = read_slots(&text, "preview", pieces + hint->tray_size, hint->preview, error);
    if (coming < 0) return coming;
    if (*text) return fail(error, BLOCKENV_BAD_TRAY, "the preview is given twice");
    if (coming & (coming + 1))
        return fail(error, BLOCKENV_BAD_TRAY,
                    "the preview has a gap; list its pieces in order, from the next one");
    if (coming && held + 1 != 1 << hint->tray_size)
        return fail(error, BLOCKENV_BAD_TRAY,
                    "a slot of the tray is used, but the preview's first piece would have refilled it");
    return 0;
}

static int read_streak(struct memory *memory, int32_t streak, int32_t grace, blockenv_error *error) {
    const struct game_rules *rules = &memory->game.rules;
    if (!is_within(streak, 0, rules->highest_streak))
        return fail(error, BLOCKENV_BAD_ARGUMENT, "streak must be from 0 to %d, not %d",
                    (int)rules->highest_streak, (int)streak);
    if (!is_within(grace, 0, rules->highest_grace))
        return fail(error, BLOCKENV_BAD_ARGUMENT, "grace must be from 0 to %d, not %d",
                    (int)rules->highest_grace, (int)grace);
    if (grace && !streak)
        return fail(error, BLOCKENV_BAD_ARGUMENT, "grace is %d, but with no streak it is 0", (int)grace);
    memory->position.state.streak = streak;
    memory->position.state.grace = grace;
    return 0;
}

/* Advice. Each function returns 0 for a reply that is out of range, which only a forged game file can cause.
 */

/* `index` is that of the move's piece in the tray followed by the preview, or -1 for the piece in its slot.
 */
static int write_move(const blockenv_hint *hint, int64_t action, int64_t index, blockenv_move *move) {
    const struct position_tray *tray = hint->core.memory.position.tray;
    const int size = hint->size, area = size * size;
    if (!is_within(action, 0, COUNT(tray->turns) * hint->tray_size * area - 1) ||
        index >= hint->tray_size + hint->preview)
        return 0;
    move->action = (int32_t)action;
    move->turn = move->action / area / hint->tray_size;
    move->slot = move->action / area % hint->tray_size;
    move->row = move->action % area / size;
    move->col = move->action % size;

    const struct position_tray_turns *turned = &tray[index < 0 ? move->slot : index].turns[move->turn];
    if (!is_within(turned->cells, 1, COUNT(move->cells))) return 0;
    move->cell_count = (int32_t)turned->cells;
    for (int cell = 0; cell < move->cell_count; cell++) {
        move->cells[cell][0] = move->row + turned->offsets[cell] / size;
        move->cells[cell][1] = move->col + turned->offsets[cell] % size;
    }
    return 1;
}

static double known(double risk) { return risk >= 0 ? risk : -1; }

static int is_in_bag(const struct game_rules *rules, const struct position_tray *piece) {
    for (int id = 0; id < COUNT(rules->bag); id++) /* Its last entry is empty, like a used slot. */
        if (!memcmp(rules->bag[id].picture, piece->picture, sizeof piece->picture)) return 1;
    return 0;
}

static int write_advice(const blockenv_hint *hint, blockenv_advice *advice) {
    const struct memory *memory = &hint->core.memory;
    const struct reply *reply = &memory->reply;
    if (!is_within(reply->length, 1, COUNT(advice->plan)) ||
        !is_within(reply->alternative_count, 0, COUNT(advice->alternatives)) ||
        !is_within(reply->reason.length, 0, COUNT(reply->reason.bytes)))
        return 0;

    advice->plan_length = (int32_t)reply->length;
    for (int step = 0; step < advice->plan_length; step++)
        if (!write_move(hint, reply->actions[step], reply->pieces[step], &advice->plan[step])) return 0;
    memcpy(advice, &advice->plan[0], sizeof advice->plan[0]);

    advice->alternative_count = (int32_t)reply->alternative_count;
    for (int rank = 0; rank < advice->alternative_count; rank++) {
        if (!write_move(hint, reply->alternatives[rank].action, -1, &advice->alternatives[rank].move))
            return 0;
        advice->alternatives[rank].risk = known(reply->alternatives[rank].risk);
        advice->alternatives[rank].points = reply->alternatives[rank].points;
    }

    advice->risk = known(reply->risk);
    advice->points = reply->points;
    advice->whole = reply->whole != 0;
    for (int index = 0; index < hint->tray_size + hint->preview; index++)
        advice->approximate |= !is_in_bag(&memory->game.rules, &memory->position.tray[index]);
    advice->goal = hint->goal;
    advice->untrained = hint->header.networks[hint->goal] == BORROWED;
    snprintf(advice->reason, sizeof advice->reason, "%.*s", (int)reply->reason.length,
             (const char *)reply->reason.bytes);
    return 1;
}

int blockenv_advise(blockenv_hint *hint, const char *board, const char *tray, int32_t streak, int32_t grace,
                    int32_t goal, blockenv_advice *advice) {
    if (!advice) return BLOCKENV_BAD_ARGUMENT;
    memset(advice, 0, sizeof *advice);
    blockenv_error *error = &advice->error;
    if (!hint || !board || !tray)
        return fail(error, BLOCKENV_BAD_ARGUMENT, "the %s is a null pointer",
                    !hint    ? "handle"
                    : !board ? "board"
                             : "tray");
    if (is_too_long(board))
        return fail(error, BLOCKENV_BAD_BOARD, "the board is over %d bytes long", LONGEST_TEXT);
    if (is_too_long(tray))
        return fail(error, BLOCKENV_BAD_TRAY, "the tray is over %d bytes long", LONGEST_TEXT);
    if (!is_within(goal, 0, GOALS - 1))
        return fail(error, BLOCKENV_BAD_ARGUMENT, "goal must be 0 for safe or 1 for points, not %d",
                    (int)goal);
    if (hint->header.networks[goal] == MISSING)
        return fail(error, BLOCKENV_BAD_ARGUMENT,
                    "this game's checkpoint has no networks for the goal points; use the goal safe");

    struct memory *memory = &hint->core.memory;
    memset(&memory->position, 0, sizeof memory->position);
    if (read_board(hint, board, error) || read_tray(hint, tray, error) ||
        read_streak(memory, streak, grace, error))
        return error->code;
    if (goal != hint->goal) set_goal(hint, goal);
    memory->position.task = TASK_ADVISE;
    memset(&memory->reply, 0, sizeof memory->reply);
    if (!(hint->size <= 8 ? blockenv_core_ask_64 : blockenv_core_ask)(&hint->core)) return damaged(error);
    if (!memory->reply.length) return 0;
    if (write_advice(hint, advice)) return 1;
    memset(advice, 0, sizeof *advice);
    return damaged(error);
}
