/*
 * gresky: count GPUs and validate gres.conf on Slurm clusters. MIT licence.
 * Generated from src/ffi by `make header`.
 *
 * Build with `pkg-config --cflags --libs gresky`, or dlopen "libgresky.so.0".
 *
 * Status    A call that can fail returns GRESKY_OK or an error, and gresky_last_error() then says why. Results come
 *           through pointers, which are written only on success; the batch calls are the exception.
 * Pointers  NULL is refused with GRESKY_ERROR_ARGUMENT, unless the comment allows it. So is an unknown constant, and
 *           an index past the end. Strings end in NUL. The library keeps no pointer that it was given.
 * Memory    Release each handle with its _free call, which takes NULL too. The strings and structs that a handle
 *           gives out belong to it, and last until then.
 * Threads   Every call is safe from many threads. They may share a handle, except while one sets or frees it.
 * Harm      The library starts no thread, sets no signal handler and never exits. A bug in it is
 *           GRESKY_ERROR_INTERNAL, not a crash.
 * ABI       A program built on this header runs with every later libgresky.so.0. Later releases add functions,
 *           constants and members at the end of structs, so never allocate or copy one of these structs.
 */

#ifndef GRESKY_H
#define GRESKY_H

#include <stddef.h>
#include <stdint.h>

#define GRESKY_VERSION "0.1.0"

/**
 * Rises with each release that adds to this header.
 */
#define GRESKY_ABI_VERSION 1

/**
 * What a batch gives for a string that it cannot count. Never 0, which is a real answer.
 */
#define GRESKY_GPUS_UNKNOWN 18446744073709551615ull

/**
 * The names of an expanded hostlist.
 */
typedef struct gresky_hostlist gresky_hostlist;

/**
 * The job of a Prolog or an Epilog, and its GPUs on this node.
 */
typedef struct gresky_job gresky_job;

/**
 * What to check. With nothing set, it is this node, as its slurmd would see it.
 */
typedef struct gresky_options gresky_options;

/**
 * The result of a check.
 */
typedef struct gresky_report gresky_report;

/**
 * Everything that a TRES, GRES or device string says.
 */
typedef struct gresky_tres gresky_tres;

/**
 * GRESKY_OK or a GRESKY_ERROR_ constant. Later releases may add errors.
 */
typedef uint32_t gresky_status;

/**
 * The grammar of a string, which depends on where it comes from. One of the GRESKY_SYNTAX_ constants.
 */
typedef uint32_t gresky_syntax;

typedef struct gresky_totals {
  uint64_t gpus;
  /**
   * Those of the GPUs whose type the string does not give.
   */
  uint64_t untyped;
  uint64_t shards;
  uint64_t mps;
  size_t type_count;
  size_t entry_count;
} gresky_totals;

typedef struct gresky_gpu_type {
  /**
   * In lower case, as in Slurm's accounting.
   */
  const char *name;
  uint64_t gpus;
} gresky_gpu_type;

/**
 * One of the GRESKY_UNIT_ constants.
 */
typedef uint32_t gresky_unit;

/**
 * One entry as it stands in the string. Typed and untyped entries can overlap, so count with gresky_totals.
 */
typedef struct gresky_entry {
  /**
   * The TRES name in every grammar: "cpu", "gres/gpu", "license/matlab".
   */
  const char *name;
  /**
   * NULL if it has none.
   */
  const char *type;
  /**
   * What a node's GRES has in brackets, such as "IDX:0,2-3", or a list of devices, or NULL.
   */
  const char *detail;
  /**
   * In `unit`, to the nearest whole number.
   */
  uint64_t value;
  gresky_unit unit;
} gresky_entry;

/**
 * One of the GRESKY_OPTION_ constants. Each is the flag of `gresky check` with that name.
 */
typedef uint32_t gresky_option;

/**
 * One of the GRESKY_SWITCH_ constants.
 */
typedef uint32_t gresky_switch;

/**
 * One of the GRESKY_LEVEL_ constants. Worse is greater.
 */
typedef uint32_t gresky_level;

typedef struct gresky_summary {
  /**
   * The worst finding's severity.
   */
  gresky_level verdict;
  /**
   * 1 if Slurm's version could not be learnt, else 0.
   */
  uint32_t version_is_assumed;
  /**
   * The release whose rules were used.
   */
  const char *slurm_version;
  /**
   * The nodes that were checked, as a hostlist.
   */
  const char *nodes;
  size_t finding_count;
  size_t not_checked_count;
} gresky_summary;

/**
 * Its strings can hold any text from the files. Only the rendered forms are made safe for a terminal.
 */
typedef struct gresky_finding {
  gresky_level severity;
  /**
   * From 1, or 0 if the fault is the lack of a line.
   */
  uint32_t line;
  /**
   * Such as "cores-boundary". `gresky explain` lists them.
   */
  const char *code;
  const char *message;
  /**
   * What Slurm will do.
   */
  const char *effect;
  const char *file;
  /**
   * The file's text from `line`, or NULL.
   */
  const char *source;
  /**
   * What replaces `source`, or is added to the file if there is none; or NULL.
   */
  const char *fix;
  /**
   * What to weigh before taking the fix, or NULL.
   */
  const char *advice;
  /**
   * The nodes concerned, as a hostlist; NULL for a fault of the files as a whole.
   */
  const char *nodes;
  /**
   * How many further edits belong to the fix. The text and the JSON have them.
   */
  size_t further_edits;
} gresky_finding;

/**
 * One of the GRESKY_FORMAT_ constants.
 */
typedef uint32_t gresky_format;

typedef struct gresky_job_info {
  /**
   * The raw id: each task of an array, and each part of a heterogeneous job, has its own.
   */
  uint64_t job_id;
  /**
   * 0 if the job is not heterogeneous.
   */
  uint64_t het_job_id;
  /**
   * In the epilog of a requeued job, Slurm already gives that of the next run.
   */
  uint32_t restart_count;
  /**
   * (uint32_t)-1 if unknown.
   */
  uint32_t uid;
  /**
   * NULL if unknown.
   */
  const char *cluster;
  const char *node;
  /**
   * The GPUs as Slurm accounts them, or GRESKY_GPUS_UNKNOWN. A MIG instance is one, and a share is none.
   */
  uint64_t gpus;
  /**
   * The devices that the job has, in whole or in part.
   */
  size_t device_count;
  /**
   * Why a GPU of the job is gone, or NULL if none is.
   */
  const char *lost;
  /**
   * What went wrong in learning the devices, or NULL.
   */
  const char *note;
} gresky_job_info;

/**
 * How much of a device a job has. One of the GRESKY_SHARE_ constants.
 */
typedef uint32_t gresky_share;

/**
 * A string that is unknown is NULL.
 */
typedef struct gresky_gpu {
  /**
   * Its number in SLURM_JOB_GPUS. That is neither the N of /dev/nvidiaN nor nvidia-smi's number.
   */
  uint32_t index;
  gresky_share share;
  /**
   * Slurm's type, in lower case.
   */
  const char *type;
  /**
   * The first of its device files.
   */
  const char *device;
  /**
   * The card's address, such as "0000:17:00.0".
   */
  const char *pci;
  /**
   * The card's, also for a MIG instance.
   */
  const char *uuid;
  const char *mig_uuid;
  /**
   * 1 for a MIG instance, else 0.
   */
  uint32_t is_mig;
} gresky_gpu;

/**
 * Gets each line that a hook sends to syslog, with no newline.
 */
typedef void (*gresky_echo)(const char *line);

#define GRESKY_OK 0

/**
 * A NULL pointer, an unknown constant, an index past the end, or options that exclude each other.
 */
#define GRESKY_ERROR_ARGUMENT 1

/**
 * The text is not what its grammar allows.
 */
#define GRESKY_ERROR_PARSE 2

/**
 * The input has several readings. The error text names them.
 */
#define GRESKY_ERROR_AMBIGUOUS 3

/**
 * The input is past a documented limit.
 */
#define GRESKY_ERROR_LIMIT 4

/**
 * Something that the call needs is in none of its usual places.
 */
#define GRESKY_ERROR_NOT_FOUND 5

/**
 * A file cannot be read or written.
 */
#define GRESKY_ERROR_IO 6

/**
 * A bug in the library.
 */
#define GRESKY_ERROR_INTERNAL 7

/**
 * Part of the work failed, or did not end in time.
 */
#define GRESKY_ERROR_FAILED 8

/**
 * A GPU that the job was given is gone.
 */
#define GRESKY_ERROR_GPU_LOST 9

/**
 * Any string whose meaning is certain. A bare "3" is GRESKY_ERROR_AMBIGUOUS.
 */
#define GRESKY_SYNTAX_AUTO 0

/**
 * AllocTRES, ReqTRES, CfgTRES: "cpu=8,gres/gpu=2".
 */
#define GRESKY_SYNTAX_TRES 1

/**
 * --gres, --gpus, SLURM_GPUS, TresPerNode: "gpu:a100:2", "a100:2" or "2".
 */
#define GRESKY_SYNTAX_REQUEST 2

/**
 * A node's Gres or GresUsed: "gpu:a100:4(S:0-1)".
 */
#define GRESKY_SYNTAX_NODE 3

/**
 * SLURM_JOB_GPUS, CUDA_VISIBLE_DEVICES: "0,2,3".
 */
#define GRESKY_SYNTAX_DEVICES 4

/**
 * A request that is never in the --gpus form, so "bandwidth:4" is no GPU: --gres, squeue %b.
 */
#define GRESKY_SYNTAX_GRES 5

#define GRESKY_UNIT_COUNT 0

#define GRESKY_UNIT_BYTES 1

#define GRESKY_UNIT_SECONDS 2

#define GRESKY_UNIT_JOULES 3

#define GRESKY_UNIT_PERCENT 4

/**
 * The folder with Slurm's files, or slurm.conf or gres.conf in it.
 */
#define GRESKY_OPTION_CONF 1

/**
 * The node's name.
 */
#define GRESKY_OPTION_NODE 2

/**
 * A folder laid out like /, or a file of `gresky capture`.
 */
#define GRESKY_OPTION_SYSROOT 3

/**
 * A file with the output of `nvidia-smi topo -m`.
 */
#define GRESKY_OPTION_TOPO 4

/**
 * A file with the output of `lscpu` or `lscpu -p`.
 */
#define GRESKY_OPTION_LSCPU 5

/**
 * The release whose rules apply, such as "24.11".
 */
#define GRESKY_OPTION_SLURM_VERSION 6

/**
 * Check every node's lines, without hardware.
 */
#define GRESKY_SWITCH_ALL_NODES 101

/**
 * Check the files alone.
 */
#define GRESKY_SWITCH_NO_HARDWARE 102

#define GRESKY_LEVEL_OK 0

/**
 * The node works, but something is unused, unprotected or about to break.
 */
#define GRESKY_LEVEL_WARNING 1

/**
 * A daemon stops, the node drains, a declared resource is lost, or a setting contradicts the hardware.
 */
#define GRESKY_LEVEL_ERROR 2

/**
 * Each finding with its line marked and its fix, with no colour.
 */
#define GRESKY_FORMAT_TEXT 0

/**
 * The whole report as one JSON object.
 */
#define GRESKY_FORMAT_JSON 1

/**
 * The worst finding in at most 200 characters of ASCII, fit for a drain reason.
 */
#define GRESKY_FORMAT_LINE 2

/**
 * The GPU has shards, and Slurm shows a hook the same for a shard as for the whole.
 */
#define GRESKY_SHARE_UNKNOWN 0

#define GRESKY_SHARE_WHOLE 1

#define GRESKY_SHARE_SHARED 2

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The release of the loaded library, such as "0.1.0". The string is static.
 */
const char *gresky_version(void);

/**
 * The GRESKY_ABI_VERSION of the loaded library. It has all that a header with this number or a lower one declares.
 */
uint32_t gresky_abi_version(void);

/**
 * Why this thread's latest failed call failed, on one line, or "" if none has. The string lasts until the thread's
 * next failure. Never NULL.
 */
const char *gresky_last_error(void);

/**
 * Counts the GPUs in a string. Shards and MPS shares are not GPUs. Allocates nothing.
 */
gresky_status gresky_gpu_count(const char *text, gresky_syntax syntax, uint64_t *gpus);

/**
 * Counts `count` strings into `gpus`, and allocates nothing. A string that fails gets GRESKY_GPUS_UNKNOWN, and the
 * others are still counted; the call then returns the first failure, whose error text has its index. `statuses` may
 * be NULL, or gets each string's own status.
 */
gresky_status gresky_gpu_count_batch(const char *const *texts,
                                     size_t count,
                                     gresky_syntax syntax,
                                     uint64_t *gpus,
                                     gresky_status *statuses);

/**
 * The same as gresky_gpu_count_batch, for strings that follow one another in `size` bytes, each with its NUL. There
 * must be exactly `count` of them. Other languages can build this faster than an array of pointers.
 */
gresky_status gresky_gpu_count_packed(const char *texts,
                                      size_t size,
                                      size_t count,
                                      gresky_syntax syntax,
                                      uint64_t *gpus,
                                      gresky_status *statuses);

/**
 * Parses a string. `ids` may be NULL; it is the output of `sacctmgr -P show tres`, or a list such as
 * "1001=gres/gpu", with which the database's numeric lists ("1=8,1001=2") can be read.
 */
gresky_status gresky_tres_parse(const char *text, gresky_syntax syntax, const char *ids, struct gresky_tres **tres);

gresky_status gresky_tres_totals(const struct gresky_tres *tres, const struct gresky_totals **totals);

/**
 * The GPU types, sorted by name. `index` is below `type_count`.
 */
gresky_status gresky_tres_type(const struct gresky_tres *tres, size_t index, const struct gresky_gpu_type **gpu_type);

/**
 * The entries, in the string's order. `index` is below `entry_count`.
 */
gresky_status gresky_tres_entry(const struct gresky_tres *tres, size_t index, const struct gresky_entry **entry);

void gresky_tres_free(struct gresky_tres *tres);

gresky_status gresky_options_new(struct gresky_options **options);

/**
 * Sets an option, or replaces its value. Files are not read until the check.
 */
gresky_status gresky_options_set(struct gresky_options *options, gresky_option option, const char *value);

gresky_status gresky_options_enable(struct gresky_options *options, gresky_switch which);

void gresky_options_free(struct gresky_options *options);

/**
 * Validates the configuration. GRESKY_OK means that the check ran: faults are findings in the report. It writes no
 * file. Unless Slurm's version is set, it may run `slurmd -V` for up to 3 seconds.
 */
gresky_status gresky_check(const struct gresky_options *options, struct gresky_report **report);

gresky_status gresky_report_summary(const struct gresky_report *report, const struct gresky_summary **summary);

/**
 * Errors come first, and then the files' order. `index` is below `finding_count`.
 */
gresky_status gresky_report_finding(const struct gresky_report *report,
                                    size_t index,
                                    const struct gresky_finding **finding);

/**
 * Something that the input can neither prove nor rule out. `index` is below `not_checked_count`.
 */
gresky_status gresky_report_not_checked(const struct gresky_report *report, size_t index, const char **text);

/**
 * The report as `gresky check` prints it. Only GRESKY_FORMAT_TEXT ends in a newline.
 */
gresky_status gresky_report_render(const struct gresky_report *report, gresky_format format, const char **text);

void gresky_report_free(struct gresky_report *report);

/**
 * Expands a list such as "gpu[01-04,07]" in Slurm's order and with its repeats, up to 1,048,576 names.
 */
gresky_status gresky_hostlist_expand(const char *text, struct gresky_hostlist **list);

gresky_status gresky_hostlist_count(const struct gresky_hostlist *list, size_t *count);

gresky_status gresky_hostlist_name(const struct gresky_hostlist *list, size_t index, const char **name);

/**
 * All the names at once: they follow one another in `size` bytes, each with its NUL.
 */
gresky_status gresky_hostlist_packed(const struct gresky_hostlist *list, const char **names, size_t *size);

/**
 * A short hostlist for the same names in the same order: "n1,n2,n3" gives "n[1-3]".
 */
gresky_status gresky_hostlist_fold(const struct gresky_hostlist *list, const char **text);

void gresky_hostlist_free(struct gresky_hostlist *list);

/**
 * Reads the job from the environment of a node's Prolog or Epilog, or of SPANK's job_prolog or job_epilog. Anywhere
 * else Slurm does not say which GPUs the job has here, and this is GRESKY_ERROR_NOT_FOUND. It asks no daemon and
 * writes no file. If Slurm's files cannot be read, it still gives each GPU's index.
 */
gresky_status gresky_job_from_environment(struct gresky_job **job);

gresky_status gresky_job_describe(const struct gresky_job *job, const struct gresky_job_info **info);

/**
 * `position` is below `device_count`.
 */
gresky_status gresky_job_gpu(const struct gresky_job *job, size_t position, const struct gresky_gpu **gpu);

void gresky_job_free(struct gresky_job *job);

/**
 * A whole prolog: confirms that the job's GPUs are there, and writes its claim. Fail the prolog for
 * GRESKY_ERROR_GPU_LOST alone; any other failure has been logged, and the job should run. It works in a child
 * process, which it gives up after 5 seconds. `echo` may be NULL.
 */
gresky_status gresky_prolog(gresky_echo echo);

/**
 * A whole epilog: removes the job's claim, and logs its GPUs and GPU-hours. No failure is a reason to fail the
 * epilog. Otherwise as gresky_prolog.
 */
gresky_status gresky_epilog(gresky_echo echo);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* GRESKY_H */
