/* The kernel copies the registers and the top of the stack of each thread, on its cpu-time clock.
 * They are unwound here, with the modules' own tables, so the program needs no frame pointers. */
#include "stacks.h"

#ifdef __x86_64__
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    STACK_BYTES = 32768,
    RING_BYTES = 1 << 19,
    TICK_MS = 50,
    THREAD_LIMIT = 1024,
    FRAME_LIMIT = 128
};

/* The kernel gives ax, bx, cx, dx, si, di, bp, sp, ip and r8 to r15. */
enum { REGISTER_MASK = 0xff01ff, REGISTER_COUNT = 17, REGISTER_SP = 7 };
static const int in_dwarf_order[REGISTER_COUNT] = {0,  3,  2,  1,  4,  5,  6,  7, 9,
                                                   10, 11, 12, 13, 14, 15, 16, 8};

struct sample {
    struct perf_event_header header;
    uint32_t process, thread;
    uint64_t time, abi, registers[REGISTER_COUNT], stack_room;
    char stack[STACK_BYTES];
    uint64_t stack_size;
};

struct sampler {
    pid_t process;
    FILE *out;
    Dwfl *dwfl;
    bool is_attached, has_fresh_modules, has_execed;
    struct pairs threads, modules, frames;

    struct pollfd events[THREAD_LIMIT];
    struct perf_event_mmap_page *rings[THREAD_LIMIT];
    size_t event_count;

    struct sample sample;
    Dwarf_Addr addresses[FRAME_LIMIT];
    size_t depth;
};

/* ---- Unwinding ---- */

static pid_t next_thread(Dwfl *dwfl, void *sampler, void **thread)
{
    (void)dwfl;
    if (*thread)
        return 0;
    *thread = sampler;
    return ((struct sampler *)sampler)->process;
}

static bool read_stack(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *sampler)
{
    (void)dwfl;
    const struct sample *sample = &((struct sampler *)sampler)->sample;
    uint64_t offset = address - sample->registers[REGISTER_SP];
    if (offset > STACK_BYTES - sizeof *word || offset + sizeof *word > sample->stack_size)
        return false;
    memcpy(word, sample->stack + offset, sizeof *word);
    return true;
}

static bool set_registers(Dwfl_Thread *thread, void *sampler)
{
    Dwarf_Word registers[REGISTER_COUNT];
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        registers[i] = ((struct sampler *)sampler)->sample.registers[in_dwarf_order[i]];
    return dwfl_thread_state_registers(thread, 0, REGISTER_COUNT, registers);
}

/* Unwinding needs no separate debug information, which is slow to load. */
static int find_nothing(Dwfl_Module *module, void **own, const char *name, Dwarf_Addr base,
                        const char *file, const char *link, GElf_Word crc, char **found)
{
    (void)module, (void)own, (void)name, (void)base, (void)file, (void)link, (void)crc, (void)found;
    return -1;
}

static void list_modules(struct sampler *sampler)
{
    static const Dwfl_Thread_Callbacks callbacks = {.next_thread = next_thread,
                                                    .memory_read = read_stack,
                                                    .set_initial_registers = set_registers};
    dwfl_report_begin_add(sampler->dwfl);
    dwfl_linux_proc_report(sampler->dwfl, sampler->process);
    dwfl_report_end(sampler->dwfl, NULL, NULL);
    sampler->has_fresh_modules = true;
    sampler->is_attached =
        sampler->is_attached ||
        dwfl_attach_state(sampler->dwfl, NULL, sampler->process, &callbacks, sampler);
}

static Dwfl_Module *module_at(const struct sampler *sampler, Dwarf_Addr address, Dwarf_Addr *start)
{
    Dwfl_Module *module = dwfl_addrmodule(sampler->dwfl, address);
    Dwarf_Addr end = 0;
    if (module)
        dwfl_module_info(module, NULL, start, &end, NULL, NULL, NULL, NULL);
    return module && address >= *start && address < end ? module : NULL;
}

static int note_frame(Dwfl_Frame *frame, void *context)
{
    struct sampler *sampler = context;
    Dwarf_Addr address;
    bool is_interrupted;
    if (!dwfl_frame_pc(frame, &address, &is_interrupted))
        return DWARF_CB_ABORT;
    sampler->addresses[sampler->depth++] = address - !is_interrupted;
    return sampler->depth < FRAME_LIMIT ? DWARF_CB_OK : DWARF_CB_ABORT;
}

/* Returns false if it came to code in no known module, which is left out. */
static bool unwind(struct sampler *sampler)
{
    Dwarf_Addr start;
    sampler->depth = 0;
    dwfl_getthread_frames(sampler->dwfl, sampler->process, note_frame, sampler);
    for (size_t i = 0; i < sampler->depth; i++)
        if (!module_at(sampler, sampler->addresses[i], &start)) {
            sampler->depth = i;
            return false;
        }
    return sampler->depth > 0;
}

static uint64_t frame_number(struct sampler *sampler, uint64_t parent, Dwarf_Addr address)
{
    uint64_t *frame = pairs_at(&sampler->frames, parent, address);
    if (*frame)
        return *frame;
    Dwarf_Addr start = 0;
    Dwfl_Module *found = module_at(sampler, address, &start);
    uint64_t *module = pairs_at(&sampler->modules, start, 0);
    if (!*module) {
        const char *path = dwfl_module_info(found, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
        fprintf(sampler->out, "m %" PRIx64 " %s\n", module_stamp(path),
                path[0] == '/' ? path : "vdso");
        *module = sampler->modules.count;
    }
    fprintf(sampler->out, "f %" PRIx64 " %" PRIx64 " %" PRIx64 "\n", parent, *module,
            address - start);
    return *frame = sampler->frames.count;
}

static void write_sample(struct sampler *sampler)
{
    if (!unwind(sampler) && !sampler->has_fresh_modules) {
        list_modules(sampler);
        unwind(sampler);
    }
    uint64_t frame = 0;
    while (sampler->depth)
        frame = frame_number(sampler, frame, sampler->addresses[--sampler->depth]);
    fprintf(sampler->out, "s %" PRIx32 " %" PRIx64 " %" PRIx64 "\n", sampler->sample.thread,
            sampler->sample.time, frame);
}

/* ---- The kernel's events ---- */

static void copy_out(const struct perf_event_mmap_page *ring, uint64_t from, void *into,
                     size_t size)
{
    const char *data = (const char *)ring + ring->data_offset;
    size_t at = from % ring->data_size,
           first = size < ring->data_size - at ? size : ring->data_size - at;
    memcpy(mempcpy(into, data + at, first), data, size - first);
}

static void drain(struct sampler *sampler, struct perf_event_mmap_page *ring)
{
    struct sample *sample = &sampler->sample;
    while (!sampler->has_execed &&
           ring->data_tail < __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE)) {
        copy_out(ring, ring->data_tail, &sample->header, sizeof sample->header);
        if (sample->header.type == PERF_RECORD_SAMPLE && sample->header.size == sizeof *sample) {
            copy_out(ring, ring->data_tail, sample, sizeof *sample);
            write_sample(sampler);
        }
        sampler->has_execed = sample->header.type == PERF_RECORD_COMM &&
                              sample->header.misc & PERF_RECORD_MISC_COMM_EXEC;
        __atomic_store_n(&ring->data_tail, ring->data_tail + sample->header.size, __ATOMIC_RELEASE);
    }
}

/* Users may lock only so much memory, so the ring shrinks until it is allowed. */
static void add_thread(struct sampler *sampler, pid_t thread)
{
    struct perf_event_attr wanted = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof wanted,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = SAMPLE_PERIOD,
        .sample_type =
            PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .comm = 1,
        .use_clockid = 1,
        .sample_regs_user = REGISTER_MASK,
        .sample_stack_user = STACK_BYTES,
        .clockid = CLOCK_MONOTONIC,
    };
    int fd = (int)syscall(SYS_perf_event_open, &wanted, thread, -1, -1, 0);
    for (size_t size = RING_BYTES; fd >= 0 && size > sizeof(struct sample); size /= 2) {
        void *ring =
            mmap(NULL, (size_t)getpagesize() + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        if (ring != MAP_FAILED) {
            sampler->rings[sampler->event_count] = ring;
            sampler->events[sampler->event_count++] = (struct pollfd){fd, POLLIN, 0};
            return;
        }
    }
    if (fd >= 0)
        close(fd);
}

static void add_new_threads(struct sampler *sampler, DIR *tasks)
{
    rewinddir(tasks);
    for (const struct dirent *entry;
         sampler->event_count < THREAD_LIMIT && (entry = readdir(tasks));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread && !(*pairs_at(&sampler->threads, (uint64_t)thread, 0))++)
            add_thread(sampler, thread);
    }
}

static void drain_all(struct sampler *sampler)
{
    sampler->has_fresh_modules = false;
    for (size_t i = sampler->event_count; i-- > 0;) {
        struct perf_event_mmap_page *ring = sampler->rings[i];
        drain(sampler, ring);
        if (!(sampler->events[i].revents & (POLLHUP | POLLERR)))
            continue;
        munmap(ring, ring->data_offset + ring->data_size);
        close(sampler->events[i].fd);
        sampler->events[i] = sampler->events[--sampler->event_count];
        sampler->rings[i] = sampler->rings[sampler->event_count];
    }
}

int sample_process(pid_t process, const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                             .find_debuginfo = find_nothing};
    static struct sampler sampler;
    char folder[32];
    snprintf(folder, sizeof folder, "/proc/%d/task", process);
    sampler.process = process;
    DIR *tasks = opendir(folder);
    if (!tasks)
        return 1;
    add_new_threads(&sampler, tasks);
    if (!sampler.event_count || !(sampler.dwfl = dwfl_begin(&callbacks)) ||
        !(sampler.out = fopen(path, "wx")))
        return 1;
    list_modules(&sampler);
    while (sampler.event_count && !sampler.has_execed && fflush(sampler.out) == 0) {
        if (poll(sampler.events, sampler.event_count, TICK_MS) < 0 && errno != EINTR)
            break;
        drain_all(&sampler);
        add_new_threads(&sampler, tasks);
    }
    fputs("e\n", sampler.out);
    return fclose(sampler.out) != 0;
}
#else
int sample_process(pid_t process, const char *path)
{
    (void)process, (void)path;
    return 1;
}
#endif
