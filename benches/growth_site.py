"""An invented site's files, in which the people, accounts, partitions and reservations grow with the nodes."""

import csv
import json
import random
import re
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
NOVEMBER, MONTH = 1_793_491_200, 30 * 86_400
MODELS = ("a100", "h100", "l40s", "h200")
JOBS_PER_NODE, QUEUED_PER_NODE, NODES_PER_PARTITION = 50, 10, 50
TITLES = (
    "JobID JobIDRaw Cluster Account User Partition QOS State Submit Eligible Start End ElapsedRaw TimelimitRaw NNodes"
    " NCPUS ReservationId AllocTRES AdminComment JobName Comment"
)


def local(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))


class Site:
    def __init__(self, folder: Path, nodes: int) -> None:
        self.folder, self.rng = folder, random.Random(nodes)
        self.nodes = [f"r{node // 37}n{node % 37:02}" for node in range(nodes)]
        self.users, self.accounts = max(nodes // 2, 5), max(nodes // 20, 2)
        self.write_conf()
        self.write_accounting()
        self.write_listings()
        self.write_state()

    def write(self, name: str, lines: Iterable[str]) -> None:
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text("\n".join(lines))

    def table(self, name: str, titles: str, rows: Iterable[Iterable[object]]) -> None:
        self.write(name, [titles.replace(" ", "|"), *("|".join(map(str, row)) for row in rows), ""])

    def place(self, node: int) -> tuple[str, str]:
        """Its partition, and its type of GPU."""
        return f"p{node // NODES_PER_PARTITION}", MODELS[node // NODES_PER_PARTITION % 4]

    def write_conf(self) -> None:
        nodes = [(name, self.place(node)[1]) for node, name in enumerate(self.nodes)]
        shape = "Sockets=2 CoresPerSocket=32 ThreadsPerCore=1"
        declared = (f"NodeName={name} {shape} Gres=gpu:{model}:8" for name, model in nodes)
        self.write("slurm.conf", ["GresTypes=gpu", "SelectType=select/cons_tres", *declared])
        lines = (
            f"NodeName={name} Name=gpu Type={model} File=/dev/nvidia[0-7] Cores=0-{self.rng.choice([63] * 50 + [99])}"
            for name, model in nodes
        )
        self.write("gres.conf", lines)
        self.write("names", [",".join(self.nodes)])
        self.write("said", (f"{name}: fault {self.rng.randrange(self.accounts)}" for name in self.nodes))
        self.write("rates.yaml", ["billing: {rates: {a100: 2, h100: 3, l40s: 1, h200: 4.25}}"])

    def write_accounting(self) -> None:
        rng, rows, total = self.rng, list[list[object]](), len(self.nodes) * JOBS_PER_NODE
        demo = (PROJECT / "demo/sacct.txt").read_text().splitlines()
        payloads = [line.split("|")[-1] for line in demo if ",gres/gpu=1|" in line and "JS1:" in line]
        for job in range(1, total + 1):
            user = rng.randrange(self.users)
            partition, model = self.place((user + NODES_PER_PARTITION * rng.randrange(6)) % len(self.nodes))
            start, seconds = NOVEMBER + job * MONTH // total, int(rng.expovariate(1 / 9000))
            gpus, state = rng.choice([1, 1, 2, 8]), rng.choice(["COMPLETED", "COMPLETED", "FAILED", "TIMEOUT"])
            tres = f"cpu={gpus * 8},gres/gpu:{model}={gpus},gres/gpu={gpus},mem={rng.randrange(9, 500)}G,node=1"
            who = [job, job, "aspen", f"a{user % self.accounts}", f"u{user}", partition, "normal", state]
            when = [*map(local, (start, start, start, start + seconds)), seconds, 1440]
            words = [rng.choice(payloads) if gpus == 1 else "", f"run {job}", f"project-id:x{user // 3} try {job}"]
            rows.append([*who, *when, 1, gpus * 8, "", tres, *words])
        self.table("sacct.txt", TITLES, rows)
        self.write("strings", (str(row[17]) for row in rows))
        titled: list[Sequence[object]] = [TITLES.split(), *rows]
        with (self.folder / "sacct.csv").open("w") as file:
            csv.writer(file).writerows(titled)
        shown, widths = (0, 3, 4, 10, 11, 17), (10, 10, 10, 19, 19, 70)
        fixed = [" ".join(f"{row[i]:>{w}}" for i, w in zip(shown, widths)) for row in titled]
        self.write("sacct.fixed", [fixed[0], " ".join("-" * width for width in widths), *fixed[1:]])
        gpu = {"allocated": [{"type": "cpu", "name": "", "count": 8}, {"type": "gres", "name": "gpu", "count": 1}]}
        jobs = (
            {"job_id": row[0], "account": row[3], "user": row[4], "time": {"start": row[10], "end": row[11]}}
            for row in rows
        )
        self.write("sacct.json", ['{"jobs": [', ",".join(json.dumps({**job, "tres": gpu}) for job in jobs), "]}"])
        site = PROJECT / "tests/alerts/site"
        config = (site / "config.yaml").read_text().replace("email/", f"{site}/email/")
        config = config.replace("holidays.txt", f"{site}/holidays.txt").replace("- gpu\n", '- "*"\n')
        self.write("config.yaml", [re.sub(r"\bpartitions: \[.*", 'partitions: ["*"]', config)])

    def write_listings(self) -> None:
        accounts = [("root", "", ""), *((f"a{account}", "", "root") for account in range(self.accounts))]
        users = [(f"a{user % self.accounts}", f"u{user}", "") for user in range(self.users)]
        self.table("assoc", "ID Account User ParentName", ([n, *row] for n, row in enumerate(accounts + users, 1)))
        starts = [NOVEMBER + self.rng.randrange(MONTH) for _ in self.nodes]
        down = ([name, start, start + 90_000, 1, "gres/gpu=8"] for name, start in zip(self.nodes, starts))
        whole = ["", NOVEMBER, "Unknown", 0, f"gres/gpu={8 * len(self.nodes)}"]
        self.table("events", "NodeName Start End StateRaw TRES", [whole, *down])
        reserved = (
            [n, starts[n], starts[n] + 400_000, "gres/gpu=8", "", len(accounts) + 1 + n % self.users, self.nodes[n]]
            for n in range(0, len(self.nodes), 20)
        )
        self.table("reservations", "ID Start End TRES Flags Assocs NodeName", reserved)

    def write_state(self) -> None:
        now, lines, jobs = int(time.time()), [], list[list[object]]()
        for node, name in enumerate(self.nodes):
            (partition, model), used = self.place(node), self.rng.choice([3, 6, 8])
            lines.append(
                f"NodeName={name} CoresPerSocket=32 CPUAlloc={used * 8} CPUTot=64 Gres=gpu:{model}:8 Sockets=2"
                f" GresUsed=gpu:{model}:{used} RealMemory=512000 AllocMem=0 State=MIXED Partitions={partition},all"
            )
            if node % NODES_PER_PARTITION == 0:
                lines.append(f"ReservationName=r{node} StartTime={now - 9} EndTime={now + 9000} Nodes={name} Users=u1")
            for slot in range(QUEUED_PER_NODE):
                state = [name, "RUNNING", "None"] if slot < used else ["", "PENDING", "Priority"]
                times = [now - 9, now + self.rng.randrange(9000)]
                who = [len(jobs) + 1, f"u{self.rng.randrange(self.users)}", partition]
                jobs.append([*who, *state, *times, f"cpu=8,node=1,gres/gpu=1,gres/gpu:{model}=1", "x", "%j.out"])
        job = "JobId=0 JobName=x UserId=u0(9) GroupId=g(9) Priority=1 JobState=PENDING Reason=Resources Partition=all"
        wish = f"NumNodes=4 NumCPUs=64 NumTasks=4 TresPerNode=gres/gpu:8 ExcNodeList={','.join(self.nodes[::2])}"
        self.write("job.txt", [f"{job} TimeLimit=12:00:00 {wish}"])
        self.write("scontrol.txt", lines)
        self.write("config.txt", ["ClusterName = aspen"])
        self.table(
            "squeue.txt",
            "JobID UserName Partition NodeList State Reason StartTime EndTime tres-alloc Name StdOut",
            jobs,
        )
        for client in ("scontrol", "squeue"):
            (self.folder / client).symlink_to(PROJECT / "tests/lab/mock-slurm")
        event = {"gresky_event": 1, "kind": "started", "time": now, "cpus": 1}
        texts = ("key", "timestamp", "job_id", "name", "user", "partition", "gpu_label")
        self.write("gresky/events.jsonl", (json.dumps(event | dict.fromkeys(texts, str(job[0]))) for job in jobs))
