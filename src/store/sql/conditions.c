#include "conditions.h"

#include <math.h>

enum { WANTS_EXCLUSIVE = 1 };

/* A plan has two letters for each condition: its column's meaning counted from this, and one of
 * "=<>LG". A strict comparison is taken as one that is not. */
#define FIRST_MEANING 'a'

/* ---- Planning ---- */

/* SQLite would pass the values of an IN one by one, and then test each row against that value by
 * the column's own type and collation, where the query may ask for others. */
static bool is_list(sqlite3_index_info *info, int index)
{
#if SQLITE_VERSION_NUMBER >= 3038000
    return sqlite3_vtab_in(info, index, -1);
#else
    (void)info, (void)index;
    return true; /* it may be */
#endif
}

static char operator_letter(sqlite3_index_info *info, int index, enum meaning meaning)
{
    bool is_number = (int)meaning < BOUNDED_COUNT;
    const char *collation = sqlite3_vtab_collation(info, index);
    switch (info->aConstraint[index].op) {
    case SQLITE_INDEX_CONSTRAINT_EQ:
        if (!is_number && is_list(info, index))
            return 0;
        return is_number || sqlite3_stricmp(collation, "BINARY") == 0 ||
                       sqlite3_stricmp(collation, NODE_COLLATION) == 0
                   ? '='
                   : 0;
    case SQLITE_INDEX_CONSTRAINT_LT:
    case SQLITE_INDEX_CONSTRAINT_LE:
        return is_number ? '<' : 0;
    case SQLITE_INDEX_CONSTRAINT_GT:
    case SQLITE_INDEX_CONSTRAINT_GE:
        return is_number ? '>' : 0;
    case SQLITE_INDEX_CONSTRAINT_LIKE:
        return is_number ? 0 : 'L';
    case SQLITE_INDEX_CONSTRAINT_GLOB:
        return is_number ? 0 : 'G';
    default:
        return 0;
    }
}

static double rows_in(enum table_id table, const struct trace *trace)
{
    const uint64_t counts[TABLE_COUNT] = {trace->interval_count, trace->instant_count,
                                          trace->arrow_count, trace->sample_count,
                                          trace->all_thread_count};
    return (double)counts[table];
}

/* A guess at how many times fewer rows a condition leaves. */
static double reduction(const struct trace *trace, enum meaning meaning, char letter)
{
    if (letter != '=')
        return 3;
    if (meaning == COLUMN_ID)
        return (double)trace->interval_count + 2;
    if (meaning == COLUMN_BEGIN || meaning == COLUMN_END)
        return 1000;
    if (meaning == COLUMN_RANK || meaning == COLUMN_NODE)
        return (double)(meaning == COLUMN_RANK ? trace->rank_count : trace->node_count) + 1;
    if (meaning == COLUMN_THREAD)
        return (double)trace->thread_count / (double)MAX(trace->rank_count, 1) + 1;
    return 8;
}

bool conditions_plan(enum table_id table, const struct trace *trace, sqlite3_index_info *info)
{
    const struct column *columns = table_specs[table].columns;
    int count = (int)column_count(table), used = 0;
    char plan[2 * CONDITION_LIMIT + 1] = "";
    double rows = rows_in(table, trace) + 1;
    for (int i = 0; i < info->nConstraint && used < CONDITION_LIMIT; i++) {
        int column = info->aConstraint[i].iColumn;
        if (!info->aConstraint[i].usable || column < 0 || column >= count)
            continue;
        enum meaning meaning = columns[column].meaning;
        char letter = operator_letter(info, i, meaning);
        if ((int)meaning >= NARROWING_COUNT || !letter)
            continue;
        plan[2 * used] = (char)(FIRST_MEANING + meaning);
        plan[2 * used + 1] = letter;
        info->aConstraintUsage[i].argvIndex = ++used;
        rows /= reduction(trace, meaning, letter);
    }
    for (int column = 0; column < count; column++)
        if (columns[column].meaning == COLUMN_EXCLUSIVE && info->colUsed >> column & 1)
            info->idxNum = WANTS_EXCLUSIVE;
    info->estimatedRows = (sqlite3_int64)rows + 1;
    info->estimatedCost = rows + 10;
    info->idxStr = sqlite3_mprintf("%s", plan);
    info->needToFreeIdxStr = true;
    return info->idxStr != NULL;
}

/* ---- Reading the values ---- */

static int64_t saturated(double whole)
{
    return whole >= 0x1p63 ? INT64_MAX : whole <= -0x1p63 ? INT64_MIN : (int64_t)whole;
}

static bool add_bound(struct bounds *bounds, char letter, sqlite3_value *given)
{
    /* A text is compared as the number that it spells, and converting it changes it. */
    bool is_text = sqlite3_value_type(given) == SQLITE_TEXT;
    sqlite3_value *value = is_text ? sqlite3_value_dup(given) : given;
    if (!value)
        return false;
    int type = sqlite3_value_numeric_type(value);
    struct bounds near = {INT64_MIN, INT64_MAX};
    if (type == SQLITE_INTEGER)
        near.least = near.most = sqlite3_value_int64(value);
    else if (type == SQLITE_FLOAT)
        near = (struct bounds){saturated(floor(sqlite3_value_double(value))),
                               saturated(ceil(sqlite3_value_double(value)))};
    if (letter != '<')
        bounds->least = MAX(bounds->least, near.least);
    if (letter != '>')
        bounds->most = MIN(bounds->most, near.most);
    if (is_text)
        sqlite3_value_free(value);
    return true;
}

static bool add_test(struct conditions *conditions, enum meaning meaning, char letter,
                     sqlite3_value *value)
{
    struct name_test test = {.meaning = meaning, .text = conditions->texts.size};
    const char *text = "";
    if (sqlite3_value_type(value) == SQLITE_TEXT) {
        test.how = letter == 'L' ? TEST_LIKE : letter == 'G' ? TEST_GLOB : TEST_EQUAL;
        text = (const char *)sqlite3_value_text(value);
    } else if (sqlite3_value_type(value) == SQLITE_INTEGER && letter == '=') {
        test.how = TEST_NUMBER;
        test.number = sqlite3_value_double(value);
    } else {
        return true;
    }
    if (!text)
        return false;
    buffer_add(&conditions->texts, text, strlen(text) + 1);
    conditions->tests[conditions->test_count++] = test;
    if (meaning == COLUMN_STATE || meaning == COLUMN_CATEGORY) {
        buffer_add_varint(&conditions->about_kinds, (uint64_t)meaning << 2 | test.how);
        buffer_add(&conditions->about_kinds, &test.number, sizeof test.number);
        buffer_add(&conditions->about_kinds, text, strlen(text) + 1);
    }
    return true;
}

bool conditions_read(struct conditions *conditions, int flags, const char *plan,
                     sqlite3_value **values, int count)
{
    conditions->wants_exclusive = flags & WANTS_EXCLUSIVE;
    conditions->is_impossible = false;
    conditions->test_count = 0;
    buffer_clear(&conditions->texts);
    buffer_clear(&conditions->about_kinds);
    for (size_t i = 0; i < BOUNDED_COUNT; i++)
        conditions->bounds[i] = (struct bounds){INT64_MIN, INT64_MAX};

    bool ok = true;
    for (int i = 0; ok && i < count; i++) {
        enum meaning meaning = (enum meaning)(plan[2 * i] - FIRST_MEANING);
        char letter = plan[2 * i + 1];
        conditions->is_impossible |= sqlite3_value_type(values[i]) == SQLITE_NULL;
        ok = (int)meaning < BOUNDED_COUNT
                 ? add_bound(&conditions->bounds[meaning], letter, values[i])
                 : add_test(conditions, meaning, letter, values[i]);
    }
    const struct bounds *cpus = &conditions->bounds[COLUMN_CPU];
    if (cpus->least != INT64_MIN || cpus->most != INT64_MAX)
        buffer_add(&conditions->about_kinds, cpus, sizeof *cpus);
    return ok;
}

void conditions_free(struct conditions *conditions)
{
    buffer_free(&conditions->texts);
    buffer_free(&conditions->about_kinds);
}

/* ---- Testing ---- */

bool conditions_allow_number(const struct conditions *conditions, enum meaning meaning,
                             int64_t number)
{
    const struct bounds *bounds = &conditions->bounds[meaning];
    return bounds->least <= number && number <= bounds->most;
}

static bool passes(const struct name_test *test, const char *text, const char *name)
{
    switch (test->how) {
    case TEST_NUMBER: /* beside a numeric column, "03" equals 3 too */
        return strtod(name, NULL) == test->number;
    case TEST_LIKE:
        return sqlite3_strlike(text, name, 0) == 0;
    case TEST_GLOB:
        return sqlite3_strglob(text, name) == 0;
    default:
        return strcmp(text, name) == 0;
    }
}

bool conditions_allow_name(const struct conditions *conditions, enum meaning meaning,
                           const char *name)
{
    for (size_t i = 0; i < conditions->test_count; i++) {
        const struct name_test *test = &conditions->tests[i];
        if (test->meaning == meaning && !passes(test, conditions->texts.data + test->text, name))
            return false;
    }
    return true;
}

/* What is allowed ends at or after `earliest`, and begins at or before `latest`. Where `latest` is
 * the earlier, it spans both, and any moment between them finds it. */
bool conditions_narrow_window(const struct conditions *conditions, struct range *window)
{
    const struct bounds *begin = &conditions->bounds[COLUMN_BEGIN];
    const struct bounds *end = &conditions->bounds[COLUMN_END];
    int64_t earliest = MAX(begin->least, end->least), latest = MIN(begin->most, end->most);
    if (conditions->is_impossible || earliest > window->to || latest < window->from)
        return false;
    if (earliest > window->from)
        window->from = earliest - 1;
    if (latest < window->to)
        window->to = MAX(latest, window->from) + 1;
    return true;
}
