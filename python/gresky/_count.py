"""Counting."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator
from ctypes import c_uint64
from itertools import islice
from typing import Any, Literal

from ._errors import Error, ParseError
from ._library import encoded, failure, library

Syntax = Literal["auto", "tres", "request", "node", "devices", "gres"]

_SYNTAXES = {"auto": 0, "tres": 1, "request": 2, "node": 3, "devices": 4, "gres": 5}
_UNKNOWN = 2**64 - 1
# Small enough that a chunk's strings stay in the processor's cache from one pass to the next.
_CHUNK = 2048
_Count = c_uint64 * 1
_count = library.gresky_gpu_count


def syntax_number(syntax: Syntax) -> int:
    try:
        return _SYNTAXES[syntax]
    except KeyError:
        raise ParseError(f"no syntax {syntax!r}; there are {', '.join(_SYNTAXES)}") from None


def gpu_count(text: str | bytes, syntax: Syntax = "auto") -> int:
    """The number of GPUs in a TRES, GRES or device string. Shards and MPS shares are not GPUs.

    >>> gpu_count("gpu:a100:4(S:0-1)")
    4
    """
    gpus = _Count()
    # Each call of a helper adds a tenth, so the usual string does without them.
    data = text.encode() if type(text) is str and text.isascii() and "\0" not in text else encoded(text)
    if status := _count(data, 0 if syntax == "auto" else syntax_number(syntax), gpus):
        raise failure(status)
    return gpus[0]


def gpu_counts(texts: Iterable[object], syntax: Syntax = "auto", *, strict: bool = True) -> list[int | None]:
    """Each string's GPUs, in order. A missing value (None, NaN, pandas.NA) gives None, and never 0.

    A string that cannot be counted raises an error that has its position. With strict=False it gives None too.

    >>> gpu_counts(["gres/gpu=2", "cpu=8", None])
    [2, 0, None]
    """
    if isinstance(texts, (str, bytes)) or getattr(texts, "ndim", 1) != 1:
        raise TypeError("gpu_counts takes many strings, such as a list or one column; for one, use gpu_count")
    number, counts = syntax_number(syntax), list["int | None"]()
    for chunk in _chunks(texts):
        packed, missing = _pack(chunk, len(counts))
        gpus = array("Q", [_UNKNOWN]) * len(chunk)
        status = library.gresky_gpu_count_packed(packed, len(packed), len(chunk), number, gpus.buffer_info()[0], None)
        found: list[Any] = gpus.tolist()
        for index in missing:
            found[index] = None
        if status:
            for index in [index for index, count in enumerate(found) if count == _UNKNOWN]:
                found[index] = _count_alone(chunk[index], len(counts) + index, syntax, strict)
        counts += found
    return counts


def _chunks(texts: Iterable[object]) -> Iterator[list[Any]]:
    # pandas and numpy hand their items out one at a time many times slower.
    items = texts.tolist() if hasattr(texts, "tolist") else texts
    if isinstance(items, list):
        return (items[start : start + _CHUNK] for start in range(0, len(items), _CHUNK))
    rest = iter(items)
    return iter(lambda: list(islice(rest, _CHUNK)), [])


def _pack(chunk: list[Any], start: int) -> tuple[bytes, list[int]]:
    """The strings, each with its NUL, and the positions of the missing values, for which "" stands in."""
    missing = []
    try:
        joined = "\0".join(chunk)
    except TypeError:
        for index in [index for index, item in enumerate(chunk) if type(item) is not str]:
            item = chunk[index]
            if item is None or (isinstance(item, float) and item != item) or type(item).__name__ == "NAType":
                missing.append(index)
                chunk[index] = ""
            elif isinstance(item, bytes):
                chunk[index] = item.decode("utf-8", "surrogateescape")
            elif not isinstance(item, str):
                raise TypeError(f"item {start + index} is {item!r}, not a string or a missing value") from None
        joined = "\0".join(chunk)
    return (joined + "\0").encode("utf-8", "surrogateescape"), missing


def _count_alone(text: str, position: int, syntax: Syntax, strict: bool) -> int | None:
    try:
        return gpu_count(text, syntax)
    except Error as error:
        if strict:
            raise type(error)(f"item {position}: {error}") from None
        return None
