/* The tables of a SLOG-1 file, which give its records their ranks, names and colours. */
#ifndef LAYUP_FORMATS_SLOG1_TABLES_H
#define LAYUP_FORMATS_SLOG1_TABLES_H
#include "layup/base/cursor.h"
#include "layup/formats/format.h"

/* Where the sections lie in the file; 0 for one that was never written. */
struct slog1_sections {
    uint64_t profile, threads, definitions, directory;
};

/* What the file says about one piece kind of one interval type. */
struct slog1_type {
    const char *name, *class_name; /* NULL where the profile has no such entry */
    uint32_t colour;
    size_t first_argument, argument_count; /* in the tables' argument_names */
    uint16_t associations;                 /* values that stand before a record's arguments */
    bool is_flat;                          /* its records are pieces, which never nest */
    bool is_backward;                      /* its arrows are stored with the receiver first */
    uint32_t state, category;              /* in the sink; NO_ID until a record uses the type */
};

/* Start with the first two members set, and the rest zeroed. */
struct slog1_tables {
    struct input *input;
    struct sink *sink;

    ARRAY(struct slog1_type) types;
    struct map type_indexes; /* by interval type and piece kind */
    ARRAY(const char *) argument_names;
    struct arena strings;
    struct map ranks;   /* by node and thread */
    struct map threads; /* the sink's ids, by the same */
    bool has_cpus;      /* MPE's converter knows none, and writes 0 */
};

/* Up to `size` bytes of the file, fewer at its end, to be read through the cursor. */
struct cursor slog1_fetch(const struct slog1_tables *tables, uint64_t offset, void *into,
                          size_t size);

/* Keeps what it can of a table that is cut short or damaged, and warns. */
void slog1_tables_read(struct slog1_tables *tables, const struct slog1_sections *sections);
void slog1_tables_free(struct slog1_tables *tables);

/* The type of a record, with a state in the sink. It lasts until the next call. NULL if memory ran
 * out, which has then stopped the sink. */
const struct slog1_type *slog1_type_of(struct slog1_tables *tables, uint16_t type, uint8_t piece);

/* The sink's thread for a record's node and thread number. */
uint32_t slog1_thread_of(struct slog1_tables *tables, uint16_t node, uint32_t number);
#endif
