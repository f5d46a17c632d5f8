/* What a GPU kernel prints among a program's other output: @WARP,BEGIN,END and @SM:END. */
#include "line_reading.h"

#include "layup/formats/format.h"

#include <inttypes.h>
#include <stdio.h>

struct record {
    bool is_warp; /* else an SM's, which has no begin */
    int64_t id;
    struct text begin, end;
};

struct finish {
    int64_t sm, end;
};

struct reader {
    struct sink *sink;
    struct unit unit;
    struct lines lines;
    size_t end_digits; /* of the record before */
    struct map warps;  /* to threads */
    struct map sms;    /* to places in `finishes` */
    ARRAY(struct finish) finishes;
    uint32_t task;
};

/* Takes a whole number, with the blanks around it, and returns the character after it or a NUL. */
static char take_number(struct text *rest, struct text *number)
{
    *rest = text_trim(*rest);
    *number = (struct text){rest->data, 0};
    while (number->size < rest->size && is_digit(rest->data[number->size]))
        number->size++;
    *rest = text_after(*rest, number->size);
    while (text_starts(*rest, " "))
        *rest = text_after(*rest, 1);
    char next = rest->size ? rest->data[0] : '\0';
    *rest = text_after(*rest, 1);
    return next;
}

static bool is_separator(char c)
{
    return c == ',' || c == ';' || c == '\t';
}

static bool parse_record(struct text line, struct record *record)
{
    struct text id;
    line = text_after(line, 1);
    char after_id = take_number(&line, &id);
    *record = (struct record){.is_warp = is_separator(after_id)};
    if (record->is_warp ? take_number(&line, &record->begin) != after_id || !record->begin.size
                        : after_id != ':')
        return false;
    return take_number(&line, &record->end) == '\0' && record->end.size && !line.size &&
           parse_integer(id, &record->id);
}

static void add_task(struct reader *reader, int64_t warp, struct range time)
{
    struct sink *sink = reader->sink;
    uint32_t thread = map_get(&reader->warps, (uint64_t)warp);
    if (thread == NO_ID) {
        char name[32];
        snprintf(name, sizeof name, "warp %" PRId64, warp);
        thread = sink_numbered_thread(sink, sink_rank_process(sink, 0), warp);
        sink_name_thread(sink, thread, text_of(name));
        reader->task = sink_named_kind(sink, TEXT("task"), TEXT(""), NO_CPU);
        map_put(&reader->warps, (uint64_t)warp, thread);
    }
    sink_interval(sink, thread, reader->task, time, NULL);
}

static void note_finish(struct reader *reader, struct finish finish)
{
    uint32_t place = map_get(&reader->sms, (uint64_t)finish.sm);
    if (place < reader->finishes.count) {
        reader->finishes.items[place].end = MAX(reader->finishes.items[place].end, finish.end);
    } else if (reader->finishes.count <= THREAD_LIMIT) { /* any more stop the import anyway */
        map_put(&reader->sms, (uint64_t)finish.sm, (uint32_t)reader->finishes.count);
        ARRAY_PUSH(&reader->finishes, finish);
    }
}

/* Returns the reason for skipping the line, or NULL. */
static const char *read_record(struct reader *reader, struct text line)
{
    struct record record;
    struct range time = {0};
    if (!parse_record(line, &record))
        return "is neither @WARP,BEGIN,END nor @SM:END";
    if (reader->lines.unended && record.end.size < MAX(reader->end_digits, record.begin.size))
        return "the end of the file cuts short";
    reader->end_digits = record.end.size;
    if (!parse_in_unit(record.end, reader->unit, &time.to) ||
        (record.is_warp && !parse_in_unit(record.begin, reader->unit, &time.from)))
        return "has a time beyond 127 years; check --unit";
    if (time.to < time.from)
        return "ends before it begins";
    if (record.is_warp)
        add_task(reader, record.id, time);
    else
        note_finish(reader, (struct finish){record.id, time.to});
    return NULL;
}

static void add_finishes(const struct reader *reader)
{
    struct sink *sink = reader->sink;
    const struct finish *finishes = reader->finishes.items;
    int64_t earliest = TIME_LIMIT;
    for (size_t i = 0; i < reader->finishes.count; i++)
        earliest = MIN(earliest, finishes[i].end);
    for (size_t i = 0; i < reader->finishes.count; i++) {
        char name[32];
        snprintf(name, sizeof name, "SM %" PRId64, finishes[i].sm);
        uint32_t process = sink_rank_process(sink, reader->warps.count > 0);
        uint32_t thread = sink_numbered_thread(sink, process, finishes[i].sm);
        sink_name_thread(sink, thread, text_of(name));
        sink_interval(sink, thread, sink_named_kind(sink, TEXT("finishing"), TEXT(""), NO_CPU),
                      (struct range){earliest, finishes[i].end}, NULL);
    }
}

static bool read_warps(const struct reading *reading, struct error *err)
{
    (void)err;
    struct reader reader = {
        .sink = reading->sinks[0],
        .unit = unit_is_set(reading->options->unit) ? reading->options->unit : UNIT_NS,
        .lines = {.input = reading->input},
    };
    struct text line;
    while (!sink_stopped(reader.sink) && lines_next(&reader.lines, &line)) {
        line = without_byte_order_mark(line);
        const char *reason = text_starts(line, "@") ? read_record(&reader, line) : NULL;
        if (reason)
            sink_warn(reader.sink, AT_LINE, reader.lines.number, "skipped a line that %s", reason);
    }
    add_finishes(&reader);
    lines_finish(&reader.lines, reader.sink);
    map_free(&reader.warps);
    map_free(&reader.sms);
    free(reader.finishes.items);
    return true;
}

/* A document or a source file may quote a record; its own marks come first. */
static bool has_records(struct text text)
{
    struct text line;
    struct record record;
    while (text_next_line(&text, &line)) {
        if (text_starts(line, "```") || text_starts(line, "#include") || text_starts(line, "#!/") ||
            memchr(line.data, '\0', line.size))
            return false;
        if (text_starts(line, "@") && parse_record(line, &record))
            return true;
    }
    return false;
}

static bool deep_probe(struct input *input)
{
    struct text head = input_peek(input, FORMAT_HEAD_SIZE);
    return head.size == FORMAT_HEAD_SIZE && !memchr(head.data, '\0', head.size) &&
           has_records(input_peek(input, DEEP_PROBE_SIZE));
}

static enum likeness recognise(struct text head, const struct read_options *options)
{
    (void)options;
    return has_records(head) ? LIKE_SURELY : LIKE_NOT;
}

const struct format warps_format = {
    .name = "warps",
    .title = "warp and SM logs",
    .is_text = true,
    .recognise = recognise,
    .read = read_warps,
    .deep_probe = deep_probe,
};
