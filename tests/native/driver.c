/* Calls the library for driver.py, which may run this under a sanitizer or an emulator.
 *
 * Each text or file gets a buffer of its exact size, so that a sanitizer sees any read past its end. */

#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

#include "blockenv.h"

static int32_t read_number(void) {
    int32_t number;
    if (fread(&number, sizeof number, 1, stdin) != 1) exit(1);
    return number;
}

static char *read_bytes(int32_t size) {
    if (size < 0) return NULL;
    char *bytes = malloc((size_t)size + !size);
    if (fread(bytes, 1, (size_t)size, stdin) != (size_t)size) exit(1);
    return bytes;
}

int main(void) {
    blockenv_hint *hint = NULL;
    for (int command; (command = getchar()) != EOF; fflush(stdout)) {
        if (command == 'o') {
            blockenv_error error;
            int32_t size = read_number();
            char *file = read_bytes(size);
            blockenv_close(hint);
            hint = blockenv_try_open(file, (size_t)size, &error);
            free(file);
            if (!hint != (error.code < 0)) return 1;
            fwrite(&error, sizeof error, 1, stdout);
        } else if (command == 't') {
            struct itimerval limit = {.it_value = {.tv_usec = 200000}};
            setitimer(ITIMER_VIRTUAL, &limit, NULL);
        } else {
            blockenv_advice advice;
            int32_t streak = read_number(), grace = read_number(), goal = read_number();
            char *board = read_bytes(read_number()), *tray = read_bytes(read_number());
            int32_t status = blockenv_advise(hint, board, tray, streak, grace, goal, &advice);
            free(board);
            free(tray);
            fwrite(&status, sizeof status, 1, stdout);
            fwrite(&advice, sizeof advice, 1, stdout);
        }
    }
    blockenv_close(hint);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
    return 0;
}
