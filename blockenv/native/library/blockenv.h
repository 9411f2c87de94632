/* blockenv: a hint for block puzzles. It gives the same advice as blockenv's Python and JavaScript.
 *
 * The library has no global state, starts no thread and installs no signal handler. A handle serves one
 * thread at a time, so give each thread its own. Rows, columns and slots count from 0. */

#ifndef BLOCKENV_H
#define BLOCKENV_H

#include <stddef.h>
#include <stdint.h>

#ifndef BLOCKENV_API /* The build of a shared library defines it. */
#define BLOCKENV_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Goals: to last as long as possible, or to score the most in about 1,000 moves. */
enum { BLOCKENV_SAFE = 0, BLOCKENV_POINTS = 1 };

/* Error codes. */
enum {
    BLOCKENV_BAD_ARGUMENT = -1, /* a null pointer, or a streak, grace or goal out of range */
    BLOCKENV_BAD_BOARD = -2,
    BLOCKENV_BAD_TRAY = -3,
    BLOCKENV_DAMAGED_FILE = -4,
    BLOCKENV_OTHER_VERSION = -5, /* the game file and the library come from different versions of blockenv */
    BLOCKENV_NO_MEMORY = -6
};

typedef struct blockenv_error {
    int32_t code;      /* 0 if nothing went wrong */
    char message[156]; /* a sentence in English that names the cause */
} blockenv_error;

typedef struct blockenv_move {
    int32_t slot, row, col; /* row and col are where the top-left corner of the turned piece's box goes */
    int32_t turn;           /* clockwise quarter turns; 0 in rules without turning */
    int32_t action;         /* the move's number in blockenv's environments */
    int32_t cell_count;
    int32_t cells[25][2]; /* the row and column of each cell that the piece covers */
} blockenv_move;

/* Another good first move, with the risk and the points of the best plan found that starts with it. */
typedef struct blockenv_alternative {
    blockenv_move move;
    double risk;
    int64_t points;
} blockenv_alternative;

typedef struct blockenv_advice {
    /* The move to play, with the fields of a blockenv_move. */
    int32_t slot, row, col, turn, action, cell_count;
    int32_t cells[25][2];

    int32_t plan_length, alternative_count;
    blockenv_move plan[5]; /* that move and those to follow it. With a refill, ask again after each move */
    blockenv_alternative alternatives[3];
    double risk;         /* estimated for the board that the plan leaves: 1 if not whole, and -1 if unknown */
    int64_t points;      /* what the plan scores */
    int32_t whole;       /* 1 if the plan places every piece. If not, no plan does */
    int32_t approximate; /* 1 if a piece is not in the rules' bag */
    int32_t goal;
    int32_t untrained; /* 1 if the networks are borrowed from another game, and so know no risks */
    char reason[192];  /* a few words of English, in UTF-8, that are true of the plan */
    blockenv_error error;
} blockenv_advice;

typedef struct blockenv_hint blockenv_hint;

/* Returns a handle for the contents of a .blockenv file, or NULL. The caller may then free the contents.
 * A checksum finds damage. A file forged to pass it cannot reach outside the handle's memory, but may give
 * wrong advice or an endless search. */
BLOCKENV_API blockenv_hint *blockenv_open(const void *game_file, size_t size);

/* Does the same, and says in `error` why it returns NULL. */
BLOCKENV_API blockenv_hint *blockenv_try_open(const void *game_file, size_t size, blockenv_error *error);

/* Returns 1 with advice, 0 if no move is legal, or an error code, which `advice->error` explains.
 *
 * board:  its rows from the top, with / or a line break between them. A filled cell is #, X or 1, and an
 *         empty one is ., _ or 0. No line may be full.
 * tray:   pictures of # and . with spaces between them, as in "##/#. - ####". A - is a used slot. In rules
 *         with a preview, its pieces follow the word "preview:", as in "## ### # preview: #/# ##".
 * streak: how many clears the running streak has had, up to the rules' highest_streak.
 * grace:  how many moves with no clear that streak can still survive; 0 in rules without grace. */
BLOCKENV_API int blockenv_advise(blockenv_hint *hint, const char *board, const char *tray, int32_t streak,
                                 int32_t grace, int32_t goal, blockenv_advice *advice);

/* Frees a handle. NULL is ignored. */
BLOCKENV_API void blockenv_close(blockenv_hint *hint);

#ifdef __cplusplus
}
#endif

#endif
