/* Times each family of C calls on the files of one of growth.py's sites. Prints a name and its seconds on each line. */
#define _POSIX_C_SOURCE 200809L
#include <gresky.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "timing.h"

enum { MOST = 1000000 };
static const char *texts[MOST];
static uint64_t counts[MOST];
static size_t total;
static char *names;

static void must(gresky_status status)
{
    if (status != GRESKY_OK)
        abort();
}

static void count(void)
{
    for (size_t i = 0; i < total; i++)
        must(gresky_gpu_count(texts[i], GRESKY_SYNTAX_AUTO, &counts[i]));
}

static void count_batch(void)
{
    must(gresky_gpu_count_batch(texts, total, GRESKY_SYNTAX_AUTO, counts, NULL));
}

static void parse(void)
{
    for (size_t i = 0; i < total; i++) {
        struct gresky_tres *tres;
        const struct gresky_totals *totals;
        must(gresky_tres_parse(texts[i], GRESKY_SYNTAX_AUTO, NULL, &tres));
        must(gresky_tres_totals(tres, &totals));
        gresky_tres_free(tres);
    }
}

static void hostlist(void)
{
    struct gresky_hostlist *list;
    const char *folded;
    must(gresky_hostlist_expand(names, &list));
    must(gresky_hostlist_fold(list, &folded));
    gresky_hostlist_free(list);
}

static void check(void)
{
    struct gresky_options *options;
    struct gresky_report *report;
    const char *text;
    must(gresky_options_new(&options));
    must(gresky_options_set(options, GRESKY_OPTION_CONF, "."));
    must(gresky_options_enable(options, GRESKY_SWITCH_ALL_NODES));
    must(gresky_check(options, &report));
    must(gresky_report_render(report, GRESKY_FORMAT_JSON, &text));
    gresky_report_free(report);
    gresky_options_free(options);
}

static void measure(const char *name, void (*work)(void))
{
    double best = 1e18;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now();
        work();
        double taken = now() - start;
        best = taken < best ? taken : best;
    }
    printf("%s %.9f\n", name, best / 1e9);
}

int main(void)
{
    char line[1024];
    size_t size = 0;
    FILE *strings = fopen("strings", "r"), *list = fopen("names", "r");
    if (!strings || !list || getline(&names, &size, list) < 0)
        return 1;
    while (total < MOST && fgets(line, sizeof line, strings))
        texts[total++] = strndup(line, strcspn(line, "\n"));
    measure("gresky_gpu_count", count);
    measure("gresky_gpu_count_batch", count_batch);
    measure("gresky_tres_*", parse);
    measure("gresky_hostlist_*", hostlist);
    measure("gresky_check", check);
    return 0;
}
