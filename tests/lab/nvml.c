/* A stand-in for libnvidia-ml.so.1. Each card is a file in $STAND_IN_CARDS, named by its UUID or its PCI address:
 *
 *   LOW HIGH [PID:PERCENT]...   its load climbs from LOW to HIGH percent and falls back, each second
 *   lost | hung                 it is off the bus; a call never returns
 *
 * A card holds 100 MiB and draws 5 W for each percent, and each process holds 300 MiB. Its MIG instances 1 and 2 have
 * LOW and HIGH as their loads. The file `open` is there while the library is in use. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { OK, NOT_SUPPORTED = 3, NOT_FOUND = 6, TOO_SMALL = 7, LOST = 15, MIB = 1 << 20, MOST = 16 };
typedef unsigned long long u64;
typedef struct { char name[96]; unsigned instance; } card;
typedef struct { unsigned low, high, now, count, pid[2], percent[2]; } load;
typedef struct { unsigned version; u64 total, reserved, free, used; } memory;
typedef struct { unsigned pid; u64 bytes; unsigned gpu_instance, compute_instance; } process;
typedef struct { unsigned pid; u64 time; unsigned sm, memory, encoder, decoder; } process_sample;
typedef struct { unsigned id; int status; double value; const char *names[3]; } metric;
typedef struct { unsigned version, count; double *before, *after; metric metrics[1]; } metrics;

static FILE *open_file(const char *name, const char *mode) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", getenv("STAND_IN_CARDS"), name);
    if (!mode) remove(path);
    return mode ? fopen(path, mode) : NULL;
}

static int read_load(const card *gpu, load *out) {
    char line[200] = "";
    struct timespec time;
    FILE *file = open_file(gpu->name, "r");
    if (!file) return NOT_FOUND;
    if (!fgets(line, sizeof line, file)) line[0] = 0;
    fclose(file);
    while (!strncmp(line, "hung", 4)) sleep(1000);
    int fields = sscanf(line, "%u %u %u:%u %u:%u", &out->low, &out->high, out->pid, out->percent, out->pid + 1, out->percent + 1);
    if (fields < 2) return LOST;
    clock_gettime(CLOCK_REALTIME, &time);
    out->count = (unsigned)fields / 2 - 1;
    out->now = out->low + (unsigned)((double)labs(time.tv_nsec - 500000000) / 5e8 * (out->high - out->low) + 0.5);
    return OK;
}

static int find(const char *name, unsigned instance, card **out) {
    static card cards[MOST];
    static unsigned next;
    load ignored;
    card own = {"", instance};
    snprintf(own.name, sizeof own.name, "%s", name);
    *(*out = &cards[next++ % MOST]) = own;
    return read_load(*out, &ignored);
}

#define LOAD load l; int status = read_load(gpu, &l); if (status) return status

int nvmlInit_v2(void) { return fclose(open_file("open", "w")); }
int nvmlShutdown(void) { return open_file("open", NULL) != NULL; }
int nvmlDeviceGetHandleByUUID(const char *uuid, card **out) { return find(uuid, 0, out); }
int nvmlDeviceGetHandleByPciBusId_v2(const char *pci, card **out) { return find(pci, 0, out); }
int nvmlDeviceGetMaxMigDeviceCount(card *gpu, unsigned *count) { LOAD; *count = 7; return OK; }
int nvmlDeviceGetGpuInstanceId(card *gpu, unsigned *id) { *id = gpu->instance; return OK; }
int nvmlDeviceGetPowerUsage(card *gpu, unsigned *milliwatts) { LOAD; *milliwatts = l.now * 5000; return OK; }
int nvmlGpmSampleAlloc(double **sample) { *sample = malloc(sizeof **sample); return OK; }
int nvmlGpmSampleFree(double *sample) { free(sample); return OK; }

/* Its places are not in the order of the instances' ids. */
int nvmlDeviceGetMigDeviceHandleByIndex(card *gpu, unsigned index, card **out) {
    return index == 3 || index == 4 ? find(gpu->name, 5 - index, out) : NOT_FOUND;
}

int nvmlDeviceGetUtilizationRates(card *gpu, unsigned rates[2]) { LOAD; rates[0] = l.now; rates[1] = 7; return OK; }

int nvmlDeviceGetMemoryInfo_v2(card *gpu, memory *out) {
    LOAD;
    out->total = (gpu->instance ? 10240ULL * gpu->instance : 81920ULL) * MIB;
    out->used = (gpu->instance ? gpu->instance : l.high) * 100ULL * MIB;
    return OK;
}

int nvmlDeviceGetComputeRunningProcesses_v3(card *gpu, unsigned *count, process *out) {
    LOAD;
    status = *count < l.count ? TOO_SMALL : OK;
    *count = l.count;
    for (unsigned i = 0; !status && i < l.count; i++) out[i] = (process){l.pid[i], 300ULL * MIB, ~0U, ~0U};
    return status;
}

int nvmlDeviceGetProcessUtilization(card *gpu, process_sample *out, unsigned *count, u64 since) {
    LOAD;
    *count = l.count;
    for (unsigned i = 0; out && i < l.count; i++) out[i] = (process_sample){l.pid[i], since + 1, l.percent[i], 0, 0, 0};
    return !l.count ? NOT_FOUND : out ? OK : TOO_SMALL;
}

/* As on an A100, a card named by its address has no such counters. */
int nvmlGpmMigSampleGet(card *gpu, unsigned instance, double *sample) {
    LOAD;
    *sample = instance == 1 ? l.low : l.high;
    return gpu->name[0] == 'G' ? OK : NOT_SUPPORTED;
}

int nvmlGpmMetricsGet(metrics *asked) {
    asked->metrics[0] = (metric){asked->metrics[0].id, OK, *asked->after, {"GRACT", "Graphics activity", "%"}};
    return OK;
}
