/* Keeps frames from piling up on a slow link. A pty does not say how much is still on its way, so
 * after much has changed the terminal is asked for its status, and the next frame waits for the
 * answer. One that has never answered is asked once, and not waited for. */
#ifndef LAYUP_TUI_TERM_FLOW_CONTROL_H
#define LAYUP_TUI_TERM_FLOW_CONTROL_H
#include "keyboard.h"
#include "terminal.h"

struct flow_control {
    struct terminal *terminal;
    struct keyboard *keyboard;
    uint64_t questions;
    int64_t asked_at;
    size_t changed_cells; /* since the last question */
};

void flow_control_note_frame(struct flow_control *flow, int changed_cells);
void flow_control_ask_if_due(struct flow_control *flow);
bool flow_control_holds_frames(const struct flow_control *flow);

/* Waits for an answer that is on its way, or else the shell would get it. Drops keys meanwhile. */
void flow_control_drain(struct flow_control *flow);
#endif
