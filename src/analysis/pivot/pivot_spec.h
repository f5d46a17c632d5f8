/* ROWS/COLUMNS[/MEASURE], from text and back. */
#ifndef LAYUP_ANALYSIS_PIVOT_PIVOT_SPEC_H
#define LAYUP_ANALYSIS_PIVOT_PIVOT_SPEC_H
#include "layup/base/error.h"

enum dimension {
    DIMENSION_NONE,
    DIMENSION_BIN,
    DIMENSION_NODE,
    DIMENSION_RANK,
    DIMENSION_THREAD,
    DIMENSION_CPU,
    DIMENSION_TYPE,
    DIMENSION_CATEGORY,
    DIMENSION_ALL,
    DIMENSION_ATTRIBUTE,
    DIMENSION_COUNT
};

enum measure { MEASURE_DURATION, MEASURE_INCLUSIVE, MEASURE_COUNT, MEASURE_BYTES };

enum statistic {
    STATISTIC_SUM,
    STATISTIC_MIN,
    STATISTIC_MAX,
    STATISTIC_MEAN,
    STATISTIC_P50,
    STATISTIC_P90,
    STATISTIC_P99,
    STATISTIC_COUNT
};

enum { ATTRIBUTE_NAME_SIZE = 64 };

/* Two different dimensions, or one and then DIMENSION_NONE. */
struct axis_spec {
    enum dimension parts[2];
    char attributes[2][ATTRIBUTE_NAME_SIZE]; /* the name, for each DIMENSION_ATTRIBUTE */
};

struct pivot_spec {
    struct axis_spec rows, columns;
    enum measure measure;
    enum statistic statistic;
    bool names_measure;
};

struct pivot_title {
    char text[80 + 4 * ATTRIBUTE_NAME_SIZE];
};

static inline bool axis_has(const struct axis_spec *axis, enum dimension dimension)
{
    return axis->parts[0] == dimension || axis->parts[1] == dimension;
}

static inline bool pivot_has(const struct pivot_spec *spec, enum dimension dimension)
{
    return axis_has(&spec->rows, dimension) || axis_has(&spec->columns, dimension);
}

/* Such a table cannot come from the store's sums. */
static inline bool pivot_needs_details(const struct pivot_spec *spec)
{
    return spec->measure == MEASURE_BYTES || pivot_has(spec, DIMENSION_ATTRIBUTE);
}

bool pivot_spec_parse(const char *text, struct pivot_spec *spec, struct error *err);
struct pivot_title pivot_spec_title(const struct pivot_spec *spec); /* always with the measure */
#endif
