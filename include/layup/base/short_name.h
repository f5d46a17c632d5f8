/* Fits long names into few columns. Different names of one set never get equal labels. */
#ifndef LAYUP_BASE_SHORT_NAME_H
#define LAYUP_BASE_SHORT_NAME_H
#include "layup/base/map.h"

enum { NAME_COLUMNS = 60 }; /* for a name in a text table or a sentence */

/* The labels that are shown together. Zeroed, it is empty. One thread. */
struct short_names {
    /* Whether a text is some whole name, which no other may be shortened to. May be NULL. */
    bool (*is_name)(const void *context, const char *text);
    const void *context;

    struct names names, labels;
    ARRAY(struct label_use) uses; /* for each label */
    struct map label_of;          /* by name and width */
};

/* Returns a label of at most `width` columns, which lasts as long as the set.
 *
 * Until it fits, a C++ name is demangled and loses its return type and parameters, its namespaces
 * and its template arguments. Any name loses a prefix such as "MPI_", and then its last words. If
 * another name already has that label, the label ends in the word where the two differ. It is empty
 * where no whole word fits. O(length of the name). */
const char *short_word(struct short_names *set, const char *name, int width);
/* The same, but for a place that needs a label: it may cut a word, or end in a number. */
const char *short_name(struct short_names *set, const char *name, int width);
void short_names_free(struct short_names *set); /* leaves it zeroed */
#endif
