#include "keyboard.h"

#include "layup/base/array.h"
#include "layup/base/number.h"

#include <errno.h>
#include <stdio.h>
#include <termkey.h>
#include <unistd.h>

enum { PASTE_BEGIN = 200, PASTE_END = 201 };

/* Half a sequence is waited for much longer, since giving up on it types stray keys. */
enum { ESCAPE_WAIT_MS = 50, SEQUENCE_WAIT_MS = 500 };

struct keyboard {
    TermKey *decoder;
    bool is_pasting;
    int64_t deadline; /* for the bytes that are pending; 0 if there are none */
    uint64_t answers;
};

/* libtermkey 0.22 misreads SGR mouse reports where terminfo names their prefix. */
static const char *hide_mouse_entry(const char *name, const char *value, void *unused)
{
    (void)unused;
    return strcmp(name, "key_mouse") == 0 ? NULL : value;
}

struct keyboard *keyboard_new(const char *terminal_type)
{
    struct keyboard *keyboard = xcalloc(1, sizeof *keyboard);
    keyboard->decoder =
        termkey_new_abstract(terminal_type, TERMKEY_FLAG_UTF8 | TERMKEY_FLAG_NOSTART);
    if (!keyboard->decoder) {
        free(keyboard);
        return NULL;
    }
    termkey_hook_terminfo_getstr(keyboard->decoder, hide_mouse_entry, NULL);
    termkey_start(keyboard->decoder);
    termkey_set_canonflags(keyboard->decoder, TERMKEY_CANON_DELBS);
    return keyboard;
}

void keyboard_free(struct keyboard *keyboard)
{
    if (keyboard)
        termkey_destroy(keyboard->decoder);
    free(keyboard);
}

bool keyboard_read(struct keyboard *keyboard, int fd)
{
    char bytes[256];
    size_t space_left = termkey_get_buffer_remaining(keyboard->decoder);
    if (space_left == 0)
        return true;
    ssize_t size = read(fd, bytes, MIN(space_left, sizeof bytes));
    if (size <= 0)
        return size < 0 && (errno == EINTR || errno == EAGAIN);
    termkey_push_bytes(keyboard->decoder, bytes, (size_t)size);
    keyboard->deadline = 0;
    return true;
}

static const char *symbol_name(TermKey *decoder, TermKeySym symbol)
{
    switch (symbol) {
    case TERMKEY_SYM_ESCAPE:
        return "Esc";
    case TERMKEY_SYM_PAGEUP:
        return "PgUp";
    case TERMKEY_SYM_PAGEDOWN:
        return "PgDn";
    case TERMKEY_SYM_FIND:
        return "Home";
    case TERMKEY_SYM_SELECT:
        return "End";
    case TERMKEY_SYM_KPENTER:
        return "Enter";
    default:
        return termkey_get_keyname(decoder, symbol);
    }
}

static void name_key(TermKey *decoder, const TermKeyKey *raw, struct key *key)
{
    const char *control = raw->modifiers & TERMKEY_KEYMOD_CTRL ? "Ctrl-" : "";
    const char *shift = raw->modifiers & TERMKEY_KEYMOD_SHIFT ? "Shift-" : "";
    if (raw->type == TERMKEY_TYPE_FUNCTION) {
        snprintf(key->name, sizeof key->name, "%s%sF%d", control, shift, raw->code.number);
    } else if (raw->type == TERMKEY_TYPE_KEYSYM) {
        snprintf(key->name, sizeof key->name, "%s%s%s", control, shift,
                 symbol_name(decoder, raw->code.sym));
    } else if (*control && raw->code.codepoint == 'j') {
        snprintf(key->name, sizeof key->name, "Enter"); /* typed before the terminal was raw */
    } else {
        snprintf(key->name, sizeof key->name, "%s%s", control,
                 raw->code.codepoint == ' ' ? "Space" : raw->utf8);
        key->character = *control ? 0 : (uint32_t)raw->code.codepoint;
    }
}

static bool decode_mouse(TermKey *decoder, const TermKeyKey *raw, struct key *key)
{
    TermKeyMouseEvent event;
    termkey_interpret_mouse(decoder, raw, &event, &key->button, &key->y, &key->x);
    key->x--;
    key->y--;
    key->type = event == TERMKEY_MOUSE_PRESS  ? MOUSE_PRESS
                : event == TERMKEY_MOUSE_DRAG ? MOUSE_DRAG
                                              : MOUSE_RELEASE;
    return event != TERMKEY_MOUSE_UNKNOWN;
}

/* False unless it is the terminal's answer. */
static bool note_sequence(struct keyboard *keyboard, const TermKeyKey *raw)
{
    long arguments[16];
    size_t count = COUNT_OF(arguments);
    unsigned long command;
    if (termkey_interpret_csi(keyboard->decoder, raw, arguments, &count, &command) !=
            TERMKEY_RES_KEY ||
        count != 1)
        return false;
    if (command == '~' && (arguments[0] == PASTE_BEGIN || arguments[0] == PASTE_END))
        keyboard->is_pasting = arguments[0] == PASTE_BEGIN;
    keyboard->answers += command == 'n';
    return command == 'n';
}

/* False for what is no key. */
static bool decode(struct keyboard *keyboard, const TermKeyKey *raw, struct key *key)
{
    *key = (struct key){.type = PRESSED_KEY};
    if (raw->type == TERMKEY_TYPE_MOUSE)
        return decode_mouse(keyboard->decoder, raw, key);
    if (raw->type == TERMKEY_TYPE_UNKNOWN_CSI && note_sequence(keyboard, raw)) {
        /* An Escape that was typed just before the answer makes that look like Alt. */
        *key = (struct key){.type = PRESSED_KEY, .name = "Esc"};
        return raw->modifiers & TERMKEY_KEYMOD_ALT;
    }
    if (raw->type != TERMKEY_TYPE_UNICODE && raw->type != TERMKEY_TYPE_KEYSYM &&
        raw->type != TERMKEY_TYPE_FUNCTION)
        return false;

    name_key(keyboard->decoder, raw, key);
    /* Ctrl-C gets through, in case the end of a paste was lost. */
    keyboard->is_pasting &= !key_is(key, "Ctrl-c");
    if (keyboard->is_pasting) {
        *key = (struct key){.type = PASTED_TEXT, .character = key->character};
        return key->character != 0;
    }
    key->has_alt = raw->modifiers & TERMKEY_KEYMOD_ALT;
    return true;
}

static bool has_waited(struct keyboard *keyboard)
{
    size_t space_left = termkey_get_buffer_remaining(keyboard->decoder);
    size_t pending = termkey_get_buffer_size(keyboard->decoder) - space_left;
    int64_t wait = (int64_t)(pending > 1 ? SEQUENCE_WAIT_MS : ESCAPE_WAIT_MS) * NS_PER_MS;
    if (!keyboard->deadline)
        keyboard->deadline = monotonic_ns() + wait;
    return space_left == 0 || monotonic_ns() >= keyboard->deadline;
}

bool keyboard_next(struct keyboard *keyboard, struct key *key)
{
    for (;;) {
        TermKeyKey raw;
        TermKeyResult result = termkey_getkey(keyboard->decoder, &raw);
        if (result == TERMKEY_RES_AGAIN) {
            if (!has_waited(keyboard))
                return false;
            result = termkey_getkey_force(keyboard->decoder, &raw);
        }
        keyboard->deadline = 0;
        if (result != TERMKEY_RES_KEY)
            return false;
        if (decode(keyboard, &raw, key))
            return true;
    }
}

uint64_t keyboard_answers(const struct keyboard *keyboard)
{
    return keyboard->answers;
}

int keyboard_timeout(const struct keyboard *keyboard)
{
    if (!keyboard->deadline)
        return -1;
    int64_t left = keyboard->deadline - monotonic_ns();
    return left > 0 ? (int)(left / NS_PER_MS) + 1 : 0;
}

static bool is_named_key(struct text name)
{
    static const char *const names[] = {"Up",   "Down", "Left",  "Right",  "PgUp",
                                        "PgDn", "Home", "End",   "Insert", "Delete",
                                        "Tab",  "Esc",  "Enter", "Space",  "Backspace"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_is(name, names[i]))
            return true;
    int64_t number;
    return text_starts(name, "F") && parse_integer(text_after(name, 1), &number) && number >= 1 &&
           number <= 24;
}

bool keyboard_has_key(const char *name)
{
    struct text rest = text_of(name);
    bool has_control = text_starts(rest, "Ctrl-");
    if (has_control)
        rest = text_after(rest, strlen("Ctrl-"));
    if (text_starts(rest, "Shift-"))
        return is_named_key(text_after(rest, strlen("Shift-")));
    if (rest.size == 0 || is_named_key(rest))
        return rest.size != 0;
    uint32_t character = text_next_character(&rest);
    if (has_control) /* Ctrl-i, Ctrl-j and Ctrl-m arrive as Tab and Enter */
        return rest.size == 0 && character >= 'a' && character <= 'z' &&
               !strchr("ijm", (int)character);
    return rest.size == 0 && !is_control_character(character);
}
