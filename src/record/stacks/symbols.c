/* What a module's symbols and debug information say of an offset in it. */
#include "stacks.h"

#include <dwarf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct symbol {
    Dwarf_Addr from, to;
    const char *name;
};

struct module {
    Dwfl_Module *module;
    Dwarf_Addr start;
    char *name;
    struct symbol *symbols; /* by address; libdw's own search is linear */
    size_t symbol_count;

    /* The table of .eh_frame_hdr, which has the start of each function even after stripping. */
    const int32_t (*starts)[2];
    size_t start_count;
    Dwarf_Addr starts_base;
};

/* Of the names for one address, the plainest comes last. */
static int compare_symbols(const void *a, const void *b)
{
    const struct symbol *x = a, *y = b;
    if (x->from != y->from)
        return x->from < y->from ? -1 : 1;
    int order = (int)strspn(y->name, "_") - (int)strspn(x->name, "_");
    return order ? order : strcmp(y->name, x->name);
}

static void list_symbols(struct module *module)
{
    int count = dwfl_module_getsymtab(module->module);
    module->symbols = resize(NULL, count > 0 ? (size_t)count : 0, sizeof *module->symbols);
    for (int i = 0; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        GElf_Word section;
        const char *name =
            dwfl_module_getsym_info(module->module, i, &symbol, &address, &section, NULL, NULL);
        if (name && *name && symbol.st_size && section != SHN_UNDEF &&
            GELF_ST_TYPE(symbol.st_info) != STT_TLS)
            module->symbols[module->symbol_count++] =
                (struct symbol){address, address + symbol.st_size, name};
    }
    qsort(module->symbols, module->symbol_count, sizeof *module->symbols, compare_symbols);
}

static void list_starts(struct module *module)
{
    static const unsigned char usual[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                          DW_EH_PE_datarel | DW_EH_PE_sdata4};
    enum { HEAD_WORDS = 3 };
    Dwarf_Addr bias;
    Elf *elf = dwfl_module_getelf(module->module, &bias);
    GElf_Phdr segment;
    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++) {
        Elf_Data *data =
            segment.p_type == PT_GNU_EH_FRAME
                ? elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_WORD)
                : NULL;
        if (!data || data->d_size < HEAD_WORDS * sizeof(int32_t) ||
            memcmp(data->d_buf, usual, sizeof usual) != 0)
            continue;
        const uint32_t *words = data->d_buf;
        size_t room = (data->d_size / sizeof *words - HEAD_WORDS) / 2;
        module->starts = (const int32_t(*)[2])(words + HEAD_WORDS);
        module->start_count = words[2] < room ? words[2] : room;
        module->starts_base = segment.p_vaddr + bias;
    }
}

struct module *module_open(const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo};
    Dwfl *dwfl = dwfl_begin(&callbacks);
    Dwfl_Module *opened = dwfl ? dwfl_report_elf(dwfl, path, path, -1, 0, true) : NULL;
    if (!opened || dwfl_report_end(dwfl, NULL, NULL) != 0)
        return NULL;
    struct module *module = resize(NULL, 1, sizeof *module);
    *module = (struct module){.module = opened, .name = strdup(basename(path))};
    dwfl_module_info(opened, NULL, &module->start, NULL, NULL, NULL, NULL, NULL);
    list_symbols(module);
    list_starts(module);
    return module;
}

static void write_field(const char *text, FILE *out)
{
    fprintf(out, "\t%.*s", (int)strcspn(text, "\t\n"), text);
}

static void write_symbol(const struct module *module, Dwarf_Addr address, FILE *out)
{
    size_t low = 0;
    for (size_t high = module->symbol_count, middle; middle = (low + high) / 2, low < high;)
        module->symbols[middle].from <= address ? (low = middle + 1) : (high = middle);
    if (low && address < module->symbols[low - 1].to) {
        write_field(module->symbols[low - 1].name, out);
        return;
    }
    low = 0;
    int64_t offset = (int64_t)(address - module->starts_base);
    for (size_t high = module->start_count, middle; middle = (low + high) / 2, low < high;)
        module->starts[middle][0] <= offset ? (low = middle + 1) : (high = middle);
    write_field(module->name && low && offset < 0 ? module->name : "", out);
    if (low && offset < 0) /* the table lies after the code, and before the data */
        fprintf(out, "+0x%" PRIx64,
                module->starts_base + (Dwarf_Addr)module->starts[low - 1][0] - module->start);
}

/* clang writes no index of addresses. */
static Dwarf_Die *unit_at(const struct module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module->module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) == 1)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module->module, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) == 1)
            break;
    return unit;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : 0;
}

static bool is_systems(const char *file)
{
    return file && strncmp(file, "/usr/", strlen("/usr/")) == 0 && strstr(file, "/include/");
}

/* What is inlined from the system's headers, such as std::mutex, counts as its caller's code. */
void module_describe(struct module *module, uint64_t offset, FILE *out)
{
    Dwarf_Addr address = module->start + offset, bias = 0;
    Dwarf_Die *unit = unit_at(module, address, &bias), *innermost = NULL, *scopes = NULL;
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    const char *file = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
    int number = 0, count = 0, first = 0;
    if (line)
        dwarf_lineno(line, &number);
    if (unit && dwarf_getscopes(unit, address - bias, &innermost) > 0)
        count = dwarf_getscopes_die(innermost, &scopes);
    for (Dwarf_Files *files; first < count && is_systems(file); first++)
        if (dwarf_tag(&scopes[first]) == DW_TAG_inlined_subroutine &&
            dwarf_getsrcfiles(unit, &files, NULL) == 0) {
            file = dwarf_filesrc(files, number_of(&scopes[first], DW_AT_call_file), NULL, NULL);
            number = (int)number_of(&scopes[first], DW_AT_call_line);
        }
    write_field(file && number ? basename(file) : "", out);
    if (file && number)
        fprintf(out, ":%d", number);
    write_symbol(module, address, out);
    while (count-- > first) {
        Dwarf_Attribute attribute;
        const char *name =
            dwarf_formstring(dwarf_attr_integrate(&scopes[count], DW_AT_linkage_name, &attribute));
        name = name ? name : dwarf_diename(&scopes[count]);
        if (name && dwarf_tag(&scopes[count]) == DW_TAG_inlined_subroutine)
            write_field(name, out);
    }
    free(innermost);
    free(scopes);
}
