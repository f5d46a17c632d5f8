/* Small programs for the tests to record: record-scenes SCENE [NUMBER]. */
#include "record/mpi_support.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static int number;

static layup_state state(const char *name)
{
    return layup_describe(name, NULL, LAYUP_ANY_COLOUR);
}

static void repeat(const char *name, int count)
{
    layup_state repeated = state(name);
    for (int i = 0; i < count; i++) {
        layup_begin(repeated);
        layup_end();
    }
}

static void span(const char *name, int64_t begin, int64_t end)
{
    layup_mpi_begin_at(state(name), begin);
    layup_mpi_end_at(end);
}

static void in_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    pthread_create(&thread, NULL, run, argument);
    pthread_join(thread, NULL);
}

static void *complete_send(void *send)
{
    const int64_t *id_and_time = send;
    layup_name_thread("helper");
    span("progress", id_and_time[1] - 50, id_and_time[1] + 50);
    layup_mpi_send_done((uint64_t)id_and_time[0], id_and_time[1], false);
    return NULL;
}

/* Every type of record, at known times. version-1.lrec and version-2.lrec are recordings of it. */
static void everything(void)
{
    int64_t zero = layup_now();
    layup_mpi_set_rank(3, 4);
    layup_name_thread("main");
    layup_mpi_begin_at(layup_describe("solve", "phase", 0x336699), zero);
    /* Only the last of these messages has an arrow. Version 1 has none of the others. */
    struct layup_message message = {.communicator = 2, .peer = 3, .tag = 7, .bytes = 1};
    layup_mpi_send_done(layup_mpi_start_send(&message, zero + 10), zero + 20, true);
    layup_mpi_send(&message, zero + 30);
    layup_pause();
    layup_mpi_receive(&message, zero + 40, zero + 40);
    layup_mpi_send(&message, zero + 50);
    layup_mpi_send(&message, zero + 60);
    layup_resume();
    layup_mpi_receive(&message, zero + 70, zero + 70);
    layup_mpi_receive(&message, zero + 80, zero + 80);
    message.bytes = 4096;
    layup_mpi_begin_at(state("send"), zero + 100);
    int64_t send[] = {(int64_t)layup_mpi_start_send(&message, zero + 100), zero + 350};
    layup_mpi_end_at(zero + 200);
    in_thread(complete_send, send);

    layup_mpi_begin_at(state("receive"), zero + 300);
    struct layup_fields fields = {0}, found = {0};
    layup_field_set(&fields, LAYUP_PEER, -1);
    layup_field_set(&fields, LAYUP_TAG, 7);
    layup_mpi_set_fields(&fields);
    layup_field_set(&found, LAYUP_PEER, 3);
    layup_mpi_set_fields(&found);
    layup_mpi_receive(&message, zero + 250, zero + 500);
    layup_mpi_end_at(zero + 500);

    for (int i = 0; i < 5; i++)
        layup_mpi_empty_poll(state("poll"), zero + 1000 + i * 100, zero + 1050 + i * 100);
    layup_mpi_empty_poll(state("poll"), zero + 9000, zero + 9050);
    layup_pause();
    layup_begin(state("hidden"));
    layup_resume();
    span("inner", zero + 9100, zero + 9200);
    layup_mpi_end_at(zero + 9300);

    layup_device_interval(1, 5, state("gemm"), zero + 600, zero + 900, layup_mark_launch());
    layup_instant(state("checkpoint"));
    layup_counter(state("residual"), 0.25);
    layup_mpi_note("a note");
    layup_mpi_end_at(zero + 10000);
}

static void silent(void)
{
    layup_name_thread("main");
    state("unused");
    layup_end();
}

static void own_start(void)
{
    layup_begin(state("before"));
    printf("%d", layup_start(NULL, -1, 0));
    printf("%d", layup_start("own/run", number, 2));
    if (chdir("/") != 0)
        abort();
    layup_begin(state("talk"));
    (number == 0 ? layup_send : layup_receive)(1 - number, 5, 64);
    layup_end();
    layup_end();
}

static void paused(void)
{
    layup_begin(state("outer"));
    layup_pause();
    repeat("unseen", 3);
    layup_instant(state("unseen"));
    layup_begin(state("unseen"));
    layup_resume();
    layup_begin(state("inner"));
    layup_pause();
    layup_end();
    layup_resume();
    layup_end();
    repeat("last", 1);
    layup_end();
}

static void odd_states(void)
{
    static char name[100000];
    memset(name, 'x', sizeof name - 1);
    layup_name_thread(name);
    layup_begin(layup_describe(name, name, 0));
    layup_begin(123456789);
    layup_end();
    layup_end();
    for (int i = 0; i < 3000; i++) {
        snprintf(name, sizeof name, "s%d", i % 1000);
        repeat(name, 1);
    }
}

static void kernels(void)
{
    for (int i = 0; i < 10; i++) {
        layup_begin(state("submit"));
        layup_launch launch = layup_mark_launch();
        layup_end();
        int64_t now = layup_now() + i * 10000;
        layup_device_interval(0, i % 2, state("gemm"), now + 1000, now + 3000, launch);
    }
}

/* Rank 1's clock gains 1 part in 1,000 on rank 0's, and starts 5 s behind. The test then writes
 * that into the header, as version 1 did. */
static void drifting(void)
{
    const int64_t second = 1000000000;
    layup_mpi_set_rank(number, 2);
    int64_t start = number ? second : 6 * second, length = number ? 1001000000 : second;
    span("step", start, start + length / 2);
    span("step", start + length / 2, start + length);
}

static bool clocks_wander;

/* What rank NUMBER's clock shows at a true time: they differ by seconds, and by up to 90 ppm. One
 * that wanders turns 5 ppm faster or slower every so often, as NTP steers it. */
static int64_t own_time(int64_t time)
{
    static const int64_t starts[] = {5, 2, 9, 5}, ppm[] = {0, 50, -40, 3};
    int64_t turn = (16 + 7 * number) * INT64_C(1000000000);
    int64_t wander = clocks_wander && number ? llabs(time % (2 * turn) - turn) * 5 / 2000000 : 0;
    return starts[number] * 1000000000 + time + time * ppm[number] / 1000000 + wander;
}

/* Four ranks pass messages round a ring every 0.1 s, for 100 s. Each takes 2 to 10 microseconds. */
static void ring(bool goes_both_ways)
{
    layup_mpi_set_rank(number, 4);
    for (int64_t round = 0; round < 1000; round++) {
        int step = goes_both_ways && round % 2 ? 3 : 1;
        int64_t sent = round * 100000000;
        int64_t received = sent + 2000 + (round * round * 7919 + number * 104729) % 8009;
        struct layup_message out = {.peer = (number + step) % 4},
                             in = {.peer = (number + 4 - step) % 4};
        layup_mpi_begin_at(layup_describe("MPI_Sendrecv", "MPI", 0), own_time(sent));
        layup_mpi_send(&out, own_time(sent));
        layup_mpi_receive(&in, own_time(received), own_time(received));
        layup_mpi_end_at(own_time(received));
    }
}

static void two_way_ring(void)
{
    ring(true);
}

static void wandering_ring(void)
{
    clocks_wander = true;
    ring(true);
}

static void one_way_ring(void)
{
    ring(false);
}

/* ---- Threads and processes ---- */

static pthread_key_t late_key;

static void record_late(void *unused)
{
    repeat("late", 1);
}

static void *work(void *count)
{
    layup_name_thread("worker");
    layup_begin(state("life"));
    repeat("work", *(int *)count);
    layup_counter(state("done"), 1);
    layup_end();
    pthread_setspecific(late_key, count);
    return NULL;
}

static void threads(void)
{
    enum { AT_ONCE = 4 };
    repeat("main", 1);
    pthread_key_create(&late_key, record_late);
    pthread_t running[AT_ONCE];
    for (int wave = 0; wave < 3; wave++) {
        for (int i = 0; i < AT_ONCE; i++)
            pthread_create(&running[i], NULL, work, &number);
        for (int i = 0; i < AT_ONCE; i++)
            pthread_join(running[i], NULL);
    }
}

static void *work_briefly(void *unused)
{
    repeat("brief", 2);
    return NULL;
}

static void short_threads(void)
{
    for (int i = 0; i < number; i++)
        in_thread(work_briefly, NULL);
}

static void forks(void)
{
    layup_start(NULL, 2, 3);
    layup_begin(state("parent"));
    for (int records = 0; records < 2; records++) {
        if (fork() == 0) {
            layup_end();
            repeat("child", records * 500);
            if (records)
                execl("/proc/self/exe", "record-scenes", "plain", "7", (char *)NULL);
            _exit(0);
        }
        repeat("between", 300);
        wait(NULL);
    }
    layup_end();
}

static void plain(void)
{
    repeat("work", number);
}

static void killed(void)
{
    layup_begin(state("stuck"));
    repeat("work", number);
    usleep(50000);
    raise(SIGKILL);
}

/* An interval named by each line of input, which is echoed once it is recorded. */
static void on_request(void)
{
    for (char line[64]; fgets(line, sizeof line, stdin);) {
        line[strcspn(line, "\n")] = '\0';
        layup_begin(state(line));
        usleep(1000);
        layup_end();
        puts(line);
        fflush(stdout);
    }
}

/* ---- Trouble ---- */

/* Fails if errno is changed. NUMBER limits the size of files. */
static void limited(void)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)number, (rlim_t)number});
    errno = EDOM;
    layup_name_thread("main");
    layup_begin(state("outer"));
    repeat("work", 100000);
    layup_counter(state("count"), 1);
    layup_end();
    if (errno != EDOM)
        abort();
    usleep(200000);
    printf("%d\n", layup_start(NULL, -1, 0));
}

static void say_caught(int signal)
{
    _exit(write(STDOUT_FILENO, "caught", 6) != 6);
}

/* Cuts its own file to NUMBER bytes, and goes on. */
static void cut_short(void)
{
    char command[128];
    snprintf(command, sizeof command, "truncate -s %d \"$LAYUP_RECORD_DIR\"/*-0.lrec", number);
    repeat("work", 10000);
    if (system(command) != 0) // NOLINT(cert-env33-c)
        abort();
    repeat("work", 100000);
    puts("done");
}

/* A SIGBUS of the program's own. With NUMBER 1 it has a handler for it. */
static void bus_error(void)
{
    if (number)
        signal(SIGBUS, say_caught);
    else
        signal(SIGBUS, SIG_DFL); /* a sanitizer has a handler */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    repeat("work", 1);
    layup_mpi_guard_file();
    volatile char *nothing = mmap(NULL, 1, PROT_READ, MAP_SHARED, fileno(tmpfile()), 0);
    printf("%d", *nothing);
}

static volatile sig_atomic_t signal_count;

static void count_signal(int signal)
{
    signal_count++;
}

/* A child of its own signals the whole process group. Prints how many signals arrive. */
static void group_signal(void)
{
    signal(SIGUSR1, count_signal);
    usleep(100000);
    if (fork() == 0)
        _exit(usleep(10000) || kill(0, SIGUSR1));
    for (int i = 0; i < 30; i++)
        usleep(10000);
    wait(NULL);
    printf("%d\n", signal_count);
}

/* As a daemon does. */
static void closes_all(void)
{
    repeat("work", 1);
    for (int fd = 3; fd < 64; fd++)
        close(fd);
    int own = open("own-file", O_RDWR | O_CREAT, 0666);
    repeat("work", 9999);
    printf("%d\n", (int)lseek(own, 0, SEEK_END));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {
        {"everything", everything},
        {"silent", silent},
        {"own-start", own_start},
        {"paused", paused},
        {"odd-states", odd_states},
        {"kernels", kernels},
        {"drifting", drifting},
        {"threads", threads},
        {"short-threads", short_threads},
        {"forks", forks},
        {"plain", plain},
        {"killed", killed},
        {"on-request", on_request},
        {"limited", limited},
        {"closes-all", closes_all},
        {"two-way-ring", two_way_ring},
        {"one-way-ring", one_way_ring},
        {"group-signal", group_signal},
        {"wandering-ring", wandering_ring},
        {"cut-short", cut_short},
        {"bus-error", bus_error},
    };
    number = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
    for (size_t i = 0; argc > 1 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(argv[1], scenes[i].name) == 0) {
            scenes[i].play();
            return EXIT_SUCCESS;
        }
    }
    return EXIT_FAILURE;
}
