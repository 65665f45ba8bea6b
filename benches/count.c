/* Times gresky_gpu_count and POSIX regexec on the lines of a file. Prints the ns per string of each, and their sums. */
#define _POSIX_C_SOURCE 200809L
#include <gresky.h>
#include <inttypes.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "timing.h"

enum { MOST = 1000000 };
static char *texts[MOST];
static regex_t pattern;

static uint64_t ours(const char *text)
{
    uint64_t gpus;
    if (gresky_gpu_count(text, GRESKY_SYNTAX_AUTO, &gpus) != GRESKY_OK)
        abort();
    return gpus;
}

static uint64_t peer(const char *text)
{
    regmatch_t match[2];
    return regexec(&pattern, text, 2, match, 0) == 0 ? strtoull(text + match[1].rm_so, NULL, 10) : 0;
}

static void measure(uint64_t (*count)(const char *), size_t total)
{
    double best = 1e18;
    uint64_t sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now();
        sum = 0;
        for (size_t i = 0; i < total; i++)
            sum += count(texts[i]);
        double taken = now() - start;
        best = taken < best ? taken : best;
    }
    printf("%.1f %" PRIu64 "\n", best / (double)total, sum);
}

int main(void)
{
    char line[1024];
    size_t total = 0;
    while (total < MOST && fgets(line, sizeof line, stdin))
        texts[total++] = strndup(line, strcspn(line, "\n"));
    if (regcomp(&pattern, "gpu[=:]([0-9]+)", REG_EXTENDED) != 0)
        return 1;
    measure(ours, total);
    measure(peer, total);
    return 0;
}
