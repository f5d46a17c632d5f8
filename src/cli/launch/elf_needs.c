#include "elf_needs.h"

#include "layup/base/file.h"

#include <fcntl.h>
#include <link.h>
#include <unistd.h>

enum { ENTRY_LIMIT = 1024 }; /* of the dynamic section; far above real programs' */

struct program {
    int fd;
    ElfW(Ehdr) header;
};

/* The first segment of a type; for PT_LOAD, the one that holds `address`. */
static bool find_segment(const struct program *program, uint32_t type, uint64_t address,
                         ElfW(Phdr) * segment)
{
    for (size_t i = 0; i < program->header.e_phnum; i++) {
        if (!read_fully_at(program->fd, segment, sizeof *segment,
                           program->header.e_phoff + i * sizeof *segment))
            return false;
        if (segment->p_type == type &&
            (type != PT_LOAD || address - segment->p_vaddr < segment->p_filesz))
            return true;
    }
    return false;
}

static void add_needs(const struct program *program, struct names *needs)
{
    ElfW(Phdr) segment;
    ElfW(Dyn) entries[ENTRY_LIMIT];
    if (!find_segment(program, PT_DYNAMIC, 0, &segment))
        return;
    size_t count = MIN(segment.p_filesz / sizeof *entries, ENTRY_LIMIT);
    if (!read_fully_at(program->fd, entries, count * sizeof *entries, segment.p_offset))
        return;
    uint64_t strings = 0;
    for (size_t i = 0; i < count; i++)
        if (entries[i].d_tag == DT_STRTAB)
            strings = entries[i].d_un.d_ptr;
    if (!find_segment(program, PT_LOAD, strings, &segment))
        return;
    strings += segment.p_offset - segment.p_vaddr;

    for (size_t i = 0; i < count; i++) {
        char name[512] = "";
        if (entries[i].d_tag == DT_NEEDED &&
            pread(program->fd, name, sizeof name - 1, (off_t)(strings + entries[i].d_un.d_val)) > 0)
            names_add(needs, text_of(name));
    }
}

void elf_needs(const char *path, struct names *needs)
{
    struct program program = {.fd = open(path, O_RDONLY | O_CLOEXEC)};
    if (program.fd < 0)
        return;
    if (read_fully_at(program.fd, &program.header, sizeof program.header, 0) &&
        memcmp(program.header.e_ident, ELFMAG, SELFMAG) == 0 &&
        program.header.e_phentsize == sizeof(ElfW(Phdr)))
        add_needs(&program, needs);
    close(program.fd);
}
