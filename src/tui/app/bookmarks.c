#include "bookmarks.h"

#include "layup/base/file.h"
#include "layup/base/input.h"
#include "layup/base/lines.h"

#include <inttypes.h>
#include <stdio.h>

enum { MARKS_VERSION = 1, FILE_LIMIT = 1 << 20 };
static const char signature[] = "layup marks ";

static bool take_moment(struct text *line, int64_t *time)
{
    return parse_time(text_split(line, '\t'), time);
}

static bool parse_mark(struct text line, struct bookmark *mark)
{
    struct place *place = &mark->place;
    if (memchr(line.data, '\0', line.size))
        return false;
    struct text name = text_split(&line, '\t');
    char view[40];
    snprintf(mark->name, sizeof mark->name, "%.*s", TEXT_ARGS(name));
    bool ok = name.size > 0 && name.size < MARK_NAME_LIMIT &&
              take_moment(&line, &place->cursor_time) && take_moment(&line, &place->window.from) &&
              take_moment(&line, &place->window.to) && place->window.from < place->window.to;
    struct text view_word = text_split(&line, '\t');
    snprintf(view, sizeof view, "%.*s", TEXT_ARGS(view_word));
    mark->row = text_split(&line, '\t');
    mark->note = line;
    place->row = place_row_named(mark->row);
    return ok && view_parse(view, &place->view);
}

static void write_mark(const char *name, struct text note, const struct scene *scene,
                       struct buffer *out)
{
    buffer_printf(out, "%s\t%s\t%s\t%s\t%s\t", name, format_time_exactly(scene->cursor_time).text,
                  format_time_exactly(scene->window.from).text,
                  format_time_exactly(scene->window.to).text, view_name(scene->view));
    struct short_text scratch;
    buffer_add_safe(out, text_of(place_label(scene, scene->cursor_band, &scratch)));
    buffer_add_string(out, note.size ? "\t" : "");
    buffer_add_safe(out, note);
    buffer_add_byte(out, '\n');
}

/* Gives the number in the file of the first line that makes no sense, or 0. */
static size_t list_marks(struct bookmarks *marks)
{
    size_t number = 1, first_bad = 0;
    marks->list.count = 0;
    for (struct text rest = buffer_text(&marks->lines), line; text_next_line(&rest, &line);) {
        struct bookmark mark = {0};
        number++;
        if (line.size && parse_mark(line, &mark))
            ARRAY_PUSH(&marks->list, mark);
        else if (line.size && !first_bad)
            first_bad = number;
    }
    return first_bad;
}

static bool take_content(struct bookmarks *marks, struct text content, struct error *err)
{
    struct text first = {0};
    int64_t version = MARKS_VERSION;
    if (content.size > FILE_LIMIT ||
        (text_next_line(&content, &first) &&
         !(text_starts(first, signature) &&
           parse_integer(text_after(first, strlen(signature)), &version))))
        return fail(err, "this is no file of marks, so move it away: %s", marks->path);
    if (version > MARKS_VERSION)
        return fail(err, "a newer layup wrote this file, so it is left alone: %s", marks->path);
    buffer_free(&marks->lines);
    buffer_add_text(&marks->lines, content);
    return true;
}

static bool read_file(struct bookmarks *marks, struct error *err)
{
    if (file_is_absent(marks->path))
        return true;
    struct input *input = input_open(marks->path, (struct input_watch){0}, err);
    if (!input)
        return false;
    struct text content = input_peek(input, FILE_LIMIT + 1);
    bool ok = input_problem(input) ? fail(err, "%s: %s", marks->path, input_problem(input))
                                   : take_content(marks, content, err);
    input_close(input);
    return ok;
}

static bool write_file(const struct bookmarks *marks, struct error *err)
{
    struct buffer content = {0};
    buffer_printf(&content, "%s%d\n", signature, MARKS_VERSION);
    buffer_add_text(&content, buffer_text(&marks->lines));
    bool ok = (content.size <= FILE_LIMIT || fail(err, "the marks pass 1 MiB; remove some")) &&
              file_save_private(marks->path, buffer_text(&content), err);
    buffer_free(&content);
    return ok;
}

bool bookmarks_open(struct bookmarks *marks, const char *identity, struct error *err)
{
    char *folder = identity ? folder_for_user("XDG_DATA_HOME", ".local/share") : NULL;
    char name[40];
    snprintf(name, sizeof name, "%016" PRIx64 ".marks", text_hash(text_of(identity), 0));
    *marks = (struct bookmarks){.path = folder ? path_join(folder, name) : NULL};
    free(folder);
    if (marks->path && !read_file(marks, err)) {
        error_prefix(err, "No marks: ");
        return false;
    }
    size_t bad = list_marks(marks);
    return !bad || fail(err, "Line %zu is no mark, and is passed over: %s", bad, marks->path);
}

void bookmarks_free(struct bookmarks *marks)
{
    free(marks->path);
    buffer_free(&marks->lines);
    free(marks->list.items);
}

const struct bookmark *bookmarks_find(const struct bookmarks *marks, const char *name)
{
    for (size_t i = 0; i < marks->list.count; i++)
        if (strcmp(marks->list.items[i].name, name) == 0)
            return &marks->list.items[i];
    return NULL;
}

static int earlier_first(const void *left, const void *right)
{
    const struct flag *a = left, *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : strcmp(a->name, b->name);
}

struct flags bookmarks_as_flags(const struct bookmarks *marks, struct arena *arena)
{
    struct flag *flags = arena_allocate(arena, marks->list.count + 1, sizeof *flags);
    for (size_t i = 0; i < marks->list.count; i++) {
        const struct bookmark *mark = &marks->list.items[i];
        flags[i] = (struct flag){mark->place.cursor_time, arena_copy(arena, text_of(mark->name)),
                                 mark->place.view, arena_copy(arena, mark->row),
                                 arena_copy(arena, mark->note)};
    }
    qsort(flags, marks->list.count, sizeof *flags, earlier_first);
    return (struct flags){flags, marks->list.count};
}

bool bookmarks_change(struct bookmarks *marks, const char *name, const char *note,
                      const struct scene *scene, struct error *err)
{
    if (!*name || strlen(name) >= MARK_NAME_LIMIT || strpbrk(name, "\t\r\n"))
        return fail(err, "A mark needs a name of 1 to %d bytes; a note follows a colon",
                    MARK_NAME_LIMIT - 1);
    bool ok = !marks->path || read_file(marks, err);

    list_marks(marks);
    const struct bookmark *old = bookmarks_find(marks, name);

    struct buffer lines = {0};
    for (struct text rest = buffer_text(&marks->lines), line; text_next_line(&rest, &line);) {
        struct text fields = line;
        if (text_is(text_split(&fields, '\t'), name))
            continue;
        buffer_add_text(&lines, line);
        buffer_add_byte(&lines, '\n');
    }
    if (scene)
        write_mark(name, old && !note ? old->note : text_of(note), scene, &lines);
    buffer_free(&marks->lines);
    marks->lines = lines;
    list_marks(marks);
    if (ok && (!marks->path || write_file(marks, err)))
        return true;
    error_prefix(err, "Not kept: ");
    return false;
}
