/* A table of intervals, one a row, separated by commas, semicolons, tabs or bars. */
#include "../blocks.h"
#include "rows.h"

enum { SURVEY_SIZE = 1 << 20 }; /* bytes of a file that settle its units and number marks */
enum { AGREEING_ROWS = 3 };

struct table_file {
    struct layout layout;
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
    struct worker *worker = malloc(sizeof *worker);
    if (worker)
        *worker = (struct worker){.file = file, .rows = {.layout = &file->layout, .sink = sink}};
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

static bool read_csv(const struct reading *reading, struct error *err)
{
    static const struct block_parser parser = {cut, new_worker, free_worker, scan, settle, emit};
    struct table_file file = {.input = reading->input};
    struct text head = input_peek(reading->input, SURVEY_SIZE);
    bool ok = layout_survey(&file.layout, head, head.size < SURVEY_SIZE, reading->options, err);
    if (ok) {
        if (file.layout.times.guess)
            sink_warn(reading->sinks[0], AT_NOWHERE, 0,
                      "guessed that times without a unit are %s; --unit settles it",
                      file.layout.times.guess);
        skip_bytes(reading->input, file.layout.header.end);
        file.next_line = file.layout.first_line;
        ok = blocks_parse(reading, &parser, &file, err);
    }
    layout_free(&file.layout);
    return ok;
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
        is_found = cell.size && is_digit(cell.data[0]);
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
    .read = read_csv,
};
