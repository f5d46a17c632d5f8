#include "layup/tui/key_list.h"

#include "actions.h"

void key_list_visit(key_visitor *visit, void *context)
{
    static const struct key_entry gestures[] = {
        {"Mouse", "wheel", .help = "Zoom; scroll on labels and panes"},
        {"Mouse", "drag", .help = "Pan; on the axis, select a range"},
        {"Mouse", "click", .help = "Choose a place, tab or heading"},
    };
    for (size_t i = 0; action_at(i); i = action_next_by_group(i)) {
        const struct action *action = action_at(i);
        visit(context, &(struct key_entry){action->group, action->keys, action->name, action->usage,
                                           action->help});
    }
    for (size_t i = 0; i < COUNT_OF(gestures); i++)
        visit(context, &gestures[i]);
}
