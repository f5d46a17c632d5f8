/* Keeps frames from piling up on a slow link. A pty does not say how much is still on its way, so
 * after much has changed the terminal is asked for its status, and the next frame waits for the
 * answer. One that has never answered is asked once, and not waited for. */
#ifndef LAYUP_TUI_PACE_H
#define LAYUP_TUI_PACE_H
#include "keyboard.h"
#include "terminal.h"

struct pace {
    struct terminal *terminal;
    struct keyboard *keyboard;
    uint64_t questions;
    int64_t asked_at;
    size_t changed_cells; /* since the last question */
};

void pace_note_frame(struct pace *pace, const struct grid *before, const struct grid *now);
void pace_ask_if_due(struct pace *pace);
bool pace_holds_frames(const struct pace *pace);

/* Waits for an answer that is on its way, or else the shell would get it. Drops keys meanwhile. */
void pace_drain(struct pace *pace);
#endif
