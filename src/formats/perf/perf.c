/* The stack samples that `perf script` prints. All cores parse lines, and the samples then go to
 * their threads in file order. */
#include "formats/id_cache.h"
#include "formats/line_reading.h"
#include "stacks.h"
#include "survey.h"

#include "layup/record/stacks.h"

enum { PERIOD_LIMIT_S = 1000000 };

/* A frame is a state's id, shifted left for these. */
enum { FRAME_HAS_NO_SYMBOL = 1, FRAME_HAS_NO_FILE = 2, FRAME_FLAG_BITS = 2 };

struct scanned_head {
    struct sample_head head;
    uint32_t line;        /* in the block */
    uint32_t first_frame; /* its frames go up to the next head's first */
    enum event_sort sort;
    bool is_used;
};

struct kind_on_cpu {
    int32_t cpu;
    uint32_t kind;
};

/* A frame's line, found by its address, which is quicker than by a hash of it all. */
enum { RECENT_LINE_BITS = 11 };
struct recent_line {
    uint32_t size, frame;
    char text[120];
};

struct reader {
    struct sampling sampling;
    struct sampled_threads threads;
    uint32_t category, unknown; /* the second is a frame */
    uint64_t lines;             /* in the blocks that are settled */

    /* The latest sample, whose frames may go on in the next block. */
    bool has_sample;
    struct stack_sample sample;
    int32_t cpu;
    uint64_t sample_line;
    ARRAY(uint32_t) frames;
    ARRAY(uint32_t) kinds;
    ARRAY(struct kind_on_cpu) latest_kinds; /* for each state */
};

struct worker {
    struct reader *reader;
    struct sink *sink;
    struct block_lines lines;
    ARRAY(struct scanned_head) heads;
    ARRAY(uint32_t) frames;
    ARRAY(uint32_t) odd_lines;
    struct text host;
    bool ends_in_stack, ends_in_line; /* where the block ends */

    struct id_cache frames_by_line;
    struct recent_line recent_lines[1 << RECENT_LINE_BITS];
    struct buffer name, event; /* the second is the latest head's, as printed */
    enum event_sort sort;      /* of that event */
    bool is_used;
    found_intervals intervals;
};

static void *new_worker(void *shared, struct sink *sink)
{
    struct worker *worker = xcalloc(1, sizeof *worker);
    worker->reader = shared;
    worker->sink = sink;
    return worker;
}

static void free_worker(void *context)
{
    struct worker *worker = context;
    marks_free(&worker->lines.marks);
    free(worker->heads.items);
    free(worker->frames.items);
    free(worker->odd_lines.items);
    id_cache_free(&worker->frames_by_line);
    buffer_free(&worker->name);
    buffer_free(&worker->event);
    free(worker->intervals.items);
    free(worker);
}

/* ---- Lines ---- */

/* A function without a symbol goes by its file. NO_ID if the line is no frame. */
static uint32_t parse_frame(struct worker *worker, struct text line)
{
    struct sample_frame frame;
    if (!perf_parse_frame(line, &frame))
        return NO_ID;
    if (frame.symbol.size)
        return sink_state(worker->sink, frame.symbol) << FRAME_FLAG_BITS;
    if (!frame.file.size)
        return worker->reader->unknown;
    buffer_clear(&worker->name);
    buffer_printf(&worker->name, frame.file.data[0] == '[' ? "%.*s" : "[%.*s]",
                  TEXT_ARGS(frame.file));
    return sink_state(worker->sink, buffer_text(&worker->name)) << FRAME_FLAG_BITS |
           FRAME_HAS_NO_SYMBOL;
}

static uint32_t find_frame(struct worker *worker, struct text line)
{
    uint32_t frame = id_cache_get(&worker->frames_by_line, line);
    if (frame == NO_ID && (frame = parse_frame(worker, line)) != NO_ID)
        id_cache_put(&worker->frames_by_line, line, frame);
    return frame;
}

/* The line is not empty. */
static inline bool scan_frame(struct worker *worker, struct text line)
{
    enum { ADDRESS_END = 17 };
    uint64_t digits = load_word(line.data + ADDRESS_END - sizeof digits) + line.size;
    struct recent_line *recent =
        &worker->recent_lines[digits * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RECENT_LINE_BITS)];
    bool is_recent = recent->size == line.size && memcmp(recent->text, line.data, line.size) == 0;
    uint32_t frame = is_recent ? recent->frame : find_frame(worker, line);
    if (frame == NO_ID)
        return false;
    if (!is_recent && line.size <= sizeof recent->text) {
        *recent = (struct recent_line){.size = (uint32_t)line.size, .frame = frame};
        memcpy(recent->text, line.data, line.size);
    }
    ARRAY_PUSH(&worker->frames, frame);
    return true;
}

static bool scan_head(struct worker *worker, struct text line)
{
    ARRAY_RESERVE(&worker->heads, worker->heads.count + 1);
    struct scanned_head *scanned = &worker->heads.items[worker->heads.count];
    const struct sample_head *head = &scanned->head;
    if (!perf_parse_head(line, &scanned->head))
        return false;
    if (!head->event.size || !text_equal(head->event, buffer_text(&worker->event))) {
        buffer_clear(&worker->event);
        buffer_add_text(&worker->event, head->event);
        worker->sort = perf_event_sort(head);
        worker->is_used =
            worker->sort > EVENT_UNEVEN &&
            text_equal(perf_plain_event(head->event), buffer_text(&worker->reader->sampling.event));
    }
    scanned->line = worker->lines.count;
    scanned->first_frame = (uint32_t)worker->frames.count;
    scanned->sort = worker->sort;
    scanned->is_used = worker->is_used;
    worker->heads.count++;
    worker->ends_in_stack = head->rest.size == 0;
    if (scanned->is_used && head->rest.size)
        scan_frame(worker, head->rest);
    return true;
}

/* Comments, and lines of source under a frame. An editor may have turned a frame's tab to blanks.
 */
static void scan_odd_line(struct worker *worker, struct text line)
{
    struct text rest = text_trim(without_byte_order_mark(line));
    if (text_starts(rest, "#")) {
        if (text_is(text_trim(text_split(&rest, ':')), "# hostname"))
            worker->host = text_trim(rest);
    } else if (text_starts(line, "    ") && scan_frame(worker, line)) {
        worker->ends_in_stack = true;
    } else if (rest.size && !text_starts(line, "  ") && !text_starts(line, "|") &&
               !text_starts(rest, "PERF_RECORD_")) {
        ARRAY_PUSH(&worker->odd_lines, worker->lines.count);
    }
}

static void scan(void *context, const struct block *block)
{
    struct worker *worker = context;
    worker->heads.count = worker->frames.count = worker->odd_lines.count = 0;
    worker->host = TEXT("");
    worker->ends_in_stack = worker->ends_in_line = false;
    block_lines_start(&worker->lines, block);
    for (struct text line; block_lines_next(&worker->lines, &line);) {
        if (worker->lines.unended && !text_ends(text_trim(line), ")"))
            worker->ends_in_line = text_trim(line).size > 0;
        else if (line.size == 0)
            worker->ends_in_stack = false;
        else if (line.data[0] == '\t' && scan_frame(worker, line))
            worker->ends_in_stack = true;
        else if (line.data[0] == '#' || !scan_head(worker, line))
            scan_odd_line(worker, line);
    }
}

/* ---- Samples ---- */

static uint32_t kind_of(struct reader *reader, uint32_t state)
{
    while (reader->latest_kinds.count <= state)
        ARRAY_PUSH(&reader->latest_kinds, (struct kind_on_cpu){.kind = NO_ID});
    struct kind_on_cpu *latest = &reader->latest_kinds.items[state];
    if (latest->kind == NO_ID || latest->cpu != reader->cpu)
        *latest = (struct kind_on_cpu){
            reader->cpu, sink_kind(reader->threads.sink,
                                   (struct kind){state, reader->category, reader->cpu, 0})};
    return latest->kind;
}

/* A run of frames without symbols in one file is one. Where a frame pointer is missing, a stack
 * ends in addresses that lie in no file. */
static void name_frames(struct reader *reader, const uint32_t *frames, size_t count)
{
    while (count && frames[count - 1] & FRAME_HAS_NO_FILE)
        count--;
    if (count == 0) {
        frames = &reader->unknown;
        count = 1;
    }
    ARRAY_RESERVE(&reader->kinds, count);
    size_t depth = 0;
    for (size_t i = 0; i < count; i++)
        if (!(frames[i] & FRAME_HAS_NO_SYMBOL) || i == 0 || frames[i] != frames[i - 1])
            reader->kinds.items[depth++] = kind_of(reader, frames[i] >> FRAME_FLAG_BITS);
    reader->sample.frames = reader->kinds.items;
    reader->sample.depth = depth;
}

static void hold_frames(struct reader *reader, const uint32_t *frames, size_t count)
{
    if (reader->frames.count + count > DEPTH_LIMIT)
        sink_stop_at_limit(reader->threads.sink, DEPTH_LIMIT, "frames in one sample");
    else
        for (size_t i = 0; reader->has_sample && i < count; i++)
            ARRAY_PUSH(&reader->frames, frames[i]);
}

/* With the last of its frames. */
static void end_sample(struct reader *reader, const uint32_t *frames, size_t count)
{
    if (!reader->has_sample)
        return;
    if (reader->frames.count) {
        hold_frames(reader, frames, count);
        frames = reader->frames.items;
        count = reader->frames.count;
    }
    name_frames(reader, frames, count);
    if (!sampled_threads_add(&reader->threads, &reader->sample))
        sink_warn(reader->threads.sink, AT_LINE, reader->sample_line,
                  "skipped a sample that is earlier than its thread's previous one");
    reader->frames.count = 0;
    reader->has_sample = false;
}

static void skip_head(const struct reader *reader, const struct scanned_head *scanned)
{
    struct sink *sink = reader->threads.sink;
    struct text event = perf_plain_event(scanned->head.event);
    uint64_t line = reader->lines + scanned->line;
    if (scanned->sort == EVENT_RECORD) {
        if (text_starts(event.size ? event : scanned->head.rest, "PERF_RECORD_LOST"))
            sink_warn(sink, AT_LINE, line,
                      "the kernel lost samples; record with a larger --mmap-pages");
    } else if (text_starts(event, "sched:")) {
        sink_warn(sink, AT_LINE, line,
                  "left out an event of the scheduler; --input-format sched shows those");
    } else {
        sink_warn(sink, AT_LINE, line, "used the samples of %.60s, and left out another event's",
                  buffer_string(&reader->sampling.event));
    }
}

static void begin_sample(struct reader *reader, const struct scanned_head *scanned)
{
    const struct sample_head *head = &scanned->head;
    if (!scanned->is_used)
        skip_head(reader, scanned);
    if (!scanned->is_used || head->tid == 0) /* thread 0 is every idle cpu */
        return;
    bool has_period = scanned->sort == EVENT_CLOCK && head->period;
    reader->sample.thread = sampled_thread_of(&reader->threads, head);
    reader->sample.time = head->time;
    reader->sample.period =
        MIN(has_period ? head->period : reader->sampling.period, PERIOD_LIMIT_S * NS_PER_SECOND);
    reader->cpu = head->cpu < CPU_LIMIT ? (int32_t)head->cpu : NO_CPU;
    reader->sample_line = reader->lines + scanned->line;
    reader->has_sample = true;
}

/* A stack ends with a blank line. Without that it may lack its outer frames. */
static void check_last_sample(struct reader *reader, const struct worker *worker)
{
    bool is_cut = worker->ends_in_line;
    if (reader->has_sample && worker->ends_in_stack) {
        name_frames(reader, reader->frames.items, reader->frames.count);
        reader->has_sample = sampled_threads_share_root(&reader->threads, &reader->sample);
        is_cut |= !reader->has_sample;
    }
    if (is_cut)
        sink_warn(worker->sink, AT_LINE, reader->lines,
                  "the file ends inside a sample, which was left out");
}

static size_t settle(void *context, const struct block *block)
{
    struct worker *worker = context;
    struct reader *reader = worker->reader;
    reader->threads.sink = worker->sink;
    reader->threads.out = &worker->intervals;
    ARRAY_RESERVE(&worker->frames, 1);
    size_t taken = 0;
    for (size_t i = 0; i < worker->heads.count; i++) {
        const struct scanned_head *scanned = &worker->heads.items[i];
        end_sample(reader, worker->frames.items + taken, scanned->first_frame - taken);
        begin_sample(reader, scanned);
        taken = scanned->first_frame;
    }
    hold_frames(reader, worker->frames.items + taken, worker->frames.count - taken);

    for (size_t i = 0; i < worker->odd_lines.count; i++)
        sink_warn(worker->sink, AT_LINE, reader->lines + worker->odd_lines.items[i],
                  "skipped a line that is neither a sample nor a frame");
    if (worker->host.size)
        sink_set_file_node(worker->sink, worker->host);
    reader->lines += worker->lines.count;
    if (block->is_last)
        check_last_sample(reader, worker);
    return worker->lines.taken;
}

static void emit(void *context, const struct block *block)
{
    (void)block;
    struct worker *worker = context;
    for (size_t i = 0; i < worker->intervals.count; i++)
        emit_found(worker->sink, &worker->intervals.items[i], NULL);
    worker->intervals.count = 0;
}

static bool read_samples(const struct reading *reading, struct reader *reader, struct error *err)
{
    static const struct block_parser parser = {block_lines_cut, new_worker, free_worker, scan,
                                               settle,          emit};
    struct sink *sink = reading->sinks[0];
    reader->category = sink_category(sink, TEXT(SAMPLED_CATEGORY));
    reader->unknown = sink_state(sink, TEXT("[unknown]")) << FRAME_FLAG_BITS | FRAME_HAS_NO_SYMBOL |
                      FRAME_HAS_NO_FILE;
    bool ok = blocks_parse(reading, &parser, reader, err);

    struct worker *last = new_worker(reader, sink);
    reader->threads.sink = sink;
    reader->threads.out = &last->intervals;
    end_sample(reader, NULL, 0);
    sampled_threads_finish(&reader->threads);
    emit(last, NULL);
    free_worker(last);
    return ok;
}

static bool read_perf(const struct reading *reading, struct error *err)
{
    struct reader reader = {0};
    bool ok = perf_survey(reading->input, reading->sinks[0], &reader.sampling, err) &&
              read_samples(reading, &reader, err);
    buffer_free(&reader.sampling.event);
    free(reader.frames.items);
    free(reader.kinds.items);
    free(reader.latest_kinds.items);
    return ok;
}

const struct format perf_format = {
    .name = "perf",
    .title = "perf script's samples",
    .is_text = true,
    .recognise = perf_recognise,
    .read = read_perf,
};
