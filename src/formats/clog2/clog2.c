/* CLOG2, the log of MPE: a preamble of strings, then blocks of raw events from all ranks. */
#include "events.h"
#include "layup/formats/format.h"

#include <inttypes.h>

#define MAGIC "CLOG-"
#define VERSION "02.44"

struct preamble {
    enum byte_order order;
    int64_t block_size;
};

static enum likeness recognise(struct text head, const struct read_options *options)
{
    (void)options;
    size_t size = sizeof MAGIC VERSION;
    return text_starts(head, MAGIC) && head.size >= size && head.data[size - 1] == '\0'
               ? LIKE_SURELY
               : LIKE_NOT;
}

/* Each key and each value is a string of its own. */
static struct text value_of(struct text preamble, const char *key)
{
    while (preamble.size)
        if (text_is(text_split(&preamble, '\0'), key))
            return text_trim(text_split(&preamble, '\0'));
    return TEXT("");
}

static bool read_preamble(struct input *input, struct preamble *preamble, struct error *err)
{
    struct text rest = input_peek(input, CLOG2_PREAMBLE_SIZE);
    size_t size = rest.size;
    if (recognise(rest, NULL) == LIKE_NOT)
        return fail(err, "this file does not begin as CLOG2 does; try without --input-format");
    struct text version = text_after(text_split(&rest, '\0'), strlen(MAGIC));
    if (!text_is(version, VERSION))
        return fail(err,
                    "this is CLOG2 version %.*s, and layup reads " VERSION "; convert it with the "
                    "clog2TOslog2 of the MPE that wrote it",
                    TEXT_ARGS(version));
    if (size < CLOG2_PREAMBLE_SIZE)
        return fail(err, "this CLOG2 file is cut short at byte %zu, in its preamble; copy it again",
                    size);
    if (text_is(value_of(rest, "is_finalzed="), "FALSE")) /* so spelled */
        return fail(err, "this is one process's temporary CLOG2 file; open the merged one, which "
                         "MPE writes in MPI_Finalize");
    if (!parse_integer(value_of(rest, "block_size="), &preamble->block_size) ||
        preamble->block_size <= 0 || preamble->block_size > INT32_MAX)
        return fail(err, "the preamble of this CLOG2 file has no usable block size; copy it again");
    bool is_little = text_is(value_of(rest, "is_big_endian="), "FALSE");
    preamble->order = is_little ? LITTLE_END_FIRST : BIG_END_FIRST;
    return true;
}

static bool read_events(struct clog2_definitions *definitions, struct clog2_records records,
                        struct error *err)
{
    struct sink *sink = definitions->sink;
    struct clog2_events events = {.definitions = definitions, .calls = {.sink = sink}};
    struct clog2_record record = {0};
    while (!sink_stopped(sink) && clog2_records_next(&records, &record))
        clog2_events_add(&events, &record);
    bool has_named_interval = events.has_named_interval;
    clog2_events_finish(&events);
    if (records.is_complete || sink_stopped(sink))
        return true;
    if (!has_named_interval)
        return fail(err,
                    "this CLOG2 file is cut short or damaged at byte %" PRIu64
                    ", and no state before that has a name; copy it again",
                    record.offset);
    mpe_warn_of_damage(sink, record.offset);
    return true;
}

static bool read_clog2(const struct reading *reading, struct error *err)
{
    struct preamble preamble;
    if (!read_preamble(reading->input, &preamble, err))
        return false;
    struct section *block = section_new(reading->input, preamble.order);

    uint64_t block_size = (uint64_t)preamble.block_size;
    struct clog2_definitions definitions = {.sink = reading->sinks[0]};
    struct clog2_records records = clog2_records_start(block, block_size);
    struct clog2_record record;
    block->is_looking_ahead = true;
    while (!sink_stopped(definitions.sink) && clog2_records_next(&records, &record))
        clog2_define(&definitions, &record);

    block->is_looking_ahead = false;
    bool ok = read_events(&definitions, clog2_records_start(block, block_size), err);
    clog2_definitions_free(&definitions);
    free(block);
    return ok;
}

const struct format clog2_format = {
    .name = "clog2",
    .title = "CLOG2",
    .needs_seek = true,
    .recognise = recognise,
    .read = read_clog2,
};
