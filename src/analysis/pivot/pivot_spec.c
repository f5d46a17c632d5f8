#include "pivot_spec.h"

#include "layup/analysis/pivot.h"
#include "layup/base/buffer.h"

#include <stdio.h>

static const struct {
    const char *name, *other_names[2];
} dimensions[DIMENSION_COUNT] = {
    [DIMENSION_NONE] = {"", {NULL}},
    [DIMENSION_BIN] = {"Time Bin", {"bin"}},
    [DIMENSION_NODE] = {"node", {NULL}},
    [DIMENSION_RANK] = {"rank", {NULL}},
    [DIMENSION_THREAD] = {"thread", {NULL}},
    [DIMENSION_CPU] = {"cpu", {NULL}},
    [DIMENSION_TYPE] = {"type", {"state", "etype"}},
    [DIMENSION_CATEGORY] = {"category", {NULL}},
    [DIMENSION_ALL] = {"all", {NULL}},
    [DIMENSION_ATTRIBUTE] = {"@", {NULL}},
};

static const struct {
    const char *name;
    enum measure measure;
    enum statistic statistic;
} measures[] = {
    {"sum(duration)", MEASURE_DURATION, STATISTIC_SUM},
    {"sum(inclusive)", MEASURE_INCLUSIVE, STATISTIC_SUM},
    {"count", MEASURE_COUNT, STATISTIC_SUM},
    {"min(duration)", MEASURE_DURATION, STATISTIC_MIN},
    {"max(duration)", MEASURE_DURATION, STATISTIC_MAX},
    {"mean(duration)", MEASURE_DURATION, STATISTIC_MEAN},
    {"p50(duration)", MEASURE_DURATION, STATISTIC_P50},
    {"p90(duration)", MEASURE_DURATION, STATISTIC_P90},
    {"p99(duration)", MEASURE_DURATION, STATISTIC_P99},
    {"min(inclusive)", MEASURE_INCLUSIVE, STATISTIC_MIN},
    {"max(inclusive)", MEASURE_INCLUSIVE, STATISTIC_MAX},
    {"mean(inclusive)", MEASURE_INCLUSIVE, STATISTIC_MEAN},
    {"p50(inclusive)", MEASURE_INCLUSIVE, STATISTIC_P50},
    {"p90(inclusive)", MEASURE_INCLUSIVE, STATISTIC_P90},
    {"p99(inclusive)", MEASURE_INCLUSIVE, STATISTIC_P99},
    {"sum(bytes)", MEASURE_BYTES, STATISTIC_SUM},
    {"min(bytes)", MEASURE_BYTES, STATISTIC_MIN},
    {"max(bytes)", MEASURE_BYTES, STATISTIC_MAX},
    {"mean(bytes)", MEASURE_BYTES, STATISTIC_MEAN},
    {"p50(bytes)", MEASURE_BYTES, STATISTIC_P50},
    {"p90(bytes)", MEASURE_BYTES, STATISTIC_P90},
    {"p99(bytes)", MEASURE_BYTES, STATISTIC_P99},

};

const char *pivot_dimension_at(size_t index)
{
    size_t dimension = DIMENSION_BIN + index;
    if (dimension == DIMENSION_BIN)
        return dimensions[dimension].other_names[0];
    return dimension < DIMENSION_ATTRIBUTE ? dimensions[dimension].name : NULL;
}

const char *pivot_measure_at(size_t index)
{
    return index < COUNT_OF(measures) ? measures[index].name : NULL;
}

static const char *measure_name(const struct pivot_spec *spec)
{
    size_t i = COUNT_OF(measures) - 1;
    while (i > 0 &&
           (measures[i].measure != spec->measure || measures[i].statistic != spec->statistic))
        i--;
    return measures[i].name;
}

/* These need no @ before them. */
static bool is_common_attribute(struct text name)
{
    for (enum field field = 0; field < FIELD_COUNT; field++)
        if (text_is_any_case(name, field_name(field)))
            return true;
    return text_is_any_case(name, "file");
}

static bool parse_dimension(struct text name, struct axis_spec *axis, size_t part,
                            struct error *err)
{
    enum dimension *found = &axis->parts[part];
    name = text_trim(name);
    if ((text_starts(name, "@") && name.size > 1) || is_common_attribute(name)) {
        name = text_after(name, text_starts(name, "@"));
        *found = DIMENSION_ATTRIBUTE;
        snprintf(axis->attributes[part], ATTRIBUTE_NAME_SIZE, "%.*s", TEXT_ARGS(name));
        return name.size < ATTRIBUTE_NAME_SIZE ||
               fail_as(err, ERROR_USAGE,
                       "an attribute's name can have at most %d bytes here; use layup sql",
                       ATTRIBUTE_NAME_SIZE - 1);
    }
    for (*found = DIMENSION_NONE + 1; *found < DIMENSION_ATTRIBUTE; ++*found) {
        if (text_is_any_case(name, dimensions[*found].name))
            return true;
        for (size_t i = 0; i < COUNT_OF(dimensions->other_names); i++) {
            const char *other = dimensions[*found].other_names[i];
            if (other && text_is_any_case(name, other))
                return true;
        }
    }
    return fail_as(err, ERROR_USAGE,
                   "'%.*s' is not a dimension; use bin, node, rank, thread, cpu, type, category or "
                   "all, an attribute such as @tag, or two of them joined by a colon",
                   TEXT_ARGS(name));
}

static bool parse_axis(struct text text, struct axis_spec *axis, struct error *err)
{
    char name[40];
    enum view view;
    snprintf(name, sizeof name, "%.*s", TEXT_ARGS(text));
    if (view_parse(name, &view)) /* which knows Jumpshot's names */
        text = text_of(view_name(view));

    bool is_pair = text_find(text, ":") != NULL;
    if (!parse_dimension(text_split(&text, ':'), axis, 0, err) ||
        (is_pair && !parse_dimension(text, axis, 1, err)))
        return false;
    return axis->parts[0] != axis->parts[1] ||
           strcmp(axis->attributes[0], axis->attributes[1]) != 0 ||
           fail_as(err, ERROR_USAGE, "'%s' joins a dimension to itself; name it once", name);
}

static bool parse_measure(struct text name, struct pivot_spec *spec, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(measures); i++) {
        if (text_is_any_case(text_trim(name), measures[i].name)) {
            spec->measure = measures[i].measure;
            spec->statistic = measures[i].statistic;
            return true;
        }
    }
    return fail_as(err, ERROR_USAGE,
                   "'%.*s' is not a measure; use count, or one of sum, min, max, mean, p50, p90 "
                   "and p99 with (duration), (inclusive) or (bytes), such as p99(inclusive)",
                   TEXT_ARGS(name));
}

bool pivot_spec_parse(const char *text, struct pivot_spec *spec, struct error *err)
{
    struct text rest = text_of(text);
    struct text rows = text_split(&rest, '/'), columns = text_split(&rest, '/');
    if (rows.size == 0 || columns.size == 0)
        return fail_as(err, ERROR_USAGE,
                       "'%s' is not a table; write ROWS/COLUMNS[/MEASURE], such as type/all or "
                       "rank/type/count",
                       text);
    *spec = (struct pivot_spec){.measure = MEASURE_DURATION, .names_measure = rest.size > 0};
    return parse_axis(rows, &spec->rows, err) && parse_axis(columns, &spec->columns, err) &&
           (!spec->names_measure || parse_measure(rest, spec, err));
}

struct pivot_title pivot_spec_title(const struct pivot_spec *spec)
{
    struct buffer text = {0};
    const struct axis_spec *axes[] = {&spec->rows, &spec->columns};
    for (size_t i = 0; i < COUNT_OF(axes); i++)
        buffer_printf(&text, "%s%s%s%s%s/", dimensions[axes[i]->parts[0]].name,
                      axes[i]->attributes[0], axes[i]->parts[1] ? ":" : "",
                      dimensions[axes[i]->parts[1]].name, axes[i]->attributes[1]);
    struct pivot_title title;
    snprintf(title.text, sizeof title.text, "%s%s", buffer_string(&text), measure_name(spec));
    buffer_free(&text);
    return title;
}
