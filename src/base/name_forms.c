#include "name_forms.h"

#include "layup/base/array.h"
#include "layup/base/buffer.h"

enum { READ_LIMIT = 2048, SHORTEST_TELLING_WORD = 6 };

/* From the C++ runtime, whose header is not C. */
char *demangle(const char *name, char *buffer, size_t *size, int *status) __asm__("__cxa_demangle");

bool is_word_byte(char byte)
{
    return is_digit(byte) || byte == '_' || (byte & 0x80) ||
           ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

/* Without the return type and the parameters. */
static struct text function_of(struct text name)
{
    size_t start = 0;
    int depth = 0;
    for (size_t at = 0; at < name.size; at++) {
        char c = name.data[at];
        bool follows_name = at > 0 && (is_word_byte(name.data[at - 1]) || name.data[at - 1] == '>');
        if (c == '(' && depth == 0 && follows_name)
            return (struct text){name.data + start, at - start};
        depth += (c == '<' || c == '(') - (depth > 0 && (c == '>' || c == ')'));
        if (c == ' ' && depth == 0 && !memchr(name.data, ':', at) && !memchr(name.data, '<', at))
            start = at + 1;
    }
    return text_starts(name, "void ") ? text_after(name, strlen("void ")) : name;
}

static void add_unqualified(struct text name, struct buffer *out)
{
    static const char anonymous[] = "(anonymous namespace)::";
    while (name.size) {
        size_t size = 0;
        while (size < name.size && is_word_byte(name.data[size]))
            size++;
        if (text_starts(name, anonymous)) {
            size = strlen(anonymous);
        } else if (size && text_starts(text_after(name, size), "::")) {
            size += 2;
        } else {
            size = MAX(size, 1);
            if (name.data[0] != ' ' || (out->size && is_word_byte(out->data[out->size - 1])))
                buffer_add(out, name.data, size);
        }
        name = text_after(name, size);
    }
}

/* Not "tile(1, 2)" or "solve(fine)", whose brackets hold what tells them apart. */
static bool is_cpp(struct text name)
{
    const char *parameters = text_find(name, "(");
    return text_find(name, "::") || text_starts(name, "void ") ||
           (parameters && text_ends(name, ")") && strpbrk(parameters, "*&"));
}

/* Among template arguments, the innermost functor says what is done. Failing that, plain types and
 * numbers are short, so the longest word does. */
static struct text telling_word(struct text arguments, bool *is_functor)
{
    struct text best = TEXT("");
    while (arguments.size) {
        struct text word = {arguments.data, 0};
        while (word.size < arguments.size && is_word_byte(word.data[word.size]))
            word.size++;
        bool names_work = text_find(word, "unctor") || text_find(word, "_cuda") ||
                          text_ends(word, "Ops") || text_ends(word, "Op");
        if (names_work || (!*is_functor && word.size > best.size))
            best = word;
        *is_functor |= names_work;
        arguments = text_after(arguments, word.size + 1);
    }
    return best;
}

/* A library's, such as "MPI_", or the "cuda" of "cudaMalloc". */
static size_t prefix_size(struct text name)
{
    enum { SHORTEST_PREFIX = 3, LONGEST_PREFIX = 5 };
    size_t size = 0;
    while (size < name.size && name.data[size] >= 'A' && name.data[size] <= 'Z')
        size++;
    if (size >= SHORTEST_PREFIX && size <= LONGEST_PREFIX && size + 1 < name.size &&
        name.data[size] == '_' && name.data[size + 1] > '9')
        return size + 1;
    if (text_starts(name, "gloo:") || text_starts(name, "nccl:"))
        return strlen("gloo:");
    size = text_starts(name, "cuda")  ? strlen("cuda")
           : text_starts(name, "hip") ? strlen("hip")
                                      : 0;
    return size < name.size && name.data[size] >= 'A' && name.data[size] <= 'Z' ? size : 0;
}

static void add(struct name_forms *forms, struct text form)
{
    if (form.size && form.size < forms->items[forms->count - 1].size &&
        forms->count < NAME_FORM_LIMIT)
        forms->core = forms->items[forms->count++] = form;
}

static void add_cpp_forms(struct name_forms *forms, struct arena *arena)
{
    add(forms, function_of(forms->core));
    struct buffer bare = {0};
    add_unqualified(forms->core, &bare);
    add(forms, text_of(arena_copy(arena, buffer_text(&bare))));
    buffer_free(&bare);

    bool is_functor = false;
    struct text arguments = forms->core, base = text_split(&arguments, '<');
    struct text word = telling_word(arguments, &is_functor);
    if (word.size >= SHORTEST_TELLING_WORD)
        add(forms, text_of(arena_printf(arena, "%.*s<%.*s>", TEXT_ARGS(base), TEXT_ARGS(word))));
    add(forms, is_functor ? word : base);
}

/* Python's frames are "file.py(12): name" and "<built-in method name of ...>", and PyTorch's
 * threads "thread 12 (name)". */
static struct text python_function(struct text name)
{
    const char *colon = text_find(name, "): ");
    if (colon)
        return text_after(name, (size_t)(colon - name.data) + strlen("): "));
    if (text_starts(name, "thread ") && text_ends(name, ")")) {
        text_split(&name, '(');
        return (struct text){name.data, name.size - (name.size > 0)};
    }
    if (text_starts(name, "nn.Module: "))
        return text_after(name, strlen("nn.Module: "));
    if (!text_starts(name, "<built-in "))
        return TEXT("");
    text_split(&name, ' ');
    text_split(&name, ' ');
    name = text_split(&name, ' ');
    return text_split(&name, '>');
}

struct name_forms name_forms_of(const char *name, struct arena *arena)
{
    struct text whole = text_of(name);
    bool is_estimate = name[0] == '~';
    char *plain = text_starts(text_after(whole, is_estimate), "_Z") && whole.size <= READ_LIMIT / 2
                      ? demangle(name + is_estimate, NULL, NULL, NULL)
                      : NULL;
    if (plain)
        whole = text_of(arena_printf(arena, "%s%s", is_estimate ? "~" : "", plain));
    free(plain);

    struct name_forms forms = {{whole}, 1, {whole.data, strnlen(whole.data, READ_LIMIT)}};
    if (python_function(forms.core).size)
        add(&forms, python_function(forms.core));
    else if (is_cpp(forms.core))
        add_cpp_forms(&forms, arena);
    add(&forms, text_after(forms.core, prefix_size(forms.core)));
    return forms;
}
