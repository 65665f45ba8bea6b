/* Prints a job's GPUs on this node, as a start for a Prolog or Epilog of your own.
 *
 *     cc job_gpus.c $(pkg-config --cflags --libs gresky) -o job_gpus
 *     SLURM_JOB_ID=1 SLURM_JOB_GPUS=0,1 ./job_gpus
 */
#include <gresky.h>
#include <inttypes.h>
#include <stdio.h>

static const char *or_unknown(const char *text)
{
    return text ? text : "unknown";
}

int main(void)
{
    gresky_job *job = NULL;
    const gresky_job_info *info;
    const gresky_gpu *gpu;

    if (gresky_job_from_environment(&job) != GRESKY_OK || gresky_job_describe(job, &info) != GRESKY_OK) {
        fprintf(stderr, "%s\n", gresky_last_error());
    } else {
        for (size_t i = 0; i < info->device_count && gresky_job_gpu(job, i, &gpu) == GRESKY_OK; i++)
            printf("job %" PRIu64 ": %s %s %s %s\n", info->job_id, or_unknown(gpu->type), or_unknown(gpu->device),
                   or_unknown(gpu->pci), or_unknown(gpu->uuid));
    }
    gresky_job_free(job);
    return 0; /* anything else would drain the node */
}
