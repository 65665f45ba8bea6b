/* Slurm's Prolog: confirms the job's GPUs and writes its claim.
 *
 *     cc prolog.c $(pkg-config --cflags gresky) -ldl -o prolog
 */
#include "hook.h"

int main(void)
{
    /* Any other failure has been logged, and is no reason to drain the node. */
    return run_hook("gresky_prolog") == GRESKY_ERROR_GPU_LOST;
}
