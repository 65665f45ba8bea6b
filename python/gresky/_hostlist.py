"""Hostlists."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import AbstractContextManager
from ctypes import byref, c_char_p, c_size_t, c_void_p, string_at

from ._library import decoded, encoded, handle, library, result


def _expanded(text: str) -> AbstractContextManager[c_void_p]:
    return handle(library.gresky_hostlist_expand, library.gresky_hostlist_free, encoded(text))


def expand_hostlist(text: str) -> list[str]:
    """The names, in Slurm's order and with its repeats.

    >>> expand_hostlist("gpu[09-10],head")
    ['gpu09', 'gpu10', 'head']
    """
    with _expanded(text) as hostlist:
        names = c_void_p()
        size = result(c_size_t, library.gresky_hostlist_packed, hostlist, byref(names))
        return decoded(string_at(names, size.value)).split("\0")[:-1]


def fold_hostlist(names: Iterable[str]) -> str:
    """A short hostlist for the same names in the same order.

    >>> fold_hostlist(["n1", "n2", "n3"])
    'n[1-3]'
    """
    with _expanded(names if isinstance(names, str) else ",".join(names)) as hostlist:
        return decoded(result(c_char_p, library.gresky_hostlist_fold, hostlist).value)
