"""From a real slurmdbd to a delivered mail."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from conftest import PROGRAM, PROJECT, payload

CLUSTER = PROJECT / "tests/lab/cluster"


@pytest.mark.parametrize("suite", ["bookworm", "trixie"])
def test_a_job_on_real_slurm_leads_to_a_mail(site, suite, tmp_path_factory):
    lab = tmp_path_factory.mktemp("lab")

    def run(line, *who, status=0):
        command = [CLUSTER, "run", lab, *who, "--", "sh", "-ec", line]
        done = subprocess.run(command, cwd="/", capture_output=True, text=True, timeout=120)
        assert done.returncode == status, done
        return done.stdout + done.stderr

    site.entry |= {"cluster": "lab", "absolute_thres_hours": 0}
    site.keys |= {"greeting-method": "getent", "mail-transport": None, "smtp-port": None}
    site.command()
    shutil.copy(PROGRAM, site.folder)
    root = Path(os.environ["GRESKY_ROOTS"]) / suite
    subprocess.run([CLUSTER, "up", lab, root, "--files", site.folder, "--dbd-conf", "PrivateData=jobs"], check=True)
    # The cluster has a network of its own, so its port 25 is led out through a socket file.
    relays = [
        subprocess.Popen(["socat", f"UNIX-LISTEN:{lab}/smtp,fork", f"TCP:127.0.0.1:{site.server.port}"]),
        subprocess.Popen([CLUSTER, "run", lab, "--", "socat", "TCP-LISTEN:25,fork", "UNIX:/run/lab/smtp"], cwd="/"),
    ]
    try:
        for user in ["alice", "bob"]:
            run("srun --gres=gpu:2 -J \"$(printf 'a|b\\n9|9')\" sleep 2", "--user", user)
        for _ in range(300):
            if run("sacct -aXno State").count("COMPLETED") == 2:
                break
            time.sleep(0.1)
        # Straight into the table, since sacctmgr 22.05 would turn them to lower case.
        for job, loads in [(1, [3, 9]), (2, [95, 80])]:
            update = f"update lab_job_table set admin_comment='{payload(loads)}' where id_job={job}"
            run(f'mariadb slurm_acct_db -e "{update}"')
        said = run("cd /run/lab; ./gresky alert --low-gpu-efficiency --usage-overview --email")
        assert site.server.recipients() == ["alice"], said
        assert site.server.text().split()[:3] == ["Hello", "Alice", "(alice),"] and " 6%\n" in site.server.text()
        assert "had this mail" in run("cd /run/lab; ./gresky alert --low-gpu-efficiency -M lab -r gpu --email")
        assert "PrivateData" in run("cd /run/lab; ./gresky alert --low-gpu-efficiency", "--user", "bob", status=2)
    finally:
        subprocess.run([CLUSTER, "down", lab], check=True)
        for relay in relays:
            relay.kill()
            relay.wait()
