/* Which description of the terminal to go by. */
#ifndef LAYUP_TUI_TERMINFO_H
#define LAYUP_TUI_TERMINFO_H

/* TERM if this machine knows it, else a common type; NULL if it knows none. */
const char *terminfo_name(void);
#endif
