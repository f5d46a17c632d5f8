#include "terminfo.h"

#include "layup/tui/viewer.h"

#include <unistd.h>

/* Last, and in a file of their own: term.h makes macros of words such as `lines`. */
#include <curses.h>
#include <term.h>

/* The colours of a terminal that the machine has no description of. */
static int guess_colours(struct text type)
{
    bool is_plain =
        text_is(type, "xterm") || text_starts(type, "screen") || text_starts(type, "tmux");
    if (text_starts(type, "linux") || (is_plain && !text_find(type, "256")))
        return 8;
    /* An unknown name is most likely that of a new terminal. */
    return text_starts(type, "vt") ? 0 : 256;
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

    if (!text_is(TEXT(LAYUP_TERMINFO), getenv("TERMINFO")))
        setenv("TERMINFO", LAYUP_TERMINFO, 1);

    /* An old ncurses cannot read it, and some ignore TERMINFO for root. */
    const char *names[] = {"layup-fallback", "xterm-256color", "xterm", "vt100"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (colours_of(names[i]) >= 0)
            return names[i];
    return NULL;
}

enum colour_depth viewer_colour_depth(void)
{
    const char *type = getenv("TERM");
    int count = colours_of(type);
    if (count < 0)
        count = MIN(guess_colours(text_of(type)), colours_of(terminfo_name()));
    return count >= 256 ? COLOURS_256 : count >= 8 ? COLOURS_8 : COLOURS_NONE;
}

const char *terminfo_string(const char *name)
{
    const char *value = tigetstr(name);
    return value && (intptr_t)value != -1 ? value : "";
}
