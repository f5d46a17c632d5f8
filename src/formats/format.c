#include "layup/formats/format.h"

#include "foreign.h"

#include "layup/base/buffer.h"
#include "layup/base/file.h"

/* X(NAME) stands for NAME_format. Among formats that are equally likely, the first wins. */
/* clang-format off */
#define FORMATS(X) \
    X(slog1) \
    X(slog2) \
    X(clog2) \
    X(rlog) \
    X(irlog) \
    X(otf2) \
    X(nsys) \
    X(rocpd) \
    X(chrome) \
    X(paje) \
    X(paraver) \
    X(stats) \
    X(perf) \
    X(sched) \
    X(csv) \
    X(warps) \
    X(recording) \
    X(xplane) \
    X(perfetto)
/* clang-format on */

#define DECLARE(name) extern const struct format name##_format;
#define ADDRESS(name) &name##_format,
FORMATS(DECLARE)
const struct format *const known_formats[] = {FORMATS(ADDRESS)};
const size_t known_format_count = COUNT_OF(known_formats);

const struct format *format_named(const char *name)
{
    for (size_t i = 0; i < known_format_count; i++) {
        const struct format *format = known_formats[i];
        if (text_is_any_case(text_of(name), format->name))
            return format;
    }
    return NULL;
}

const struct format *format_by_ending(const char *path)
{
    static const struct format none;
    for (size_t i = 0; i < known_format_count; i++)
        if (known_formats[i]->ending && text_ends(text_of(path), known_formats[i]->ending))
            return known_formats[i];
    return &none;
}

bool format_is_companion(const struct format *format, const char *path)
{
    for (const char *const *ending = format->companions; ending && *ending; ending++)
        if (text_ends(text_of(path), *ending))
            return true;
    return false;
}

static const char *const packings[] = {"", ".gz", ".zst"};

static struct text without_packing(const char *path)
{
    struct text name = text_of(path);
    for (size_t i = 1; i < COUNT_OF(packings); i++)
        if (text_ends(name, packings[i]))
            return (struct text){path, name.size - strlen(packings[i])};
    return name;
}

const struct format *format_with_side_files(const char *path)
{
    for (size_t i = 0; i < known_format_count; i++)
        if (known_formats[i]->side_files &&
            text_ends(without_packing(path), known_formats[i]->ending))
            return known_formats[i];
    return NULL;
}

const char *side_file_of(const char *path, const char *ending, struct arena *arena)
{
    const struct format *format = format_with_side_files(path);
    for (size_t i = 0; format && i < COUNT_OF(packings); i++) {
        int stem = (int)(without_packing(path).size - strlen(format->ending));
        const char *side = arena_printf(arena, "%.*s%s%s", stem, path, ending, packings[i]);
        if (!file_is_absent(side))
            return side;
    }
    return NULL;
}

static void list_formats(struct buffer *list, bool by_title)
{
    for (size_t i = 0; i < known_format_count; i++)
        buffer_printf(list, "%s%s", i ? ", " : "",
                      by_title ? known_formats[i]->title : known_formats[i]->name);
}

static const struct format *chosen_format(struct input *input, const char *name, struct error *err)
{
    const struct format *format = format_named(name);
    if (!format) {
        struct buffer names = {0};
        list_formats(&names, false);
        error_set(err, ERROR_USAGE, "no input format is called '%s'; choose from %s", name,
                  buffer_string(&names));
        buffer_free(&names);
    } else if (format->is_text) {
        input_decode_text(input);
    }
    return format;
}

/* The first of the text formats, or of the binary ones, that finds the input at least so alike. */
static const struct format *first_alike(struct input *input, const struct read_options *options,
                                        bool is_text, enum likeness least)
{
    struct text head = input_peek(input, FORMAT_HEAD_SIZE);
    for (size_t i = 0; i < known_format_count; i++) {
        const struct format *format = known_formats[i];
        if (format->is_text == is_text && format->recognise(head, options) >= least)
            return format;
    }
    return NULL;
}

static const struct format *first_probed(struct input *input, bool is_text)
{
    for (size_t i = 0; i < known_format_count; i++) {
        const struct format *format = known_formats[i];
        if (format->is_text == is_text && format->deep_probe && format->deep_probe(input))
            return format;
    }
    return NULL;
}

static void explain_unknown(struct input *input, struct error *err)
{
    struct text head = input_peek(input, FORMAT_HEAD_SIZE);
    if (input_problem(input)) {
        error_set(err, ERROR_FAILED, "%s", input_problem(input));
    } else if (text_trim(head).size == 0) {
        error_set(err, ERROR_FAILED, "the file is empty");
    } else {
        struct buffer titles = {0};
        list_formats(&titles, true);
        error_set(err, ERROR_UNKNOWN_FORMAT,
                  "unknown format; layup reads %s (if it is one of these, say which with "
                  "--input-format)",
                  buffer_string(&titles));
        buffer_free(&titles);
    }
}

/* Decoding cannot be undone, so a doubtful binary format is given up where it changed anything. */
static const struct format *likeliest_format(const struct reading *reading, struct error *err)
{
    struct input *input = reading->input;
    const struct read_options *options = reading->options;
    const struct format *format = first_alike(input, options, false, LIKE_SURELY);
    format = format ? format : first_probed(input, false);
    if (format)
        return format;
    if (foreign_explain(input_peek(input, FORMAT_HEAD_SIZE), reading->path, err))
        return NULL;
    const struct format *doubtful = first_alike(input, options, false, LIKE_MAYBE);
    uint64_t raw_head = text_hash(input_peek(input, FORMAT_HEAD_SIZE), 0);

    input_decode_text(input);
    format = first_alike(input, options, true, LIKE_SURELY);
    if (format)
        return format;
    if (doubtful && raw_head == text_hash(input_peek(input, FORMAT_HEAD_SIZE), 0))
        return doubtful;
    format = first_probed(input, true);
    format = format ? format : first_alike(input, options, true, LIKE_MAYBE);
    if (!format)
        explain_unknown(input, err);
    return format;
}

const struct format *format_recognise(const struct reading *reading, struct error *err)
{
    if (input_peek(reading->input, 1).size == 0) {
        explain_unknown(reading->input, err);
        return NULL;
    }
    const char *chosen = reading->options->format;
    return chosen ? chosen_format(reading->input, chosen, err) : likeliest_format(reading, err);
}

bool format_read(const struct format *format, const struct reading *reading, struct error *err)
{
    const struct read_steps *steps = format->steps;
    if (!steps)
        return format->read(reading, err);
    void *state = xcalloc(1, steps->size);
    bool ok = steps->start(state, reading, err) && steps->advance(state, reading, err) &&
              steps->conclude(state, reading, err);
    steps->release(state);
    free(state);
    return ok;
}
