/* The manual's table of keys is made from the table of actions. LAYUP_UPDATE_DOCS=1 rewrites it. */
#include "layup/base/file.h"
#include "support/testing.h"
#include "tui/actions/actions.h"

static void add_cell_text(struct buffer *out, struct text text)
{
    for (size_t i = 0; i < text.size; i++)
        buffer_printf(out, "%s%c", text.data[i] == '|' ? "\\" : "", text.data[i]);
}

static void write_action(struct buffer *out, const struct action *action)
{
    buffer_add_string(out, "|");
    for (struct text keys = text_of(action->keys); keys.size;) {
        buffer_add_string(out, " `");
        add_cell_text(out, text_split(&keys, ' '));
        buffer_add_string(out, "`");
    }
    buffer_printf(out, " | `:%s%s", action->name, action->usage ? " " : "");
    add_cell_text(out, text_of(action->usage));
    buffer_add_string(out, "` | ");
    add_cell_text(out, text_of(action->help));
    buffer_add_string(out, " |\n");
}

static void the_manual_lists_every_action(void **state)
{
    (void)state;
    struct buffer page = {0};
    buffer_add_string(&page,
                      "<!-- Written by tui_keys_test when LAYUP_UPDATE_DOCS=1. -->\n"
                      "# Keys and commands\n\n"
                      "These are the default keys of [the viewer](viewer.md); `?` shows those "
                      "in force. A command that has a key\nalso works without the words after "
                      "its name.\n");
    const char *group = "";
    size_t count = 0;
    for (size_t i = 0; action_at(i); i = action_next_by_group(i), count++) {
        if (strcmp(group, action_at(i)->group) != 0) {
            group = action_at(i)->group;
            buffer_printf(&page, "\n## %s\n\n| keys | command | does |\n|---|---|---|\n", group);
        }
        write_action(&page, action_at(i));
    }
    assert_int_equal(count, action_count());

    struct error err;
    const char *path = source_path("docs/keys.md");
    if (text_is(text_of(getenv("LAYUP_UPDATE_DOCS")), "1"))
        require_ok(file_save(path, buffer_text(&page), &err), &err);
    bool is_current = text_equal(file_content(path), buffer_text(&page));
    buffer_free(&page);
    if (!is_current)
        test_stop(__FILE__, __LINE__, "%s is out of date; run this with LAYUP_UPDATE_DOCS=1", path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_manual_lists_every_action)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
