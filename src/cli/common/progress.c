#include "progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_WIDTH = 20, WIDTH_FOR_BAR = 78, DEFAULT_WIDTH = 80 };
#define QUIET_TIME (NS_PER_SECOND / 5) /* a quicker import would only flicker */

static atomic_int shown_width;

static void write_share(double share, size_t width, struct buffer *out)
{
    share = CLAMP(share, 0.0, 1.0);
    if (width >= WIDTH_FOR_BAR) {
        buffer_add_byte(out, '[');
        for (int i = 0; i < BAR_WIDTH; i++)
            buffer_add_byte(out, i < (int)(share * BAR_WIDTH) ? '#' : '-');
        buffer_add_string(out, "] ");
    }
    buffer_printf(out, "%3d%%  ", (int)(share * 100));
}

static void write_reading(const struct import_progress *progress, size_t width, struct buffer *out)
{
    uint64_t done = progress->bytes_read, total = progress->bytes_total;
    if (total > 0)
        write_share((double)done / (double)total, width, out);
    buffer_add_string(out, format_size(done).text);
    if (total > 0)
        buffer_printf(out, " of %s", format_size(total).text);
    if (done == 0 || progress->elapsed <= 0)
        return;

    double rate = (double)done * (double)NS_PER_SECOND / (double)progress->elapsed;
    buffer_printf(out, "  %s/s", format_size((uint64_t)rate).text);
    if (total > done) {
        double left = (double)(total - done) / rate;
        if (left < 100)
            buffer_printf(out, "  %.0f s left", MAX(left, 1.0));
        else
            buffer_printf(out, "  %.0f min left", left / 60);
    }
}

void progress_describe(const struct import_progress *progress, size_t width, struct buffer *out)
{
    struct buffer line = {0};
    if (progress->indexed >= 0) {
        buffer_add_string(&line, "Indexing ");
        write_share(progress->indexed, width, &line);
        buffer_printf(&line, "%s read", format_size(progress->bytes_read).text);
    } else {
        buffer_add_string(&line, "Reading  ");
        write_reading(progress, width, &line);
    }
    buffer_add(out, buffer_string(&line), MIN(line.size, width - 1));
    buffer_free(&line);
}

static bool is_watched(void)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return isatty(STDERR_FILENO) && (foreground <= 0 || foreground == getpgrp());
}

/* Only carriage returns and spaces are used, which even TERM=dumb understands. */
void progress_show(const struct import_progress *progress)
{
    if (progress->elapsed < QUIET_TIME || !is_watched())
        return;
    struct winsize size = {0};
    bool has_size = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    int width = has_size ? size.ws_col : DEFAULT_WIDTH;
    struct buffer line = {0};
    progress_describe(progress, (size_t)width, &line);
    int covered = CLAMP((int)shown_width, (int)line.size, width - 1);
    fprintf(stderr, "\r%-*s", covered, buffer_string(&line));
    shown_width = covered;
    buffer_free(&line);
}

void progress_erase(void)
{
    int width = atomic_exchange(&shown_width, 0);
    if (width > 0) /* two more for an echoed ^C */
        fprintf(stderr, "\r%*s\r", width + (width + 2 < DEFAULT_WIDTH ? 2 : 0), "");
}
