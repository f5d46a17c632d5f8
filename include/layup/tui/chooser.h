/* A list to choose a trace from, on the whole terminal, which is put back afterwards. */
#ifndef LAYUP_TUI_CHOOSER_H
#define LAYUP_TUI_CHOOSER_H
#include "layup/base/error.h"

#include <stddef.h>

struct offer {
    const char *heading; /* offers with the same one stand together */
    const char *path, *format, *size;
};

/* `chosen` is NULL if the user leaves. The locale must be set. */
bool chooser_run(const struct offer *offers, size_t count, bool has_unicode,
                 const struct offer **chosen, struct error *err);
#endif
