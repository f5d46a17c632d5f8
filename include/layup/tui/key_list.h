/* The viewer's default keys and its mouse gestures, for those who describe them. */
#ifndef LAYUP_TUI_KEY_LIST_H
#define LAYUP_TUI_KEY_LIST_H
#include <stddef.h>

/* The strings are constants. */
struct key_entry {
    const char *group;
    const char *keys;   /* with spaces between; "" if there are none */
    const char *action; /* its name at the `:` prompt; NULL for a gesture */
    const char *usage;  /* the words that it takes there, or NULL */
    const char *help;
};

/* In the order of the help, where each group stands together and the gestures come last. */
typedef void key_visitor(void *context, const struct key_entry *entry);
void key_list_visit(key_visitor *visit, void *context);
#endif
