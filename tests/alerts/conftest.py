"""A site's files in a folder, and a real SMTP server on loopback."""

import base64
import csv
import email
import email.policy
import gzip
import json
import os
import socket
import ssl
import subprocess
import time
from pathlib import Path

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

PROJECT = Path(__file__).parents[2]
PROGRAM = PROJECT / "target/debug/gresky"
LOW = "--low-gpu-efficiency"
PASSWORD = "s3cret'\"$ x"
HEADER = "JobID|User|Cluster|Partition|QOS|State|Start|End|TimelimitRaw|AllocTRES|AdminComment|JobName"
ENTRY = {
    "cluster": "aspen",
    "partitions": "[gpu]",
    "eff_thres_pct": 25,
    "absolute_thres_hours": 5,
    "email_file": "mail.txt",
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def pack(text):
    return "JS1:" + base64.b64encode(gzip.compress(text.encode())).decode()


def payload(*nodes, gpus=None, **more):
    """Each node is a list of its GPUs' utilization."""

    def node(loads):
        sizes = {"cpus": 4, "total_time": 3600, "total_memory": 64 << 30, "used_memory": 8 << 30}
        each = {"gpu_utilization": loads, "gpu_used_memory": [4 << 30] * 64, "gpu_total_memory": [80 << 30] * 64}
        return sizes | {key: dict(enumerate(values[: len(loads)])) for key, values in each.items()} | more

    count = sum(map(len, nodes)) if gpus is None else gpus
    return pack(json.dumps({"nodes": {f"n{i + 1}": node(loads) for i, loads in enumerate(nodes)}, "gpus": count}))


class Server:
    def __init__(self, authority, security, login=False):
        self.mails, self.refused, self.on_mail, self.port = [], set(), None, free_port()
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("localhost").configure_cert(context)
        options = {
            "plain": {},
            "starttls": {"tls_context": context, "require_starttls": True},
            "tls": {"ssl_context": context, "auth_require_tls": False},
        }[security]
        if login:
            options |= {"authenticator": self.check, "auth_required": security == "starttls"}
        self.logins = 0
        self.controller = Controller(self, hostname="127.0.0.1", port=self.port, **options)
        self.controller.start()

    def check(self, server, session, envelope, mechanism, given):
        self.logins += 1
        return AuthResult(success=(given.login, given.password) == (b"robot", PASSWORD.encode()), handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refused:
            return "550 no such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.on_mail and (answer := self.on_mail()):
            return answer
        mail = email.message_from_bytes(envelope.content.replace(b"\r\n", b"\n"), policy=email.policy.default)
        assert envelope.rcpt_tos == [mail["To"].addresses[0].addr_spec]
        self.mails.append(mail)
        return "250 OK"

    def recipients(self):
        return [mail["To"].removesuffix("@example.edu") for mail in self.mails]

    def text(self, index=0, kind="plain"):
        return self.mails[index].get_body((kind,)).get_content()


class Site:
    def __init__(self, folder, server):
        self.folder, self.server, self.jobs, self.environment = folder, server, [], {}
        self.keys = {
            "violation-logs-path": "logs",
            "email-files-path": ".",
            "email-domain-name": '"@example.edu"',
            "sender": "hpc@example.edu",
            "mail-transport": "plain",
            "smtp-port": server.port,
        }
        self.entries = {"low-gpu-efficiency-1": dict(ENTRY)}
        self.entry = self.entries["low-gpu-efficiency-1"]
        self.write("mail.txt", "<GREETING>\n<TABLE>\n<JOBSTATS>\n")

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(text.encode(errors="surrogateescape"))

    def job(self, user, comment=None, hours=10, tres="gres/gpu=1,node=1", name="train", limit=6000, **others):
        labels = {"cluster": "aspen", "partition": "gpu", "qos": "normal", "state": "COMPLETED"} | others
        end, comment = int(time.time()) - 60, payload([10]) if comment is None else comment
        cells = [len(self.jobs) + 1, user, *labels.values(), end - int(hours * 3600), end, limit, f"cpu=4,{tres}"]
        self.jobs.append("|".join(map(str, [*cells, comment, name])))

    def only(self, name, **keys):
        self.entry = {"cluster": "aspen", "partitions": "[gpu]", "email_file": "mail.txt"} | keys
        self.entries = {f"{name}-1": self.entry}

    def log(self, user, ago, partitions="gpu"):
        sent = time.strftime("%m/%d/%Y %H:%M:%S", time.gmtime(time.time() - ago))
        rows = f'User,Cluster,Alert-Partitions,Email-Sent\n{user},aspen,"{partitions}",{sent}\n'
        self.write(f"logs/low_gpu_efficiency/{user}.csv", rows)

    def logged(self):
        return {path.stem: rows(path) for path in self.folder.glob("logs/*/*.csv")}

    def command(self, *flags):
        def lines(keys, indent):
            return "".join(f"{indent}{key}: {value}\n" for key, value in keys.items() if value is not None)

        entries = "".join(f"{name}:\n{lines(keys, '  ')}" for name, keys in self.entries.items())
        self.write("config.yaml", "%YAML 1.1\n---\n" + lines(self.keys, "") + entries)
        self.write("sacct.txt", "\n".join([HEADER, *self.jobs, ""]))
        return [PROGRAM, "alert", "--input", "sacct.txt", *flags]

    def start(self, command):
        environment = {"TZ": "UTC", "PATH": os.environ["PATH"]} | self.environment
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=self.folder, env=environment, **pipes)

    def run(self, *flags, status=0, command=None):
        process = self.start(command or self.command(*flags))
        said = process.communicate(timeout=120)[0]
        assert process.returncode == status, said
        assert "s3cret" not in said
        return said

    def alert(self, *flags, status=0):
        said = self.run("--format=json", *(flags or [LOW]), status=status)
        return json.loads(next(line for line in said.splitlines() if line.startswith("{")))["alerts"][0]

    def flagged(self, *flags):
        return [row["user"] for row in self.alert(*flags)["flagged"]]


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture
def serve(authority):
    servers = []
    yield lambda *how: servers.append(Server(authority, *how)) or servers[-1]
    for server in servers:
        server.controller.stop()


@pytest.fixture
def site(tmp_path, serve, authority):
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    return Site(tmp_path, serve("plain"))
