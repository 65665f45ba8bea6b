import csv
import doctest
import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gresky
import numpy
import pandas
import pytest

PROJECT = Path(__file__).parents[2]
DEMO = PROJECT / "demo"


def test_the_docs_examples_hold(monkeypatch):
    monkeypatch.chdir(PROJECT)
    modules = [module for name, module in sys.modules.items() if name.startswith("gresky._")]
    results = [doctest.testmod(module) for module in modules]
    results.append(doctest.testfile(str(PROJECT / "docs/python.md"), module_relative=False))
    assert sum(result.attempted for result in results) > 10
    assert not any(result.failed for result in results)


def test_the_wheel_has_the_program_of_the_same_release():
    program = Path(sys.executable).with_name("gresky")
    assert subprocess.check_output([program, "--version"], text=True) == f"gresky {gresky.__version__}\n"
    assert f'\nversion = "{gresky.__version__}"\n' in (PROJECT / "pyproject.toml").read_text()


def test_one_call_and_a_batch_give_each_labelled_count():
    with open(PROJECT / "tests/cases/tres.tsv") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["where"] == "sacct AllocTRES"]
    wanted = [None if row["gpus"] == "error" else int(row["gpus"]) for row in rows]
    assert len(wanted) > 20 and None in wanted
    assert gresky.gpu_counts((row["string"] for row in rows), "tres", strict=False) == wanted
    for row, gpus in zip(rows, wanted):
        if gpus is None:
            with pytest.raises(gresky.ParseError):
                gresky.gpu_count(row["string"], "tres")
        else:
            assert gresky.gpu_count(row["string"], "tres") == gresky.parse_tres(row["string"], "tres").gpus == gpus


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: gresky.gpu_count("3"), gresky.AmbiguousError, "devices"),
        (lambda: gresky.gpu_count("cpu=1\0,gres/gpu=2"), gresky.ParseError, "NUL"),
        (lambda: gresky.gpu_count("gpu:1", "sacct"), gresky.ParseError, "no syntax 'sacct'"),
        (lambda: gresky.gpu_count("gpu:1," * 20000 + "gpu:1"), gresky.LimitError, "65536"),
        (lambda: gresky.gpu_count(None), TypeError, "NoneType"),
        (lambda: gresky.gpu_count(4), TypeError, "int"),
        (lambda: gresky.gpu_counts("gpu:1"), TypeError, "use gpu_count"),
        (lambda: gresky.gpu_counts(pandas.DataFrame({"gpu:1": ["gpu:2"]})), TypeError, "one column"),
        (lambda: gresky.gpu_counts(["gpu:1", 2]), TypeError, "item 1 is 2"),
        (lambda: gresky.gpu_counts(["gpu:1"] * 5000 + [None, "7"]), gresky.AmbiguousError, "item 5001: "),
        (lambda: gresky.gpu_counts(["gpu:1", "gpu:2\0gpu:3"]), gresky.ParseError, "item 1: .* NUL"),
        (lambda: gresky.expand_hostlist("n[1-999999999]"), gresky.LimitError, "65536"),
        (lambda: gresky.check(DEMO / "absent.conf"), gresky.FileError, "absent.conf"),
        (lambda: gresky.check(DEMO, node="gpu01", all_nodes=True), gresky.Error, "exclude each other"),
    ],
)
def test_bad_input_raises(call, error, words):
    with pytest.raises(error, match=words):
        call()


@pytest.mark.parametrize("dtype", [None, object, "string", "category"])
def test_a_column_keeps_its_missing_values(dtype):
    table = pandas.read_csv(
        io.StringIO("Id|AllocTRES\n1|gres/gpu=2\n2|\n3|cpu=8\n"), sep="|", dtype={"AllocTRES": dtype} if dtype else None
    )
    assert gresky.gpu_counts(table.AllocTRES[::-1]) == [0, None, 2]
    assert table.AllocTRES.isna().tolist() == [False, True, False]


def test_any_iterable_is_counted_and_left_as_it_was():
    texts = ["gpu:1", None, b"gpu:2", numpy.str_("gpu:3"), float("nan"), "", "gpu:\udcff:4"] * 1000
    before = list(texts)
    for given in (texts, tuple(texts), iter(texts), numpy.array(texts, dtype=object)):
        assert gresky.gpu_counts(given) == [1, None, 2, 3, None, 0, 4] * 1000
    assert texts == before
    assert gresky.gpu_counts([]) == []
    assert gresky.gpu_counts(["gpu:1", None, "a\0b", "3"], strict=False) == [1, None, None, None]


def test_parsing_gives_every_entry():
    assert gresky.parse_tres("gpu:A100:2(IDX:0-1),shard:4") == gresky.Tres(
        gpus=2,
        types={"a100": 2},
        untyped=0,
        shards=4,
        mps=0,
        entries=[
            gresky.Entry("gres/gpu", "A100", 2, "count", "IDX:0-1"),
            gresky.Entry("gres/shard", None, 4, "count", None),
        ],
    )
    assert gresky.parse_tres("1=8,1001=2", ids="1001=gres/gpu").gpus == 2


def test_hostlists_go_both_ways():
    names = gresky.expand_hostlist("n[00001-60000]")
    assert (len(names), names[-1], gresky.fold_hostlist(names)) == (60000, "n60000", "n[00001-60000]")
    assert (gresky.expand_hostlist(""), gresky.fold_hostlist([])) == ([], "")


def test_a_check_gives_dataclasses():
    report = gresky.check(DEMO, sysroot=DEMO / "gpu01.json")
    finding = report.findings[0]
    assert (report.verdict, report.nodes, report.slurm_version) == ("error", "gpu01", "24.11")
    assert (finding.code, finding.line, finding.severity) == ("cores-range", 2, "error")
    assert finding.fix.endswith("Cores=8-15") and finding.fix in str(report)
    assert report.line.startswith("gresky: error cores-range")
    assert gresky.check(DEMO, all_nodes=True, slurm_version="22.05").node_count == 4
    assert "hardware" in gresky.check(DEMO, node="gpu02", no_hardware=True).not_checked[0]


def test_each_thread_gets_its_own_error():
    def message(number):
        with pytest.raises(gresky.Error) as raised:
            gresky.gpu_count(str(number))
        return str(raised.value)

    with ThreadPoolExecutor(8) as pool:
        assert all(f'"{number}"' in text for number, text in enumerate(pool.map(message, range(2000))))
