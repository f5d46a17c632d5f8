#include "stacks.h"

#include <inttypes.h>
#include <stdio.h>

struct open_frame {
    int64_t begin;
    uint32_t kind;
};

struct sampled_thread {
    uint32_t id;
    uint32_t name_size;
    char name[32];
    int64_t time, period; /* of its last sample */
    ARRAY(struct open_frame) open;
};

static struct sampled_thread new_thread(struct sink *sink, const struct sample_head *head)
{
    char pid[24] = "samples";
    if (head->pid >= 0)
        snprintf(pid, sizeof pid, "%" PRId64, head->pid);
    uint32_t process = sink_process(sink, text_of(pid));
    return (struct sampled_thread){.id = head->tid < 0
                                             ? sink_thread(sink, process, head->name)
                                             : sink_numbered_thread(sink, process, head->tid)};
}

uint32_t sampled_thread_of(struct sampled_threads *threads, const struct sample_head *head)
{
    uint64_t key = head->tid < 0 ? text_hash(head->name, (uint64_t)head->pid)
                                 : (uint64_t)head->pid << 32 ^ (uint64_t)head->tid;
    uint32_t place = quick_map_get(&threads->places, key);
    if (place >= threads->threads.count) {
        place = (uint32_t)threads->threads.count;
        ARRAY_PUSH(&threads->threads, new_thread(threads->sink, head));
        map_put(&threads->places.map, key, place);
    }
    struct sampled_thread *thread = &threads->threads.items[place];
    struct text name = {head->name.data, MIN(head->name.size, sizeof thread->name)};
    if (!text_equal(name, (struct text){thread->name, thread->name_size})) {
        memcpy(thread->name, name.data, name.size);
        thread->name_size = (uint32_t)name.size;
        sink_name_thread(threads->sink, thread->id, head->name);
    }
    return place;
}

static void close_down_to(struct sampled_threads *threads, struct sampled_thread *thread,
                          size_t depth, int64_t end)
{
    for (size_t i = depth; i < thread->open.count; i++) {
        const struct open_frame *frame = &thread->open.items[i];
        ARRAY_PUSH(threads->out, (struct found_interval){
                                     {frame->begin, end}, thread->id, frame->kind, (uint32_t)i});
    }
    thread->open.count = depth;
}

bool sampled_threads_add(struct sampled_threads *threads, const struct stack_sample *sample)
{
    struct sampled_thread *thread = &threads->threads.items[sample->thread];
    int64_t step = sample->time - thread->time;
    if (step < 0)
        return false;
    bool touches = step <= thread->period + thread->period / 2;
    size_t same = 0, depth = sample->depth, most = touches ? MIN(depth, thread->open.count) : 0;
    while (same < most && thread->open.items[same].kind == sample->frames[depth - 1 - same])
        same++;
    close_down_to(threads, thread, same, touches ? sample->time : thread->time + thread->period);
    for (; same < depth; same++)
        ARRAY_PUSH(&thread->open,
                   (struct open_frame){sample->time, sample->frames[depth - 1 - same]});
    thread->time = sample->time;
    thread->period = sample->period;
    return true;
}

bool sampled_threads_share_root(const struct sampled_threads *threads,
                                const struct stack_sample *sample)
{
    const struct sampled_thread *thread = &threads->threads.items[sample->thread];
    return sample->depth && thread->open.count &&
           thread->open.items[0].kind == sample->frames[sample->depth - 1];
}

void sampled_threads_finish(struct sampled_threads *threads)
{
    for (size_t i = 0; i < threads->threads.count; i++) {
        struct sampled_thread *thread = &threads->threads.items[i];
        close_down_to(threads, thread, 0, thread->time + thread->period);
        free(thread->open.items);
    }
    free(threads->threads.items);
    map_free(&threads->places.map);
}
