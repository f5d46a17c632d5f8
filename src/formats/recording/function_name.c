#include "stacks.h"

#include "layup/base/buffer.h"

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): of the C++ ABI
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

/* Leaves out the return type, and all within brackets. */
static void add_bare_name(struct buffer *out, const char *name)
{
    int depth = 0;
    for (const char *at = name; *at; at++) {
        if (depth == 0 && text_starts(text_of(at), "operator")) {
            size_t size = strlen("operator");
            size += text_starts(text_of(at + size), "()") ? 2 : strcspn(at + size, "(");
            buffer_add(out, at, size);
            at += size - 1;
        } else if (strchr("<([", *at)) {
            depth++;
        } else if (strchr(">)]", *at)) {
            depth -= depth > 0;
        } else if (depth == 0 && text_starts(text_of(at), " const")) {
            at += strlen(" const") - 1;
        } else if (depth == 0 && *at == ' ' && at[1] != '&') {
            buffer_clear(out);
        } else if (depth == 0 && !strchr(" &", *at) &&
                   (*at != ':' || (out->size && !text_ends(buffer_text(out), "::")))) {
            buffer_add_byte(out, *at); /* an anonymous namespace leaves colons behind */
        }
    }
}

const char *plain_function_name(struct text symbol, struct arena *arena)
{
    static const char critical[] = ".gomp_critical_user_";
    if (text_find(symbol, "+0x"))
        return arena_copy(arena, symbol);
    if (text_starts(symbol, critical))
        symbol = text_after(symbol, strlen(critical));
    const char *whole = arena_copy(arena, symbol), *region = strstr(whole, "._omp_fn.");
    const char *stem = arena_copy(arena, (struct text){whole, strcspn(whole, ".@")});
    if (!*stem)
        return whole;

    struct buffer name = {0};
    char *demangled = text_starts(symbol, "_Z") ? __cxa_demangle(stem, NULL, NULL, NULL) : NULL;
    const char *member = text_starts(symbol, "__") ? strstr(stem + 2, "_MOD_") : NULL;
    if (demangled)
        add_bare_name(&name, demangled);
    else if (member) /* of a Fortran module */
        buffer_printf(&name, "%.*s::%s", (int)(member - stem - 2), stem + 2,
                      member + strlen("_MOD_"));
    if (!name.size)
        buffer_add_string(&name, stem);
    if (region)
        buffer_printf(&name, "._omp_fn.%ld", strtol(region + strlen("._omp_fn."), NULL, 10));
    const char *plain = arena_copy(arena, buffer_text(&name));
    buffer_free(&name);
    free(demangled);
    return plain;
}
