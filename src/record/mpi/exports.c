#include "exports.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

// NOLINTBEGIN(performance-no-int-to-ptr): ELF tables hold addresses as numbers

struct withdrawal {
    int memory; /* /proc/self/mem, through which read-only pages can be written */
    bool (*is_missing)(const char *name);
    uintptr_t *addresses;
    size_t count;
};

static uintptr_t dynamic_value(const ElfW(Dyn) * entry, ElfW(Sxword) tag)
{
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* The loader adds the object's base to these, unless the dynamic section is read-only. */
static const void *dynamic_table(const ElfW(Dyn) * entries, ElfW(Sxword) tag, uintptr_t base)
{
    uintptr_t address = dynamic_value(entries, tag);
    return (const void *)(address && address < base ? base + address : address);
}

static bool clear_word(const struct withdrawal *withdrawal, const void *word)
{
    static const uintptr_t zero;
    return pwrite(withdrawal->memory, &zero, sizeof zero, (off_t)(uintptr_t)word) == sizeof zero;
}

static void clear_if_withdrawn(const struct withdrawal *withdrawal, const uintptr_t *reference)
{
    for (size_t i = 0; i < withdrawal->count; i++)
        if (*reference == withdrawal->addresses[i] && clear_word(withdrawal, reference))
            return;
}

static int clear_weak_references(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    uintptr_t base = object->dlpi_addr;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        if (object->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const ElfW(Dyn) *entries = (const void *)(base + object->dlpi_phdr[i].p_vaddr);
        const ElfW(Sym) *symbols = dynamic_table(entries, DT_SYMTAB, base);
        const ElfW(Rela) *relocations = dynamic_table(entries, DT_RELA, base);
        size_t count = dynamic_value(entries, DT_RELASZ) / sizeof *relocations;
        for (size_t k = dynamic_value(entries, DT_RELACOUNT); k < count; k++) {
            const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[k].r_info)];
            if (ELF64_ST_BIND(symbol->st_info) == STB_WEAK && symbol->st_shndx == SHN_UNDEF)
                clear_if_withdrawn(context, (const uintptr_t *)(base + relocations[k].r_offset));
        }
    }
    return 0;
}

/* The loader passes over a symbol whose value is 0. */
static void hide_own_symbols(struct withdrawal *withdrawal, const struct link_map *own)
{
    const ElfW(Sym) *symbols = dynamic_table(own->l_ld, DT_SYMTAB, own->l_addr);
    const char *names = dynamic_table(own->l_ld, DT_STRTAB, own->l_addr);
    const uint32_t *hash = dynamic_table(own->l_ld, DT_HASH, own->l_addr);
    uint32_t count = hash[1];
    withdrawal->addresses = calloc(count, sizeof *withdrawal->addresses);
    for (uint32_t i = 0; withdrawal->addresses && i < count; i++) {
        if (symbols[i].st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbols[i].st_info) != STT_FUNC ||
            ELF64_ST_BIND(symbols[i].st_info) != STB_GLOBAL ||
            !withdrawal->is_missing(names + symbols[i].st_name))
            continue;
        withdrawal->addresses[withdrawal->count++] = own->l_addr + symbols[i].st_value;
        clear_word(withdrawal, &symbols[i].st_value);
    }
}

void exports_withdraw_missing(bool (*is_missing)(const char *name))
{
    static char inside;
    Dl_info ignored;
    struct link_map *own;
    struct withdrawal withdrawal = {.memory = open("/proc/self/mem", O_WRONLY | O_CLOEXEC),
                                    .is_missing = is_missing};
    if (withdrawal.memory < 0)
        return;
    if (dladdr1(&inside, &ignored, (void **)&own, RTLD_DL_LINKMAP))
        hide_own_symbols(&withdrawal, own);
    dl_iterate_phdr(clear_weak_references, &withdrawal);
    free(withdrawal.addresses);
    close(withdrawal.memory);
}
// NOLINTEND(performance-no-int-to-ptr)
