"""Parsed TRES."""

from __future__ import annotations

from ctypes import POINTER, Structure, c_char_p, c_size_t, c_uint32, c_uint64
from dataclasses import dataclass
from typing import Any, Literal, get_args

from ._count import Syntax, syntax_number
from ._library import decoded, encoded, handle, library, result

Unit = Literal["count", "bytes", "seconds", "joules", "percent"]
_UNITS = get_args(Unit)


@dataclass(frozen=True)
class Entry:
    """One entry as it stands in the string. Typed and untyped entries can overlap, so count with Tres.gpus."""

    name: str
    """The TRES name in every grammar: "cpu", "gres/gpu", "license/matlab"."""
    type: str | None
    value: int
    unit: Unit
    detail: str | None
    """What a node's GRES has in brackets, such as "IDX:0,2-3", or a list of devices."""


@dataclass(frozen=True)
class Tres:
    gpus: int
    types: dict[str, int]
    """The GPUs by type, in lower case."""
    untyped: int
    """Those of the GPUs whose type the string does not give."""
    shards: int
    mps: int
    entries: list[Entry]


class _Totals(Structure):
    _fields_ = (
        *((name, c_uint64) for name in ("gpus", "untyped", "shards", "mps")),
        ("type_count", c_size_t),
        ("entry_count", c_size_t),
    )


class _GpuType(Structure):
    _fields_ = (("name", c_char_p), ("gpus", c_uint64))


class _Entry(Structure):
    _fields_ = (("name", c_char_p), ("type", c_char_p), ("detail", c_char_p), ("value", c_uint64), ("unit", c_uint32))


def _struct(kind: type[Structure], function: Any, *arguments: object) -> Any:
    return result(POINTER(kind), function, *arguments).contents


def parse_tres(text: str | bytes, syntax: Syntax = "auto", *, ids: str | None = None) -> Tres:
    """Everything that a TRES, GRES or device string says.

    `ids` is the output of `sacctmgr -P show tres`, with which the database's numeric lists can be read.

    >>> parse_tres("cpu=8,gres/gpu:a100=2,gres/gpu=3").types
    {'a100': 2}
    """
    arguments = encoded(text), syntax_number(syntax), None if ids is None else encoded(ids)
    with handle(library.gresky_tres_parse, library.gresky_tres_free, *arguments) as tres:
        totals = _struct(_Totals, library.gresky_tres_totals, tres)
        types = [_struct(_GpuType, library.gresky_tres_type, tres, index) for index in range(totals.type_count)]
        entries = [_struct(_Entry, library.gresky_tres_entry, tres, index) for index in range(totals.entry_count)]
        return Tres(
            totals.gpus,
            {decoded(each.name): each.gpus for each in types},
            totals.untyped,
            totals.shards,
            totals.mps,
            [
                Entry(decoded(e.name), decoded(e.type) or None, e.value, _UNITS[e.unit], decoded(e.detail) or None)
                for e in entries
            ],
        )
