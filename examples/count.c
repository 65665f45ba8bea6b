/* Counts the GPUs in each argument.
 *
 *     cc count.c $(pkg-config --cflags --libs gresky) -o count
 *     ./count cpu=8,gres/gpu=2 gpu:a100:4
 */
#include <gresky.h>
#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        uint64_t gpus;
        if (gresky_gpu_count(argv[i], GRESKY_SYNTAX_AUTO, &gpus) != GRESKY_OK) {
            fprintf(stderr, "%s\n", gresky_last_error());
            return 1;
        }
        printf("%" PRIu64 " GPUs in %s\n", gpus, argv[i]);
    }
    return 0;
}
