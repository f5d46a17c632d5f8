/* The Linux scheduler's events as text: ftrace, trace-cmd report, perf script, systrace pages. */
#include "embedded.h"
#include "formats/line_reading.h"
#include "machine.h"

#include "layup/formats/format.h"

#include <inttypes.h>

enum { SURVEYED_LINES = 64, TITLE_LINES_LIMIT = 4 };

struct reader {
    struct lines lines;
    struct machine machine;
    struct unit unit; /* of a clock that gives a bare count */
    int64_t last_time;
    uint64_t first_bare_switch; /* its line, or 0 */
};

static void warn(const struct reader *reader, const char *what)
{
    sink_warn(reader->machine.sink, AT_LINE, reader->lines.number, "%s", what);
}

static void note_loss(struct reader *reader)
{
    warn(reader, "the kernel lost events; record with a larger buffer");
    queues_forget(&reader->machine.queues, NO_CPU);
}

static void read_comment(struct reader *reader, struct text comment)
{
    struct text key = text_trim(text_split(&comment, ':'));
    if (text_is(key, "hostname"))
        sink_set_file_node(reader->machine.sink, text_trim(comment));
}

static bool parse_event_time(struct reader *reader, struct text time, int64_t *ns)
{
    if (memchr(time.data, '.', time.size) || memchr(time.data, ',', time.size))
        return parse_in_unit(time, UNIT_S, ns);
    if (!unit_is_set(reader->unit)) {
        warn(reader, "guessed that the trace clock counts nanoseconds; --unit settles it");
        reader->unit = UNIT_NS;
    }
    return parse_in_unit(time, reader->unit, ns);
}

static bool tells_of_loss(struct text text)
{
    return text_starts(text, "CPU:") && (text_find(text, "LOST") || text_find(text, "DROPPED"));
}

/* For a line that is no whole event: `perf script -F` can leave the cpu or the time out. */
static bool is_bare_switch(struct text text)
{
    const char *name = text_find(text, "sched_switch");
    struct text rest = name ? text_after(text, (size_t)(name - text.data)) : TEXT("");
    struct sched_switch change;
    text_split(&rest, ' ');
    return name && sched_parse_switch(text_trim(rest), &change);
}

static void skip_bare_switch(struct reader *reader)
{
    warn(reader, "skipped a sched_switch that lacks the cpu or the time");
    if (!reader->first_bare_switch)
        reader->first_bare_switch = reader->lines.number;
}

static void read_line(struct reader *reader, struct text text)
{
    text = without_byte_order_mark(text);
    if (text_ends(text, "\\n\\")) /* old systrace pages hold the text in a string */
        text.size -= 3;
    struct sched_line line;
    int64_t time;
    if (text_starts(text, "# ")) {
        read_comment(reader, text_after(text, 1));
    } else if (text_starts(text, "##### CPU ")) { /* its earlier events were overwritten */
        queues_forget(&reader->machine.queues, NO_CPU);
    } else if (!sched_parse_line(text, &line)) {
        if (text_starts(text, "\t"))
            return;
        text = text_trim(text);
        if (tells_of_loss(text))
            note_loss(reader);
        else if (is_bare_switch(text))
            skip_bare_switch(reader);
        else if (reader->lines.unended && text.size && !text_ends(text, ">"))
            warn(reader, "the file ends inside a line, which was left out");
    } else if (!parse_event_time(reader, line.time, &time)) {
        warn(reader, "skipped an event that lies more than 127 years from zero");
    } else {
        if (text_starts(line.event, "PERF_RECORD_LOST"))
            note_loss(reader);
        reader->last_time = MAX(reader->last_time, time);
        reader->machine.line_number = reader->lines.number;
        machine_follow(&reader->machine, &line, time);
    }
}

static bool start(void *state, const struct reading *reading, struct error *err)
{
    (void)err;
    ((struct reader *)state)->unit = reading->options->unit;
    return true;
}

static bool advance(void *state, const struct reading *reading, struct error *err)
{
    struct reader *reader = state;
    struct sink *sink = reader->machine.sink = reading->sinks[0];
    struct lines *lines = &reader->lines;
    *lines = (struct lines){.input = reading->input, .number = lines->number};
    size_t left = 0;
    for (struct text text; !sink_stopped(sink) && lines_next(lines, &text);) {
        if (reading->place && lines->unended) {
            left = text.size;
            lines->number--;
        } else {
            read_line(reader, text);
        }
    }
    lines_finish(lines, sink);
    if (reading->place)
        reading->place->offset = input_offset(reading->input) - left;
    return !(reading->place && lines->too_long) || fail(err, "a line is too long");
}

static bool conclude(void *state, const struct reading *reading, struct error *err)
{
    struct reader *reader = state;
    struct sink *sink = reader->machine.sink = reading->sinks[0];
    if (!reader->machine.has_switched && !reader->first_bare_switch)
        sink_warn(sink, AT_NOWHERE, 0,
                  "the file has no sched_switch event; record with `trace-cmd record -e sched` or "
                  "`perf sched record`");
    machine_write_open(&reader->machine, reader->last_time);
    return reader->machine.has_switched || !reader->first_bare_switch ||
           fail(err,
                "line %" PRIu64 ": the sched_switch events lack the cpu field, or the time; "
                "print them with `perf script --ns -F comm,tid,cpu,time,event,trace`",
                reader->first_bare_switch);
}

static void release(void *state)
{
    machine_free(&((struct reader *)state)->machine);
}

struct embedded_sched {
    struct reader reader;
};

void embedded_sched_read(struct embedded_sched **embedded, struct sink *sink, struct text lines)
{
    if (!*embedded)
        *embedded = xcalloc(1, sizeof **embedded);
    struct reader *reader = &(*embedded)->reader;
    reader->machine.sink = sink;
    reader->machine.is_embedded = true;
    for (struct text line; text_next_line(&lines, &line);) {
        reader->lines.number++;
        read_line(reader, line);
    }
}

void embedded_sched_conclude(struct embedded_sched *embedded, struct sink *sink)
{
    if (!embedded)
        return;
    embedded->reader.machine.sink = sink;
    machine_write_open(&embedded->reader.machine, embedded->reader.last_time);
}

void embedded_sched_free(struct embedded_sched *embedded)
{
    if (embedded)
        release(&embedded->reader);
    free(embedded);
}

static bool is_systrace_page(struct text head)
{
    return text_starts(text_trim(head), "<") && (text_find(head, "<title>Android System Trace") ||
                                                 text_find(head, "<script class=\"trace-data\""));
}

static bool is_banner(struct text line)
{
    int64_t cpus;
    return text_starts(line, "cpus=") && parse_integer(text_after(line, strlen("cpus=")), &cpus);
}

/* A document may quote an event or two, so they must begin near the top and be a good part of the
 * lines. */
static enum likeness recognise(struct text head, const struct read_options *options)
{
    (void)options;
    if (is_systrace_page(head))
        return LIKE_SURELY;
    size_t events = 0, others = 0;
    struct text text;
    struct sched_line line;
    while (events + others < SURVEYED_LINES && text_next_line(&head, &text)) {
        if (memchr(text.data, '\0', text.size) || text_starts(text, "```"))
            return LIKE_NOT;
        if (text_starts(text, "# tracer:"))
            return LIKE_SURELY;
        if (sched_parse_line(text, &line) || is_bare_switch(text))
            events++;
        else if (is_banner(text))
            others = 0;
        else if (text_trim(text).size && !strchr("#\t", text.data[0]) && !text_starts(text, "CPU"))
            others++;
        if (events == 0 && others > TITLE_LINES_LIMIT)
            break;
    }
    return events > 0 && others <= 2 * events ? LIKE_SURELY : LIKE_NOT;
}

const struct format sched_format = {
    .name = "sched",
    .title = "Linux scheduler text",
    .is_text = true,
    .recognise = recognise,
    .steps = &(const struct read_steps){sizeof(struct reader), start, advance, conclude, release},
};
