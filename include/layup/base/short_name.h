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
 * Until it fits, a C++ name loses its return type and parameters, its namespaces, all template
 * arguments but the longest word, and then its middle. Another name loses a prefix such as "MPI_",
 * and then its middle. If another name already has that label, the label shows where the two
 * differ, or else ends in a number; it is empty where not even that fits. O(length of the name). */
const char *short_name(struct short_names *set, const char *name, int width);
void short_names_free(struct short_names *set); /* leaves it zeroed */
#endif
