/* Validates this node's gres.conf, or that in CONF against a sysroot or capture.
 *
 *     cc validate.c $(pkg-config --cflags --libs gresky) -o validate
 *     ./validate [CONF [SYSROOT]]
 */
#include <gresky.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    gresky_options *options = NULL;
    gresky_report *report = NULL;
    const gresky_summary *summary;
    const gresky_finding *finding;
    int status = 2;

    if (gresky_options_new(&options) != GRESKY_OK
        || (argc > 1 && gresky_options_set(options, GRESKY_OPTION_CONF, argv[1]) != GRESKY_OK)
        || (argc > 2 && gresky_options_set(options, GRESKY_OPTION_SYSROOT, argv[2]) != GRESKY_OK)
        || gresky_check(options, &report) != GRESKY_OK
        || gresky_report_summary(report, &summary) != GRESKY_OK) {
        fprintf(stderr, "%s\n", gresky_last_error());
    } else {
        for (size_t i = 0; i < summary->finding_count; i++)
            if (gresky_report_finding(report, i, &finding) == GRESKY_OK)
                printf("%s:%u: %s: %s\n", finding->file, (unsigned)finding->line, finding->code, finding->message);
        status = summary->verdict == GRESKY_LEVEL_ERROR;
    }
    gresky_report_free(report);
    gresky_options_free(options);
    return status;
}
