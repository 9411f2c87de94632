/* Prints one hint. Build it with `make example`, and run: examples/hint GAME_FILE BOARD TRAY */

#include <stdio.h>

#include "blockenv.h"

int main(int count, char **arguments) {
    if (count != 4) {
        fprintf(stderr, "usage: hint GAME_FILE BOARD TRAY\n");
        return 2;
    }

    /* A game would get these bytes from its assets, and open them once. */
    static char contents[1 << 23];
    FILE *file = fopen(arguments[1], "rb");
    if (!file) {
        perror(arguments[1]);
        return 1;
    }
    size_t size = fread(contents, 1, sizeof contents, file);
    fclose(file);

    blockenv_error error;
    blockenv_hint *hint = blockenv_try_open(contents, size, &error);
    if (!hint) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }

    blockenv_advice advice;
    int streak = 0, grace = 0;
    int status = blockenv_advise(hint, arguments[2], arguments[3], streak, grace, BLOCKENV_SAFE, &advice);
    if (status < 0) {
        fprintf(stderr, "%s\n", advice.error.message);
    } else if (status == 0) {
        printf("No piece fits\n");
    } else {
        printf("Play slot %d, turned %d times, on", (int)advice.slot, (int)advice.turn);
        for (int cell = 0; cell < advice.cell_count; cell++)
            printf(" (%d, %d)", (int)advice.cells[cell][0], (int)advice.cells[cell][1]);
        printf(": %s\n", advice.reason);
    }
    blockenv_close(hint);
    return status < 0;
}
