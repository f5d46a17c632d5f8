#include "stacks.h"

#include "layup/base/file.h"
#include "layup/base/lines.h"
#include "reader.h"

#include <inttypes.h>

struct listed_module {
    uint64_t stamp;
    const char *name;
    enum module_role role;
};

struct loading {
    struct stacks *stacks;
    struct sink *sink;
    struct stack_file *file; /* that is being read */
    frame_list *frames;      /* of that file */
    struct arena arena;
};

static const char *file_beside(const char *path, const char *ending, struct arena *arena)
{
    const char *name = path_last_part(path);
    size_t stem =
        strlen(name) - (text_ends(text_of(name), RECORDING_ENDING) ? strlen(RECORDING_ENDING) : 0);
    return arena_printf(arena, "%.*s" STACKS_FOLDER "/%.*s%s", (int)(name - path), path,
                        ending ? (int)stem : 0, name, ending ? ending : STACKS_NAMES_FILE);
}

uint64_t recorded_stacks_hash(const char *path, uint64_t hash)
{
    static const char *const endings[] = {STACKS_CALLS_ENDING, STACKS_SAMPLES_ENDING, NULL};
    struct arena arena = {0};
    struct stat status;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (stat(file_beside(path, endings[i], &arena), &status) == 0)
            hash = hash_number((uint64_t)status.st_size, hash + i);
    arena_free(&arena);
    return hash;
}

static bool take_number(struct text *rest, char separator, uint64_t *number)
{
    struct text digits = text_split(rest, separator);
    *number = 0;
    for (size_t i = 0; i < digits.size; i++) {
        char digit = digits.data[i];
        if (!is_digit(digit) && (digit < 'a' || digit > 'f'))
            return false;
        *number = *number << 4 | (uint64_t)(is_digit(digit) ? digit - '0' : digit - 'a' + 10);
    }
    return digits.size > 0 && digits.size <= 16;
}

static enum module_role role_of(struct text name)
{
    if (text_starts(name, "liblayup-"))
        return MODULE_RECORDER;
    if (text_starts(name, "libgomp") || text_starts(name, "libomp") || text_starts(name, "libiomp"))
        return MODULE_OPENMP;
    return text_starts(name, "libc.so") || text_starts(name, "libc-") ||
                   text_starts(name, "libpthread")
               ? MODULE_LIBC
               : MODULE_PROGRAM;
}

static void add_frame(struct loading *loading, uint32_t parent, const struct listed_module *module,
                      uint64_t offset)
{
    struct arena *arena = &loading->stacks->arena;
    uint64_t key =
        hash_number(offset, module->stamp ? module->stamp : text_hash(text_of(module->name), 0));
    uint32_t place = map_get(&loading->stacks->address_places, key);
    if (place == NO_ID) {
        place = (uint32_t)loading->stacks->addresses.count;
        map_put(&loading->stacks->address_places, key, place);
        struct frame address = {.address = place,
                                .role = module->role,
                                .source =
                                    arena_printf(arena, "%s+0x%" PRIx64, module->name, offset),
                                .functions = arena_allocate(arena, 1, sizeof(const char *)),
                                .function_count = 1};
        address.functions[0] = module->name;
        ARRAY_PUSH(&loading->stacks->addresses, address);
    }
    ARRAY_PUSH(loading->frames, (struct frame){.parent = parent, .address = place});
}

static bool read_stack_line(struct loading *loading, struct text line)
{
    struct text type = text_split(&line, ' ');
    uint64_t first, second, third;
    if (!take_number(&line, ' ', &first))
        return text_is(type, "e");
    if (text_is(type, "m")) {
        const char *name = path_last_part(arena_copy(&loading->stacks->arena, line));
        ARRAY_PUSH(&loading->file->modules,
                   (struct listed_module){first, name, role_of(text_of(name))});
        return true;
    }
    if (!take_number(&line, ' ', &second) || !take_number(&line, ' ', &third))
        return false;
    if (text_is(type, "f") && first <= loading->frames->count &&
        second - 1 < loading->file->modules.count)
        add_frame(loading, (uint32_t)first - 1, &loading->file->modules.items[second - 1], third);
    else if (text_is(type, "s") && second <= RECORDED_TIME_LIMIT &&
             third <= loading->stacks->frames.count)
        ARRAY_PUSH(&loading->stacks->samples,
                   (struct stack_sample){(int64_t)second, (uint32_t)first, (uint32_t)third - 1});
    else
        return false;
    return true;
}

static bool read_name_line(struct loading *loading, struct text line)
{
    struct arena *arena = &loading->stacks->arena;
    uint64_t stamp, offset;
    if (!take_number(&line, '\t', &stamp) || !take_number(&line, '\t', &offset))
        return false;
    uint32_t place = map_get(&loading->stacks->address_places, hash_number(offset, stamp));
    if (place == NO_ID || loading->stacks->addresses.items[place].is_named)
        return true;
    struct frame *address = &loading->stacks->addresses.items[place];
    struct text source = text_split(&line, '\t');
    if (source.size && !text_is(source, address->source))
        address->source = arena_copy(arena, source);
    size_t count = 0;
    for (struct text rest = line; rest.size;)
        count += text_split(&rest, '\t').size > 0;
    if (!count)
        return true;
    address->is_named = true;
    address->functions = arena_allocate(arena, count, sizeof *address->functions);
    for (address->function_count = 0; line.size;) {
        struct text symbol = text_split(&line, '\t');
        if (symbol.size)
            address->functions[address->function_count++] = plain_function_name(symbol, arena);
    }
    return true;
}

/* A last line without its end is still being written, or was cut by a kill. */
static void read_lines(struct loading *loading, const char *path, struct stack_file *file,
                       bool (*read)(struct loading *, struct text))
{
    struct stat status;
    struct error cause;
    if (file->is_damaged || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        (uint64_t)status.st_size <= file->offset)
        return;
    struct input *input = input_open(path, (struct input_watch){0}, &cause);
    struct lines lines = {.input = input, .number = file->line};
    bool ok = input && input_can_seek(input);
    if (ok)
        input_seek(input, file->offset);
    loading->file = file;
    for (struct text line;
         ok && lines_next(&lines, &line) && file->offset + line.size < (uint64_t)status.st_size;) {
        ok = read(loading, line);
        file->offset += line.size + 1;
        file->line++;
    }
    file->is_damaged = !ok || input_problem(input);
    if (file->is_damaged)
        sink_warn(loading->sink, AT_NOWHERE, 0,
                  STACKS_FOLDER "/%s is damaged at line %" PRIu64 "; the rest of it is left out",
                  path_last_part(path), (uint64_t)lines.number);
    lines_free(&lines);
    input_close(input);
}

static int compare_samples(const void *a, const void *b)
{
    const struct stack_sample *x = a, *y = b;
    return x->thread != y->thread ? COMPARE(x->thread, y->thread) : COMPARE(x->time, y->time);
}

static void name_frames(const struct stacks *stacks, frame_list *frames)
{
    for (size_t i = 0; i < frames->count; i++) {
        uint32_t parent = frames->items[i].parent;
        frames->items[i] = stacks->addresses.items[frames->items[i].address];
        frames->items[i].parent = parent;
    }
}

void recorded_stacks_load(struct stacks *stacks, const char *path, struct sink *sink)
{
    struct loading loading = {stacks, sink, .frames = &stacks->places};
    read_lines(&loading, file_beside(path, STACKS_CALLS_ENDING, &loading.arena),
               &stacks->calls_file, read_stack_line);
    loading.frames = &stacks->frames;
    read_lines(&loading, file_beside(path, STACKS_SAMPLES_ENDING, &loading.arena),
               &stacks->samples_file, read_stack_line);
    /* From its start, since another process may have met a new address first. */
    struct stack_file names = {0};
    if (stacks->addresses.count)
        read_lines(&loading, file_beside(path, NULL, &loading.arena), &names, read_name_line);
    stacks->names_size = names.offset;
    name_frames(stacks, &stacks->places);
    name_frames(stacks, &stacks->frames);
    ARRAY_SORT(&stacks->samples, compare_samples);
    arena_free(&loading.arena);
}

void recorded_stacks_free(struct stacks *stacks)
{
    free(stacks->places.items);
    free(stacks->frames.items);
    free(stacks->samples.items);
    free(stacks->calls_file.modules.items);
    free(stacks->samples_file.modules.items);
    free(stacks->addresses.items);
    map_free(&stacks->address_places);
    arena_free(&stacks->arena);
}
