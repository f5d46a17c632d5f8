#include "cache.h"

#include "layup/base/buffer.h"
#include "layup/base/file.h"

#include <elf.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>

char *cache_folder(struct error *err)
{
    const char *chosen = getenv("LAYUP_CACHE_DIR");
    char *folder =
        chosen && chosen[0] ? strdup(chosen) : folder_for_user("XDG_CACHE_HOME", ".cache");
    if (!folder) {
        fail(err, "there is no folder for the cache; set LAYUP_CACHE_DIR");
        return NULL;
    }
    if (folder_make(folder, err))
        return folder;
    free(folder);
    return NULL;
}

/* The linker's notes hold a hash of the program, so a mended reader never sees an old cache. */
static int add_build_notes(struct dl_phdr_info *program, size_t size, void *key)
{
    (void)size;
    for (size_t i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
            buffer_add(key, (const void *)(program->dlpi_addr + segment->p_vaddr),
                       segment->p_memsz);
    }
    return 1; /* the first object is the program itself */
}

char *cache_path(const char *folder, const struct inputs *inputs,
                 const struct read_options *options)
{
    struct buffer key = {0};
    dl_iterate_phdr(add_build_notes, &key);
    buffer_printf(&key, "%s\n%s\n%s\n%d %d %" PRId64 " %" PRId64 "\n", LAYUP_VERSION,
                  text_of(options->format).data, text_of(options->columns).data, options->connected,
                  options->unit.shift, options->unit.multiplier, options->unit.divisor);
    for (size_t i = 0; i < inputs->files.count; i++)
        buffer_printf(&key, "%s\n%d %" PRIx64 "\n", inputs->files.items[i].path,
                      inputs->files.items[i].is_found, inputs->files.items[i].identity);

    char name[64];
    snprintf(name, sizeof name, "%016" PRIx64 "%016" PRIx64 ".cache",
             text_hash(buffer_text(&key), 1), text_hash(buffer_text(&key), 2));
    char *path = key.failed ? NULL : path_join(folder, name);
    buffer_free(&key);
    return path;
}
