#include "terminfo.h"

#include "layup/tui/viewer.h"

#include <unistd.h>

/* Last, and in a file of their own: term.h makes macros of words such as `lines`. */
#include <curses.h>
#include <term.h>

/* What a kind of terminal adds to a VT100. */
enum { HAS_8 = 1, HAS_256 = 2, HIDES_CURSOR = 4, HAS_SECOND_SCREEN = 8 };
enum { EMULATOR = HIDES_CURSOR | HAS_SECOND_SCREEN };

static const struct {
    const char *name, *value;
    unsigned needs;
} capabilities[] = {
    {"cr", "\r", 0},
    {"clear", "\033[H\033[J", 0},
    {"el", "\033[K", 0},
    {"ed", "\033[J", 0},
    {"cup", "\033[%i%p1%d;%p2%dH", 0},
    {"cuf", "\033[%p1%dC", 0},
    {"smam", "\033[?7h", 0},
    {"rmam", "\033[?7l", 0},
    {"sgr0", "\033[m", 0},
    {"bold", "\033[1m", 0},
    {"smul", "\033[4m", 0},
    {"rev", "\033[7m", 0},
    {"dim", "\033[2m", HIDES_CURSOR},
    {"civis", "\033[?25l", HIDES_CURSOR},
    {"cnorm", "\033[?25h", HIDES_CURSOR},
    {"smcup", "\033[?1049h", HAS_SECOND_SCREEN},
    {"rmcup", "\033[?1049l", HAS_SECOND_SCREEN},
    {"op", "\033[39;49m", HAS_8 | HAS_256},
    {"setaf", "\033[3%p1%dm", HAS_8},
    {"setab", "\033[4%p1%dm", HAS_8},
    {"setaf", "\033[38;5;%p1%dm", HAS_256},
    {"setab", "\033[48;5;%p1%dm", HAS_256},
};

/* The name that ncurses knows the built-in description by. */
static const char built_in_name[] = "layup-fallback";

static unsigned features_of(struct text type)
{
    if (text_starts(type, "vt"))
        return 0;
    if (text_starts(type, "linux"))
        return HAS_8 | HIDES_CURSOR;
    bool is_plain =
        text_is(type, "xterm") || text_starts(type, "screen") || text_starts(type, "tmux");
    /* A name that is not known is most likely that of a new terminal. */
    return EMULATOR | (is_plain && !text_find(type, "256") ? HAS_8 : HAS_256);
}

static void add_hex(struct buffer *hex, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        buffer_printf(hex, "%02x", (unsigned char)bytes[i]);
}

static void add_short(struct buffer *hex, int value)
{
    buffer_printf(hex, "%02x%02x", (unsigned)value & 255, (unsigned)value >> 8 & 255);
}

static int number_of(const char *name, unsigned features)
{
    int count = features & HAS_256 ? 256 : features & HAS_8 ? 8 : -1;
    if (strcmp(name, "colors") == 0)
        return count;
    return strcmp(name, "pairs") == 0 && count > 0 ? MIN(count * count, INT16_MAX) : -1;
}

/* Its place among the strings, or -1 if the terminal lacks it. */
static int add_capability(struct buffer *strings, const char *name, unsigned features)
{
    for (size_t i = 0; i < COUNT_OF(capabilities); i++) {
        unsigned needs = capabilities[i].needs;
        if (strcmp(capabilities[i].name, name) == 0 && (!needs || needs & features)) {
            int place = (int)strings->size;
            buffer_add(strings, capabilities[i].value, strlen(capabilities[i].value) + 1);
            return place;
        }
    }
    return -1;
}

/* The compiled form of term(5), in hexadecimal, which ncurses accepts in place of a folder. */
static void write_description(struct buffer *hex, unsigned features)
{
    enum { MAGIC = 0432, FLAG_COUNT = 5, NUMBER_COUNT = 15, STRING_COUNT = 361 /* up to setab */ };
    _Static_assert((sizeof built_in_name + FLAG_COUNT) % 2 == 0, "numbers start at an even place");
    struct buffer strings = {0};
    int history[STRING_COUNT];
    for (size_t i = 0; i < STRING_COUNT; i++)
        history[i] = add_capability(&strings, strnames[i], features);

    const int header[] = {MAGIC,        sizeof built_in_name, FLAG_COUNT,
                          NUMBER_COUNT, STRING_COUNT,         (int)strings.size};
    buffer_add_string(hex, "hex:");
    for (size_t i = 0; i < COUNT_OF(header); i++)
        add_short(hex, header[i]);
    add_hex(hex, built_in_name, sizeof built_in_name);
    for (size_t i = 0; i < FLAG_COUNT; i++) {
        bool is_set = strcmp(boolnames[i], "am") == 0 || strcmp(boolnames[i], "xenl") == 0;
        buffer_add_string(hex, is_set ? "01" : "00");
    }
    for (size_t i = 0; i < NUMBER_COUNT; i++)
        add_short(hex, number_of(numnames[i], features));
    for (size_t i = 0; i < STRING_COUNT; i++)
        add_short(hex, history[i]);
    add_hex(hex, strings.data, strings.size);
    buffer_free(&strings);
}

/* Gives the type's number of colours, which is 0 for none; negative if the type is not known. */
static int colours_of(const char *name)
{
    int status;
    if (!name || !*name || setupterm(name, STDOUT_FILENO, &status) != OK)
        return -1;
    int count = tigetnum("colors");
    del_curterm(cur_term);
    return MAX(count, 0);
}

const char *terminfo_name(void)
{
    const char *type = getenv("TERM");
    if (colours_of(type) >= 0)
        return type;

    struct buffer hex = {0};
    write_description(&hex, features_of(text_of(type)));
    if (!text_is(buffer_text(&hex), getenv("TERMINFO")))
        setenv("TERMINFO", buffer_string(&hex), 1);
    buffer_free(&hex);

    /* An old ncurses cannot read it, and some ignore TERMINFO for root. */
    const char *names[] = {built_in_name, "xterm-256color", "xterm", "vt100"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (colours_of(names[i]) >= 0)
            return names[i];
    return NULL;
}

enum colour_depth viewer_colour_depth(void)
{
    int count = colours_of(terminfo_name());
    return count >= 256 ? COLOURS_256 : count >= 8 ? COLOURS_8 : COLOURS_NONE;
}
