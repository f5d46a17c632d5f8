/* Numbers the addresses that records name, and lists each in the process's file of calls as a
 * module and an offset. Modules come from /proc/self/maps, since the loader would take its locks.
 * Nothing here allocates. */
#include "writer.h"

#include "layup/record/stacks.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SLOT_BITS = 14, SLOT_COUNT = 1 << SLOT_BITS, MODULE_LIMIT = 256 };

/* A hash table that is at most half full, and read without the lock. */
static struct slot {
    _Atomic uintptr_t address;
    layup_place place;
} slots[SLOT_COUNT];

/* Those that hold a place, numbered from 1. */
static struct module {
    uintptr_t from, to;
    layup_place flags;
} modules[MODULE_LIMIT];

static uint32_t used_slots, place_count;
static _Atomic uint32_t module_count;
static atomic_bool has_failed;
static uint64_t file_size;
static char module_path[PATH_MAX], line[PATH_MAX + 128];

static struct slot *slot_of(uintptr_t address)
{
    for (uint64_t i = address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS);; i++) {
        struct slot *slot = &slots[i % SLOT_COUNT];
        uintptr_t there = atomic_load_explicit(&slot->address, memory_order_acquire);
        if (there == address || !there)
            return slot;
    }
}

layup_place layup_known_place(uintptr_t address)
{
    const struct slot *slot = slot_of(address);
    return slot->address == address ? slot->place : 0;
}

static bool append_line(void)
{
    struct rlimit limit;
    size_t size = strlen(line);
    file_size += size;
    bool fits = getrlimit(RLIMIT_FSIZE, &limit) != 0 || file_size <= limit.rlim_cur;
    int fd = fits ? open(layup_file_of_stacks(STACKS_CALLS_ENDING),
                         O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666)
                  : -1;
    has_failed = fd < 0 || write(fd, line, size) != (ssize_t)size;
    if (fd >= 0)
        close(fd);
    return !has_failed;
}

/* Takes in a line of the maps. A module runs from its mapping at offset 0 to the zeroed data after
 * its last. Returns false once `module` is whole and reaches beyond the address. */
static bool add_mapping(struct module *module, uintptr_t address, bool *has_ended)
{
    char *at = line;
    uintptr_t from = strtoull(at, &at, 16), to = strtoull(at + 1, &at, 16);
    bool is_first = strtoull(at + strlen(" r-xp "), &at, 16) == 0;
    const char *path = strchr(at, '/');
    bool is_same = path && strcmp(path, module_path) == 0;
    if (is_same || (!path && !strchr(at, '[') && from == module->to && !*has_ended)) {
        module->to = to;
        *has_ended = !path;
    } else if (module->to > address || from > address) {
        return false;
    } else if (path && is_first) {
        *module = (struct module){from, to, 0};
        *has_ended = false;
        snprintf(module_path, sizeof module_path, "%s", path);
    }
    return true;
}

static bool find_module(uintptr_t address, struct module *module)
{
    static char bytes[4096];
    int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool goes_on = true, has_ended = true;
    size_t size = 0;
    module_path[0] = '\0';
    for (ssize_t got; goes_on && (got = read(fd, bytes, sizeof bytes)) > 0;)
        for (ssize_t i = 0; goes_on && i < got; i++)
            if (bytes[i] == '\n') {
                line[size] = '\0';
                size = 0;
                goes_on = add_mapping(module, address, &has_ended);
            } else if (size + 1 < sizeof line) {
                line[size++] = bytes[i];
            }
    close(fd);
    return address >= module->from && address < module->to;
}

static uint32_t known_module(uintptr_t address)
{
    for (uint32_t i = module_count; i > 0; i--)
        if (address >= modules[i - 1].from && address < modules[i - 1].to)
            return i;
    return 0;
}

static uint32_t add_module(uintptr_t address)
{
    struct module module = {0};
    if (module_count == MODULE_LIMIT || !find_module(address, &module))
        return 0;
    const char *name = strrchr(module_path, '/');
    if (strstr(name, "/libmpi"))
        module.flags = LAYUP_PLACE_IN_MPI;
    else if (strstr(name, "/libgomp") || strstr(name, "/libomp") || strstr(name, "/libiomp"))
        module.flags = LAYUP_PLACE_IN_OPENMP;
    snprintf(line, sizeof line, "m %" PRIx64 " %s\n", module_stamp(module_path), module_path);
    if (!append_line())
        return 0;
    modules[module_count] = module;
    return ++module_count;
}

static void add_place(struct slot *slot, uintptr_t address)
{
    uint32_t module = known_module(address);
    module = module ? module : add_module(address);
    if (module) {
        snprintf(line, sizeof line, "f 0 %" PRIx32 " %" PRIxPTR "\n", module,
                 address - modules[module - 1].from);
        if (append_line())
            slot->place = ++place_count | modules[module - 1].flags;
    }
    atomic_store_explicit(&slot->address, address, memory_order_release);
    has_failed |= ++used_slots == SLOT_COUNT / 2;
}

layup_place layup_place_of(uintptr_t address, bool is_data)
{
    struct slot *slot = slot_of(address);
    if (slot->address == address)
        return slot->place;
    /* Data may be anywhere on the heap, so only the modules of known code are searched for it. */
    if (has_failed || !is_recording() || !layup_writer.block_count ||
        (is_data && !known_module(address)) || !layup_lock_soon())
        return 0;
    slot = slot_of(address);
    if (!slot->address && !has_failed)
        add_place(slot, address);
    layup_unlock();
    return layup_known_place(address);
}

void layup_places_forget(void)
{
    if (used_slots)
        memset(slots, 0, sizeof slots);
    file_size = used_slots = place_count = 0;
    module_count = 0;
    has_failed = false;
}
