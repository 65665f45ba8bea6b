"""growth.py BUILD [WORD...]: times every command, format and call on a small site, a usual one, and one ten times that.

Prints a Markdown table, of the rows that have one of the words if any are given.
"""

import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path

import gresky
from growth_site import PROJECT, Site

NODES = (20, 2_000, 20_000)
SAVED = "--month 2026-11 --input sacct.txt"
ARGUMENTS = {
    "report": f"{SAVED} --assoc assoc --events events --reservations reservations",
    "bill": f"{SAVED} --config rates.yaml",
    "alert": "--input sacct.txt --days 30 --config-file config.yaml",
    "usage": "--input sacct.txt",
}
ALERTS = "--zero-util-gpu-hours --gpu-model-too-powerful --too-many-cores-per-gpu --too-much-cpu-mem-per-gpu"
ON_FILES = [
    "count <strings",
    "count --format json <strings",
    "fold said",
    "check --all-nodes --conf .",
    "check --all-nodes --conf . --format json",
    "check --conf . --node r0n07 --no-hardware",
    *(f"report {name}" for name in ("accounts", "top-users", "job-sizes", "cluster", "gpu-summary", "gpu-counts")),
    *(f"report jobs --format {form}" for form in ("text", "csv", "json", "html", "xlsx")),
    "report all --format html",
    "report all --output-dir out",
    *(f"report accounts --input sacct.{form}" for form in ("csv", "fixed", "json")),
    "bill",
    "bill --by project",
    "bill --by user,type --per day --format csv",
    "alert --low-gpu-efficiency --preview",
    f"alert {ALERTS} --multinode-gpu-fragmentation --excessive-time-gpu --preview",
    "alert --usage-overview --usage-by-slurm-account --most-gpus --longest-queued --format json",
    "alert --explain u1",
    "usage 7",
    "log",
]
ON_A_CONTROLLER = [
    "",
    "free",
    "gpus",
    "gpus --format json",
    "gpus --format prometheus",
    "users",
    "partitions",
    "list-partitions",
    "jobs --all",
    "jobs --all --format json",
    "why 0",
    "wait --gpu a100",
    "grab --list",
]


def run(build: Path, site: Path, line: str, before: str = "") -> float:
    """Its seconds. With the mock for a controller, they are gresky's own CPU time."""
    more = "" if "--input" in line else ARGUMENTS.get(line.partition(" ")[0], "")
    variables = {"PATH": f"{site}:{os.defpath}", "TZ": "UTC", "XDG_STATE_HOME": str(site)}
    start, command = time.perf_counter(), f"exec {before} {build}/bin/gresky {line} {more} >/dev/null 2>errors"
    with subprocess.Popen(command, shell=True, cwd=site, env=variables) as child:
        os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        seconds, own = time.perf_counter() - start, Path(f"/proc/{child.pid}/schedstat").read_text().split()[0]
    assert child.returncode in (0, 1), (line, (site / "errors").read_text())
    return int(own) / 1e9 if line in ON_A_CONTROLLER else seconds


def calls(build: Path, site: Path) -> dict[str, float]:
    compiler = ["cc", "-O2", f"-I{PROJECT}/include", f"{PROJECT}/benches/calls.c", f"{build}/lib/libgresky.a", "-lm"]
    subprocess.run(compiler, cwd=site, check=True)
    in_c = dict(map(str.split, subprocess.check_output(["./a.out"], cwd=site, text=True).splitlines()))
    texts, names = (site / "strings").read_text().split(), (site / "names").read_text().split(",")
    in_python: dict[str, Callable[[], object]] = {
        "gpu_count": lambda: list(map(gresky.gpu_count, texts)),
        "gpu_counts": lambda: gresky.gpu_counts(texts),
        "parse_tres": lambda: sum(gresky.parse_tres(text).gpus for text in texts[::10]),
        "expand_hostlist, fold_hostlist": lambda: gresky.expand_hostlist(gresky.fold_hostlist(names)),
        "check": lambda: gresky.check(site, all_nodes=True),
    }
    timed = {f"Python `{name}`": min(timeit.repeat(call, number=1, repeat=3)) for name, call in in_python.items()}
    return {f"C `{name}`": float(seconds) for name, seconds in in_c.items()} | timed


def show(name: str, seconds: list[float], peak: str = "") -> None:
    times = " | ".join(f"{each * 1e3:,.{2 if each < 1e-3 else int(each < 0.01)}f}" for each in seconds)
    print(f"| {name} | {times} | {seconds[2] / seconds[1]:.0f} | {peak} |", flush=True)


def main() -> None:
    build, words = Path(sys.argv[1]).resolve(), sys.argv[2:] or [""]
    with tempfile.TemporaryDirectory() as folder:
        sites = [Site(Path(tempfile.mkdtemp(dir=folder)), nodes).folder for nodes in NODES]
        print("| Task | Small, ms | Usual, ms | Ten times, ms | Growth | Its peak, MB |\n|---|---|---|---|---|---|")
        for line in [line for line in ON_FILES + ON_A_CONTROLLER if any(word in line for word in words)]:
            seconds = [min(run(build, site, line) for _ in range(3)) for site in sites]
            run(build, sites[2], line, "/usr/bin/time -qo peak -f %M")
            show(f"`{line or 'gresky'}`", seconds, f"{int((sites[2] / 'peak').read_text()) / 1024:.0f}")
        if any(word in "calls" for word in words):
            timed = [calls(build, site) for site in sites]
            for name in timed[0]:
                show(name, [each[name] for each in timed])


main()
