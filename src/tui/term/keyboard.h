/* From a terminal's bytes to keys. The only user of libtermkey. */
#ifndef LAYUP_TUI_TERM_KEYBOARD_H
#define LAYUP_TUI_TERM_KEYBOARD_H
#include "layup/base/text.h"

enum key_type {
    PRESSED_KEY,
    PASTED_TEXT, /* a character of it, which must never act as a command */
    MOUSE_PRESS,
    MOUSE_DRAG,
    MOUSE_RELEASE,
};

struct key {
    enum key_type type;
    char name[32];      /* "w", "Space", "Ctrl-c", "Shift-Tab", "PgUp"; "" unless it was pressed */
    uint32_t character; /* what it types, or 0 */
    bool has_alt;       /* or Escape came just before it; the name is without */
    int button, x, y;   /* the wheel is buttons 4 and 5; places count from 0 */
};

static inline bool key_is(const struct key *key, const char *name)
{
    return strcmp(key->name, name) == 0;
}

bool keyboard_has_key(const char *name); /* whether a key can have the name */

struct keyboard;
struct keyboard *keyboard_new(const char *terminal_type); /* NULL on failure */
void keyboard_free(struct keyboard *keyboard);            /* accepts NULL */

/* Reads once from a descriptor that is ready. False if the terminal has gone. */
bool keyboard_read(struct keyboard *keyboard, int fd);

/* False when no whole key is left. */
bool keyboard_next(struct keyboard *keyboard, struct key *key);

/* How many answers to terminal_ask_status() keyboard_next() has passed over. */
uint64_t keyboard_answers(const struct keyboard *keyboard);

/* Milliseconds until a lone Escape counts as a key, so keyboard_next() is due; else -1. */
int keyboard_timeout(const struct keyboard *keyboard);
#endif
