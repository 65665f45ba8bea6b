"""Who is flagged, and what a configuration may be. F-numbers are those of docs/alerts-from-jds.md."""

import pytest
from conftest import LOW, PROGRAM, pack, payload


def test_thresholds(site):
    site.entry["absolute_thres_hours"] = 50
    for user, load, hours in [("a", 25.4, 90), ("b", 25.5, 80), ("c", 1, 50.1), ("d", 1, 50), ("e", 1, 49.5)]:
        site.job(user, payload([load]), hours)
    assert site.flagged() == ["a", "c"]
    assert "fails: the sum of GPU-hours must be over absolute_thres_hours (50), and is 50\n" in site.run("--explain=d")
    assert "fails: the efficiency must be at most eff_thres_pct (25), and is 26\n" in site.run("--explain=b")


def test_explain_names_each_filter(site):
    site.entry |= {"min_run_time": 30, "excluded_qos": "debug", "excluded_users": "[bob]", "nodelist": '"n[1,3]"'}
    site.job("ann", cluster="birch")
    site.job("ann", partition="cpu")
    site.job("ann", qos="debug")
    site.job("ann", payload([1], [1]))
    site.job("ann", hours=0.25)
    site.job("ann", "JS1:None")
    site.job("ann")
    said = site.run(LOW, "--explain", "ann")
    fates = [
        "by cluster",
        "by partitions",
        "by excluded_qos",
        "by nodelist",
        "min_run_time",
        "no statistics",
        "counted",
    ]
    assert all(f"{fate} [{job}]" in said for job, fate in enumerate(fates, 1)), said
    assert "ann is flagged" in said and "mail: due" in said
    assert "in excluded_users" in site.run("--explain=bob") and "no job ran" in site.run("--explain=cy")


def test_f12_bad_input_affects_one_job_and_is_counted(site):
    site.job("ann", name="caf\udce9|x\nmore")
    bad = [
        "see ticket 4|5",
        payload([1])[:-12],
        "JS1:!",
        pack("[]"),
        pack("[" * 9999),
        "js1:none",
        pack(" " * (9 << 20)),
    ]
    for comment in bad:
        site.job("ann", comment, hours=1)
    said = site.run(LOW)
    for words in [
        "7 of 17 GPU-hours",
        "lower case",
        "1 job: other text",
        "4 jobs: a broken",
        "1 job: an oversized",
        "not UTF-8",
    ]:
        assert words in said
    assert site.alert()["flagged"][0]["jobs"] == 1
    site.keys["verbose"] = "yes"
    assert "job 8: an oversized payload" in site.run(LOW)


def test_f13_typed_gpus_count(site):
    site.job("ann", payload([1, 1]), tres="gres/gpu:a100=1,gres/gpu:h100=1")
    site.job("bob", payload([90, 90]), tres="gres/gpu:a100=2,gres/gpu=2")
    assert [(row["user"], row["proportion_pct"]) for row in site.alert()["flagged"]] == [("ann", 50)]


def test_f14_unmeasured_hours_are_stated(site):
    site.job("ann", payload([], gpus=1), hours=7)
    site.job("ann", payload([1], gpus=2), hours=20, tres="gres/gpu=2")
    said = site.run(LOW)
    assert "47 of 47 GPU-hours had no measurement" in said and "To get measurements" in said
    assert "no entries" not in said
    site.job("bob")
    assert [site.alert()[key] for key in ["measured_gpu_hours", "unmeasured_gpu_hours"]] == [10, 47]


def test_slurms_own_peak_is_no_measurement(site):
    site.job("ann", "", tres="gres/gpu=1,gres/gpuutil=3")
    assert site.flagged() == [] and "No job was measured" in site.run(LOW)


@pytest.mark.parametrize("flag", [LOW, "--zero-util-gpu-hours"])
def test_f15_a_small_measured_part_gets_no_mail(site, flag):
    if flag != LOW:
        site.only(flag[2:], gpu_hours_threshold_user=1, gpu_hours_threshold_admin=1)
    site.job("ann", payload([0]), hours=6)
    site.job("ann", "", hours=114)
    assert "only 5% of their GPU-hours were measured" in site.run(flag, "--email")
    assert not site.server.mails
    site.entry["min_coverage"] = 0.05
    site.run(flag, "--email")
    assert site.server.recipients() == ["ann"]


@pytest.mark.parametrize("load", [float("nan"), "NaN", None, -1, 9e15, float("inf")])
def test_f16_an_impossible_utilization_is_missing(site, load):
    site.job("ann", payload([load]))
    alert = site.alert()
    assert alert["flagged"] == [] and alert["unmeasured_gpu_hours"] == 10


def test_f17_a_job_with_no_limit_wastes_none(site):
    site.only("excessive-time-gpu", absolute_thres_hours=10, overall_ratio_threshold=0.5)
    for user, limit in [("ann", "UNLIMITED"), ("bob", "Partition_Limit"), ("cy", 6000)]:
        site.job(user, limit=limit)
    assert [(row["user"], row["gpu_hours_unused"]) for row in site.alert("--excessive-time-gpu")["flagged"]] == [
        ("cy", 90)
    ]


@pytest.mark.parametrize(
    ("where", "key", "value", "words"),
    [
        (
            "entry",
            "excluded_user",
            "[ann]",
            "line 15: excluded_user is not a key of low-gpu-efficiency-1; did you mean excluded_users?",
        ),
        ("entry", "eff_thres_pct", "lots", 'line 12: eff_thres_pct is "lots"'),
        ("entry", "eff_thres_pct", None, "line 9: low-gpu-efficiency-1 has no eff_thres_pct"),
        ("entry", "email_file", "mial.txt", "did you mean mail.txt?"),
        ("entry", "admin_emails", "[nobody]", '"nobody", which is not an address'),
        ("entry", "min_coverage", 25, "from 0 to 1"),
        ("keys", "replyto", "a@example.edu", "line 9: replyto is not a key of the file; did you mean reply-to?"),
        ("keys", "low-gpu-eficiency-2", "{cluster: a}", "did you mean low-gpu-efficiency?"),
        ("keys", "zero-util-gpu-hours-1", "{clustr: a}", "did you mean cluster?"),
        ("keys", "greeting-method", "custom", "that gresky lacks"),
        ("keys", "sender", None, "has no sender"),
        ("keys", "smtp-password", "*s3cret", "line 9"),
        ("keys", "smtp-password", "!s3cret", "line 9"),
        ("keys", "smtp-password", "[s3cret, 2]", "smtp-password takes one value"),
        ("keys", "smtp-password:s3cret", "x", "line 9"),
        ("keys", "smtp-user", "robot", "in the clear"),
    ],
)
def test_f18_a_slip_stops_the_run_before_any_mail(site, where, key, value, words):
    site.job("ann")
    getattr(site, where)[key] = value
    assert words in site.run(LOW, "--email", status=2)
    assert not site.server.mails


def test_f18_a_cluster_or_entry_that_is_not_there(site):
    site.job("ann")
    assert "has no entry for --excessive-time-gpu" in site.run("--excessive-time-gpu", status=2)
    site.entry["partitions"] = "[gpu, gpuu]"
    assert "No job ran in partition gpuu; did you mean gpu?" in site.run(LOW)
    site.entry["cluster"] = "aspn"
    assert "no job is of cluster aspn, only of aspen; did you mean aspen?" in site.run(LOW, status=1)


def test_f19_a_value_or_a_list_and_names_as_text(site):
    site.keys["email-domain-name"] = "example.edu"
    site.entry |= {"admin_emails": "a@example.edu", "cluster": "[Aspen]", "eff_thres_pct": "25%"}
    for user in ["ann", "007", "12345", "no", "1e3", "7"]:
        site.job(user)
    site.entry["excluded_users"] = "ann"
    assert "ann" not in site.flagged()
    site.entry["excluded_users"] = "[007, 12345, no, 1e3, 7]"
    site.run(LOW, "--email")
    assert site.server.recipients() == ["ann", "a"]
    site.entry["excluded_users"] = "[007]"
    assert "7" in site.flagged()


def test_anchors_merges_and_repeated_keys(site):
    site.job("ann")
    site.job("007")
    site.keys["shared"] = "&shared {eff_thres_pct: 5, excluded_users: [007], num_top_users: 1_000}"
    site.entry |= {"<<": "*shared", "absolute_thres_hours": "99\n  absolute_thres_hours: 1"}
    assert site.flagged() == ["ann"]


def test_f20_the_example_job_caused_the_alert(site):
    site.job("ann", "", tres="node=1", cluster="birch")
    site.job("ann", payload([99]), hours=1)
    site.job("ann", payload([1]), hours=50)
    site.run(LOW, "--email")
    assert "$ jobstats 3\n" in site.server.text()


def test_f21_ranks_are_true_and_well_spelt(site):
    site.write("mail.txt", "<RANK>\n<TABLE>")
    site.entry |= {"num_top_users": 30, "excluded_users": "u1"}
    for rank in range(1, 24):
        site.job(f"u{rank}", hours=100 - rank)
    said = site.run(LOW, "--email")
    ranks = [site.server.text(rank - 2).splitlines()[0] for rank in [2, 3, 11, 13, 21, 22]]
    assert ranks == [f"the {rank} most" for rank in ["2nd", "3rd", "11th", "13th", "21st", "22nd"]]
    assert " 2/23 " in site.server.text() and "excluded_users are left out" in said


def test_f22_a_job_that_needs_its_nodes_is_not_fragmented(site):
    site.only("multinode-gpu-fragmentation", gpus_per_node=4)
    site.job("ann", payload([1] * 3, [1] * 3), tres="gres/gpu=6,node=2")
    site.job("bob", payload([1] * 2, [1] * 2), tres="gres/gpu=4,node=2")
    assert site.flagged("--multinode-gpu-fragmentation") == ["bob"]


def test_f23_old_keys_are_named_and_heeded_and_templates_are_checked(site):
    flag = "--gpu-model-too-powerful"
    site.only(flag[2:], gpu_util_threshold=15, gpu_mem_threshold=3, num_cores_threshold=4, cpu_mem_threshold=32)
    site.job("ann")
    assert "gpu_mem_threshold is now gpu_mem_usage_max" in site.run(flag) and site.flagged(flag) == []
    site.entry["gpu_mem_threshold"] = 4
    for template, words in [
        ("\n<GPU-MEN>", "line 2: <GPU-MEN> is not a placeholder of this alert; did you mean GPU-MEM?"),
        ("<NUM-GPUS>", "has no num_gpus"),
        ("<greeting>", "did you mean GREETING?"),
        ("caf\udce9", "not UTF-8"),
    ]:
        site.write("mail.txt", template)
        assert words in site.run(flag, "--email", status=2)
    site.write("mail.txt", "\ufeff<GPU-MEM> GB<BR>\r\n")
    site.run(flag, "--email")
    assert site.server.text() == "4 GB\n\n"


def test_a_key_is_needed_only_when_it_is_used(site):
    site.job("ann")
    site.keys, site.entry["email_file"] = {}, None
    site.entries |= {"low-cpu-efficiency-1": {"anything": 1}, "zero-util-gpu-hours-1": {"cluster": "aspen"}}
    assert site.flagged() == ["ann"]


def test_what_is_lacking_is_said(site):
    site.job("ann")
    assert "cancels no jobs" in site.run("--cancel-zero-gpu-jobs", status=2)
    assert "no CPU alerts" in site.run(LOW, "--low-cpu-efficiency", "--email", status=1)
    assert site.server.recipients() == ["ann"]
    site.entry["include_running_jobs"] = "True"
    assert "Prometheus" in site.run(LOW)
    site.keys["use-external-db"] = "True"
    assert "external database" in site.run(LOW, status=1)


def test_the_window(site):
    site.job("ann", hours=240)
    site.jobs.append(f"9|old|aspen|gpu|normal|FAILED|1700000000|1700090000|9|gres/gpu=1|{payload([1])}|x")
    assert [row["gpu_hours"] for row in site.alert()["flagged"]] == [240]
    assert [row["gpu_hours"] for row in site.alert(LOW, "-s", "-d2")["flagged"]] == [48]
    assert site.flagged(LOW, "-S", "2023-11-10T00:00:00") == ["old"]
    assert site.flagged(LOW, "-r", "other") == []


def test_dump_files_have_no_names_and_read_back(site):
    site.job("ann", name="secret")
    site.job("ann", "secret")
    site.run(LOW, "--dump-files")
    assert not any(word in path.read_text() for path in site.folder.glob("DEBUG_*") for word in ["ann", "secret"])
    assert "user1" in site.run(command=[PROGRAM, "alert", LOW, "--input", "DEBUG_RAW.csv"])


def test_the_demo(site):
    assert "To: bob@example.edu" in site.run(command=[PROGRAM, "alert", LOW, "--demo", "--preview"])
