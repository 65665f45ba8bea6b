/* Counting allocates nothing, whether it succeeds or fails. The program replaces glibc's allocator to see that. */
#include <gresky.h>

#include "expect.h"

extern void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
static volatile unsigned long allocations;

void *malloc(size_t size) { return allocations++, __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return allocations++, __libc_calloc(count, size); }
void *realloc(void *old, size_t size) { return allocations++, __libc_realloc(old, size); }

int main(void)
{
    const char *texts[] = {"cpu=8,mem=64G,gres/gpu:a100=2,gres/gpu=2", "gpu:a100:3(IDX:0,2-3),gpu:t4:1", "0,2,3",
                           "gres/gpu:h100=4", "3", "cpu=1,gres/gp+", "gpu:x:y:z", ""};
    uint64_t gpus[8];
    gresky_hostlist *list;
    unsigned long before = allocations;
    for (size_t i = 0; i < 8; i++)
        for (gresky_syntax syntax = 0; syntax <= GRESKY_SYNTAX_GRES + 1; syntax++)
            gresky_gpu_count(texts[i], syntax, gpus);
    EXPECT(gresky_gpu_count_batch(texts, 8, GRESKY_SYNTAX_AUTO, gpus, NULL) != GRESKY_OK && gpus[1] == 4);
    EXPECT(allocations == before);

    /* The counter does see the library's allocations. */
    EXPECT_OK(gresky_hostlist_expand("n[1-2]", &list));
    EXPECT(allocations > before);
    gresky_hostlist_free(list);
    return 0;
}
