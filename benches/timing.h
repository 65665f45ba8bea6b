/* The clock of the C benchmarks. */
#include <time.h>

enum { ROUNDS = 7 };

/* In ns of this thread's CPU time. */
static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}
