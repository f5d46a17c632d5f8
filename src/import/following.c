/* Growing files: each keeps its reader's state, and they all fill one live builder. Whatever upsets
 * that, such as a file that is replaced, is met by starting again. */
#include "following.h"

#include "reading.h"

enum { COMPARED_SIZE = 4096 };

struct followed_file {
    const struct read_steps *steps; /* NULL until it is recognised */
    bool is_text;
    void *state;
    struct read_place place;

    uint64_t edges; /* a hash of the first and the last bytes that have been read */
};

struct following {
    struct filling filling; /* first, so that a file's task finds the rest */
    struct builder_setup setup;
    atomic_bool asks_again;
    uint64_t names; /* a hash of the paths and the options */
    struct inputs first_inputs;
    struct followed_file *files;
    struct corrections corrections;
};

struct follower {
    pthread_mutex_t lock;
    struct following *following; /* or NULL */
};

static void following_free(struct following *following)
{
    if (!following)
        return;
    for (size_t i = 0; i < following->first_inputs.files.count; i++) {
        if (following->files[i].steps)
            following->files[i].steps->release(following->files[i].state);
        free(following->files[i].state);
    }
    builder_free(following->filling.builder);
    free(following->files);
    inputs_free(&following->first_inputs);
    corrections_free(&following->corrections);
    free(following);
}

struct follower *follower_new(void)
{
    struct follower *follower = xcalloc(1, sizeof *follower);
    pthread_mutex_init(&follower->lock, NULL);
    return follower;
}

void follower_free(struct follower *follower)
{
    following_free(follower->following);
    pthread_mutex_destroy(&follower->lock);
    free(follower);
}

static uint64_t hash_names(const struct inputs *inputs)
{
    uint64_t hash = inputs->name_hash;
    for (size_t i = 0; i < inputs->files.count; i++)
        hash = text_hash(text_of(inputs->files.items[i].path), hash);
    return hash;
}

/* Takes the corrections over. */
static struct following *following_new(const struct import_request *request,
                                       const struct inputs *inputs, const char *scratch_folder,
                                       struct corrections corrections)
{
    struct following *following = xcalloc(1, sizeof *following);
    struct inputs *first = &following->first_inputs;
    for (size_t i = 0; i < inputs->files.count; i++) {
        const struct input_file *file = &inputs->files.items[i];
        ARRAY_PUSH(&first->files,
                   (struct input_file){.path = arena_copy(&first->arena, text_of(file->path)),
                                       .size = file->size});
    }
    following->names = hash_names(inputs);
    following->files = xcalloc(inputs->files.count, sizeof *following->files);
    following->corrections = corrections;
    following->setup = (struct builder_setup){
        .scratch_folder = arena_copy(&first->arena, text_of(scratch_folder)),
        .corrections = corrections.leads.count ? &following->corrections : NULL};
    struct error ignored;
    following->filling.builder = builder_for(request, first, &following->setup, &ignored);
    return following;
}

static uint64_t hash_edges(struct input *input, uint64_t end)
{
    char bytes[2 * COMPARED_SIZE];
    size_t edge = (size_t)MIN(end, COMPARED_SIZE), size = input_read_at(input, 0, bytes, edge);
    size += input_read_at(input, end - edge, bytes + size, edge);
    return text_hash((struct text){bytes, size}, 0);
}

static bool start_file(struct followed_file *file, const struct reading *reading, struct error *err)
{
    const struct format *format = format_recognise(reading, err);
    if (!format || !format->steps || !input_can_seek(reading->input))
        return fail(err, "it cannot be followed");
    sink_set_format(reading->sinks[0], format->name);
    file->steps = format->steps;
    file->is_text = format->is_text;
    file->state = xcalloc(1, file->steps->size);
    return file->steps->start(file->state, reading, err);
}

static bool resume_file(const struct followed_file *file, struct input *input, struct error *err)
{
    if (file->is_text)
        input_decode_text(input);
    if (!input_can_seek(input) || hash_edges(input, file->place.offset) != file->edges)
        return fail(err, "it has been replaced");
    input_seek(input, file->place.offset);
    return true;
}

static bool advance_file(struct filling *filling, size_t index, struct reading *reading,
                         struct error *err)
{
    struct followed_file *file = &((struct following *)filling)->files[index];
    reading->place = &file->place;
    /* A writer may be as quick as the reader, which must therefore stop at some size. A recording
     * has its own, in its header. */
    const struct input_file *listed = &filling->inputs->files.items[index];
    uint64_t limit = format_by_ending(listed->path)->hash_content ? 0 : listed->size;
    if (!filling_open(filling, reading, limit, err) ||
        !(file->steps ? resume_file(file, reading->input, err) : start_file(file, reading, err)) ||
        !file->steps->advance(file->state, reading, err))
        return false;
    file->edges = hash_edges(reading->input, file->place.offset);
    return input_check_system(reading->input, err);
}

static bool conclude_file(struct filling *filling, size_t index, struct reading *reading,
                          struct error *err)
{
    const struct followed_file *file = &((struct following *)filling)->files[index];
    return file->steps->conclude(file->state, reading, err);
}

static struct store *read_on(struct following *following, const struct import_request *request,
                             const struct inputs *inputs)
{
    struct builder *builder = following->filling.builder;
    if (!builder)
        return NULL;
    struct filling *filling = &following->filling;
    *filling = (struct filling){request, inputs, &following->setup, builder,
                                .asks_again = &following->asks_again};
    struct error ignored;
    builder_set_cancel(builder, request->cancel);
    filling_start(filling);
    bool ok = filling_each_file(filling, advance_file, &ignored) &&
              builder_seal(builder, &ignored) &&
              filling_each_file(filling, conclude_file, &ignored) &&
              filling_finish(filling, TEXT(""), &ignored);
    filling_stop(filling);
    return ok ? builder_snapshot(builder, buffer_text(&inputs->warnings), &ignored) : NULL;
}

/* Units are guessed from a file's start, and clocks are measured, only on starting. So that is done
 * again whenever a file has doubled, which in all reads it twice at most. */
static bool may_read_on(const struct following *following, const struct inputs *inputs)
{
    if (!following || following->names != hash_names(inputs) ||
        builder_is_wasteful(following->filling.builder))
        return false;
    for (size_t i = 0; i < inputs->files.count; i++)
        if (inputs->files.items[i].size > 2 * following->first_inputs.files.items[i].size)
            return false;
    return true;
}

static struct store *start_again(struct follower *follower, const struct import_request *request,
                                 const struct inputs *inputs, const char *scratch_folder,
                                 struct corrections corrections)
{
    following_free(follower->following);
    follower->following = following_new(request, inputs, scratch_folder, corrections);
    return read_on(follower->following, request, inputs);
}

static struct store *start_aligned(struct follower *follower, const struct import_request *request,
                                   const struct inputs *inputs, const char *scratch_folder)
{
    struct corrections corrections = {0};
    struct store *store = start_again(follower, request, inputs, scratch_folder, corrections);
    struct error ignored;
    bool ok = !store || !request->measure_clocks ||
              request->measure_clocks(store, request, &corrections, &ignored);
    if (ok && !corrections.leads.count)
        return store;
    store_close(store);
    if (ok)
        return start_again(follower, request, inputs, scratch_folder, corrections);
    corrections_free(&corrections);
    return NULL;
}

struct store *follower_read(const struct import_request *request, const struct inputs *inputs,
                            const char *scratch_folder)
{
    struct follower *follower = request->follower;
    if (request->alignment != ALIGN_CLOCK || inputs->has_stream)
        return NULL;
    pthread_mutex_lock(&follower->lock);
    struct store *store = may_read_on(follower->following, inputs)
                              ? read_on(follower->following, request, inputs)
                              : NULL;
    if (!store)
        store = start_aligned(follower, request, inputs, scratch_folder);
    if (!store) {
        following_free(follower->following);
        follower->following = NULL;
    }
    pthread_mutex_unlock(&follower->lock);
    return store;
}
