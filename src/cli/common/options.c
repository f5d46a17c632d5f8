#include "options.h"

#include "layup/analysis/condition.h"
#include "layup/analysis/instances.h"
#include "layup/analysis/pivot.h"
#include "layup/base/suggest.h"
#include "layup/base/workers.h"
#include "layup/render/saved_layout.h"
#include "layup/render/theme.h"

enum { BIN_LIMIT = 1000000, SIZE_LIMIT = 2000 };

/* ---- Values ---- */

static const char *view_choice(size_t index)
{
    return index < VIEW_COUNT ? view_name((enum view)index) : NULL;
}

static const char *format_choice(size_t index)
{
    return index < TABLE_FORMAT_COUNT ? table_format_name((enum table_format)index) : NULL;
}

static const char *input_format_choice(size_t index)
{
    return index < known_format_count ? known_formats[index]->name : NULL;
}

static const char *alignment_choice(size_t index)
{
    static const char *const names[] = {
        [ALIGN_CLOCK] = "clock", [ALIGN_START] = "start", [ALIGN_MESSAGES] = "messages"};
    return index < COUNT_OF(names) ? names[index] : NULL;
}

static const char *report_choice(size_t index)
{
    return report_at(index) ? report_at(index)->name : NULL;
}

static const char *column_choice(size_t index)
{
    return index < INSTANCE_COLUMN_COUNT ? instance_columns[index] : NULL;
}

static const char *colour_choice(size_t index)
{
    static const char *const names[] = {
        [COLOUR_AUTO] = "auto", [COLOUR_ALWAYS] = "always", [COLOUR_NEVER] = "never"};
    return index < COUNT_OF(names) ? names[index] : NULL;
}

static const char *colouring_choice(size_t index)
{
    return index < COLOURING_COUNT ? colouring_name((enum colouring)index) : NULL;
}

static const char *mpi_choice(size_t index)
{
    return index < MPI_KIND_COUNT ? mpi_kind_name((enum mpi_kind)index) : NULL;
}

void choices_write(option_choice *choice, struct buffer *out)
{
    for (size_t i = 0; choice(i); i++)
        buffer_printf(out, "%s%s", i == 0 ? "" : choice(i + 1) ? ", " : " or ", choice(i));
}

bool choices_find(option_choice *choice, const char *value, size_t *index, struct error *err)
{
    struct suggestion near = {.typed = text_of(value)};
    for (*index = 0; choice(*index); ++*index) {
        if (text_is_any_case(near.typed, choice(*index)))
            return true;
        suggestion_offer(&near, choice(*index));
    }
    struct buffer advice = {0};
    if (near.best)
        buffer_printf(&advice, "did you mean '%s'? It takes ", near.best);
    else
        buffer_add_string(&advice, "use ");
    choices_write(choice, &advice);
    error_set(err, ERROR_USAGE, "'%s' is not known; %s", value, buffer_string(&advice));
    buffer_free(&advice);
    return false;
}

static bool is_number_within(struct text text, int64_t least, int64_t most, int64_t *number)
{
    return parse_integer(text, number) && *number >= least && *number <= most;
}

static bool read_number(const char *value, int least, int most, int64_t *number, struct error *err)
{
    return is_number_within(text_of(value), least, most, number) ||
           fail_as(err, ERROR_USAGE, "'%s' is not a whole number from %d to %d", value, least,
                   most);
}

static bool read_time(const char *value, int64_t *time, struct error *err)
{
    return parse_time(text_of(value), time) ||
           fail_as(err, ERROR_USAGE, "'%s' is not a time; write 1.5, 1.5s, 200ms, 30us or 7ns",
                   value);
}

static void extend_pattern(struct options *options, const char **pattern, const char *value)
{
    *pattern = *pattern ? arena_printf(&options->arena, "%s,%s", *pattern, value) : value;
}

/* ---- Setters ---- */

static bool set_from(struct options *options, const char *value, struct error *err)
{
    options->has_from = true;
    return read_time(value, &options->from, err);
}

static bool set_to(struct options *options, const char *value, struct error *err)
{
    options->has_to = true;
    return read_time(value, &options->to, err);
}

static bool set_view(struct options *options, const char *value, struct error *err)
{
    options->has_view = true;
    if (view_parse(value, &options->view))
        return true;
    size_t index;
    if (!choices_find(view_choice, value, &index, err))
        return false;
    options->view = (enum view)index;
    return true;
}

static bool set_rows(struct options *options, const char *value, struct error *err)
{
    (void)err;
    extend_pattern(options, &options->rows, value);
    return true;
}

static bool set_counter(struct options *options, const char *value, struct error *err)
{
    (void)err;
    extend_pattern(options, &options->counter, value);
    return true;
}

static bool set_hide(struct options *options, const char *value, struct error *err)
{
    (void)err;
    extend_pattern(options, &options->hide, value);
    return true;
}

static bool set_where(struct options *options, const char *value, struct error *err)
{
    options->where = options->where ? arena_printf(&options->arena, "%s" CONDITION_AND "%s",
                                                   options->where, value)
                                    : value;
    return text_trim(text_of(value)).size || fail_as(err, ERROR_USAGE, "the condition is empty");
}

static bool set_sort(struct options *options, const char *value, struct error *err)
{
    (void)err;
    options->sort = value;
    return true;
}

static bool set_sort_window(struct options *options, const char *value, struct error *err)
{
    struct text to = text_of(value), from = text_split(&to, ',');
    struct range *window = &options->sort_window;
    return (parse_time(from, &window->from) && parse_time(to, &window->to) &&
            window->from < window->to) ||
           fail_as(err, ERROR_USAGE, "'%s' is not a window; write one such as 1s,2s", value);
}

static bool set_pin(struct options *options, const char *value, struct error *err)
{
    (void)err;
    ARRAY_PUSH(&options->pins, value);
    return true;
}

static bool set_open(struct options *options, const char *value, struct error *err)
{
    (void)err;
    ARRAY_PUSH(&options->opened, value);
    return true;
}

static bool set_colouring(struct options *options, const char *value, struct error *err)
{
    size_t index;
    if (!choices_find(colouring_choice, value, &index, err))
        return false;
    options->colour_by = colouring_choice(index);
    return true;
}

static bool set_layout(struct options *options, const char *value, struct error *err)
{
    (void)err;
    options->layout = value;
    return true;
}

static bool set_theme(struct options *options, const char *value, struct error *err)
{
    (void)err;
    options->theme = value;
    return true;
}

static bool set_size(struct options *options, const char *value, struct error *err)
{
    struct text rest = text_of(value);
    int64_t width, height;
    if (!is_number_within(text_split(&rest, 'x'), 1, SIZE_LIMIT, &width) ||
        !is_number_within(rest, 1, SIZE_LIMIT, &height))
        return fail_as(err, ERROR_USAGE,
                       "'%s' is not a size; write one such as 120x40, each from 1 to %d", value,
                       SIZE_LIMIT);
    options->width = (int)width;
    options->height = (int)height;
    return true;
}

static bool set_colour(struct options *options, const char *value, struct error *err)
{
    size_t index;
    if (!choices_find(colour_choice, value, &index, err))
        return false;
    options->colour = (enum colour_use)index;
    return true;
}

static bool set_table(struct options *options, const char *value, struct error *err)
{
    if (!pivot_check(value, err))
        return false;
    ARRAY_PUSH(&options->tables, value);
    return true;
}

static bool set_report(struct options *options, const char *value, struct error *err)
{
    size_t index;
    if (!choices_find(report_choice, value, &index, err))
        return false;
    ARRAY_PUSH(&options->reports, report_at(index));
    return true;
}

static bool set_state(struct options *options, const char *value, struct error *err)
{
    (void)err;
    extend_pattern(options, &options->state, value);
    return true;
}

static bool set_what_if(struct options *options, const char *value, struct error *err)
{
    bool is_first = !options->what_if;
    options->what_if =
        is_first ? value : arena_printf(&options->arena, "%s\n%s", options->what_if, value);
    for (size_t i = 0; i < options->reports.count; i++)
        if (options->reports.items[i] == report_named("what-if"))
            return true;
    return set_report(options, "what-if", err);
}

static bool set_step(struct options *options, const char *value, struct error *err)
{
    (void)err;
    if (is_digit(value[0]) && parse_integer(text_of(value), &options->step_number))
        options->has_step_number = true;
    else
        extend_pattern(options, &options->step, value);
    return true;
}

static bool set_fail_above(struct options *options, const char *value, struct error *err)
{
    struct text number = text_of(value);
    number.size -= text_ends(number, "%");
    options->has_fail_above = true;
    return parse_real(text_trim(number), &options->fail_above) ||
           fail_as(err, ERROR_USAGE, "'%s' is not a percentage; write one such as 5%%", value);
}

static bool set_versus(struct options *options, const char *value, struct error *err)
{
    if (options->before_count || !options->paths.count)
        return fail_as(err, ERROR_USAGE, "put it once, between the runs before and those after");
    options->before_count = options->paths.count;
    ARRAY_PUSH(&options->paths, value);
    return true;
}

static bool set_bins(struct options *options, const char *value, struct error *err)
{
    int64_t number;
    if (!read_number(value, 1, BIN_LIMIT, &number, err))
        return false;
    options->bins = (size_t)number;
    return true;
}

static bool set_limit(struct options *options, const char *value, struct error *err)
{
    int64_t number;
    if (!read_number(value, 1, INSTANCE_LIMIT, &number, err))
        return false;
    options->limit = (size_t)number;
    return true;
}

static bool set_column(struct options *options, const char *value, struct error *err)
{
    size_t index;
    if (!choices_find(column_choice, strcmp(value, "duration") ? value : "dur", &index, err))
        return false;
    options->sort = column_choice(index);
    return true;
}

static bool set_digits(struct options *options, const char *value, struct error *err)
{
    int64_t number;
    if (!read_number(value, 0, 9, &number, err))
        return false;
    options->digits = (int)number;
    return true;
}

static bool set_format(struct options *options, const char *value, struct error *err)
{
    size_t index;
    options->has_format = true;
    if (!choices_find(format_choice, value, &index, err))
        return false;
    options->format = (enum table_format)index;
    return true;
}

static bool set_output(struct options *options, const char *value, struct error *err)
{
    options->output = strcmp(value, "-") == 0 ? NULL : value;
    return *value || fail_as(err, ERROR_USAGE, "the file's name is empty");
}

static bool set_input_format(struct options *options, const char *value, struct error *err)
{
    size_t index;
    if (!choices_find(input_format_choice, value, &index, err))
        return false;
    options->reading.format = input_format_choice(index);
    return true;
}

static bool set_unit(struct options *options, const char *value, struct error *err)
{
    options->unit = value;
    return parse_unit(text_of(value), &options->reading.unit) ||
           fail_as(err, ERROR_USAGE,
                   "'%s' is not a unit; use ns, us, ms, s, min, h, or a clock rate such as 1.41GHz",
                   value);
}

static bool set_columns(struct options *options, const char *value, struct error *err)
{
    (void)err;
    extend_pattern(options, &options->reading.columns, value);
    return true;
}

static bool set_alignment(struct options *options, const char *value, struct error *err)
{
    size_t index;
    if (!choices_find(alignment_choice, value, &index, err))
        return false;
    options->alignment = (enum alignment)index;
    return true;
}

static bool set_jobs(struct options *options, const char *value, struct error *err)
{
    int64_t number;
    if (!read_number(value, 1, INT16_MAX, &number, err))
        return false;
    options->jobs = (unsigned)MIN(number, WORKER_LIMIT);
    return true;
}

static bool set_shard(struct options *options, const char *value, struct error *err)
{
    struct text rest = text_of(value), first = text_split(&rest, '/');
    int64_t number = 0, count = 0;
    if (strcmp(value, "auto") != 0 && !(is_number_within(rest, 1, PART_LIMIT, &count) &&
                                        is_number_within(first, 0, count - 1, &number)))
        return fail_as(err, ERROR_USAGE, "'%s' is neither auto nor K/N, with K from 0 to N - 1",
                       value);
    options->has_shard = true;
    options->shard = (unsigned)number;
    options->shard_count = (unsigned)count;
    return true;
}

static bool set_mpi(struct options *options, const char *value, struct error *err)
{
    size_t index;
    if (!choices_find(mpi_choice, value, &index, err))
        return false;
    options->mpi = (enum mpi_kind)index;
    return true;
}

const char *const record_parts[RECORD_PART_COUNT] = {"samples", "threads", "io"};

static bool set_without(struct options *options, const char *value, struct error *err)
{
    for (struct text rest = text_of(value); rest.size;) {
        struct text word = text_trim(text_split(&rest, ','));
        size_t part = 0;
        while (part < RECORD_PART_COUNT && !text_is(word, record_parts[part]))
            part++;
        if (part == RECORD_PART_COUNT)
            return fail_as(err, ERROR_USAGE, "'%.*s' is none of samples, threads and io",
                           TEXT_ARGS(word));
        options->left_out |= 1U << part;
    }
    return true;
}

/* ---- The table, in the order of help ---- */

#define FLAG(member) .flag = offsetof(struct options, member)

const struct option_spec option_specs[] = {
    {"from", 0, "TIME", OPTIONS_SELECTION,
     "where the window begins: 1.5, 1.5s, 200ms, 30us, 7ns; 0 is the first interval's begin",
     .set = set_from},
    {"to", 0, "TIME", OPTIONS_SELECTION, "where the window ends; by default with the run",
     .set = set_to},
    {"view", 0, "VIEW", OPTIONS_SELECTION, "what a row is", .choice = view_choice, .set = set_view},
    {"rows", 0, "PATTERN", OPTIONS_SELECTION,
     "keep only these rows of the view, by label, number or name: '0:*', 3-7, 'main,worker*'",
     .set = set_rows},
    {"hide", 0, "PATTERN", OPTIONS_SELECTION, "leave out these states: 'MPI_*,idle'",
     .set = set_hide},
    {"where", 0, "CONDITION", OPTIONS_SELECTION,
     "keep only such intervals: 'MPI_Wait dur>10ms', 'bytes>=1M tag=3'; may be repeated",
     .set = set_where},

    {"table", 0, "SPEC", OPTIONS_TABLE_CHOICE,
     "a table, as ROWS/COLUMNS[/MEASURE]; may be repeated", .set = set_table},
    {"counter", 0, "PATTERN", OPTIONS_COUNTERS,
     "keep only the counters with this in their name; of two, as in 'L2_DCM,TOT_INS', also report "
     "the ratio",
     .set = set_counter},
    {"report", 0, "NAME", OPTIONS_TABLES, "an analysis; may be repeated", .choice = report_choice,
     .set = set_report},
    {"state", 0, "PATTERN", OPTIONS_TABLES,
     "the state whose histogram, instances, or callers in calltree to report", .set = set_state},
    {"limit", 0, "N", OPTIONS_TABLES, "how many instances to list; 100 by default",
     .set = set_limit},
    {"sort", 0, "COLUMN", OPTIONS_TABLES, "what orders the instances, instead of their length",
     .choice = column_choice, .set = set_column},
    {"reverse", 0, NULL, OPTIONS_TABLES, "list the instances from the other end", FLAG(reverse)},
    {"what-if", 0, "CHANGE", OPTIONS_TABLES,
     "predict the gain of network, balance, rank:RANKS or state:PATTERN=FACTOR; may be repeated",
     .set = set_what_if},
    {"step", 0, "N|PATTERN", OPTIONS_STEPS,
     "make iteration N the window; or name the state that is one iteration", .set = set_step},
    {"fail-above", 0, "PERCENT", OPTIONS_DIFF, "exit with 3 if the run grew by more than this",
     .set = set_fail_above},
    {"vs", 0, "FILE", OPTIONS_DIFF, "several runs on each side: those after begin with this one",
     .set = set_versus},
    {"bins", 0, "N", OPTIONS_TABLES, "how many bins Time Bin has; 50 by default", .set = set_bins},
    {"digits", 0, "N", OPTIONS_TABLES,
     "decimals of a second; by default 6, or 9 where a bin is under 100 us", .set = set_digits},

    {"follow", 0, NULL, OPTIONS_VIEWER, "show the files as they grow, like tail -f", FLAG(follow)},
    {"sort", 0, "KEY", OPTIONS_LOOK,
     "put first the rows with the most time in a state, or the highest TABLE:COLUMN: waits:caused",
     .set = set_sort},
    {"reverse", 0, NULL, OPTIONS_LOOK, "with --sort, put the lowest first", FLAG(reverse)},
    {"sort-window", 0, "FROM,TO", OPTIONS_LOOK,
     "with --sort, take the figures of this window instead of the one shown",
     .set = set_sort_window},
    {"pin", 0, "ROWS", OPTIONS_LOOK,
     "keep these rows at the top, by label or as in --rows; may be repeated", .set = set_pin},
    {"open", 0, "ROWS", OPTIONS_LOOK,
     "show these nodes' ranks, ranks' threads or threads' call stacks; may be repeated",
     .set = set_open},
    {"color-by", 0, "WHAT", OPTIONS_LOOK, "what the colours of the bars stand for",
     .choice = colouring_choice, .set = set_colouring},
    {"layout", 0, "NAME", OPTIONS_LOOK,
     "the view, filter, sort and pane that :save-layout kept; other options go before it",
     .list = saved_layout_list, .set = set_layout},
    {"theme", 0, "NAME", OPTIONS_LOOK, "the colours to draw in", .list = theme_list,
     .set = set_theme},
    {"size", 0, "COLSxROWS", OPTIONS_FRAME, "the size of a frame written to standard output",
     .set = set_size},
    {"color", 0, "WHEN", OPTIONS_FRAME, "whether to draw in colour", .choice = colour_choice,
     .set = set_colour},
    {"format", 0, "FORMAT", OPTIONS_FORMAT, "how to write the result", .choice = format_choice,
     .set = set_format},
    {"output", 'o', "FILE", OPTIONS_OUTPUT, "write to this file, whole or not at all",
     .set = set_output},

    {"shard", 0, "K/N", OPTIONS_SHARD,
     "import only share K of N, counted from 0, into the folder of -o; auto asks the launcher",
     .set = set_shard},

    {"output", 'o', "DIR", OPTIONS_RECORD, "the folder to record into", .set = set_output},
    {"view", 0, NULL, OPTIONS_RECORD,
     "follow the recording in the viewer; the command's output goes to a file", FLAG(follow)},
    {"mpi", 0, "NAME", OPTIONS_RECORD, "which MPI's calls to record", .choice = mpi_choice,
     .set = set_mpi},
    {"without", 0, "LIST", OPTIONS_RECORD, "leave out some of: samples,threads,io",
     .set = set_without},

    {"input-format", 0, "NAME", OPTIONS_READING, "the files' format, instead of recognising it",
     .choice = input_format_choice, .set = set_input_format},
    {"unit", 0, "UNIT", OPTIONS_READING,
     "the unit of times where a file states none: ns, us, ms, s, or a clock rate such as 1.41GHz",
     .set = set_unit},
    {"columns", 0, "LIST", OPTIONS_READING,
     "which column of a CSV file is which: state=Op,start=T0,end=T1", .set = set_columns},
    {"connected", 0, NULL, OPTIONS_READING,
     "join the pieces in which a SLOG-1 file stores a call into one interval",
     FLAG(reading.connected)},
    {"align", 0, "HOW", OPTIONS_READING,
     "whether files keep their own times, each begins at zero, or clocks are corrected by the "
     "messages",
     .choice = alignment_choice, .set = set_alignment},
    {"jobs", 'j', "N", OPTIONS_READING, "how many threads to use", .set = set_jobs},

    {"help", 'h', NULL, OPTIONS_GENERAL, "show this help", FLAG(help)},
    {"version", 0, NULL, OPTIONS_GENERAL, "show layup's version", FLAG(version)},
};

const size_t option_spec_count = COUNT_OF(option_specs);

struct shell_command options_command(const struct options *options)
{
    return (struct shell_command){
        .paths = {options->paths.items, options->paths.count},
        .input_format = options->reading.format,
        .unit = options->unit,
        .columns = options->reading.columns,
        .align = options->alignment == ALIGN_CLOCK ? NULL : alignment_choice(options->alignment),
        .connected = options->reading.connected,
        .has_from = options->has_from,
        .has_to = options->has_to,
        .from = options->from,
        .to = options->to,
        .view = options->has_view ? view_name(options->view) : NULL,
        .rows = options->rows,
        .hide = options->hide,
        .where = options->where,
        .counter = options->counter,
        .step = options->step,
    };
}

struct options options_for_path(const struct options *options, size_t index)
{
    struct options one = *options;
    one.paths.items += index;
    one.paths.count = 1;
    return one;
}

void options_free(struct options *options)
{
    free(options->paths.items);
    free(options->pins.items);
    free(options->opened.items);
    free(options->tables.items);
    free(options->reports.items);
    arena_free(&options->arena);
}
