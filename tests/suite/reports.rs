//! The reports, their files and the bill, on saved input.

use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::support::reports::on_saved;
use crate::support::{Run, column, gresky, list, name, project, read, write};

const SACCT: &str = "JobID|JobName|User|Account|Partition|QOS|State|Start|End|AllocTRES|WCKey|Comment
1|=cmd|a|ann|ml|gpu|normal|REQUEUED|2026-10-31T23:00:00|2026-11-02T00:00:00|cpu=1,gres/gpu:a100=4,gres/gpu=4||project-id:p1
1|\"q\x1b[2J|ann|ml|gpu|high|COMPLETED|2026-11-02T00:00:00|2026-11-02T01:00:00|cpu=1,gres/gpu:a100=4,gres/gpu=4|*key|see\nbelow
2|mig|bob|bio|gpu|normal|FAILED|2026-11-03T00:00:00|2026-11-03T02:00:00|cpu=1,gres/gpu:3g.40gb=1,gres/gpu=1||p1
3|shard|bob|ml|low|normal|COMPLETED|2026-11-03T00:00:00|2026-11-03T01:00:00|cpu=1,gres/shard:l40s=2,gres/shard=2||
4|plain|ann|bio|low|normal|PREEMPTED|2026-11-30T23:00:00|2026-12-01T05:00:00|cpu=1,gres/gpu=16||
5|cpu|cy|ml|cpu|normal|COMPLETED|2026-11-03T00:00:00|2026-11-03T01:00:00|cpu=1||
6|never|cy|ml|gpu|normal|CANCELLED by 7|None|2026-11-03T01:00:00|||
";
const RATES: &str = "billing:\n  currency: EUR\n  rates: {A100: 2, 3g.40gb: 0.5, gpu: 1, shard: 0.1}\n  \
    partitions: {low: {gpu: 0.25}}\n  qos: {high: {all: 10}}\n";

fn rows(arguments: &str) -> Value {
    on_saved(&format!("{arguments} --month 2026-11 --format json"), SACCT).json()["rows"].clone()
}

fn bill(settings: &str, arguments: &str, sacct: &str) -> Run {
    let file = tempfile::NamedTempFile::new().unwrap();
    write(file.path(), settings);
    on_saved(&format!("bill --config {} --month 2026-11 --format json {arguments}", file.path().display()), sacct)
}

#[test]
fn all_writes_the_seven_files_with_their_columns() {
    let folder = tempfile::tempdir().unwrap();
    let all = |flags: &str, sacct: &str| {
        on_saved(&format!("report all --month 2026-11 --output-dir {} {flags}", folder.path().display()), sacct)
    };
    assert_eq!(all("", SACCT).status, 0);
    let files =
        || list(folder.path()).iter().map(|file| format!("# {}\n{}", name(file), read(file))).collect::<String>();
    let wanted = "# account_utilization_monthly_2026-12-01.csv
bio|||18\nbio|ann||16\nbio|bob||2\nml|||104\nml|ann||104\nml|bob||0\nml|cy||0
# cluster_utilization_monthly_2026-12-01.csv
||||
# gpu_count_per_job_monthly_2026-12-01.csv
1|'=cmd¦a|ann|ml|gpu:4|1-01:00:00|REQUEUED|2026-10-31T23:00:00|2026-11-02T00:00:00
1|'\"q?[2J|ann|ml|gpu:4|01:00:00|COMPLETED|2026-11-02T00:00:00|2026-11-02T01:00:00
2|mig|bob|bio|gpu:1|02:00:00|FAILED|2026-11-03T00:00:00|2026-11-03T02:00:00
3|shard|bob|ml|shard:2|01:00:00|COMPLETED|2026-11-03T00:00:00|2026-11-03T01:00:00
4|plain|ann|bio|gpu:16|01:00:00|PREEMPTED|2026-11-30T23:00:00|2026-12-01T05:00:00
# gpu_count_summary_monthly_2026-12-01.csv
Account|User|TotalJobs|TotalGPUsAllocated|AvgGPUsPerJob|MaxGPUs\nml|ann|2|8|4.0|4\nbio|ann|1|16|16.0|16\nbio|bob|1|1|1.0|1
# job_sizes_monthly_2026-12-01.csv
|bio|2|0|0|0|16|14.75%\n|ml|0|0|104|0|0|85.25%
# jobs_detailed_monthly_2026-12-01.csv
1|'=cmd¦a|ann|ml|gpu|REQUEUED|1-01:00:00|cpu=1,gres/gpu:a100=4,gres/gpu=4|project-id:p1
1|'\"q?[2J|ann|ml|gpu|COMPLETED|01:00:00|cpu=1,gres/gpu:a100=4,gres/gpu=4|see below
2|mig|bob|bio|gpu|FAILED|02:00:00|cpu=1,gres/gpu:3g.40gb=1,gres/gpu=1|p1
3|shard|bob|ml|low|COMPLETED|01:00:00|cpu=1,gres/shard:l40s=2,gres/shard=2|
4|plain|ann|bio|low|PREEMPTED|01:00:00|cpu=1,gres/gpu=16|
5|cpu|cy|ml|cpu|COMPLETED|01:00:00|cpu=1|
# top_users_monthly_2026-12-01.csv
bio,ml|ann|120\nbio,ml|bob|2\n";
    assert_eq!(files(), wanted);

    // Neither bad input nor one file that cannot be written changes any other.
    all("", &SACCT.replace("gpu=16", "gpu=1+")).assert_refused("line 7");
    let last = folder.path().join("top_users_monthly_2026-12-01.csv");
    std::fs::remove_file(&last).and_then(|()| std::fs::create_dir(&last)).unwrap();
    all("--header", SACCT).assert_refused("not a plain file");
    std::fs::remove_dir(&last).unwrap();
    assert!(wanted.starts_with(&files()));
    all("--header", SACCT);
    assert!(
        read(&last).starts_with("Account|Login|Used\n")
            && last.metadata().unwrap().permissions().mode() & 0o600 == 0o600
    );
}

#[test]
fn each_report_keeps_mig_slices_and_shards_apart() {
    let users = rows("report top-users");
    assert_eq!(
        ["login", "whole_seconds", "mig_seconds", "shard_seconds"].map(|key| column(&users, key)),
        ["ann bob", "432000 0", "0 7200", "0 7200"]
    );
    for report in gresky::report::KINDS.iter().filter(|kind| kind.name != "cluster") {
        let text = on_saved(&format!("report {} --month 2026-11", report.name), SACCT).stdout;
        let heading = "2026-11-01 00:00 -04:00 up to 2026-12-01 00:00 -05:00\nBasis: ";
        assert!(
            [heading, "MIG slices", "Shard"].iter().all(|words| text.contains(words)) && !text.contains('\x1b'),
            "{text}"
        );
    }
    assert!(gresky(&["report", "cluster", "--demo"]).stdout.contains("\nMIG slices "));
}

#[test]
fn csv_keeps_text_as_text() {
    let csv = on_saved("report jobs --month 2026-11 --format csv", SACCT.replace("plain", "x,@y")).stdout;
    assert!(csv.starts_with("job_id,name,login,account,partition,state,elapsed,types,gpu_hours,"), "{csv}");
    assert!(
        ["\n1,'=cmd|a,ann,ml,gpu,REQUEUED,1-01:00:00,a100:4,100.0000,", "\"see\nbelow\"", "\"x,'@y\""]
            .iter()
            .all(|part| csv.contains(part)),
        "{csv}"
    );
}

#[test]
fn filters_narrow_and_an_account_takes_those_below_it() {
    assert_eq!(column(&rows("report top-users --account BIO --partition low,cpu"), "gpu_seconds"), "57600");
    assert_eq!(column(&rows("report jobs --user bob"), "job_id"), "2 3");
    let accounts = |filter: &str| gresky(&["report", "job-sizes", "--demo", "--format", "json", "--account", filter]);
    assert_eq!(column(&accounts("science").json()["rows"], "account"), "chem physics");
    accounts("sceince").assert_refused("no association has the account or user \"sceince\"");
}

#[test]
fn a_bill_takes_the_qos_then_the_partition_then_the_type() {
    let figures = |arguments: &str, key: &str| {
        let bill = bill(RATES, arguments, SACCT).json();
        assert_eq!(bill["total"]["cost"], 245.2);
        [key, "cost"].map(|key| column(&bill["rows"], key))
    };
    assert_eq!(figures("", "account"), ["bio ml", "5.0 240.2"]);
    assert_eq!(figures("--by type", "type"), ["3g.40gb a100 gpu shard:l40s", "1.0 240.0 4.0 0.2"]);
    assert_eq!(figures("--by project", "project"), ["key p1 (no project)", "40.0 201.0 4.2"]);
    assert_eq!(
        figures("--by user --per week", "week"),
        ["2026-10-26 2026-11-02 2026-11-02 2026-11-30", "200.0 40.0 1.2 4.0"]
    );
    assert_eq!(figures("--by partition --per day", "day")[0], "2026-11-01 2026-11-02 2026-11-03 2026-11-03 2026-11-30");
    let own_pattern =
        bill(&format!("{RATES}  project_from: [comment]\n  project_pattern: 'id:(\\w+)'\n"), "--by project", SACCT);
    assert_eq!(column(&own_pattern.json()["rows"], "project"), "p1 (no project)");
}

#[test]
fn a_bills_rows_add_up_to_the_cent_however_they_are_grouped() {
    let mut rng = fastrand::Rng::with_seed(3);
    let row = |id| {
        let start = 1_793_600_000 + rng.u32(..2_000_000);
        format!(
            "{id}|u{}|a{}|{start}|{}|gres/gpu={}\n",
            rng.u8(..40),
            rng.u8(..7),
            start + rng.u32(..200_000),
            rng.u8(1..4)
        )
    };
    let sacct = "JobID|User|Account|Start|End|AllocTRES\n".to_owned() + &(0..500).map(row).collect::<String>();
    let cents = |cost: &Value| (cost.as_f64().unwrap() * 100.0).round() as u64;
    for grouping in ["--by type", "--by account", "--by user,account --per day"] {
        let bill = bill("billing: {rates: {gpu: 0.3337}}", grouping, &sacct).json();
        let wanted = (bill["total"]["gpu_seconds"].as_u64().unwrap() * 3337 + 180_000) / 360_000;
        assert_eq!(
            [
                bill["rows"].as_array().unwrap().iter().map(|row| cents(&row["cost"])).sum(),
                cents(&bill["total"]["cost"])
            ],
            [wanted; 2]
        );
    }
}

#[test]
fn an_override_that_looks_misspelt_is_named() {
    let sacct =
        "JobID|Account|Partition|QOS|Start|End|AllocTRES\n1|a|scavenge|urgent|1793600000|1793603600|gres/gpu:a100=1";
    let notes =
        |overrides: &str| bill(&format!("billing: {{rates: {{a100: 2, h100: 3}}, {overrides}}}"), "", sacct).stderr;
    assert!(notes("partitions: {scavange: {all: 0}}").contains("scavange, which no job used; did you mean scavenge?"));
    assert!(notes("qos: {urgent: {a1000: 4}}").contains("type a1000, which no job used; did you mean a100?"));
    assert_eq!(notes("partitions: {Scavenge: {h100: 0}, scavenge2: {all: 1}, debug: {all: 0}}"), "");
}

#[test]
fn rates_that_were_pasted_with_no_break_spaces_are_read() {
    assert_eq!(bill(&RATES.replace(' ', "\u{a0}"), "", SACCT).json()["total"]["cost"], 245.2);
}

#[test]
fn the_top_few_users_keep_everyones_total() {
    let [all, top] =
        ["", "--top 1"].map(|more| on_saved(&format!("report top-users --format json {more}"), SACCT).json());
    assert!(all["rows"][1].is_object() && top["rows"][1].is_null(), "{top}");
    assert_eq!([&top["rows"][0], &top["total"]], [&all["rows"][0], &all["total"]]);
}

#[test]
fn a_bill_that_could_be_wrong_is_refused() {
    for (settings, words) in [
        (
            "billing: {rates: {a100: 1}}",
            "no rate for 3g.40gb, gpu (GPUs whose type Slurm does not account), shard:l40s",
        ),
        ("billing:\n  rates:\n    a100: 1,50\n", "\"1,50\" is not a price such as 1.25"),
        ("billing:\n  rates:\n    a100: -1\n", "is not a price"),
        ("billing:\n  rates: {a100: 1, A100: 2}\n", "twice"),
        ("billing:\n  rate: {}\n", "unknown field `rate`"),
        ("billing: {project_pattern: '('}", "project_pattern"),
    ] {
        bill(settings, "", SACCT).assert_refused(words);
    }
    bill(RATES, "", &SACCT.replace("QOS", "Group")).assert_refused("no QOS column");
    let unclear =
        "JobID|Partition|QOS|Start|End|AllocTRES|JobName|Comment\n1|p|q|1793600000|1793600001|gres/gpu=1|a|b|p1\n";
    bill(RATES, "--by project", unclear).assert_refused("line 2: its name or its comment holds the delimiter");
    assert_eq!(bill(&read(project("packaging/gresky.yaml")), "", SACCT).stderr.matches("no rate for").count(), 1);
}

#[test]
fn a_period_is_whole_days_or_months_before_today() {
    use gresky::report::{Period, Window};
    let at = |text| Window::read_time(text).unwrap();
    for (period, start, end) in [
        (Period::Monthly, "2027-02-01", "2027-03-01"),
        (Period::Weekly, "2027-03-24", "2027-03-31"),
        (Period::Yearly, "2026-03-01", "2027-03-01"),
    ] {
        assert_eq!(Window::before(at("2027-03-31T06:00"), period), Window { start: at(start), end: at(end) });
    }
}

#[test]
fn a_bill_finds_a_single_repeat_in_a_large_file() {
    // No report's sample has this start.
    let (start, name) = (1_793_600_001, "x".repeat(1000));
    let row = |id| format!("{id}|{name}|ann|ml|{start}|{}|gres/gpu=1\n", start + 1);
    let rows: String = (1..=17_000).chain([9]).map(row).collect();
    let sacct = format!("JobID|JobName|User|Account|Start|End|AllocTRES\n{rows}");
    assert_eq!(column(&bill("billing: {rates: {gpu: 1}}", "", &sacct).json()["rows"], "gpu_seconds"), "17000");
}
