"""Count GPUs and validate gres.conf on Slurm clusters."""

from ._check import Edit, Finding, Location, Report, check
from ._count import Syntax, gpu_count, gpu_counts
from ._errors import AmbiguousError, Error, FileError, LimitError, ParseError
from ._hostlist import expand_hostlist, fold_hostlist
from ._library import version as _version
from ._tres import Entry, Tres, parse_tres

__version__ = _version()

__all__ = [
    "AmbiguousError",
    "Edit",
    "Entry",
    "Error",
    "FileError",
    "Finding",
    "LimitError",
    "Location",
    "ParseError",
    "Report",
    "Syntax",
    "Tres",
    "check",
    "expand_hostlist",
    "fold_hostlist",
    "gpu_count",
    "gpu_counts",
    "parse_tres",
]
