#include "symbols.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

struct nth_object {
    int left;
    char file[PATH_MAX];
};

static int copy_nth_name(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct nth_object *nth = context;
    if (nth->left-- > 0)
        return 0;
    snprintf(nth->file, sizeof nth->file, "%s", object->dlpi_name);
    return 1;
}

/* Returns a handle through which `name` is found. The names are copied out one by one, because the
 * loader must not be called while it lists them. */
static void *open_object_with(const char *name)
{
    for (int index = 0;; index++) {
        struct nth_object nth = {.left = index};
        if (!dl_iterate_phdr(copy_nth_name, &nth))
            return NULL;
        if (!nth.file[0] || strstr(nth.file, "liblayup-mpi-"))
            continue;
        void *object = dlopen(nth.file, RTLD_LAZY | RTLD_NOLOAD);
        if (object && dlsym(object, name))
            return object;
        if (object)
            dlclose(object);
    }
}

/* The handle is never closed, so that MPI stays loaded for as long as we point into it. Serial
 * stand-ins for MPI have no profiling names. */
static void *private_mpi(void)
{
    static void *object;
    static bool has_looked;
    if (!has_looked) {
        object = open_object_with("PMPI_Comm_rank");
        if (!object)
            object = open_object_with("MPI_Init");
        has_looked = true;
    }
    return object;
}

static void *find(void *scope, const char *name)
{
    void *address = dlsym(scope, name);
    if (!address && private_mpi())
        address = dlsym(private_mpi(), name);
    dlerror(); /* a miss is not for the program to find */
    return address;
}

function find_function(const char *name)
{
    void *address = find(RTLD_NEXT, name);
    function found;
    memcpy(&found, &address, sizeof found);
    return found;
}

/* Not the next one: where the program has a copy of a variable, MPI uses that. */
void *find_variable(const char *name)
{
    return find(RTLD_DEFAULT, name);
}

/* On entry, the range's `from` is the address to look for. */
static int widen_to_segment(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct code_range *range = context;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        uintptr_t from = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
        uintptr_t to = from + object->dlpi_phdr[i].p_memsz;
        if (object->dlpi_phdr[i].p_type == PT_LOAD && range->from >= from && range->from < to) {
            *range = (struct code_range){from, to, object->dlpi_name};
            return 1;
        }
    }
    return 0;
}

struct code_range code_around(function inside)
{
    struct code_range range = {.from = (uintptr_t)inside};
    return dl_iterate_phdr(widen_to_segment, &range) ? range : (struct code_range){0};
}
