#ifndef EXPECT_H
#define EXPECT_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition)                                                                                              \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition);                                  \
            exit(1);                                                                                                   \
        }                                                                                                              \
    } while (0)

#define EXPECT_OK(call) EXPECT((call) == GRESKY_OK)
#define EXPECT_TEXT(text, wanted) EXPECT(strcmp(text, wanted) == 0)
#define EXPECT_ERROR(call, status, words) EXPECT((call) == (status) && strstr(gresky_last_error(), words))
#define EXPECT_REFUSED(call, words) EXPECT_ERROR(call, GRESKY_ERROR_ARGUMENT, words)

#endif
