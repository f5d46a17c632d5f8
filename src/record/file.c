/* The process's file. It is reopened for each block: a program may close descriptors that it
 * does not know, and give their numbers to files of its own. */
#include "writer.h"

#include "layup/record/stacks.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static struct recording_header before_file = {.rank = -1};
static struct recording_header *header = &before_file;
static char folder[PATH_MAX], path[PATH_MAX + 128];
static ino_t inode;
static uint64_t file_size; /* the header has it too, but may be overwritten from outside */
static struct recording_block *newest_block; /* while it is filled in, before a thread has it */

struct recording_header *layup_file_header(void)
{
    return header;
}

const char *layup_file_folder(void)
{
    return folder;
}

const char *layup_file_of_stacks(const char *ending)
{
    static char beside[sizeof path + 32];
    if (header == &before_file)
        return NULL;
    const char *name = strrchr(path, '/');
    size_t size = (size_t)snprintf(beside, sizeof beside, "%s/" STACKS_FOLDER, folder);
    mkdir(beside, 0777);
    snprintf(beside + size, sizeof beside - size, "%.*s%s",
             (int)(strlen(name) - strlen(RECORDING_ENDING)), name, ending);
    return beside;
}

/* Writing to stderr can itself raise a signal, which must not reach the program. */
static void say(const char *message)
{
    sigset_t raised, before;
    sigemptyset(&raised);
    sigaddset(&raised, SIGPIPE);
    sigaddset(&raised, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &raised, &before);
    if (write(STDERR_FILENO, message, strlen(message)) < 0 && (errno == EPIPE || errno == EFBIG))
        sigtimedwait(&raised, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void layup_file_give_up(int cause)
{
    if (atomic_fetch_or(&layup_mode_bits, MODE_STOPPED) & MODE_STOPPED)
        return;
    header->last_time = layup_now();
    header->flags |= RECORDING_STOPPED;
    static char message[sizeof folder + 256];
    snprintf(message, sizeof message,
             "layup: cannot record into %s: %s; the program goes on unrecorded\n", folder,
             cause == ESTALE ? "its file was cut short or replaced" : strerror(cause));
    say(message);
}

static bool make_folder(void)
{
    for (char *slash = folder; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(folder, 0777);
        *slash = '/';
    }
    return (mkdir(folder, 0777) == 0 || errno == EEXIST) && access(folder, W_OK | X_OK) == 0;
}

void layup_file_choose_folder(const char *given)
{
    /* The program may change its working folder later. */
    bool is_relative = given[0] != '/' && getcwd(path, sizeof path);
    int size = snprintf(folder, sizeof folder, "%s%s%s", is_relative ? path : "",
                        is_relative ? "/" : "", given);
    if (size < 0 || (size_t)size >= sizeof folder)
        layup_file_give_up(ENAMETOOLONG);
    else if (!secure_getenv(RECORDING_FOLDER_VARIABLE) && !make_folder())
        layup_file_give_up(errno);
}

/* The space is reserved first, so that a full disk is an error here and not a signal later. */
static void *map_new_part(int fd, uint64_t offset, size_t size)
{
    struct rlimit limit;
    int cause =
        getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + size > limit.rlim_cur ? EFBIG : EINTR;
    while (cause == EINTR)
        cause = posix_fallocate(fd, (off_t)offset, (off_t)size);
    if (cause) {
        errno = cause;
        return NULL;
    }
    size_t lead = offset % (size_t)getpagesize();
    char *pages =
        mmap(NULL, lead + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)(offset - lead));
    return pages == MAP_FAILED ? NULL : pages + lead;
}

static void describe_process(void)
{
    memcpy(header->magic, RECORDING_MAGIC, sizeof header->magic);
    header->version = RECORDING_VERSION;
    header->size = sizeof *header;
    header->pid = getpid();
    gethostname(header->node, sizeof header->node - 1);
    snprintf(header->program, sizeof header->program, "%s", program_invocation_short_name);
}

/* A name is taken if the process recorded before an exec, or its number has come round again. */
static int open_new_file(void)
{
    char node[sizeof header->node];
    memcpy(node, header->node, sizeof node);
    for (char *slash = node; (slash = strchr(slash, '/'));)
        *slash = '_';
    for (unsigned attempt = 0;; attempt++) {
        snprintf(path, sizeof path, "%s/%s-%d-%u" RECORDING_ENDING, folder, node, header->pid,
                 attempt);
        int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd >= 0 || errno != EEXIST)
            return fd;
    }
}

static int close_as_failed(int fd, int cause)
{
    close(fd);
    errno = cause;
    return -1;
}

static int create_file(void)
{
    describe_process();
    int fd = make_folder() ? open_new_file() : -1;
    if (fd < 0)
        return -1;
    struct stat status;
    struct recording_header *mapped =
        fstat(fd, &status) == 0 ? map_new_part(fd, 0, sizeof *mapped) : NULL;
    if (!mapped) {
        int cause = errno;
        unlink(path);
        return close_as_failed(fd, cause);
    }
    inode = status.st_ino;
    file_size = sizeof *mapped;
    layup_guard_against_truncation();
    header = mapped;
    atomic_signal_fence(memory_order_seq_cst);
    *mapped = before_file;
    return fd;
}

static int reopen_file(void)
{
    struct stat status;
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd >= 0 &&
        (fstat(fd, &status) != 0 || status.st_ino != inode || (uint64_t)status.st_size < file_size))
        return close_as_failed(fd, ESTALE);
    return fd;
}

struct recording_block *layup_file_add_block(const struct recording_block *start)
{
    if (current_mode() & MODE_STOPPED)
        return NULL;
    int fd = header == &before_file ? create_file() : reopen_file();
    struct recording_block *block = fd < 0 ? NULL : map_new_part(fd, file_size, start->size);
    if (block) {
        newest_block = block;
        atomic_signal_fence(memory_order_seq_cst);
        *block = *start;
        atomic_signal_fence(memory_order_seq_cst);
        newest_block = NULL;
        file_size += start->size;
        if (start->thread == 0)
            header->flags |= RECORDING_HAS_MAIN;
        __atomic_store_n(&header->size, file_size, __ATOMIC_RELEASE);
    } else {
        layup_file_give_up(errno);
    }
    if (fd >= 0)
        close(fd);
    return block;
}

static size_t lead_of(const void *address)
{
    return (uintptr_t)address % (size_t)getpagesize();
}

/* One call for all its pages is much cheaper than a fault for each. Older kernels lack it. */
bool layup_block_prepare(struct recording_block *block, size_t size)
{
#ifdef MADV_POPULATE_WRITE
    size_t lead = lead_of(block);
    return madvise((char *)block - lead, lead + size, MADV_POPULATE_WRITE) == 0 || errno != EFAULT;
#else
    (void)block, (void)size;
    return true;
#endif
}

void layup_block_release(struct recording_block *block, size_t size)
{
    if (block)
        munmap((char *)block - lead_of(block), lead_of(block) + size);
}

static bool is_within(const void *address, const void *start, size_t size)
{
    return start && (uintptr_t)address - (uintptr_t)start < size;
}

bool layup_file_detach(void *address)
{
    if (!is_within(address, layup_writer.block, layup_writer.size) &&
        !is_within(address, newest_block, sizeof *newest_block) &&
        !is_within(address, header, sizeof *header))
        return false;
    if (mmap((char *)address - lead_of(address), (size_t)getpagesize(), PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
        return false;
    layup_file_give_up(ESTALE);
    return true;
}

void layup_file_forget(void)
{
    if (header != &before_file) {
        before_file = *header;
        munmap(header, sizeof *header);
        header = &before_file;
    }
    header->flags = header->rank >= 0 ? RECORDING_IS_FORKED : 0;
}
