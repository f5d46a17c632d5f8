/* What rocprof-sys samples, such as a GPU's power, becomes counters. A value and its time are in
 * different tables, and name the same event. */
#include "reader.h"

#include <inttypes.h>

enum { VALUE_EVENT, VALUE_COUNTER, VALUE_NUMBER };

static bool goes_on(const struct rocpd_reader *reader, bool has_row)
{
    return has_row && !sink_stopped(reader->sink);
}

static void find_times(struct rocpd_reader *reader, struct counted_events *counted)
{
    struct btree_cursor *row = &reader->cursors[COUNTERS];
    for (bool has_row = btree_seek(row, INT64_MIN); goes_on(reader, has_row);
         has_row = btree_next(row)) {
        uint64_t event = (uint64_t)btree_integer(row, VALUE_EVENT);
        if (!btree_is_integer(row, VALUE_EVENT) || map_get(&counted->places, event) != NO_ID)
            continue;
        map_put(&counted->places, event, (uint32_t)counted->times.count);
        ARRAY_PUSH(&counted->times, INT64_MIN);
    }
    row = &reader->cursors[MARKS];
    for (bool has_row = counted->times.count && btree_seek(row, INT64_MIN);
         goes_on(reader, has_row); has_row = btree_next(row)) {
        uint32_t place = map_get(&counted->places, (uint64_t)btree_integer(row, MARK_EVENT));
        if (place < counted->times.count && btree_is_integer(row, MARK_EVENT) &&
            btree_is_integer(row, MARK_TIME))
            counted->times.items[place] = btree_integer(row, MARK_TIME);
    }
}

/* NO_ID if the file does not describe it. */
static uint32_t make_counter(struct rocpd_reader *reader, int64_t id)
{
    enum { PROCESS, AGENT, NAME, UNIT };
    enum { AGENT_TYPE, AGENT_NUMBER };
    struct btree_cursor *row = &reader->cursors[COUNTER_NAMES], *agent = &reader->cursors[AGENTS];
    if (!btree_fetch(row, id))
        return NO_ID;
    struct buffer *name = &reader->name;
    buffer_clear(name);
    if (btree_is_integer(row, AGENT) && btree_fetch(agent, btree_integer(row, AGENT)) &&
        (text_is(btree_text(agent, AGENT_TYPE), "GPU") || btree_integer(agent, AGENT_NUMBER) > 0))
        buffer_printf(name, "%.*s %" PRId64 " ", TEXT_ARGS(btree_text(agent, AGENT_TYPE)),
                      btree_integer(agent, AGENT_NUMBER));
    buffer_add_text(name, btree_text(row, NAME));
    if (btree_text(row, UNIT).size)
        buffer_printf(name, " (%.*s)", TEXT_ARGS(btree_text(row, UNIT)));
    uint32_t process = rocpd_process(reader, btree_integer(row, PROCESS));
    return sink_counter(reader->sink, process, NO_ID, buffer_text(name));
}

void rocpd_read_counters(struct rocpd_reader *reader, struct counted_events *counted)
{
    find_times(reader, counted);
    struct btree_cursor *row = &reader->cursors[COUNTERS];
    struct map counters = {0};
    uint64_t left_out = 0;
    for (bool has_row = btree_seek(row, INT64_MIN); goes_on(reader, has_row);
         has_row = btree_next(row)) {
        uint32_t place = map_get(&counted->places, (uint64_t)btree_integer(row, VALUE_EVENT));
        int64_t id = btree_integer(row, VALUE_COUNTER);
        int64_t time = place < counted->times.count ? counted->times.items[place] : INT64_MIN;
        uint32_t counter = map_get(&counters, (uint64_t)id);
        if (counter == NO_ID && time != INT64_MIN && (counter = make_counter(reader, id)) != NO_ID)
            map_put(&counters, (uint64_t)id, counter);
        double value;
        if (counter != NO_ID && time != INT64_MIN && btree_real(row, VALUE_NUMBER, &value))
            sink_sample(reader->sink, counter, time, value);
        else
            left_out++;
    }
    map_free(&counters);
    if (left_out)
        sink_warn(reader->sink, AT_NOWHERE, 0, "left out the hardware counters' values: %s in all",
                  format_count(left_out).text);
}
