/* Paraver's .prv, as Extrae writes it. All cores turn lines into numbers, which are then followed
 * in file order. */
#include "formats/id_cache.h"
#include "formats/line_reading.h"
#include "threads.h"

#include "layup/base/file.h"

struct reader {
    struct paraver trace;
    uint64_t lines; /* in the blocks that are settled */
    bool is_cut;
};

/* A record's sort and its thread, which come again and again. */
enum { PREFIX_FIELDS = 5 };
struct prefix {
    int64_t fields[PREFIX_FIELDS];
};

struct worker {
    struct reader *reader;
    struct block_lines lines;
    struct marks colons;
    struct id_cache prefix_places;
    ARRAY(struct prefix) prefixes;
    ARRAY(int64_t) fields; /* for each line their count, or -1 if it is malformed, and then they */
    struct block_events events;
};

static void *new_worker(void *shared, struct sink *sink)
{
    struct worker *worker = xcalloc(1, sizeof *worker);
    worker->reader = shared;
    worker->events.sink = sink;
    return worker;
}

static void free_worker(void *context)
{
    struct worker *worker = context;
    marks_free(&worker->lines.marks);
    marks_free(&worker->colons);
    id_cache_free(&worker->prefix_places);
    free(worker->prefixes.items);
    free(worker->fields.items);
    free(worker->events.intervals.items);
    free(worker->events.calls.items);
    free(worker->events.samples.items);
    free(worker->events.messages.items);
    free(worker);
}

/* Returns their count, or -1. Values may be negative, and may need all 64 bits. Comments and the
 * header have none, and nor have communicators, whose members the calls themselves tell. */
static int64_t parse_any_line(struct text line, int64_t *fields)
{
    line = text_trim(without_byte_order_mark(line));
    if (text_starts(line, "#") || text_starts(line, "c:") || text_starts(line, "i:"))
        return 0;
    int64_t count = 0;
    while (line.size) {
        struct text field = text_split(&line, ':');
        bool is_negative = text_starts(field, "-");
        uint64_t value = 0;
        for (size_t i = is_negative; i < field.size; i++)
            if (!is_digit(field.data[i]) || __builtin_mul_overflow(value, 10, &value) ||
                __builtin_add_overflow(value, field.data[i] - '0', &value))
                return -1;
        if (field.size == is_negative)
            return -1;
        fields[count++] = (int64_t)(is_negative ? -value : value);
    }
    return count;
}

/* The same for a line of numbers with 1 to 16 digits, whose lengths cost few branches. */
static inline int64_t parse_plain_line(const struct worker *worker, struct text line,
                                       int64_t *fields)
{
    enum { WINDOW = 64, WORD = 8, WORD_POWER = 100000000 };
    size_t start = (size_t)(line.data - worker->lines.text.data), from = 0;
    uint64_t faults = 0;
    int64_t count = 0;
    for (size_t base = 0; base <= line.size; base += WINDOW) {
        uint64_t ends = marks_window(&worker->colons, start + base);
        if (line.size - base < WINDOW) {
            uint64_t last = UINT64_C(1) << (line.size - base);
            ends = (ends & (last - 1)) | last;
        }
        for (; ends; ends &= ends - 1) {
            size_t end = base + (size_t)__builtin_ctzll(ends), size = end - from;
            const char *digits = line.data + from;
            if (size - 1 < WORD)
                fields[count++] = (int64_t)digits_value(digits, size, &faults);
            else if (size - 1 < (size_t)2 * WORD)
                fields[count++] =
                    (int64_t)(digits_value(digits, size - WORD, &faults) * WORD_POWER +
                              digits_value(digits + size - WORD, WORD, &faults));
            else
                return -1;
            from = end + 1;
        }
    }
    return faults ? -1 : count;
}

static int64_t parse_line(struct worker *worker, struct text line, int64_t *fields)
{
    enum { PREFIX_LIMIT = 1 << 17 };
    uint64_t colons = marks_window(&worker->colons, (size_t)(line.data - worker->lines.text.data));
    for (int i = 1; i < PREFIX_FIELDS; i++)
        colons &= colons - 1;
    struct text prefix = {line.data, colons ? (size_t)__builtin_ctzll(colons) : line.size};
    uint32_t place = prefix.size < line.size ? id_cache_get(&worker->prefix_places, prefix) : NO_ID;
    if (place < worker->prefixes.count) {
        memcpy(fields, &worker->prefixes.items[place], sizeof(struct prefix));
        struct text rest = {line.data + prefix.size + 1, line.size - prefix.size - 1};
        int64_t count = parse_plain_line(worker, rest, fields + PREFIX_FIELDS);
        return count < 0 ? count : PREFIX_FIELDS + count;
    }
    int64_t count = parse_plain_line(worker, line, fields);
    if (count > PREFIX_FIELDS && colons && worker->prefixes.count < PREFIX_LIMIT) {
        id_cache_put(&worker->prefix_places, prefix, (uint32_t)worker->prefixes.count);
        ARRAY_RESERVE(&worker->prefixes, worker->prefixes.count + 1);
        memcpy(&worker->prefixes.items[worker->prefixes.count++], fields, sizeof(struct prefix));
    }
    return count;
}

static void scan(void *context, const struct block *block)
{
    struct worker *worker = context;
    block_lines_start(&worker->lines, block);
    marks_find(&worker->colons, block->text, TEXT(":"));
    ARRAY_RESERVE(&worker->fields, block->text.size + 2);
    int64_t *next = worker->fields.items;
    for (struct text line; block_lines_next(&worker->lines, &line); next += 1 + MAX(*next, 0))
        if ((*next = parse_line(worker, line, next + 1)) < 0)
            *next = parse_any_line(line, next + 1);
}

/* The header tells when the last record ends. */
static bool has_reached(const struct paraver *trace, int64_t ticks)
{
    return trace->latest / trace->header.tick >= ticks;
}

/* A line without an ending may have lost digits, unless the run is over. */
static bool may_be_cut(const struct paraver *trace, const int64_t *fields)
{
    enum { TIME_AT = 6 };
    int64_t end = trace->header.end;
    return *fields && !has_reached(trace, end) &&
           (*fields <= TIME_AT || (fields[TIME_AT] != end && fields[TIME_AT + 1] != end));
}

static size_t settle(void *context, const struct block *block)
{
    (void)block;
    struct worker *worker = context;
    struct reader *reader = worker->reader;
    reader->trace.out = &worker->events;
    const int64_t *next = worker->fields.items;
    for (uint32_t left = worker->lines.count; left > 0; left--, next += 1 + MAX(*next, 0)) {
        const char *problem = NULL;
        reader->lines++;
        if (left == 1 && worker->lines.unended && may_be_cut(&reader->trace, next)) {
            problem = "the file ends inside a line, which was left out";
            reader->is_cut = true;
        } else if (*next) {
            problem = paraver_follow(&reader->trace, next + 1, (size_t)MAX(*next, 0));
        }
        if (problem)
            sink_warn(worker->events.sink, AT_LINE, reader->lines, "%s", problem);
    }
    return worker->lines.taken;
}

static void emit_message(struct sink *sink, const struct found_message *message)
{
    bool is_message = message->type == ARROW_MESSAGE;
    struct arrow_end tail = {
        .type = message->type,
        .thread = message->sender,
        .kind = is_message ? sink_named_kind(sink, TEXT("message"), TEXT("MPI"), NO_CPU)
                           : sink_named_kind(sink, TEXT("dependency"), TEXT(""), NO_CPU),
        .time = message->sent,
    };
    struct arrow_end head = tail;
    head.thread = message->receiver;
    head.time = message->received;
    head.posted_before = message->received - message->asked;
    detail_set(&tail.detail, FIELD_TAG, message->tag);
    if (message->bytes >= 0)
        detail_set(&tail.detail, FIELD_BYTES, message->bytes);
    sink_arrow(sink, &tail, &head);
}

static void emit(void *context, const struct block *block)
{
    (void)block;
    struct block_events *events = &((struct worker *)context)->events;
    struct sink *sink = events->sink;
    for (size_t i = 0; i < events->intervals.count; i++)
        emit_found(sink, &events->intervals.items[i], NULL);
    for (size_t i = 0; i < events->calls.count; i++)
        emit_found(sink, &events->calls.items[i].interval, &events->calls.items[i].detail);
    for (size_t i = 0; i < events->samples.count; i++) {
        const struct found_sample *sample = &events->samples.items[i];
        sink_sample(sink, sample->counter, sample->time, sample->value);
    }
    for (size_t i = 0; i < events->messages.count; i++)
        emit_message(sink, &events->messages.items[i]);
    events->intervals.count = events->calls.count = 0;
    events->samples.count = events->messages.count = 0;
}

/* It grows with the ranks. */
static struct text first_line(struct input *input)
{
    struct text line = TEXT("");
    for (size_t size = FORMAT_HEAD_SIZE; size <= RECORD_LIMIT; size *= 2) {
        struct text head = input_peek(input, size), rest = text_trim(head);
        if (!text_next_line(&rest, &line) || rest.size || head.size < size)
            break;
    }
    return line;
}

static bool read_side_file(const struct reading *reading, struct paraver *trace, const char *ending,
                           struct error *err)
{
    bool is_pcf = strcmp(ending, ".pcf") == 0;
    const char *path = side_file_of(reading->path, ending, &trace->header.arena);
    if (!path && is_pcf)
        sink_warn(reading->sinks[0], AT_NOWHERE, 0,
                  "states and calls go by their numbers; for their names, open NAME.prv with "
                  "NAME.pcf beside it");
    struct input *input = path ? input_open(path, (struct input_watch){0}, err) : NULL;
    if (!input)
        return !path;
    input_decode_text(input);
    if (is_pcf)
        pcf_read(&trace->pcf, input);
    else
        paraver_read_rows(&trace->header, input);
    bool ok = input_check_system(input, err);
    if (!ok)
        error_prefix(err, "%s: ", path_last_part(path));
    else if (input_problem(input))
        sink_warn(reading->sinks[0], AT_NOWHERE, 0, "%s: %s", path_last_part(path),
                  input_problem(input));
    input_close(input);
    return ok;
}

static bool read_records(const struct reading *reading, struct reader *reader, struct error *err)
{
    static const struct block_parser parser = {block_lines_cut, new_worker, free_worker, scan,
                                               settle,          emit};
    bool ok = blocks_parse(reading, &parser, reader, err);
    struct paraver *trace = &reader->trace;
    struct worker *last = new_worker(reader, reading->sinks[0]);
    trace->out = &last->events;
    sink_set_block(reading->sinks[0], UINT64_MAX);
    if (!reader->is_cut && !has_reached(trace, trace->header.end - trace->header.end / 100))
        sink_warn(reading->sinks[0], AT_LINE, reader->lines,
                  "the records stop before the end that the header gives; the file was cut short "
                  "or filtered");
    paraver_finish(trace);
    emit(last, NULL);
    free_worker(last);
    return ok;
}

static bool read_paraver(const struct reading *reading, struct error *err)
{
    struct reader reader = {0};
    struct paraver *trace = &reader.trace;
    bool ok =
        (paraver_parse_header(&trace->header, first_line(reading->input)) ||
         fail(err, "line 1: this is not a whole Paraver header, such as `#Paraver "
                   "(DATE):1000_ns:1(2):1:2(1:1,1:1)`; merge the trace again with mpi2prv")) &&
        read_side_file(reading, trace, ".pcf", err) &&
        read_side_file(reading, trace, ".row", err) && read_records(reading, &reader, err);
    paraver_header_free(&trace->header);
    pcf_free(&trace->pcf);
    return ok;
}

static enum likeness recognise(struct text head, const struct read_options *options)
{
    (void)options;
    return text_starts_any_case(text_trim(head), "#Paraver (") ? LIKE_SURELY : LIKE_NOT;
}

const struct format paraver_format = {
    .name = "paraver",
    .title = "Paraver",
    .is_text = true,
    .recognise = recognise,
    .read = read_paraver,
    .ending = ".prv",
    .side_files = (const char *const[]){".pcf", ".row", NULL},
};
