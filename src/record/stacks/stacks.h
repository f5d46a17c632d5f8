/* layup-stacks does the two jobs that need elfutils. It is never part of the recorded program, so
 * it ends quietly on any failure, and leaves its memory to that end. */
#ifndef LAYUP_RECORD_STACKS_STACKS_H
#define LAYUP_RECORD_STACKS_STACKS_H
#include "layup/record/stacks.h"
#include <elfutils/libdwfl.h>
#include <stdbool.h>
#include <stdio.h>

/* Samples a process until it ends or runs another program, into a new file. */
int sample_process(pid_t process, const char *path);

/* Names the frames in a folder of stacks: now and then, and a last time when stdin ends. */
int name_frames(const char *folder);

/* ---- symbols.c ---- */

struct module;
struct module *module_open(const char *path); /* NULL if it is no ELF file */

/* Writes the source line, and the functions from the outermost to those inlined in it, each after a
 * tab. The first two may be empty. */
void module_describe(struct module *module, uint64_t offset, FILE *out);

/* ---- main.c ---- */

/* A hash table from pairs of numbers. Zeroed, it is empty. */
struct pairs {
    struct pair {
        uint64_t first, second, value;
    } * slots;
    size_t count, capacity;
};

/* A new pair's value is 0, and must be changed. */
uint64_t *pairs_at(struct pairs *pairs, uint64_t first, uint64_t second);

void *resize(void *items, size_t count, size_t size);
#endif
