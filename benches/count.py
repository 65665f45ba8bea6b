"""Times gresky and a one-line re.search on the lines of standard input. Prints the ns per string of each."""

import re
import sys
import timeit
from collections.abc import Callable, Sequence

import gresky

texts = sys.stdin.read().splitlines()
PATTERN = r"gpu[=:]([0-9]+)"
search = re.compile(PATTERN).search


def measure(count: Callable[[], Sequence[object]]) -> float:
    assert count() == [int(match[1]) if (match := search(text)) else 0 for text in texts]
    return min(timeit.repeat(count, number=max(1, 200_000 // len(texts)), repeat=7)) * 1e9 / max(len(texts), 200_000)


print(measure(lambda: gresky.gpu_counts(texts)))
print(measure(lambda: [gresky.gpu_count(text) for text in texts]))
print(measure(lambda: [int(match[1]) if (match := re.search(PATTERN, text)) else 0 for text in texts]))
print(measure(lambda: [int(match[1]) if (match := search(text)) else 0 for text in texts]))
