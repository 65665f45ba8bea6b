/* Slurm's Epilog: removes the job's claim, and logs its GPUs and GPU-hours.
 *
 *     cc epilog.c $(pkg-config --cflags gresky) -ldl -o epilog
 */
#include "hook.h"

int main(void)
{
    run_hook("gresky_epilog");
    return 0;
}
