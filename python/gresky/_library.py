"""Loads the C library, and keeps its pointers, handles and statuses from the rest of the package."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_char_p, c_size_t, c_uint32, c_void_p
from importlib.util import find_spec
from typing import Any, TypeVar

from ._errors import AmbiguousError, Error, FileError, LimitError, ParseError

_spec = find_spec("gresky._libgresky")
if _spec is None:
    raise ImportError("gresky's library is not built; install the package with pip")
library = ctypes.CDLL(_spec.origin)

# Only arguments that ctypes would pass at the wrong width need declaring, and it checks the others faster so.
library.gresky_gpu_count_packed.argtypes = [c_char_p, c_size_t, c_size_t, c_uint32, c_void_p, c_void_p]
library.gresky_tres_type.argtypes = library.gresky_tres_entry.argtypes = [c_void_p, c_size_t, c_void_p]
library.gresky_version.restype = library.gresky_last_error.restype = c_char_p

_ERRORS: dict[int, type[Error]] = {
    1: ParseError,
    2: ParseError,
    3: AmbiguousError,
    4: LimitError,
    5: FileError,
    6: FileError,
}

_Result = TypeVar("_Result")


def version() -> str:
    return decoded(library.gresky_version())


def failure(status: int) -> Error:
    return _ERRORS.get(status, Error)(decoded(library.gresky_last_error()))


def call(function: Any, *arguments: object) -> None:
    if status := function(*arguments):
        raise failure(status)


def result(kind: type[_Result], function: Any, *arguments: object) -> _Result:
    """What a call gives through its last argument."""
    value: Any = kind()
    call(function, *arguments, ctypes.byref(value))
    return value  # type: ignore[no-any-return]


@contextmanager
def handle(make: Any, free: Any, *arguments: object) -> Iterator[c_void_p]:
    made = result(c_void_p, make, *arguments)
    try:
        yield made
    finally:
        free(made)


def encoded(text: str | bytes) -> bytes:
    data = text.encode("utf-8", "surrogateescape") if isinstance(text, str) else text
    if not isinstance(data, bytes):
        raise TypeError(f"expected a string, not {type(text).__name__}")
    # C would take it for the end, and count only part of the string.
    if 0 in data:
        raise ParseError(f"{text[:80]!r} has a NUL character")
    return data


def decoded(data: bytes | None) -> str:
    return (data or b"").decode("utf-8", "replace")
