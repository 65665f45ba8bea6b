/* With THROUGH_DLOPEN, each gresky_ call in the including file goes through dlopen and dlsym. calls.h, which
 * c_tests/run writes from the header, has one line "#define gresky_x CALL(gresky_x)" per function. */
#include <gresky.h>

#ifdef THROUGH_DLOPEN
#include <dlfcn.h>

static void *symbol(const char *name)
{
    static void *library;
    if (!library)
        library = dlopen("libgresky.so.0", RTLD_NOW | RTLD_LOCAL);
    return library ? dlsym(library, name) : NULL;
}

#define CALL(name) (__extension__(__typeof__(name) *) symbol(#name))
#include "calls.h"
#endif
