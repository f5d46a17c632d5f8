/* Ever shorter ways to say a name, each made of whole words. */
#ifndef LAYUP_BASE_NAME_FORMS_H
#define LAYUP_BASE_NAME_FORMS_H
#include "layup/base/arena.h"

enum { NAME_FORM_LIMIT = 8 };

struct name_forms {
    struct text items[NAME_FORM_LIMIT]; /* the first is the whole name, demangled */
    size_t count;
    struct text core; /* the form whose first words say most */
};

/* The texts are in the name or in the arena. Only the start of a very long name is read. */
struct name_forms name_forms_of(const char *name, struct arena *arena);
bool is_word_byte(char byte);
#endif
