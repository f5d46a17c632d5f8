#include "terminfo.h"

#include "layup/tui/viewer.h"

#include <unistd.h>

/* Last, and in a file of their own: term.h makes macros of words such as `lines`. */
#include <curses.h>
#include <term.h>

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
    const char *names[] = {getenv("TERM"), "xterm-256color", "xterm", "vt100"};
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
