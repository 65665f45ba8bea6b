"""Delivery, and the logs of it. F-numbers are those of docs/alerts-from-jds.md."""

import datetime
import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from conftest import LOW, PASSWORD, free_port, payload

DAY = 86400


@pytest.fixture
def three(site):
    for user, hours in [("ann", 30), ("bob", 20), ("cy", 10)]:
        site.job(user, hours=hours)
    return site


def use(site, server, transport=None):
    site.server = server
    site.keys |= {"smtp-server": "localhost", "smtp-port": server.port, "mail-transport": transport}
    site.keys["smtp-ca-file"] = "ca.pem"


def test_without_email_nothing_is_sent_or_recorded_and_a_preview_is_the_mail(three):
    three.entry["admin_emails"] = "[boss@example.edu]"
    three.run(LOW)
    shown, preview = three.run(LOW, "--email", "--preview"), three.alert(LOW, "--preview")["mails"]
    assert not three.server.mails and not (three.folder / "logs").exists()
    three.run(LOW, "--email")
    assert three.server.recipients() == ["ann", "bob", "cy", "boss", "boss", "boss"]
    for index, mail in enumerate(preview):
        assert [mail["text"], mail["html"]] == [three.server.text(index, kind) for kind in ["plain", "html"]]
        assert mail["text"] in shown and mail["copies"] == ["boss@example.edu"]
    assert all(three.server.mails[0][header] for header in ["Date", "Message-ID"])


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_tls_with_a_login(three, serve, security):
    use(three, serve(security, True), "tls" if security == "tls" else None)
    three.keys |= {"smtp-user": "robot", "smtp-password": "s3cret but old"}
    assert "535" in three.run(LOW, "--email", status=1)
    assert not three.logged() and three.server.logins == 2
    three.environment["JOBSTATS_SMTP_PASSWORD"] = PASSWORD
    three.run(LOW, "--email")
    assert three.server.recipients() == ["ann", "bob", "cy"]


def test_a_certificate_must_be_trusted(three, serve):
    use(three, serve("starttls"))
    del three.keys["smtp-ca-file"]
    assert "certificate" in three.run(LOW, "--email", status=1)
    three.environment["SSL_CERT_FILE"] = "ca.pem"
    three.run(LOW, "--email")
    assert len(three.server.mails) == 3


@pytest.mark.parametrize("is_down", [True, False])
def test_f8_a_server_that_is_down_or_lacks_starttls_gets_nothing_logged(three, is_down):
    use(three, three.server)
    if is_down:
        three.keys["smtp-port"] = free_port()
    assert three.run(LOW, "--email", status=1).count("was not mailed") == 3
    assert not three.logged() and not three.server.mails
    assert not list(three.folder.glob("logs/*/.*"))


def test_f9_one_refused_address_stops_no_other(three):
    three.entry["admin_emails"] = "[gone@example.edu, boss@example.edu]"
    three.keys["report-emails"] = "list@example.edu"
    three.server.refused = {"ann@example.edu", "gone@example.edu"}
    assert "ann at ann@example.edu was not mailed" in three.run(LOW, "--email", "--report", status=1)
    assert three.server.recipients() == ["bob", "cy", "boss", "boss", "list"]
    assert set(three.logged()) == {"bob", "cy"}
    assert three.server.mails[-1]["Subject"] == "Cluster Utilization Report" and "1 (0)" in three.server.text(-1)


def test_f10_runs_at_once_mail_each_user_once(three):
    three.server.on_mail = lambda: time.sleep(0.1)
    command = three.command(LOW, "--email")
    assert [run.wait() for run in [three.start(command) for _ in range(3)]] == [0, 0, 0]
    assert three.server.recipients() == ["ann", "bob", "cy"]


def test_a_killed_run_goes_on_where_it_was(three):
    three.server.on_mail = lambda: three.server.mails and (run.kill() or "451 gone")
    run = three.start(three.command(LOW, "--email"))
    run.wait()
    three.server.on_mail = None
    three.run(LOW, "--email")
    assert three.server.recipients() == ["ann", "bob", "cy"]


def test_a_log_that_cannot_be_written_stops_the_mail(three):
    three.write("logs/low_gpu_efficiency", "a file in the folder's place")
    three.run(LOW, "--email", status=1)
    assert not three.server.mails


def test_one_side_can_be_left_out(three):
    three.entry["admin_emails"] = "boss@example.edu"
    three.run(LOW, "--email", "--no-emails-to-users")
    assert three.server.recipients() == ["boss"] * 3 and not three.logged()
    three.run(LOW, "--email", "--no-emails-to-admins")
    assert three.server.recipients()[3:] == ["ann", "bob", "cy"]
    assert "--email" in three.run(LOW, "--no-emails-to-users", status=2)
    assert "--email" in three.run(LOW, "--email", "-E", "2026-01-01", status=2)


def test_sendmail(three):
    three.write("bin/sendmail", '#!/bin/sh\ncase $* in *bob*) echo no >&2; exit 67;; esac\n{ echo "$*"; cat; } >>sent')
    (three.folder / "bin/sendmail").chmod(0o755)
    three.environment["PATH"] = f"{three.folder}/bin:/bin"
    three.keys["mail-transport"] = "sendmail"
    assert "sendmail: no" in three.run(LOW, "--email", status=1)
    sent = (three.folder / "sent").read_text()
    assert sent.startswith("-i -f hpc@example.edu -- ann@example.edu\n") and "Hello cy," in sent
    assert set(three.logged()) == {"ann", "cy"}


def test_the_gap_between_mails(three):
    three.log("ann", 7 * DAY - 60)
    three.log("bob", 7 * DAY + 1)
    three.entries["low-gpu-efficiency-twin"] = three.entry
    three.run(LOW, "--email")
    assert three.server.recipients() == ["bob", "cy"]
    assert [row["Jobs"] for row in three.logged()["bob"]] == ["", "1"]


@pytest.mark.parametrize(
    ("logged", "listed", "is_held"),
    [("2080", "[2080]", True), ("2080.0", "2080", True), ("2080", "[2080, new]", True), ("other", "[2080]", False)],
)
def test_f11_partitions_are_text_and_an_overlap_matches(site, logged, listed, is_held):
    site.job("ann", partition="2080")
    site.entry["partitions"] = listed
    site.log("ann", DAY, logged)
    site.run(LOW, "--email")
    assert site.server.recipients() == ([] if is_held else ["ann"])


@pytest.mark.parametrize(
    "log",
    [
        "\ufeffSent so far\r\n\r\nuser;cluster;alert-partitions;email-sent\r\n"
        "ann;ASPEN;gpu;{:%-m/%-d/%y %H:%M}\r\n;;;\r\n",
        "Email-Sent,User,Note\n{:%Y-%m-%d %H:%M:%S.%f},ann,kept\n",
        "User\tEmail-Sent\nann\t{:%m/%d/%Y %I:%M:%S %p}",
    ],
)
def test_logs_as_they_get_saved(site, log):
    site.job("ann")
    for days, mails in [(2, 0), (9, 1)]:
        site.write("logs/low_gpu_efficiency/ann.csv", log.format(datetime.datetime.now() - datetime.timedelta(days)))
        site.run(LOW, "--email")
        assert len(site.server.mails) == mails
    assert len(site.logged()["ann"]) == 2 and ("kept" in log) == ("kept" in str(site.logged()))


def test_f12_an_empty_log_is_no_history_and_a_damaged_one_is_left_alone(three):
    three.write("logs/low_gpu_efficiency/ann.csv", "")
    three.write("logs/low_gpu_efficiency/bob.csv", "User,Email-Sent\nbob,lately\n")
    said = three.run(LOW, "--email", status=1)
    assert "ann.csv was empty" in said and 'bob.csv: line 2: Email-Sent is "lately"' in said
    assert three.server.recipients() == ["ann", "cy"]
    assert three.logged()["bob"] == [{"User": "bob", "Email-Sent": "lately"}]


def test_f12_getent_with_and_without_a_name(site):
    site.keys["greeting-method"] = "getent"
    for user, hours in [("_apt", 30), ("nosuchuser", 20), ("root", 10)]:
        site.job(user, hours=hours)
    site.run(LOW, "--email")
    greetings = [site.server.text(index).splitlines()[0] for index in range(3)]
    assert greetings == ["Hello _apt,", "Hello nosuchuser,", "Hello root (root),"]


def test_f24_check_shows_a_dotted_name(site):
    site.log("ann.lee", 0)
    site.log("old", 70 * DAY)
    (row,) = [line for line in site.run(LOW, "--check").splitlines() if line.endswith("X") and "_" in line]
    assert row.startswith("ann.lee ") and len(row) == len("ann.lee ") + 60


@pytest.mark.parametrize(
    ("method", "day", "mails"),
    [("usa", "2026-07-03", 0), ("usa", "2026-07-06", 1), ("file", "2026-07-06", 0), ("file", "2026-07-05", 0)],
)
def test_workdays(site, method, day, mails):
    site.job("ann")
    site.write("holidays.txt", "2026-07-06\n")
    site.keys |= {"workday-method": method, "holidays-file": "holidays.txt"}
    assert "ann" in site.run(command=["faketime", f"{day} 09:00", *site.command(LOW, "--email")])
    assert len(site.server.mails) == mails


def test_users_text_reaches_no_header_path_or_markup(site):
    site.entry |= {"partitions": '"*"', "email_subject": '"Hi\\r\\nBcc: x@example.edu"'}
    site.write("mail.txt", '<b>1 < 2</b> &amp; <a href="https://example.edu/">help</a> <PARTITIONS>\n<TABLE>')
    for user in ["../../evil", "a b", "x\udcff", "-oQ", "a,b", "=1+1"]:
        site.job(user)
    site.job("ann", payload([1]), partition="<i>&<DAYS>\x1b[2J")
    said = site.run(LOW, "--email", status=1)
    assert said.count("was not mailed: this is not a name") == 6 and "\x1b" not in said
    assert site.server.recipients() == ["ann"] and not site.server.mails[0]["Bcc"]
    assert [path.name for path in site.folder.rglob("*.csv")] == ["ann.csv"]
    assert site.server.text().startswith("1 < 2 & help (https://example.edu/) <i>&<DAYS>?[2J\n")
    html = site.server.text(0, "html")
    assert '<b>1 &lt; 2</b> &amp; <a href="https://example.edu/">help</a> &lt;i&gt;&amp;&lt;DAYS&gt;' in html
    assert "<i>" not in html


@pytest.fixture(scope="module")
def slapd(authority):
    """Its ports: one that demands StartTLS, and one for ldaps."""
    root, ports = Path(os.environ["GRESKY_ROOTS"]) / "ldap", [free_port(), free_port()]
    folder = Path(tempfile.mkdtemp(dir=root / "tmp"))
    inside = Path("/") / folder.relative_to(root)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "key.pem")
    schemas = "".join(f"include /etc/ldap/schema/{name}.schema\n" for name in ["core", "cosine", "inetorgperson"])
    (folder / "slapd.conf").write_text(
        f"{schemas}moduleload /usr/lib/ldap/back_mdb\nTLSCertificateFile {inside}/key.pem\n"
        f"TLSCertificateKeyFile {inside}/key.pem\nsecurity tls=1\nrequire authc\ndatabase mdb\nsuffix o=lab\n"
        f"directory {inside}\nrootdn cn=robot,o=lab\nrootpw {json.dumps(PASSWORD)}\n"
    )
    long = "a" * 60 + "@a-department-with-a-long-name.example.edu"
    people = {
        "ann": f"displayName: Änne Lee\nmail: {long}",
        "bob": "displayName: <b>Bob\nmail: b@example.edu",
        "cy": "",
    }
    ldif = "dn: o=lab\nobjectClass: organization\no: lab\n" + "".join(
        f"\ndn: uid={uid},o=lab\nobjectClass: inetOrgPerson\ncn: x\nsn: x\n{more}\n" for uid, more in people.items()
    )
    chroot = ["chroot", root]
    subprocess.run([*chroot, "/usr/sbin/slapadd", "-f", inside / "slapd.conf"], input=ldif.encode(), check=True)
    uris = f"ldap://127.0.0.1:{ports[0]} ldaps://127.0.0.1:{ports[1]}"
    server = subprocess.Popen([*chroot, "/usr/sbin/slapd", "-d0", "-f", inside / "slapd.conf", "-h", uris])
    for _ in range(100):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", ports[1])) == 0:
                break
        time.sleep(0.1)
    yield ports, long
    server.kill()
    server.wait()
    shutil.rmtree(folder)


@pytest.mark.parametrize("uses_starttls", [True, False])
def test_ldap(three, slapd, uses_starttls):
    ports, long = slapd
    three.write("bin/ldapsearch", f'#!/bin/sh\necho "$* $(env)" >>asked\nexec {shutil.which("ldapsearch")} "$@"')
    (three.folder / "bin/ldapsearch").chmod(0o755)
    three.environment |= {"LDAPTLS_CACERT": "ca.pem", "PATH": f"{three.folder}/bin:/bin"}
    three.keys |= {"email-method": "ldap", "greeting-method": "ldap", "email-domain-name": None}
    three.keys |= {"ldap-dn": "cn=robot,o=lab", "ldap-base-dn": "o=lab", "ldap-password": "s3cret but old"}
    starttls = {"ldap_uri": f"ldap://127.0.0.1:{ports[0]}", "ldap_starttls": "True"}
    three.keys |= starttls if uses_starttls else {"ldap-server": f"127.0.0.1:{ports[1]}"}
    three.job("dee")
    three.keys["external-emails"] = "{dee: d@example.org}"
    assert "Invalid credentials" in three.run(LOW, "--email", status=1)
    three.keys["ldap-password"] = json.dumps(PASSWORD)
    assert "cy was not mailed: LDAP has no address" in three.run(LOW, "--email", status=1)
    assert three.server.recipients() == ["d@example.org", long, "b"]
    assert [three.server.text(index).splitlines()[0] for index in [1, 2]] == ["Hi Änne (ann),", "Hello bob,"]
    assert set(three.logged()) == {"ann", "bob", "dee"} and "s3cret" not in (three.folder / "asked").read_text()
