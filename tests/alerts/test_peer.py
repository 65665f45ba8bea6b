"""Against Job Defense Shield: its recorded runs, and the real program on new jobs."""

import datetime
import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from conftest import LOW, PROGRAM, PROJECT, rows

SAMPLES = PROJECT.parent / "shared/samples/alerts"
ALERTS = [
    "zero-util-gpu-hours",
    "low-gpu-efficiency",
    "too-much-cpu-mem-per-gpu",
    "too-many-cores-per-gpu",
    "gpu-model-too-powerful",
    "multinode-gpu-fragmentation",
    "excessive-time-gpu",
]
REPORTS = ["usage-overview", "usage-by-slurm-account", "longest-queued", "most-gpus"]
FIRST, LAST = map(int, os.environ.get("GRESKY_SEEDS", "1-3").split("-"))


def words(line):
    """With each number in one spelling."""
    plain = re.sub(r"[()%]", " ", line).split()
    return tuple(str(float(word)) if re.fullmatch(r"\d+(\.\d+)?", word) else word for word in plain)


def table_rows(text):
    """Sorted, and without the shares of usage tables, where a share of nothing is left out in different ways."""
    is_row = re.compile(r"\s*(\S+\s+)?(u\d{5}|aspen|birch)\s.*\d")
    lines = [words(line.replace("--", "")) for line in text.split("Mail of")[0].splitlines() if is_row.match(line)]
    return sorted(line for line in lines if line[0] not in ["Cluster:", "Partitions:"])


def letter(to, subject, text):
    """Without what differs on purpose: F20's job, and F21's rank where users are excluded."""
    if "GPU-Rank" in text:
        text = re.sub(r"jobstats \S+", "", text)
    if subject == "Your GPU efficiency this week":
        text = re.sub(r"held the .*most|\d+/", "", text)
    # The peer shuffles a user's jobs in this one, and so its example.
    if "Less CPU Memory" in subject and len(re.findall(r"\d% ", text)) > 1:
        text = "\n".join(sorted(" ".join(line.split()) for line in text.split("needed about")[0].splitlines()[:-1]))
    return to, subject, words(text)


def letters(server, kind):
    def text(index):
        return re.sub(r"(?s).*<pre>|</pre>.*", "", server.text(index, kind))

    found = [letter(mail["To"], mail["Subject"], text(index)) for index, mail in enumerate(server.mails)]
    server.mails.clear()
    return sorted(found)


def logs(folder):
    def row(cells):
        is_masked = {"Email-Sent": True, "GPU-Rank": cells["Alert-Partitions"] == "ALL-PARTITIONS"}
        return [(key, words(cell)) for key, cell in cells.items() if not is_masked.get(key)]

    return {str(path.relative_to(folder)): sorted(map(row, rows(path))) for path in folder.glob("*/*.csv")}


def lay_out(site, source, keys):
    shutil.copytree(source, site.folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    for folder in [site.folder, *filter(os.path.isdir, site.folder.rglob("*"))]:
        folder.chmod(0o755)
    site.write("config.yaml", (source / "config.yaml").read_text() + keys)


@pytest.mark.skipif(not SAMPLES.is_dir(), reason=f"there is no {SAMPLES}")
def test_the_recorded_runs(site):
    lay_out(site, SAMPLES, f"mail-transport: plain\nsmtp-port: {site.server.port}\n")
    (site.folder / "violations-before").rename(site.folder / "violations")

    def run(*flags):
        frozen = ["faketime", "--exclude-monotonic", "-f", "2026-03-18 09:00:00"]
        return site.run(command=[*frozen, PROGRAM, "alert", "--input=sacct.txt", *flags])

    def recorded(name):
        return (SAMPLES / f"reports/{name}.txt").read_text()

    for name in ALERTS + REPORTS[:3]:
        assert table_rows(run(f"--{name}")) == table_rows(recorded(name)), name
    assert table_rows(run(LOW, "-s")) == table_rows(recorded("low-gpu-efficiency.strict-start"))
    # Which of the users with 32 GPUs make the cut is open.
    assert len(set(table_rows(run("--most-gpus"))) & set(table_rows(recorded("most-gpus")))) >= 7
    expected = json.loads((SAMPLES / "expected.json").read_text())["alerts"]
    for alert in json.loads(run(LOW, "--format=json"))["alerts"]:
        keys = ["user", "rank", "gpu_hours", "eff_pct", "proportion_pct", "jobs", "interactive", "cores", "coverage"]
        ours, theirs = alert["flagged"], expected.pop(alert["name"])["flagged"]
        assert [[row[key] for key in keys] for row in ours] == [[row[key] for key in keys] for row in theirs]
    assert not expected
    for name in ALERTS:
        run(f"--{name}", "--email")
        theirs = json.loads((SAMPLES / f"mails/{name}.json").read_text())
        assert letters(site.server, "plain") == sorted(letter(*mail.values()) for mail in theirs), name
    theirs = {name: log for name, log in logs(SAMPLES / "violations-after").items() if "cancel" not in name}
    assert logs(site.folder / "violations") == theirs
    assert re.findall(r"(?m)^u.*|^Number.*", run(LOW, "--check")) == re.findall(
        r"(?m)^u.*|^Number.*", recorded("low-gpu-efficiency.check")
    )


@pytest.mark.parametrize("seed", range(FIRST, LAST + 1))
def test_the_real_program_on_new_jobs(site, serve, seed):
    server, now = serve("starttls"), datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%S")
    make = [sys.executable, PROJECT / "tests/lab/jobstats_dump.py", str(1000 + 700 * (seed % 5)), str(seed), now]
    # F17.
    jobs = subprocess.run(make, capture_output=True, check=True, text=True).stdout.replace("UNLIMITED", "4320")
    keys = f"workday-method: always\nsmtp-server: localhost\nsmtp-port: {server.port}\n"
    lay_out(site, PROJECT / "tests/alerts/site", keys)
    config = (site.folder / "config.yaml").read_text().replace("u66723", jobs.splitlines()[1].split("|")[2])
    config = re.sub(r"(?m)^  email_file:", "  min_coverage: 0\n  email_file:", config)
    site.write("sacct.txt", jobs)
    site.write("bin/sacct", "#!/bin/sh\nexec tail -n +2 sacct.txt\n")
    (site.folder / "bin/sacct").chmod(0o755)
    site.environment |= {"SSL_CERT_FILE": "ca.pem", "PATH": f"{site.folder}/bin:/bin"}
    flags, results = ["--config-file=config.yaml", *(f"--{name}" for name in ALERTS)], []
    peer, own = [PROJECT / "build/peer/bin/job_defense_shield"], [PROGRAM, "alert", "--input=sacct.txt"]
    for program, folder, part in [(peer, "theirs", "html"), (own, "ours", "plain")]:
        site.write("config.yaml", config.replace("violations/", folder))
        tables = table_rows(site.run(command=[*program, *flags, *(f"--{name}" for name in REPORTS[:2])]))
        site.run(command=[*program, *flags, "--email"])
        results.append([tables, letters(server, part), logs(site.folder / folder)])
    assert all(results[0])
    for theirs, ours in zip(*results, strict=True):
        assert ours == theirs
    # A site can go back: the peer heeds our logs.
    site.run(command=[*peer, *flags, "--email"])
    assert not server.mails
