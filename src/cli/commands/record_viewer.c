#include "record_viewer.h"

#include "cli/common/console.h"
#include "cli/launch/installation.h"
#include "commands.h"
#include "layup/base/file.h"
#include "layup/tui/viewer.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_pipe(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

/* A viewer in the background would be stopped, and the job with it. What reads a pipe may well
 * write over the screen. */
static bool has_terminal_to_itself(void)
{
    int tty = open("/dev/tty", O_RDWR | O_CLOEXEC);
    if (tty < 0)
        return false;
    bool is_in_front = tcgetpgrp(tty) == getpgrp();
    close(tty);
    return is_in_front && (isatty(STDOUT_FILENO) || isatty(STDERR_FILENO)) &&
           !is_pipe(STDOUT_FILENO) && !is_pipe(STDERR_FILENO);
}

/* In a folder of its own, where it is not taken for a trace. */
static bool open_log(struct record_viewer *viewer, const char *folder, struct arena *arena)
{
    viewer->log_folder =
        arena_printf(arena, "%s%slog", folder, text_ends(text_of(folder), "/") ? "" : "/");
    mkdir(viewer->log_folder, 0777);
    viewer->log_path = arena_printf(arena, "%s/output.txt", viewer->log_folder);
    for (unsigned number = 2;; number++) {
        viewer->log =
            open(viewer->log_path, O_RDWR | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (viewer->log >= 0 || errno != EEXIST)
            return viewer->log >= 0;
        viewer->log_path = arena_printf(arena, "%s/output-%u.txt", viewer->log_folder, number);
    }
}

static _Noreturn void view(const char *folder, int news, struct arena *arena)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    installation_supply_locale();
    const char *path = folder[0] == '-' ? arena_printf(arena, "./%s", folder) : folder;
    struct options options = {.digits = -1, .follow = true, .paths = {.items = &path, .count = 1}};
    struct error err;
    if (!view_job(&options, news, &err) && err.kind != ERROR_CANCELLED)
        console_error(err.message);
    struct pollfd end = {news, 0, 0};
    if (poll(&end, 1, 0) == 0)
        console_error(tcgetpgrp(STDERR_FILENO) == getpgrp()
                          ? "the command runs on, and is recorded; Ctrl-C stops it"
                          : "the command runs on, and is recorded");
    _exit(0);
}

static void drop_log(struct record_viewer *viewer)
{
    close(viewer->log);
    unlink(viewer->log_path);
    rmdir(viewer->log_folder);
    viewer->log = -1;
}

struct record_viewer record_viewer_start(const char *folder, struct arena *arena)
{
    struct record_viewer viewer = NO_RECORD_VIEWER;
    if (!has_terminal_to_itself()) {
        console_warning("--view needs a terminal to itself, so the command is only recorded");
        return viewer;
    }
    if (!open_log(&viewer, folder, arena) || pipe2(viewer.news, O_CLOEXEC) != 0 ||
        (viewer.pid = fork()) < 0) {
        console_warning("--view: %s, so the command is only recorded", strerror(errno));
        if (viewer.log >= 0)
            drop_log(&viewer);
        return NO_RECORD_VIEWER;
    }
    if (viewer.pid == 0) {
        close(viewer.news[1]);
        view(folder, viewer.news[0], arena);
    }

    struct viewer_news news = {.state = "job running"};
    snprintf(news.text, sizeof news.text, "q leaves the job running; its output is in %s",
             viewer.log_path);
    write_fully(viewer.news[1], &news, sizeof news);
    console_error(arena_printf(arena, "the command's output goes to %s", viewer.log_path));
    return viewer;
}

static void show_end_of_log(int log, off_t size)
{
    enum { MOST_LINES = 20 };
    char bytes[4096];
    off_t from = MAX(size - (off_t)sizeof bytes, 0);
    ssize_t end = pread(log, bytes, sizeof bytes, from), start = end;
    if (end <= 0)
        return;
    for (int lines = 0;
         start > 0 && lines<MOST_LINES; lines += start> 0 && bytes[start - 1] == '\n')
        start--;
    write_fully(STDERR_FILENO, bytes + start, (size_t)(end - start));
    if (bytes[end - 1] != '\n')
        write_fully(STDERR_FILENO, "\n", 1);
}

void record_viewer_finish(struct record_viewer *viewer, struct child_end end, const char *summary,
                          bool has_recording)
{
    if (!viewer->pid)
        return;
    struct viewer_news news = {.state = "job done", .is_failure = end.status != 0};
    if (end.status)
        snprintf(news.state, sizeof news.state, "job %s (%s %d)",
                 end.was_stopped ? "stopped" : "failed", end.signal ? "signal" : "exit",
                 end.signal ? end.signal : end.status);
    snprintf(news.text, sizeof news.text, "%s", summary);
    write_fully(viewer->news[1], &news, sizeof news);
    close(viewer->news[1]);
    if (end.is_ending_asked || !has_recording)
        kill(viewer->pid, SIGTERM);
    child_await(viewer->pid);
    close(viewer->news[0]);

    off_t size = lseek(viewer->log, 0, SEEK_END);
    if (size == 0) {
        drop_log(viewer);
        return;
    }
    if (end.status || !has_recording)
        show_end_of_log(viewer->log, size);
    struct buffer line = {0};
    buffer_printf(&line, "the command's output is in %s", viewer->log_path);
    console_error(buffer_string(&line));
    buffer_free(&line);
}
