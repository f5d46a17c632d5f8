/* The tables of a SLOG-2 file, which give its drawables their names, colours and rows. */
#ifndef LAYUP_FORMATS_SLOG2_TABLES_H
#define LAYUP_FORMATS_SLOG2_TABLES_H
#include "formats/mpe/common.h"
#include "formats/mpe/packed.h"
#include "formats/mpe/section.h"

enum slog2_shape { SLOG2_INSTANT, SLOG2_STATE, SLOG2_ARROW };

struct slog2_category {
    const char *name;
    int32_t shape;
    uint32_t colour;
    struct packing info;
    uint32_t kind; /* NO_ID until a drawable uses it */
    bool is_mpi;   /* known once it is used */
};

/* Drawables lie on lines. From CLOG2, a thread has one for each of its communicators. */
struct slog2_line {
    int32_t rank, thread_number, communicator; /* each is -1 where no map gives it */
    uint32_t thread;                           /* in the sink; NO_ID until a drawable uses it */
};

/* Start with the sink set, and the rest zeroed. */
struct slog2_tables {
    struct sink *sink;
    ARRAY(struct slog2_category) categories;
    ARRAY(struct slog2_line) lines;
    struct map category_indexes, line_indexes, threads;
    bool has_world_ranks;
    struct packings packings;
    struct arena names;
};

/* A count of bytes, and that many. They last until the section's next take. */
struct text slog2_take_string(struct section *section);

/* Each reads the table that the section is at. False if it is damaged. */
bool slog2_read_categories(struct slog2_tables *tables, struct section *section, bool has_ratios);
bool slog2_read_line_maps(struct slog2_tables *tables, struct section *section);

const struct slog2_category *slog2_category_of(struct slog2_tables *tables,
                                               int32_t index); /* or NULL */
struct slog2_line slog2_line_of(struct slog2_tables *tables, int32_t number);

void slog2_tables_free(struct slog2_tables *tables);
#endif
