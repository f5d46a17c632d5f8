/* A table of intervals, one a row, separated by commas, semicolons, tabs or bars. */
#include "formats/blocks.h"
#include "rows.h"

#include "layup/base/file.h"

enum { SURVEY_SIZE = 1 << 20 }; /* bytes that usually settle a file's units and number marks */
enum { AGREEING_ROWS = 3 };

struct table_file {
    struct layout layout;
    struct time_survey survey;
    struct time_style times;
    struct rank_claims claims;
    atomic_bool *asks_again;
    struct input *input;
    uint64_t next_line;
};

/* Scanning only finds where a block's whole rows end, since a block may turn out to begin inside a
 * quoted cell. The rows are read when it is emitted. */
struct worker {
    struct table_file *file;
    struct rows rows;
    size_t size; /* of the whole rows */
    uint64_t line_count, first_line;
};

static size_t cut(const void *shared, struct text text)
{
    const struct table_file *file = shared;
    const char *end = memrchr(text.data, file->layout.header.dialect.line_end, text.size);
    return end ? (size_t)(end - text.data) + 1 : 0;
}

static void *new_worker(void *shared, struct sink *sink)
{
    struct table_file *file = shared;
    struct worker *worker = xmalloc(sizeof *worker);
    *worker = (struct worker){
        .file = file,
        .rows = {&file->layout, sink, &file->claims, file->asks_again, .times = file->times}};
    return worker;
}

static void free_worker(void *context)
{
    struct worker *worker = context;
    rows_free(&worker->rows);
    free(worker);
}

static void scan(void *context, const struct block *block)
{
    struct worker *worker = context;
    struct dialect dialect = worker->file->layout.header.dialect;
    if (block->is_last) {
        worker->size = block->text.size;
    } else if (!memchr(block->text.data, '"', block->text.size)) {
        worker->size = cut(worker->file, block->text);
    } else {
        struct splitter *splitter = &worker->rows.splitter;
        splitter_start(splitter, dialect, block->text, false);
        while (splitter_next(splitter))
            continue;
        worker->size = splitter->at;
    }
    worker->line_count = count_lines(dialect, (struct text){block->text.data, worker->size});
}

static size_t settle(void *context, const struct block *block)
{
    struct worker *worker = context;
    worker->first_line = worker->file->next_line;
    worker->file->next_line += worker->line_count;
    size_t settled = worker->size;
    /* A stream that broke off may have done so inside the last row's number. */
    if (block->is_last && input_problem(worker->file->input))
        worker->size = cut(worker->file, block->text);
    return settled;
}

static void emit(void *context, const struct block *block)
{
    struct worker *worker = context;
    rows_emit(&worker->rows, (struct text){block->text.data, worker->size}, worker->first_line);
}

static void skip_bytes(struct input *input, size_t size)
{
    char skipped[4096];
    for (size_t got = 1; size > 0 && got > 0; size -= got)
        got = input_read(input, skipped, MIN(size, sizeof skipped));
}

static void survey(void *context, const struct block *block)
{
    struct worker *worker = context;
    layout_survey(&worker->file->layout, &worker->file->survey,
                  (struct text){block->text.data, worker->size}, worker->first_line, true);
}

/* Passes the rows that are left to `use`. */
static bool walk_rows(struct table_file *file, struct reading reading, bool is_in_order,
                      void (*use)(void *worker, const struct block *block), struct error *err)
{
    const struct block_parser parser = {cut, new_worker, free_worker, scan, settle, use};
    if (is_in_order)
        reading.sink_count = 1;
    file->input = reading.input;
    if (input_offset(file->input) == 0) {
        skip_bytes(file->input, file->layout.header.end);
        file->next_line = file->layout.first_line;
    }
    return blocks_parse(&reading, &parser, file, err);
}

/* The whole file is surveyed only where its head leaves a doubt. If a later row would show that the
 * head misled, and the import can start again, even that waits until one does. */
static bool choose_times(struct table_file *file, const struct reading *reading, struct text head,
                         struct error *err)
{
    const struct layout *layout = &file->layout;
    bool is_whole = head.size < SURVEY_SIZE;
    layout_survey(layout, &file->survey, text_after(head, layout->header.end), layout->first_line,
                  is_whole);
    bool ok = time_style_choose(&file->times, &file->survey, &layout->facts, err);
    if (is_whole || (!file->times.needs_all_rows && !file->times.is_provisional))
        return ok;
    if (ok && !file->times.needs_all_rows && reading->asks_again) {
        file->asks_again = reading->asks_again;
        return true;
    }

    if (reading->place)
        return fail(err, "its times depend on all of its rows");
    file->survey = (struct time_survey){0};
    if (!input_allow_rewind(reading->input, reading->scratch_folder, err) ||
        !walk_rows(file, *reading, true, survey, err))
        return false;
    input_rewind(file->input);
    return time_style_choose(&file->times, &file->survey, &layout->facts, err);
}

/* rocprofv3 writes a file for each kind of record, as in 4711_kernel_trace.csv, and only some of
 * them have a column for the process. */
static void take_rank_from_name(const struct reading *reading)
{
    struct text name = text_of(path_last_part(reading->path));
    int64_t pid;
    if (parse_integer(text_split(&name, '_'), &pid) && pid >= 0 && text_find(name, "_trace.csv"))
        sink_set_file_rank(reading->sinks[0], pid);
}

static bool start(void *state, const struct reading *reading, struct error *err)
{
    struct table_file *file = state;
    pthread_mutex_init(&file->claims.lock, NULL);
    struct text head = input_peek(reading->input, SURVEY_SIZE);
    if (!layout_find(&file->layout, head, reading->options, err) ||
        !choose_times(file, reading, head, err))
        return false;
    if (file->times.guess)
        sink_warn(reading->sinks[0], AT_NOWHERE, 0,
                  "guessed that times without a unit are %s; --unit settles it", file->times.guess);
    if (file->layout.header.writer->names_file_by_pid)
        take_rank_from_name(reading);
    return !(reading->place && file->layout.has_units_row) || fail(err, "its units may change");
}

/* A later row of units holds for the rows below it. */
static bool advance(void *state, const struct reading *reading, struct error *err)
{
    struct table_file *file = state;
    return walk_rows(file, *reading, file->layout.has_units_row, emit, err);
}

static bool conclude(void *state, const struct reading *reading, struct error *err)
{
    (void)err;
    rank_claims_settle(&((struct table_file *)state)->claims, reading->sinks[0]);
    return true;
}

static void release(void *state)
{
    struct table_file *file = state;
    rank_claims_free(&file->claims);
    layout_free(&file->layout);
}

/* Whether the rows below a would-be header are as wide as it is. */
static bool rows_agree(const struct header *header, struct text head)
{
    struct splitter splitter = {0};
    splitter_start(&splitter, header->dialect, text_after(head, header->end), true);
    size_t rows = 0, agreeing = 0;
    for (; rows < AGREEING_ROWS && splitter_next(&splitter); rows++)
        agreeing += splitter.cells.count == header->titles.count;
    splitter_free(&splitter);
    return rows > 0 && agreeing == rows;
}

/* A line that looks like a header may also stand in a program's source or in its log. */
static bool is_followed_by_times(const struct header *header, struct text head)
{
    enum { ROWS_TRIED = 50 };
    struct splitter splitter = {0};
    splitter_start(&splitter, header->dialect, text_after(head, header->end), true);
    size_t rows = 0, start = header->columns[ROLE_START];
    bool is_found = false;
    for (; !is_found && rows < ROWS_TRIED && splitter_next(&splitter); rows++) {
        struct text cell =
            start < splitter.cells.count ? text_trim(splitter.cells.items[start]) : TEXT("");
        cell = text_after(cell, text_starts(cell, "-") || text_starts(cell, "."));
        int64_t date;
        is_found = (cell.size && is_digit(cell.data[0])) || parse_date(cell, ORDER_UNKNOWN, &date);
    }
    splitter_free(&splitter);
    return is_found;
}

/* A table that lacks the columns is taken too, so that its refusal can list those it has. */
static enum likeness recognise(struct text head, const struct read_options *options)
{
    struct text first = text_trim(head);
    if (first.size == 0 || text_starts(first, "{") || text_starts(first, "[{"))
        return LIKE_NOT;

    struct header header;
    struct error ignored; /* the reader will meet it again, and report it */
    enum likeness likeness = LIKE_MAYBE;
    if (header_find(&header, head, options->columns, &ignored)) {
        bool may_be_json = text_starts(first, "[");
        bool may_be_binary = memchr(head.data, '\0', head.size) != NULL;
        /* An archive that holds a table has NULs before it. */
        bool is_stray =
            header.is_usable && header.begin > 0 && !is_followed_by_times(&header, head);
        if (header.is_usable && !is_stray && !memchr(head.data, '\0', header.end))
            likeness = may_be_json ? LIKE_MAYBE : LIKE_SURELY;
        else if (is_stray || may_be_json || may_be_binary || header.titles.count < 2 ||
                 !(options->columns || rows_agree(&header, head)))
            likeness = LIKE_NOT;
    }
    header_free(&header);
    return likeness;
}

const struct format csv_format = {
    .name = "csv",
    .title = "CSV or TSV",
    .is_text = true,
    .recognise = recognise,
    .steps =
        &(const struct read_steps){sizeof(struct table_file), start, advance, conclude, release},
};
