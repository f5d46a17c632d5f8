#include "cells.h"

#include "layup/trace/attributes.h"

/* A result that is not set is NULL. */

static void give_text(sqlite3_context *result, const char *lasting)
{
    sqlite3_result_text(result, lasting, -1, SQLITE_STATIC);
}

static void give_rank(sqlite3_context *result, const struct trace *trace, uint32_t rank)
{
    if (rank != NO_ID)
        sqlite3_result_int64(result, trace->ranks[rank].number);
}

/* Only a thread without intervals may have a word for its label. */
static void give_thread(sqlite3_context *result, const struct trace *trace, uint32_t thread)
{
    int64_t number;
    if (thread == NO_ID)
        return;
    if (parse_integer(text_of(trace->threads[thread].label), &number))
        sqlite3_result_int64(result, number);
    else
        give_text(result, trace->threads[thread].label);
}

static void give_of_owner(sqlite3_context *result, const struct sql_cursor *cursor,
                          enum meaning meaning)
{
    const struct trace *trace = cursor->query->trace;
    struct owner owner = sql_cursor_owner(cursor);
    if (meaning == COLUMN_RANK)
        give_rank(result, trace, owner.rank);
    else if (meaning == COLUMN_THREAD)
        give_thread(result, trace, owner.thread);
    else if (owner.node != NO_ID)
        give_text(result, trace->nodes[owner.node].label);
}

static void give_of_kind(sqlite3_context *result, const struct sql_cursor *cursor,
                         enum meaning meaning)
{
    const struct trace *trace = cursor->query->trace;
    const struct kind *kind =
        &trace->kinds[cursor->table == INTERVALS ? cursor->intervals.items[cursor->at].kind
                                                 : cursor->points.items[cursor->at].kind];
    if (meaning == COLUMN_STATE)
        give_text(result, trace->states[kind->state].name);
    else if (meaning == COLUMN_CATEGORY)
        give_text(result, trace->categories[kind->category]);
    else if (kind->cpu != NO_CPU)
        sqlite3_result_int(result, kind->cpu);
}

static bool give_attributes(sqlite3_context *result, const struct sql_cursor *cursor,
                            struct buffer *scratch, struct error *err)
{
    struct detail detail = {0};
    uint64_t reference = 0;
    if (cursor->table == ARROWS)
        detail = cursor->points.items[cursor->at].arrow.detail;
    else if (cursor->table == INSTANTS)
        reference = cursor->points.items[cursor->at].detail;
    else
        reference = cursor->intervals.items[cursor->at].detail;
    if (reference && !store_detail(cursor->reader, cursor->track, reference, &detail, err))
        return false;
    buffer_clear(scratch);
    detail_to_json(&detail, scratch);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    sqlite3_result_text(result, scratch->data, -1, SQLITE_TRANSIENT);
    return true;
}

static bool give_of_interval(sqlite3_context *result, struct sql_cursor *cursor,
                             enum meaning meaning, struct error *err)
{
    const struct interval *interval = &cursor->intervals.items[cursor->at];
    const struct query *query = cursor->query;
    int64_t number = interval->depth;
    if (meaning == COLUMN_ID)
        number =
            (int64_t)(query->trace->threads[cursor->track].first_interval_id + interval->index);
    else if (meaning == COLUMN_BEGIN)
        number = MAX(interval->begin, query->scope.window.from);
    else if (meaning == COLUMN_END)
        number = MIN(interval->end, query->scope.window.to);
    else if (meaning == COLUMN_UNFINISHED)
        number = (query->trace->kinds[interval->kind].flags & KIND_UNFINISHED) != 0;
    else if (meaning == COLUMN_EXCLUSIVE && !sql_cursor_exclusive(cursor, &number, err))
        return false;
    sqlite3_result_int64(result, number);
    return true;
}

static void give_of_arrow(sqlite3_context *result, const struct trace *trace,
                          const struct arrow *arrow, enum meaning meaning)
{
    static const char *const types[] = {
        [ARROW_MESSAGE] = "message", [ARROW_LAUNCH] = "launch", [ARROW_FLOW] = "flow"};
    enum field field = meaning == COLUMN_BYTES ? FIELD_BYTES : FIELD_TAG;
    if (meaning == COLUMN_ARROW_TYPE)
        give_text(result, types[arrow->type]);
    else if (meaning == COLUMN_HEAD_RANK)
        give_rank(result, trace, trace->threads[arrow->head.thread].rank);
    else if (meaning == COLUMN_HEAD_THREAD)
        give_thread(result, trace, arrow->head.thread);
    else if (meaning == COLUMN_HEAD_TIME)
        sqlite3_result_int64(result, arrow->head.time);
    else if (detail_has(&arrow->detail, field))
        sqlite3_result_int64(result, arrow->detail.fields[field]);
}

static void give_of_thread(sqlite3_context *result, const struct trace *trace,
                           const struct thread *thread, enum meaning meaning)
{
    if (meaning == COLUMN_THREAD_NAME)
        give_text(result, thread->name);
    else if (meaning == COLUMN_DEVICE)
        give_text(result, thread->device);
    else if (meaning == COLUMN_FILE)
        give_text(result, trace->sources[thread->source].path);
    else if (meaning == COLUMN_INTERVAL_COUNT)
        sqlite3_result_int64(result, (int64_t)thread->interval_count);
    else if (thread->interval_count > 0)
        sqlite3_result_int64(result,
                             meaning == COLUMN_FIRST_BEGIN ? thread->life.from : thread->life.to);
}

static void give_of_point(sqlite3_context *result, const struct sql_cursor *cursor,
                          enum meaning meaning)
{
    const struct trace *trace = cursor->query->trace;
    const struct point *point = &cursor->points.items[cursor->at];
    if (meaning == COLUMN_BEGIN)
        sqlite3_result_int64(result, point->time);
    else if (meaning == COLUMN_VALUE)
        sqlite3_result_double(result, point->value);
    else if (meaning == COLUMN_COUNTER)
        give_text(result, trace->counters[cursor->track].name);
    else if (cursor->table == ARROWS)
        give_of_arrow(result, trace, &point->arrow, meaning);
    else
        give_of_thread(result, trace, &trace->threads[cursor->track], meaning);
}

static int64_t key_of(const struct sql_cursor *cursor, enum key_part part)
{
    if (part == KEY_TRACK)
        return cursor->track;
    if (cursor->table == INTERVALS)
        return part == KEY_TIME ? cursor->intervals.items[cursor->at].begin
                                : (int64_t)cursor->intervals.items[cursor->at].index;
    const struct point *point = &cursor->points.items[cursor->at];
    return part == KEY_TIME ? point->time : (int64_t)point->order;
}

bool cell_give(struct sql_cursor *cursor, size_t column, struct buffer *scratch,
               sqlite3_context *result, struct error *err)
{
    if (!sql_column_name(cursor->table, column)) {
        enum key_part part = (enum key_part)(column - column_count(cursor->table));
        sqlite3_result_int64(result, key_of(cursor, part));
        return true;
    }
    enum meaning meaning = table_specs[cursor->table].columns[column].meaning;
    if (meaning == COLUMN_NODE || meaning == COLUMN_RANK || meaning == COLUMN_THREAD)
        give_of_owner(result, cursor, meaning);
    else if (meaning == COLUMN_STATE || meaning == COLUMN_CATEGORY || meaning == COLUMN_CPU)
        give_of_kind(result, cursor, meaning);
    else if (meaning == COLUMN_ATTRIBUTES)
        return give_attributes(result, cursor, scratch, err);
    else if (cursor->table == INTERVALS)
        return give_of_interval(result, cursor, meaning, err);
    else
        give_of_point(result, cursor, meaning);
    return true;
}
