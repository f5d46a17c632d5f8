/* The rules that class states, and how much each matched. */
#include "layup/analysis/classes.h"
#include "layup/analysis/context.h"
#include "layup/analysis/report.h"

static bool compute(const struct analysis_request *request, table_list *tables, struct error *err)
{
    static const char *const columns[] = {"class", "intervals", "from", NULL};
    const struct classes *classes = analysis_classes(request, err);
    struct table *table =
        classes ? report_table("rules", classes->rules.count, columns, err) : NULL;
    for (size_t i = 0; table && i < classes->rules.count; i++) {
        const struct class_rule *rule = &classes->rules.items[i];
        struct arena *arena = &table->arena;
        table->rows[i].text = arena_printf(&table->arena, "%s%s",
                                           rule->is_on_category ? "category:" : "", rule->pattern);
        *table_at(table, i, 0) =
            text_value(table, arena_printf(arena, "%s%s", rule->removes ? "not " : "",
                                           class_name(rule->class)));
        *table_at(table, i, 1) = count_value((int64_t)rule->intervals);
        *table_at(table, i, 2) =
            text_value(table, rule->line ? arena_printf(arena, "line %u", rule->line) : "built in");
    }
    if (table) {
        table_add_note(table, "Counts are for the whole run. Add rules in "
                              "$XDG_CONFIG_HOME/layup/rules, one a line: [not] CLASS PATTERN");
        for (struct text rest = buffer_text(&classes->problems); rest.size;) {
            struct text problem = text_split(&rest, '\n');
            table_add_note(table, "%.*s", TEXT_ARGS(problem));
        }
    }
    return table_list_add(tables, table);
}

const struct report rules_report = {
    "rules", "the name rules that class states, and what each matched", .compute = compute};
