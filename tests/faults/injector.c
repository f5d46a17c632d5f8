/* Stands between the program and the C library, and makes one call go wrong.
 *
 *   FAULT_CALL    which calls count: allocate, thread, write (also fsync, close and rename), read,
 *                 or look (open, stat, opendir, readdir, realpath, readlink and their kin)
 *   FAULT_AT      which of them, counted from 1
 *   FAULT_ACTION  once; on (all later ones fail too); kill; crash (any thread but the first);
 *                 or !COMMAND, which is run before the call
 *   FAULT_LOG     a file that gets, for each call, a hash of the program's frames that led to it
 *
 * It also sends the terminal an ENQ whenever the viewer has done all that the last keys asked.
 */
#undef _FORTIFY_SOURCE /* it would define some of these calls itself */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */
extern const char __executable_start[], etext[];
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
__attribute__((weak)) void *__interceptor_malloc(size_t size);
__attribute__((weak)) void *__interceptor_calloc(size_t count, size_t size);
__attribute__((weak)) void *__interceptor_realloc(void *old, size_t size);
__attribute__((weak)) void __lsan_disable(void);
__attribute__((weak)) void __lsan_enable(void);
typedef int thread_creator(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
__attribute__((weak)) thread_creator __interceptor_pthread_create;
__attribute__((weak)) int __interceptor_pthread_join(pthread_t thread, void **result);

enum { PATIENCE_SECONDS = 100, FRAME_LIMIT = 64, TELLING_FRAMES = 8 };
enum call { NO_CALL, ALLOCATE, THREAD, WRITE, READ, LOOK, CALL_COUNT };

static enum call watched;
static long chosen;
static const char *action;
static int log_fd = -1;
static atomic_long calls;
static atomic_int threads, keys_fd = -1;
static bool has_new_keys = true;
static _Thread_local bool is_busy;

static void disarm(void)
{
    watched = NO_CALL;
}

/* The first one loads a library, whose memory would look like a leak. */
static void prepare_backtraces(void)
{
    if (__lsan_disable)
        __lsan_disable();
    backtrace((void *[1]){0}, 1);
    if (__lsan_enable)
        __lsan_enable();
}

__attribute__((constructor)) static void arm(void)
{
    static const char *const names[CALL_COUNT] = {"",      "allocate", "thread",
                                                  "write", "read",     "look"};
    const char *call = getenv("FAULT_CALL"), *at = getenv("FAULT_AT"), *log = getenv("FAULT_LOG");
    chosen = at ? strtol(at, NULL, 10) : 0;
    action = getenv("FAULT_ACTION");
    action = action ? action : "once";
    if (log)
        log_fd = open(log, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
    prepare_backtraces();
    atexit(disarm);
    alarm(PATIENCE_SECONDS); /* a hang is a failure too */
    for (enum call i = NO_CALL; call && i < CALL_COUNT; i++)
        if (strcmp(call, names[i]) == 0)
            watched = i;
}

static bool is_in_program(const void *address)
{
    return (uintptr_t)address >= (uintptr_t)__executable_start &&
           (uintptr_t)address < (uintptr_t)etext;
}

static void log_site(void)
{
    void *frames[FRAME_LIMIT];
    uint64_t site = 0;
    for (int i = 0, own = 0, count = backtrace(frames, FRAME_LIMIT); i < count; i++)
        if (is_in_program(frames[i]) && own++ < TELLING_FRAMES)
            site = site * 1000003 + ((uintptr_t)frames[i] - (uintptr_t)__executable_start);
    syscall(SYS_write, log_fd, &site, sizeof site);
}

/* Whether the call is to fail. */
static bool act(void)
{
    if (strcmp(action, "kill") == 0)
        raise(SIGKILL);
    if (action[0] != '!')
        return true;
    unsetenv("FAULT_CALL");
    if (system(action + 1) != 0)
        abort();
    return false;
}

static bool fails(enum call call, int cause)
{
    if (call != watched || is_busy)
        return false;
    is_busy = true;
    long number = ++calls;
    if (log_fd >= 0)
        log_site();
    if (strcmp(action, "crash") == 0 && syscall(SYS_gettid) != getpid())
        abort();
    bool has_failed = number == chosen ? act() : number > chosen && strcmp(action, "on") == 0;
    is_busy = false;
    if (has_failed)
        errno = cause;
    return has_failed;
}

/* These crash or exit when they get no memory, which layup cannot mend. Under a sanitizer so does
 * the C library, at the start of a thread. */
static bool is_spared(const void *caller)
{
    static const char *const libraries[] = {"ncurses", "tinfo", "termkey", "unibilium", "ld-linux"};
    Dl_info place;
    if (__interceptor_malloc && dladdr(caller, &place) && strstr(place.dli_fname, "libc.so"))
        return true;
    void *frames[FRAME_LIMIT];
    for (int i = 0, count = backtrace(frames, FRAME_LIMIT); i < count; i++) {
        if (is_in_program(frames[i]) || !dladdr(frames[i], &place))
            continue;
        if (place.dli_sname && strcmp(place.dli_sname, "regcomp") == 0)
            return true;
        for (size_t name = 0; name < sizeof libraries / sizeof *libraries; name++)
            if (strstr(place.dli_fname, libraries[name]))
                return true;
    }
    return false;
}

static bool lacks_memory(const void *caller)
{
    int earlier = errno;
    if (!fails(ALLOCATE, ENOMEM))
        return false;
    is_busy = true;
    bool has_failed = !is_spared(caller);
    is_busy = false;
    errno = has_failed ? ENOMEM : earlier;
    return has_failed;
}

void *malloc(size_t size)
{
    if (lacks_memory(__builtin_return_address(0)))
        return NULL;
    return __interceptor_malloc ? __interceptor_malloc(size) : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    if (lacks_memory(__builtin_return_address(0)))
        return NULL;
    return __interceptor_calloc ? __interceptor_calloc(count, size) : __libc_calloc(count, size);
}

void *realloc(void *old, size_t size)
{
    if (lacks_memory(__builtin_return_address(0)))
        return NULL;
    return __interceptor_realloc ? __interceptor_realloc(old, size) : __libc_realloc(old, size);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *argument)
{
    if (fails(THREAD, EAGAIN))
        return EAGAIN;
    /* A sanitizer that gets no memory for its own books would end the program. */
    is_busy = true;
    thread_creator *create = __interceptor_pthread_create;
    if (!create)
        *(void **)&create = dlsym(RTLD_NEXT, "pthread_create");
    int status = create(thread, attributes, run, argument);
    is_busy = false;
    threads += status == 0;
    return status;
}

/* A file on a disk, other than the standard streams and the system's own. */
static bool is_on_disk(int fd, bool is_written)
{
    struct stat status;
    return fd > STDERR_FILENO && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
           (is_written ? (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY : status.st_size > 0);
}

static bool lacks_room(int fd, int cause)
{
    return watched == WRITE && is_on_disk(fd, true) && fails(WRITE, cause);
}

static bool is_unreadable(int fd)
{
    return watched == READ && is_on_disk(fd, false) && fails(READ, EIO);
}

ssize_t write(int fd, const void *bytes, size_t size)
{
    return lacks_room(fd, ENOSPC) ? -1 : syscall(SYS_write, fd, bytes, size);
}

ssize_t pwrite64(int fd, const void *bytes, size_t size, off64_t offset)
{
    int cause = calls % 2 ? ENOSPC : EDQUOT;
    return lacks_room(fd, cause) ? -1 : syscall(SYS_pwrite64, fd, bytes, size, offset);
}

int fsync(int fd)
{
    return lacks_room(fd, EDQUOT) ? -1 : 0; /* no test outlives a power cut */
}

int close(int fd)
{
    bool has_failed = lacks_room(fd, EDQUOT);
    return syscall(SYS_close, fd) != 0 || has_failed ? -1 : 0;
}

int rename(const char *from, const char *to)
{
    return fails(WRITE, ENOSPC) ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

ssize_t read(int fd, void *into, size_t size)
{
    static const char answer[] = "\033[0n"; /* the terminal's own, and no key */
    ssize_t got = is_unreadable(fd) ? -1 : syscall(SYS_read, fd, into, size);
    for (ssize_t i = 0; fd == keys_fd && i < got; i++)
        has_new_keys |= ((const char *)into)[i] != answer[i % (sizeof answer - 1)];
    return got;
}

int pthread_join(pthread_t thread, void **result)
{
    int (*join)(pthread_t, void **) = __interceptor_pthread_join;
    is_busy = true;
    if (!join)
        *(void **)&join = dlsym(RTLD_NEXT, "pthread_join");
    is_busy = false;
    threads--;
    return join(thread, result);
}

int poll(struct pollfd *sources, nfds_t count, int limit_ms)
{
    if (limit_ms < 0 && threads == 0 && has_new_keys &&
        ppoll(sources, count, &(struct timespec){0}, NULL) == 0) {
        keys_fd = sources[0].fd;
        has_new_keys = false;
        syscall(SYS_write, keys_fd, "\005", 1);
    }
    struct timespec limit = {limit_ms / 1000, limit_ms % 1000 * 1000000L};
    return ppoll(sources, count, limit_ms < 0 ? NULL : &limit, NULL);
}

ssize_t pread64(int fd, void *into, size_t size, off64_t offset)
{
    return is_unreadable(fd) ? -1 : syscall(SYS_pread64, fd, into, size, offset);
}

static bool is_stale(void)
{
    return fails(LOOK, ESTALE);
}

static void *next_function(const char *name)
{
    bool was_busy = is_busy;
    int earlier = errno;
    is_busy = true;
    void *function = dlsym(RTLD_NEXT, name);
    is_busy = was_busy;
    errno = earlier;
    return function;
}

/* Defines a function that fails with this result, or else passes its arguments on. */
#define MAY_BE_STALE(type, name, failure, parameters, ...) \
    type name parameters                                   \
    {                                                      \
        __typeof__(name) *next;                            \
        *(void **)&next = next_function(#name);            \
        return is_stale() ? (failure) : next(__VA_ARGS__); \
    }

MAY_BE_STALE(int, stat64, -1, (const char *path, struct stat64 *status), path, status)
MAY_BE_STALE(int, lstat64, -1, (const char *path, struct stat64 *status), path, status)
MAY_BE_STALE(int, fstat64, -1, (int fd, struct stat64 *status), fd, status)
MAY_BE_STALE(int, fstatat64, -1, (int fd, const char *path, struct stat64 *status, int flags), fd,
             path, status, flags)
MAY_BE_STALE(int, access, -1, (const char *path, int mode), path, mode)
MAY_BE_STALE(DIR *, opendir, NULL, (const char *path), path)
MAY_BE_STALE(struct dirent64 *, readdir64, NULL, (DIR * stream), stream)
MAY_BE_STALE(char *, realpath, NULL, (const char *path, char *real), path, real)
MAY_BE_STALE(ssize_t, readlink, -1, (const char *path, char *target, size_t size), path, target,
             size)

static int open_in(int folder, const char *path, int flags, va_list rest)
{
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    return is_stale() ? -1 : (int)syscall(SYS_openat, folder, path, flags | O_LARGEFILE, mode);
}

int open64(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int fd = open_in(AT_FDCWD, path, flags, rest);
    va_end(rest);
    return fd;
}

int openat64(int folder, const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int fd = open_in(folder, path, flags, rest);
    va_end(rest);
    return fd;
}
/* NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */
