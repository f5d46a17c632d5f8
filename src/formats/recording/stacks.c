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
    frame_list *frames; /* of the file that is being read */
    ARRAY(struct listed_module) modules;

    /* Frames at one address share their names, which the first of them gets. */
    ARRAY(struct frame) addresses;
    struct map address_places;
    ARRAY(uint32_t) address_of_frame;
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
    uint32_t place = map_get(&loading->address_places, key);
    if (place == NO_ID) {
        place = (uint32_t)loading->addresses.count;
        map_put(&loading->address_places, key, place);
        struct frame address = {.role = module->role,
                                .source =
                                    arena_printf(arena, "%s+0x%" PRIx64, module->name, offset),
                                .functions = arena_allocate(arena, 1, sizeof(const char *)),
                                .function_count = 1};
        address.functions[0] = module->name;
        ARRAY_PUSH(&loading->addresses, address);
    }
    ARRAY_PUSH(&loading->address_of_frame, place);
    ARRAY_PUSH(loading->frames, (struct frame){.parent = parent});
}

static bool read_stack_line(struct loading *loading, struct text line)
{
    struct text type = text_split(&line, ' ');
    uint64_t first, second, third;
    if (!take_number(&line, ' ', &first))
        return text_is(type, "e");
    if (text_is(type, "m")) {
        const char *name = path_last_part(arena_copy(&loading->stacks->arena, line));
        ARRAY_PUSH(&loading->modules, (struct listed_module){first, name, role_of(text_of(name))});
        return true;
    }
    if (!take_number(&line, ' ', &second) || !take_number(&line, ' ', &third))
        return false;
    if (text_is(type, "f") && first <= loading->frames->count &&
        second - 1 < loading->modules.count)
        add_frame(loading, (uint32_t)first - 1, &loading->modules.items[second - 1], third);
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
    uint32_t place = map_get(&loading->address_places, hash_number(offset, stamp));
    if (place == NO_ID)
        return true;
    struct frame *address = &loading->addresses.items[place];
    struct text source = text_split(&line, '\t');
    if (source.size)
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
static void read_lines(struct loading *loading, const char *path,
                       bool (*read)(struct loading *, struct text))
{
    struct stat status;
    struct error cause;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    struct input *input = input_open(path, (struct input_watch){0}, &cause);
    struct lines lines = {.input = input};
    bool ok = input != NULL;
    uint64_t left = (uint64_t)status.st_size;
    for (struct text line; ok && lines_next(&lines, &line) && line.size < left;
         left -= line.size + 1)
        ok = read(loading, line);
    if (!ok || input_problem(input))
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

void recorded_stacks_load(struct stacks *stacks, const char *path, struct sink *sink)
{
    struct loading loading = {stacks, sink, .frames = &stacks->places};
    read_lines(&loading, file_beside(path, STACKS_CALLS_ENDING, &stacks->arena), read_stack_line);
    loading.frames = &stacks->frames;
    loading.modules.count = 0;
    read_lines(&loading, file_beside(path, STACKS_SAMPLES_ENDING, &stacks->arena), read_stack_line);
    if (loading.addresses.count)
        read_lines(&loading, file_beside(path, NULL, &stacks->arena), read_name_line);
    for (size_t i = 0; i < loading.address_of_frame.count; i++) {
        struct frame *frame = i < stacks->places.count
                                  ? &stacks->places.items[i]
                                  : &stacks->frames.items[i - stacks->places.count];
        uint32_t parent = frame->parent;
        *frame = loading.addresses.items[loading.address_of_frame.items[i]];
        frame->parent = parent;
    }
    ARRAY_SORT(&stacks->samples, compare_samples);
    free(loading.modules.items);
    free(loading.addresses.items);
    free(loading.address_of_frame.items);
    map_free(&loading.address_places);
}

void recorded_stacks_free(struct stacks *stacks)
{
    free(stacks->places.items);
    free(stacks->frames.items);
    free(stacks->samples.items);
    arena_free(&stacks->arena);
}
