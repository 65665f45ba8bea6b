/* Every call, with good and bad arguments. Runs in the project's root folder. */
#define _POSIX_C_SOURCE 200809L
#include "loader.h"

#include "expect.h"
#include <pthread.h>

static void versions(void)
{
    EXPECT_TEXT(gresky_version(), GRESKY_VERSION);
    EXPECT(gresky_abi_version() == GRESKY_ABI_VERSION);
    EXPECT_TEXT(gresky_last_error(), "");
}

static void counts(void)
{
    uint64_t gpus = 99;
    EXPECT_ERROR(gresky_gpu_count("3", GRESKY_SYNTAX_AUTO, &gpus), GRESKY_ERROR_AMBIGUOUS, "devices");
    EXPECT_ERROR(gresky_gpu_count("cpu=8,gres/g+", GRESKY_SYNTAX_TRES, &gpus), GRESKY_ERROR_PARSE, "cut short");
    EXPECT_ERROR(gresky_gpu_count("gpu:\xff\033 1", GRESKY_SYNTAX_NODE, &gpus), GRESKY_ERROR_PARSE, "\\xff\\x1b");
    EXPECT_REFUSED(gresky_gpu_count(NULL, GRESKY_SYNTAX_AUTO, &gpus), "text is NULL");
    EXPECT_REFUSED(gresky_gpu_count("gpu:1", GRESKY_SYNTAX_AUTO, NULL), "gpus is NULL");
    EXPECT_REFUSED(gresky_gpu_count("gpu:1", 77, &gpus), "77 is not");
    EXPECT(gpus == 99);
    EXPECT(gresky_gpu_count("cpu=8,gres/gpu:a100=2,gres/gpu=2", GRESKY_SYNTAX_AUTO, &gpus) == GRESKY_OK && gpus == 2);
    EXPECT(gresky_gpu_count("3", GRESKY_SYNTAX_REQUEST, &gpus) == GRESKY_OK && gpus == 3);
    EXPECT(gresky_gpu_count("3", GRESKY_SYNTAX_DEVICES, &gpus) == GRESKY_OK && gpus == 1);
    EXPECT(gresky_gpu_count("bandwidth:4", GRESKY_SYNTAX_GRES, &gpus) == GRESKY_OK && gpus == 0);
}

static void batches(void)
{
    const char *texts[] = {"gpu:4", "7", NULL, ""};
    uint64_t gpus[4];
    gresky_status statuses[4];
    EXPECT_ERROR(gresky_gpu_count_batch(texts, 4, GRESKY_SYNTAX_AUTO, gpus, statuses), GRESKY_ERROR_AMBIGUOUS, "string 1");
    EXPECT(gpus[0] == 4 && gpus[1] == GRESKY_GPUS_UNKNOWN && gpus[2] == GRESKY_GPUS_UNKNOWN && gpus[3] == 0);
    EXPECT(statuses[0] == GRESKY_OK && statuses[2] == GRESKY_ERROR_ARGUMENT && statuses[3] == GRESKY_OK);
    EXPECT(gresky_gpu_count_batch(texts, 2, GRESKY_SYNTAX_REQUEST, gpus, NULL) == GRESKY_OK && gpus[1] == 7);
    EXPECT_OK(gresky_gpu_count_batch(NULL, 0, GRESKY_SYNTAX_AUTO, NULL, NULL));
    EXPECT_REFUSED(gresky_gpu_count_batch(NULL, 1, GRESKY_SYNTAX_AUTO, gpus, NULL), "texts is NULL");
    EXPECT_REFUSED(gresky_gpu_count_batch(texts, 1, GRESKY_SYNTAX_AUTO, NULL, NULL), "gpus is NULL");

    static const char packed[] = "gpu:2\0\0gres/gpu=5";
    EXPECT_OK(gresky_gpu_count_packed(packed, sizeof packed, 3, GRESKY_SYNTAX_AUTO, gpus, statuses));
    EXPECT(gpus[0] == 2 && gpus[1] == 0 && gpus[2] == 5);
    EXPECT_REFUSED(gresky_gpu_count_packed(packed, sizeof packed, 2, GRESKY_SYNTAX_AUTO, gpus, NULL), "not 2 strings");
    EXPECT_REFUSED(gresky_gpu_count_packed(packed, sizeof packed - 1, 2, GRESKY_SYNTAX_AUTO, gpus, NULL), "end in NUL");
}

static void parsing(void)
{
    gresky_tres *tres = NULL;
    const gresky_totals *totals;
    const gresky_gpu_type *type;
    const gresky_entry *entry;
    EXPECT_ERROR(gresky_tres_parse("1=8,1001=2", GRESKY_SYNTAX_TRES, NULL, &tres), GRESKY_ERROR_PARSE, "sacctmgr");
    EXPECT_REFUSED(gresky_tres_parse("cpu=1", GRESKY_SYNTAX_TRES, NULL, NULL), "tres is NULL");
    EXPECT(tres == NULL);

    EXPECT_OK(gresky_tres_parse("mem=1.5G,gres/gpu:A100=2,gres/gpu=3,gres/shard=4", GRESKY_SYNTAX_AUTO, NULL, &tres));
    EXPECT_OK(gresky_tres_totals(tres, &totals));
    EXPECT(totals->gpus == 3 && totals->untyped == 1 && totals->shards == 4 && totals->mps == 0);
    EXPECT(totals->type_count == 1 && totals->entry_count == 4);
    EXPECT(gresky_tres_type(tres, 0, &type) == GRESKY_OK && type->gpus == 2);
    EXPECT_TEXT(type->name, "a100");
    EXPECT_OK(gresky_tres_entry(tres, 0, &entry));
    EXPECT_TEXT(entry->name, "mem");
    EXPECT(entry->value == 3u << 29 && entry->unit == GRESKY_UNIT_BYTES && !entry->type && !entry->detail);
    EXPECT_REFUSED(gresky_tres_entry(tres, 4, &entry), "past the end");
    EXPECT_REFUSED(gresky_tres_type(NULL, 0, &type), "tres is NULL");
    gresky_tres_free(tres);

    EXPECT_OK(gresky_tres_parse("1=8,1001=2", GRESKY_SYNTAX_TRES, "1001=gres/gpu", &tres));
    EXPECT(gresky_tres_totals(tres, &totals) == GRESKY_OK && totals->gpus == 2);
    gresky_tres_free(tres);
    gresky_tres_free(NULL);
}

static void hostlists(void)
{
    gresky_hostlist *list = NULL;
    const char *text;
    size_t count;
    EXPECT_ERROR(gresky_hostlist_expand("n[1-999999999]", &list), GRESKY_ERROR_LIMIT, "65536");
    EXPECT_OK(gresky_hostlist_expand("gpu[09-10],gpu11,head", &list));
    EXPECT(gresky_hostlist_count(list, &count) == GRESKY_OK && count == 4);
    EXPECT_OK(gresky_hostlist_name(list, 1, &text));
    EXPECT_TEXT(text, "gpu10");
    EXPECT_OK(gresky_hostlist_fold(list, &text));
    EXPECT_TEXT(text, "gpu[09-11],head");
    EXPECT_OK(gresky_hostlist_packed(list, &text, &count));
    EXPECT(count == 23 && memcmp(text, "gpu09\0gpu10\0gpu11\0head", count) == 0);
    EXPECT_REFUSED(gresky_hostlist_name(list, 4, &text), "past the end");
    gresky_hostlist_free(list);
    gresky_hostlist_free(NULL);
}

static gresky_options *demo_options(void)
{
    gresky_options *options;
    EXPECT_OK(gresky_options_new(&options));
    EXPECT_OK(gresky_options_set(options, GRESKY_OPTION_CONF, "demo"));
    EXPECT_OK(gresky_options_set(options, GRESKY_OPTION_SYSROOT, "demo/gpu01.json"));
    return options;
}

static void checks(void)
{
    gresky_options *options = demo_options();
    gresky_report *report;
    const gresky_summary *summary;
    const gresky_finding *finding;
    const char *text;
    EXPECT_OK(gresky_check(options, &report));
    gresky_options_free(options);
    EXPECT_OK(gresky_report_summary(report, &summary));
    EXPECT(summary->verdict == GRESKY_LEVEL_ERROR && summary->finding_count == 2 && !summary->version_is_assumed);
    EXPECT_TEXT(summary->nodes, "gpu01");
    EXPECT_OK(gresky_report_finding(report, 0, &finding));
    EXPECT_TEXT(finding->code, "cores-range");
    EXPECT_TEXT(finding->fix, "NodeName=gpu[01-04] Name=gpu Type=a100 File=/dev/nvidia[2-3] Cores=8-15");
    EXPECT(finding->line == 2 && finding->severity == GRESKY_LEVEL_ERROR && !finding->advice);
    EXPECT(gresky_report_render(report, GRESKY_FORMAT_TEXT, &text) == GRESKY_OK && strstr(text, "demo/gres.conf:2"));
    EXPECT(gresky_report_render(report, GRESKY_FORMAT_JSON, &text) == GRESKY_OK && strstr(text, "\"verdict\":\"error\""));
    EXPECT(gresky_report_render(report, GRESKY_FORMAT_LINE, &text) == GRESKY_OK && !strchr(text, '\n'));
    EXPECT_REFUSED(gresky_report_render(report, 3, &text), "3 is not");
    EXPECT_REFUSED(gresky_report_finding(report, 2, &finding), "past the end");
    gresky_report_free(report);

    EXPECT_OK(gresky_options_new(&options));
    EXPECT_OK(gresky_options_enable(options, GRESKY_SWITCH_ALL_NODES));
    EXPECT_OK(gresky_options_set(options, GRESKY_OPTION_SLURM_VERSION, "22.05.8"));
    EXPECT_OK(gresky_options_set(options, GRESKY_OPTION_CONF, "demo"));
    EXPECT_OK(gresky_check(options, &report));
    EXPECT(gresky_report_not_checked(report, 0, &text) == GRESKY_OK && strstr(text, "hardware"));
    gresky_report_free(report);
    gresky_report_free(NULL);

    EXPECT_OK(gresky_options_set(options, GRESKY_OPTION_CONF, "demo/absent.conf"));
    EXPECT_ERROR(gresky_check(options, &report), GRESKY_ERROR_IO, "demo/absent.conf");
    EXPECT_OK(gresky_options_set(options, GRESKY_OPTION_NODE, "gpu01"));
    EXPECT_REFUSED(gresky_check(options, &report), "exclude each other");
    EXPECT_ERROR(gresky_options_set(options, GRESKY_OPTION_SLURM_VERSION, "new"), GRESKY_ERROR_PARSE, "24.11");
    EXPECT_REFUSED(gresky_options_set(options, 0, "x"), "0 is not");
    EXPECT_REFUSED(gresky_options_set(options, GRESKY_OPTION_NODE, NULL), "value is NULL");
    EXPECT_REFUSED(gresky_options_enable(options, GRESKY_OPTION_NODE), "2 is not");
    EXPECT_REFUSED(gresky_check(NULL, &report), "options is NULL");
    gresky_options_free(options);
    gresky_options_free(NULL);
}

static char echoed[1024];

static void echo(const char *line)
{
    snprintf(echoed, sizeof echoed, "%s", line);
}

/* With no job in the environment, the hooks leave this machine's claims alone. */
static void hooks(void)
{
    gresky_job *job = NULL;
    const gresky_job_info *info;
    const gresky_gpu *gpu;
    const char *of_a_job[] = {"SLURM_JOB_ID", "SLURM_TASK_PID", "SLURM_SCRIPT_CONTEXT", "SLURM_JOB_UID"};
    for (size_t i = 0; i < sizeof of_a_job / sizeof *of_a_job; i++)
        unsetenv(of_a_job[i]);
    EXPECT_ERROR(gresky_job_from_environment(&job), GRESKY_ERROR_NOT_FOUND, "SLURM_JOB_ID");
    EXPECT_ERROR(gresky_prolog(echo), GRESKY_ERROR_FAILED, "SLURM_JOB_ID");
    EXPECT_TEXT(echoed, gresky_last_error());
    EXPECT_ERROR(gresky_epilog(NULL), GRESKY_ERROR_FAILED, "epilog: ");

    setenv("SLURM_JOB_ID", "7", 1);
    setenv("SLURM_JOB_GPUS", "0,2", 1);
    setenv("SLURMD_NODENAME", "gpu01", 1);
    setenv("SLURM_CONF", "c_tests/hook/slurm.conf", 1);
    EXPECT_REFUSED(gresky_job_from_environment(NULL), "job is NULL");
    EXPECT_OK(gresky_job_from_environment(&job));
    EXPECT_OK(gresky_job_describe(job, &info));
    EXPECT(info->job_id == 7 && info->gpus == 2 && info->device_count == 2 && info->uid == (uint32_t)-1 && !info->note);
    EXPECT_TEXT(info->lost, "GPU 2 is gone: /dev/absent does not exist");
    EXPECT_OK(gresky_job_gpu(job, 0, &gpu));
    EXPECT_TEXT(gpu->type, "a100");
    EXPECT_TEXT(gpu->device, "/dev/zero");
    EXPECT(gpu->index == 0 && gpu->share == GRESKY_SHARE_WHOLE && !gpu->pci && !gpu->uuid && !gpu->is_mig);
    EXPECT_REFUSED(gresky_job_gpu(job, 2, &gpu), "past the end");
    gresky_job_free(job);
    gresky_job_free(NULL);
    unsetenv("SLURMD_NODENAME");
}

static gresky_options *shared_options;
static gresky_report *shared_report;

/* Each thread must keep its own error text while the others fail too. */
static void *worker(void *own_text)
{
    gresky_report *report;
    const char *text;
    uint64_t gpus;
    for (int i = 0; i < 200; i++)
        EXPECT_ERROR(gresky_gpu_count(own_text, GRESKY_SYNTAX_AUTO, &gpus), GRESKY_ERROR_AMBIGUOUS, own_text);
    EXPECT(gresky_report_render(shared_report, GRESKY_FORMAT_TEXT, &text) == GRESKY_OK && strstr(text, "cores-range"));
    EXPECT_OK(gresky_check(shared_options, &report));
    gresky_report_free(report);
    return NULL;
}

static void threads(void)
{
    char texts[8][8];
    pthread_t workers[8];
    shared_options = demo_options();
    EXPECT_OK(gresky_check(shared_options, &shared_report));
    for (int i = 0; i < 8; i++) {
        snprintf(texts[i], sizeof texts[i], "%d", 7000 + i);
        EXPECT(pthread_create(&workers[i], NULL, worker, texts[i]) == 0);
    }
    for (int i = 0; i < 8; i++)
        EXPECT(pthread_join(workers[i], NULL) == 0);
    gresky_report_free(shared_report);
    gresky_options_free(shared_options);
}

int main(void)
{
    versions();
    counts();
    batches();
    parsing();
    hostlists();
    checks();
    hooks();
    threads();
    return 0;
}
