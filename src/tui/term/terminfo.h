/* Which description of the terminal to go by. */
#ifndef LAYUP_TUI_TERM_TERMINFO_H
#define LAYUP_TUI_TERM_TERMINFO_H

/* TERM if this machine knows it, else the name of a built-in description of its kind, for which
 * it sets TERMINFO. NULL if ncurses takes neither. */
const char *terminfo_name(void);

/* A capability of the current terminal; empty if it has none. */
const char *terminfo_string(const char *name);
#endif
