#include "flow_control.h"

#include "layup/base/array.h"
#include "layup/base/number.h"

#include <poll.h>
#include <sys/ioctl.h>

enum { MANY_CELLS = 300 };
enum { FIRST_ANSWER_MS = 400, ANSWER_MS = 5000 }; /* after these, an answer is given up */

static bool is_answered(const struct flow_control *flow)
{
    return keyboard_answers(flow->keyboard) >= flow->questions;
}

static int ms_to_wait(const struct flow_control *flow)
{
    int64_t limit = keyboard_answers(flow->keyboard) ? ANSWER_MS : FIRST_ANSWER_MS;
    int64_t left = limit - (monotonic_ns() - flow->asked_at) / NS_PER_MS;
    return is_answered(flow) ? 0 : (int)MAX(left, 0);
}

void flow_control_note_frame(struct flow_control *flow, int changed_cells)
{
    flow->changed_cells += (size_t)changed_cells;
}

void flow_control_ask_if_due(struct flow_control *flow)
{
    if (!is_answered(flow) || (flow->questions && flow->changed_cells < MANY_CELLS))
        return;
    terminal_ask_status(flow->terminal);
    flow->questions = keyboard_answers(flow->keyboard) + 1;
    flow->asked_at = monotonic_ns();
    flow->changed_cells = 0;
}

/* A frame that is drawn while keys wait is stale before it shows. */
bool flow_control_holds_frames(const struct flow_control *flow)
{
    if (keyboard_answers(flow->keyboard) && ms_to_wait(flow))
        return true;
    struct pollfd terminal = {terminal_descriptor(flow->terminal), POLLIN | POLLOUT, 0};
    int unsent = 0;
    if (poll(&terminal, 1, 0) >= 0 && terminal.revents != POLLOUT)
        return true;
    return ioctl(terminal.fd, TIOCOUTQ, &unsent) == 0 && unsent > 0;
}

void flow_control_drain(struct flow_control *flow)
{
    struct pollfd terminal = {terminal_descriptor(flow->terminal), POLLIN, 0};
    for (int wait; (wait = ms_to_wait(flow)) > 0;) {
        struct key dropped;
        if (!keyboard_next(flow->keyboard, &dropped) && !is_answered(flow) &&
            poll(&terminal, 1, wait) > 0 && !keyboard_read(flow->keyboard, terminal.fd))
            return;
    }
}
