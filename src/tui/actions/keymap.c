#include "keymap.h"

#include "layup/base/arena.h"
#include "layup/base/array.h"

#include <stdio.h>

struct binding {
    const char *key, *words;
    const struct action *action; /* NULL if it was unbound */
};

static ARRAY(struct binding) bindings;
static struct arena strings;

static struct binding *binding_of(struct text key)
{
    for (size_t i = 0; i < bindings.count; i++)
        if (text_is(key, bindings.items[i].key))
            return &bindings.items[i];
    return NULL;
}

const struct action *keymap_action(const char *key)
{
    const struct binding *binding = binding_of(text_of(key));
    if (binding)
        return binding->action;
    for (size_t i = 0; action_at(i); i++)
        for (struct text keys = text_of(action_at(i)->keys); keys.size;)
            if (text_is(text_split(&keys, ' '), key))
                return action_at(i);
    return NULL;
}

const char *keymap_words(const char *key)
{
    const struct binding *binding = binding_of(text_of(key));
    return binding ? binding->words : "";
}

static void append_key(char *list, size_t capacity, struct text key)
{
    size_t size = strlen(list);
    if (size + 1 + key.size < capacity)
        snprintf(list + size, capacity - size, "%s%.*s", size ? " " : "", TEXT_ARGS(key));
}

const char *keymap_keys(const struct action *action)
{
    static char list[128];
    list[0] = 0;
    for (size_t i = 0; i < bindings.count; i++)
        if (bindings.items[i].action == action)
            append_key(list, sizeof list, text_of(bindings.items[i].key));
    for (struct text keys = text_of(action->keys); keys.size;) {
        struct text key = text_split(&keys, ' ');
        if (!binding_of(key))
            append_key(list, sizeof list, key);
    }
    return list;
}

static bool check_command(const struct binding *binding, const char *name, struct error *err)
{
    const struct action *action = binding->action;
    if (!action)
        return fail(err, "there is no action '%s'; Tab at the : prompt lists them", name);
    if (*binding->words && !action->run_with)
        return fail(err, "'%s' takes no words", name);
    if (!*binding->words && !action->run)
        return fail(err, "write %s %s", name, action->usage);
    return true;
}

bool keymap_bind(const char *key, const char *command, struct error *err)
{
    struct text words = text_of(command);
    const char *name = arena_copy(&strings, text_split(&words, ' '));
    struct binding binding = {arena_copy(&strings, text_of(key)),
                              arena_copy(&strings, text_trim(words)), NULL};
    if (!keyboard_has_key(key))
        return fail(err, "there is no key '%s'; write one such as x, Ctrl-x, F5, Space or PgUp",
                    key);
    if (strcmp(key, "Ctrl-c") == 0)
        return fail(err, "Ctrl-c always quits");
    binding.action = action_named(name);
    if (*name && !check_command(&binding, name, err))
        return false;

    struct binding *earlier = binding_of(text_of(key));
    if (earlier)
        *earlier = binding;
    if (!earlier)
        ARRAY_PUSH(&bindings, binding);
    return true;
}

void keymap_reset(void)
{
    free(bindings.items);
    memset(&bindings, 0, sizeof bindings);
    arena_free(&strings);
}
