/* Loads libgresky for prolog.c and epilog.c. Slurm drains the node if a hook fails, as it would if the hook were
 * linked to a library that is missing. */
#define _POSIX_C_SOURCE 200809L
#include <dlfcn.h>
#include <gresky.h>
#include <signal.h>
#include <stdio.h>
#include <syslog.h>
#include <unistd.h>

static void echo(const char *line)
{
    fprintf(stderr, "gresky: %s\n", line);
}

static void give_up(const char *why)
{
    openlog("gresky", LOG_PID | LOG_PERROR, LOG_DAEMON);
    syslog(LOG_WARNING, "the hook was skipped: %s", why);
    _exit(0);
}

/* Loading a library that is only half written ends in one of these signals. */
static void crashed(int signal_number)
{
    (void)signal_number;
    give_up("libgresky.so.0 is damaged");
}

/* `name` is gresky_prolog or gresky_epilog. */
static gresky_status run_hook(const char *name)
{
    gresky_status (*hook)(gresky_echo) = NULL;
    void *library;

    signal(SIGBUS, crashed);
    signal(SIGSEGV, crashed);
    signal(SIGPIPE, SIG_IGN);
    if (!(library = dlopen("libgresky.so.0", RTLD_NOW)) || !(*(void **)&hook = dlsym(library, name)))
        give_up(dlerror());
    return hook(echo);
}
