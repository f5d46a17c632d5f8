/* Threaded programs with a planted fault each: faults NAME. Sleeps stand for most work, so that the
 * faults do not depend on the number of cpus. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))
enum { THREADS = 4 };

pthread_mutex_t ledger_lock = PTHREAD_MUTEX_INITIALIZER, other_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_barrier_t step_barrier;
pthread_cond_t never = PTHREAD_COND_INITIALIZER;
volatile double sink;
volatile int counter;

static void rest(int milliseconds)
{
    usleep(1000U * (unsigned)milliseconds);
}

static void burn(int milliseconds)
{
    struct timespec start, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do {
        for (int i = 0; i < 100000; i++)
            sink += i;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while ((now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / 1000000 <
             milliseconds);
}

static void run_threads(void *(*routine)(void *), int count)
{
    pthread_t threads[THREADS];
    pthread_barrier_init(&step_barrier, NULL, (unsigned)count);
    for (long i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, routine, i ? &threads[i] : NULL);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

KEPT void *update_ledger(void *number)
{
    for (int i = 0; i < 12; i++) {
        pthread_mutex_lock(&ledger_lock);
        rest(8);
        pthread_mutex_unlock(&ledger_lock);
        rest(1);
    }
    return number;
}

KEPT void *take_uneven_steps(void *number)
{
    for (int i = 0; i < 8; i++) {
        rest(number ? 2 : 50);
        pthread_barrier_wait(&step_barrier);
    }
    return number;
}

KEPT void *lock_crosswise(void *number)
{
    pthread_mutex_lock(number ? &ledger_lock : &other_lock);
    pthread_barrier_wait(&step_barrier);
    pthread_mutex_lock(number ? &other_lock : &ledger_lock);
    return number;
}

static void unlock(void *mutex)
{
    counter += pthread_mutex_unlock(mutex) == 0;
}

KEPT void *wait_for_ever(void *number)
{
    pthread_mutex_lock(&ledger_lock);
    pthread_cleanup_push(unlock, &ledger_lock);
    while (!number)
        pthread_cond_wait(&never, &ledger_lock);
    pthread_cleanup_pop(0);
    return number;
}

KEPT void uneven_loop(void)
{
#pragma omp parallel for num_threads(THREADS) schedule(static)
    for (int i = 0; i < THREADS; i++)
        rest(i == 2 ? 50 : 2);
    counter++;
}

KEPT void even_loop(void)
{
#pragma omp parallel for num_threads(THREADS) schedule(dynamic)
    for (int i = 0; i < THREADS; i++)
        rest(10);
    counter++;
}

KEPT void guarded_loop(void)
{
#pragma omp parallel for num_threads(THREADS)
    for (int i = 0; i < 12 * THREADS; i++) {
#pragma omp critical(tally)
        rest(8);
        rest(1);
    }
    counter++;
}

KEPT void spread_tasks(void)
{
#pragma omp parallel num_threads(THREADS)
#pragma omp single
    for (int i = 0; i < 40; i++) {
#pragma omp task firstprivate(i)
        {
            rest(5);
#pragma omp atomic
            counter += i;
        }
    }
    printf("%d\n", counter);
}

KEPT void assemble_matrix(void)
{
    burn(100);
    counter++;
}

static void count_signal(int number)
{
    counter += number > 0;
}

/* Prints what a program could notice of being watched: signals, interruptions and children. */
static void look_around(void)
{
    for (int number = 1; number < NSIG; number++)
        if (number != SIGBUS)
            sigaction(number, &(struct sigaction){.sa_handler = count_signal}, NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, wait_for_ever, NULL);
    int interruptions = 0;
    for (int i = 0; i < 40; i++) {
        burn(3);
        interruptions += usleep(500) != 0;
    }
    pthread_cancel(thread);
    pthread_join(thread, NULL);

    pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    errno = ENOTTY;
    int relocked = pthread_mutex_lock(&checked) + pthread_mutex_lock(&checked), kept = errno;
    printf("%d %d %d %d %d %d\n", counter, interruptions, waitpid(-1, NULL, WNOHANG | __WALL),
           relocked == EDEADLK, kept == ENOTTY, open("/dev/null", O_RDONLY));
}

KEPT void save_state(void)
{
    enum { SIZE = 64 << 20 }; /* no machine copies this in a millisecond */
    int fd = open("state.bin", O_WRONLY | O_CREAT, 0666);
    char *bytes = calloc(SIZE, 1);
    counter += write(fd, bytes, SIZE) == SIZE;
    free(bytes);
    unlink("state.bin");
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    if (strcmp(name, "mutex") == 0)
        run_threads(update_ledger, THREADS);
    if (strcmp(name, "barrier") == 0)
        run_threads(take_uneven_steps, THREADS);
    if (strcmp(name, "deadlock") == 0)
        run_threads(lock_crosswise, 2);
    for (int i = 0; i < 8 && strcmp(name, "loop") == 0; i++) {
        uneven_loop();
        even_loop();
    }
    for (int i = 0; i < 4 && strcmp(name, "serial") == 0; i++) {
        assemble_matrix();
        even_loop();
    }
    if (strcmp(name, "critical") == 0)
        guarded_loop();
    if (strcmp(name, "tasks") == 0)
        spread_tasks();
    if (strcmp(name, "look") == 0)
        look_around();
    if (strcmp(name, "io") == 0)
        save_state();
    return 0;
}
