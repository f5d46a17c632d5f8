#include "pace.h"

#include "layup/base/array.h"
#include "layup/base/number.h"

#include <poll.h>
#include <sys/ioctl.h>

enum { MANY_CELLS = 300, NS_PER_MS = 1000000 };
enum { FIRST_ANSWER_MS = 400, ANSWER_MS = 5000 }; /* after these, an answer is given up */

static bool is_answered(const struct pace *pace)
{
    return keyboard_answers(pace->keyboard) >= pace->questions;
}

static int ms_to_wait(const struct pace *pace)
{
    int64_t limit = keyboard_answers(pace->keyboard) ? ANSWER_MS : FIRST_ANSWER_MS;
    int64_t left = limit - (monotonic_ns() - pace->asked_at) / NS_PER_MS;
    return is_answered(pace) ? 0 : (int)MAX(left, 0);
}

void pace_note_frame(struct pace *pace, const struct grid *before, const struct grid *now)
{
    bool is_resized = before->width != now->width || before->height != now->height;
    for (int i = 0; i < now->width * now->height; i++)
        pace->changed_cells += is_resized ||
                               before->cells[i].character != now->cells[i].character ||
                               !style_equal(before->cells[i].style, now->cells[i].style);
}

void pace_ask_if_due(struct pace *pace)
{
    if (!is_answered(pace) || (pace->questions && pace->changed_cells < MANY_CELLS))
        return;
    terminal_ask_status(pace->terminal);
    pace->questions = keyboard_answers(pace->keyboard) + 1;
    pace->asked_at = monotonic_ns();
    pace->changed_cells = 0;
}

/* A frame that is drawn while keys wait is stale before it shows. */
bool pace_holds_frames(const struct pace *pace)
{
    if (keyboard_answers(pace->keyboard) && ms_to_wait(pace))
        return true;
    struct pollfd terminal = {terminal_descriptor(pace->terminal), POLLIN | POLLOUT, 0};
    int unsent = 0;
    if (poll(&terminal, 1, 0) >= 0 && terminal.revents != POLLOUT)
        return true;
    return ioctl(terminal.fd, TIOCOUTQ, &unsent) == 0 && unsent > 0;
}

void pace_drain(struct pace *pace)
{
    struct pollfd terminal = {terminal_descriptor(pace->terminal), POLLIN, 0};
    for (int wait; (wait = ms_to_wait(pace)) > 0;) {
        struct key dropped;
        if (!keyboard_next(pace->keyboard, &dropped) && !is_answered(pace) &&
            poll(&terminal, 1, wait) > 0 && !keyboard_read(pace->keyboard, terminal.fd))
            return;
    }
}
