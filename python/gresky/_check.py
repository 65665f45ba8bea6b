"""Validation."""

from __future__ import annotations

import json
import os
from ctypes import c_char_p
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar

from ._library import call, decoded, encoded, handle, library, result

_ALL_NODES, _NO_HARDWARE = 101, 102
_Record = TypeVar("_Record")


@dataclass(frozen=True)
class Edit:
    """`fix` replaces `source`, which starts at `line`. With no `line`, `fix` is added to the file."""

    file: str
    line: int | None
    source: str | None
    fix: str | None


@dataclass(frozen=True)
class Location:
    file: str
    line: int


@dataclass(frozen=True)
class Finding(Edit):
    code: str
    severity: Literal["warning", "error"]
    message: str
    effect: str
    """What Slurm will do."""
    advice: str | None
    """What to weigh before taking the fix."""
    nodes: str | None
    """The nodes concerned, as a hostlist. None for a fault of the files as a whole."""
    also: list[Edit]
    """Further edits that belong to the fix."""
    repeated_at: list[Location]
    """Other nodes' lines that have the same fault."""


@dataclass(frozen=True)
class Report:
    verdict: Literal["ok", "warning", "error"]
    findings: list[Finding]
    """Errors first, and then in the files' order."""
    not_checked: list[str]
    """What the input can neither prove nor rule out."""
    notes: list[str]
    """What the check took for granted."""
    nodes: str
    node_count: int
    slurm_version: str
    slurm_version_source: Literal["given", "installed", "captured", "assumed"]
    text: str = field(repr=False)
    """As `gresky check` prints it."""
    line: str = field(repr=False)
    """The worst finding, fit for a drain reason."""

    def __str__(self) -> str:
        return self.text


def _record(kind: type[_Record], values: dict[str, Any], **own: object) -> _Record:
    values = {**values, **own}
    return kind(**{each.name: values[each.name] for each in fields(kind)})  # type: ignore[arg-type]


def _finding(values: dict[str, Any]) -> Finding:
    also = [_record(Edit, edit) for edit in values["also"]]
    return _record(Finding, values, also=also, repeated_at=[_record(Location, at) for at in values["repeated_at"]])


def check(
    conf: str | os.PathLike[str] | None = None,
    *,
    node: str | None = None,
    all_nodes: bool = False,
    sysroot: str | os.PathLike[str] | None = None,
    topo: str | os.PathLike[str] | None = None,
    lscpu: str | os.PathLike[str] | None = None,
    no_hardware: bool = False,
    slurm_version: str | None = None,
) -> Report:
    """Validates gres.conf against slurm.conf and the hardware. Each argument is that flag of `gresky check`.

    With none, it checks this node as its slurmd would see it. Faults are findings; an exception means that the check
    could not run.
    """
    with handle(library.gresky_options_new, library.gresky_options_free) as options:
        # In the order of the GRESKY_OPTION_ constants.
        for option, value in enumerate((conf, node, sysroot, topo, lscpu, slurm_version), start=1):
            if value is not None:
                call(library.gresky_options_set, options, option, encoded(os.fsencode(value)))
        for switch, is_on in ((_ALL_NODES, all_nodes), (_NO_HARDWARE, no_hardware)):
            if is_on:
                call(library.gresky_options_enable, options, switch)
        with handle(library.gresky_check, library.gresky_report_free, options) as report:
            text, data, line = (
                decoded(result(c_char_p, library.gresky_report_render, report, n).value) for n in range(3)
            )
    values = json.loads(data)
    return _record(Report, values, findings=[_finding(each) for each in values["findings"]], text=text, line=line)
