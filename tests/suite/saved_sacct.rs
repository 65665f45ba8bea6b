//! Saved output of sacct, in the forms in which people save it, and broken.

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};

use crate::support::column;
use crate::support::reports::on_saved;

const HEADER: &str = "JobID|JobName|User|Account|State|Start|End|ElapsedRaw|AllocTRES|Comment";
const ROWS: [&str; 3] = [
    "1|a|ann|ml|COMPLETED|2026-11-02T00:00:00|2026-11-02T01:00:00|3600|cpu=1,gres/gpu:a100=2,gres/gpu=2|p1",
    "1.batch|batch||ml|COMPLETED|2026-11-02T00:00:00|2026-11-02T01:00:00|3600|cpu=1,gres/gpu=2|",
    "2|b|bob|bio|OUT_OF_MEMORY|2026-11-03T00:00:00|2026-11-03T00:00:10|10|cpu=1,gres/gpu=1|",
];
const RIGHT: &str = "ann bob 7200 10";

fn clean() -> String {
    format!("{HEADER}\n{}\n", ROWS.join("\n"))
}

#[track_caller]
fn seconds(arguments: &str, sacct: impl AsRef<[u8]>) -> String {
    let report = on_saved(&format!("report top-users --format json {arguments}"), sacct).json();
    format!("{} {}", column(&report["rows"], "login"), column(&report["rows"], "gpu_seconds"))
}

fn each_line(change: impl Fn(Vec<&str>) -> String) -> String {
    clean().lines().map(|line| change(line.split('|').collect()) + "\n").collect()
}

#[test]
fn every_usual_form_gives_the_clean_files_result() {
    let padded = |cells: Vec<&str>| cells.iter().map(|cell| format!("{cell:>40} ")).collect::<String>();
    let rule = format!("\n{}\n", format!("{} ", "-".repeat(40)).repeat(10));
    let forms = [
        clean(),
        clean().replace('\n', "|\n"),
        clean().replace('\n', "\r\n\r\n"),
        clean().replace('|', "\t"),
        clean().replace('|', ";"),
        clean().replace('|', " | "),
        clean().replace('|', "|#"),
        clean().replace(HEADER, &HEADER.to_lowercase()),
        clean().replace("T0", " 0"),
        clean().replace(":00|2026", ":00-0500|2026"),
        clean().replace("2026-11-02T00:00:00", "1793595600"),
        clean().trim_end().to_owned(),
        format!("\u{feff}$ sacct -P -o JobID,User,Account\nGPU jobs by User and Account\n\n{}|||||||||\n", clean()),
        format!("{}{}", clean(), clean()),
        format!("{}{}", clean(), ROWS.join("\n")),
        clean().replace('\n', "\r"),
        each_line(|cells| cells.into_iter().rev().collect::<Vec<_>>().join("|")),
        each_line(|cells| format!("\"{}\"", cells.join("\",\""))),
        each_line(|cells| cells.join(";")).replace(";a;", ";\"a;\n\";").replace('\n', "\r"),
        each_line(|cells| [1, 2, 7, 8].map(|column| cells[column]).join("|")),
        each_line(padded).replacen('\n', &rule, 1),
        "1|a|ann|ml|gpu|COMPLETED|01:00:00|cpu=1,gres/gpu=2|\n2|b|bob|bio|gpu|FAILED|00:00:10|cpu=1,gres/gpu=1|x\n"
            .to_owned(),
        "JobID|User|AllocGRES|Elapsed\n1|ann|gpu:2|01:00:00\n2|bob|gpu:1|00:10\n".to_owned(),
    ];
    forms.iter().for_each(|form| assert_eq!(seconds("", form), RIGHT, "{form}"));
    let utf16: Vec<_> = format!("\u{feff}{}", clean()).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(seconds("", utf16), RIGHT);
}

#[test]
fn a_byte_that_is_no_text_does_not_split_a_spreadsheets_cell() {
    let quoted = each_line(|cells| format!("\"{}\"", cells.join("\",\"")));
    let bytes =
        Vec::from_iter(quoted.replace("\"a\"", "\"a~b\"").bytes().map(|byte| if byte == b'~' { 0xff } else { byte }));
    assert_eq!(column(&on_saved("report jobs --format json", bytes).json()["rows"], "name"), "a\u{fffd}b b");
}

#[test]
fn dates_with_slashes_are_read_if_one_of_them_shows_the_order() {
    let dated = |first: &str, second: &str| clean().replace("2026-11-02T", first).replace("2026-11-03T", second);
    for (first, second) in [("02/11/2026 ", "13/11/2026 "), ("11/2/2026 ", "11/13/2026 ")] {
        assert_eq!(seconds("--month 2026-11", dated(first, second)), RIGHT);
    }
    let afternoon = "JobID|User|Start|End|AllocTRES\n1|ann|11/30/2026 11:00:00 AM|12/1/2026 1:00:00 PM|gres/gpu=1";
    assert_eq!(seconds("", afternoon), format!("ann {}", 26 * 3600));
    for (first, second) in [("02/11/2026 ", "03/11/2026 "), ("13/11/2026 ", "11/13/2026 ")] {
        on_saved("report jobs", dated(first, second)).assert_refused("whether the day or the month comes first");
    }
}

#[test]
fn a_run_that_is_in_the_file_again_counts_once_as_it_was_saved_last() {
    let row = |start: &str, end: &str, elapsed: u32| format!("1|ann|{start}|{end}|{elapsed}|gres/gpu=1\n");
    let file = |rows: &[&str]| format!("JobID|User|Start|End|ElapsedRaw|AllocTRES\n{}", rows.concat());
    let (early, late, ended) = (row("1000", "Unknown", 5), row("1000", "Unknown", 7), row("1000", "1009", 9));
    assert_eq!(seconds("", file(&[&late, &early])), "ann 7");
    assert_eq!(seconds("", file(&[&early, &ended, &late, &ended])), "ann 9");
    assert!(on_saved("report jobs", file(&[&ended, &ended])).stderr.contains("1 row left out"));
    let requeued =
        on_saved("report jobs --format json", file(&[&row("1000", "1000", 0), &ended, &row("1009", "1011", 2)]));
    assert_eq!(column(&requeued.json()["rows"], "gpu_seconds"), "0 9 2");
}

#[test]
fn json_of_both_shapes_is_read() {
    let job = |id, user, state, start: i64, seconds, gpus| {
        format!(
            r#"{{"job_id": {id}, "user": "{user}", "name": "x|\n", "state": {{"current": {state}}}, "steps": [{{"tres": {{}}}}],
            "time": {{"start": {start}, "end": {}}}, "tres": {{"allocated": [{{"type": "gres", "name": "gpu", "count": {gpus}}}]}}}}"#,
            start + seconds
        )
    };
    let jobs =
        [job(1, "ann", r#""FAILED""#, 1_793_595_600, 3600, 2), job(2, "bob", r#"["FAILED"]"#, 1_793_595_600, 10, 1)]
            .join(",");
    assert_eq!(seconds("", format!(r#"{{"meta": {{}}, "jobs": [{jobs}], "errors": []}}"#)), RIGHT);
    on_saved("report jobs", format!(r#"{{"jobs": [{jobs}], "errors": [{{"error": "timed out"}}]}}"#))
        .assert_refused("timed out");
    on_saved("report jobs", format!(r#"{{"jobs": [{jobs}"#)).assert_refused("EOF");
}

#[test]
fn a_name_or_a_comment_never_moves_a_figure_unnoticed() {
    let piece = prop::sample::select(vec![
        "|",
        "\n",
        "\r\n",
        "x",
        "7",
        "=1",
        "\"",
        "gres/gpu=9",
        "COMPLETED",
        "3|c|eve|ml|COMPLETED",
        "é",
    ]);
    let text = || prop::collection::vec(piece.clone(), 0..5).prop_map(|pieces| pieces.concat());
    let (config, read) = (
        ProptestConfig { cases: 150, failure_persistence: None, ..ProptestConfig::default() },
        std::cell::Cell::new(0),
    );
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let result = runner.run(&(text(), text()), |(name, comment)| {
        let run = on_saved(
            "report top-users --format json",
            clean().replace("|a|", &format!("|{name}|")).replace("p1", &comment),
        );
        if run.status == 0 {
            read.set(read.get() + 1);
            prop_assert_eq!(column(&run.json()["rows"], "gpu_seconds"), "7200 10");
        } else {
            run.assert_refused(": line ");
        }
        Ok(())
    });
    assert!(result.is_ok() && read.get() > 130, "{result:?}, {} read", read.get());
}

#[test]
fn odd_text_is_recovered_whole() {
    let sacct =
        clean().replace("|a|", "|lr|0.01\nb|").replace("p1", "one|two\n9|x|eve|ml|gpu|COMPLETED|01:00:00|gres/gpu=8|");
    let rows = &on_saved("report jobs --format json", sacct).json()["rows"];
    assert_eq!(column(rows, "job_id"), "1 2");
    assert_eq!(
        (&rows[0]["name"], &rows[0]["comment"]),
        (&"lr|0.01\nb".into(), &"one|two\n9|x|eve|ml|gpu|COMPLETED|01:00:00|gres/gpu=8|".into())
    );
}

#[test]
fn with_a_delimiter_of_its_own_a_file_has_no_forged_row() {
    let forged = format!("x\n{}", ROWS[2].replace("2|b|bob", "3|c|eve"));
    assert_eq!(seconds("", clean().replace('|', "|#~^%&+").replace("p1", &forged)), RIGHT);
}

#[test]
fn rows_of_many_lines_are_whole_across_blocks_and_threads() {
    let row = |id: usize| {
        ROWS[0].replacen("1|a|", &format!("{id}|{}|", ["a", "a\nb", "a|b"][id % 3]), 1) + ["\n", "\nmore\n"][id % 2]
    };
    let sacct = format!("{HEADER}\n{}", (0..40_000).map(row).collect::<String>());
    assert_eq!(seconds("", &sacct), format!("ann {}", 40_000 * 7200));
    let line = sacct.lines().count() + 1;
    on_saved("report accounts", sacct + &ROWS[2].replace("gpu=1", "gpu=1+")).assert_refused(&format!("line {line}: "));
}

#[test]
fn the_hour_that_comes_twice_is_settled_by_elapsed() {
    let job = |start: &str, end: &str, elapsed| {
        format!(
            "JobID|User|Start|End|ElapsedRaw|AllocTRES\n1|ann|2026-11-01T{start}|2026-11-01T{end}|{elapsed}|gres/gpu=1\n"
        )
    };
    for (start, end, elapsed) in [
        ("00:30:00", "01:30:00", 3600),
        ("00:30:00", "01:30:00", 7200),
        ("01:50:00", "01:10:00", 1200),
        ("00:00:00", "02:00:00", 10_800),
    ] {
        assert_eq!(seconds("", job(start, end, elapsed.to_string())), format!("ann {elapsed}"));
    }
    on_saved("report top-users", job("00:30:00", "01:30:00", String::new()))
        .assert_refused("line 2: its time comes twice");
}

#[test]
fn a_job_is_clipped_to_the_window_and_a_running_one_to_when_the_file_was_saved() {
    let running = |elapsed| {
        format!("JobID|User|Start|End|Elapsed|AllocTRES\n1|ann|2026-10-31T00:00:00|Unknown|{elapsed}|gres/gpu=1\n")
    };
    assert_eq!(seconds("--start 2026-11-01 --end 2026-11-02", running("60-00:00:00")), format!("ann {}", 25 * 3600));
    assert_eq!(seconds("--month 2026-11", running("1-00:00:30")), "ann 30");
    assert!(on_saved("report top-users", running("01:00")).stderr.contains("1 GPU job with no end (1)"));
    assert_eq!(seconds("-S 2026-11-02T00:59 -E 2026-11-03T00:00:04", clean()), "ann bob 120 4");
    assert!(on_saved("report top-users -S 2026-11-01 -E 2026-11-30", clean()).stderr.contains("last day is left out"));
}

#[test]
fn a_window_may_be_given_as_sacct_takes_it() {
    let length = |arguments: &str| {
        let report = on_saved(&format!("report jobs --format json {arguments}"), clean()).json();
        (report["end"].as_i64().unwrap() - report["start"].as_i64().unwrap() + 30) / 60
    };
    assert_eq!([length("--starttime now-7days --endtime now"), length("-S NOW-1week -E now-2hours")], [10_080, 9960]);
    on_saved("report jobs -S now-1month", clean()).assert_refused("not a time");
}

#[test]
fn what_would_give_a_short_bill_is_refused_with_its_cause() {
    let fixed = "JobID User  Elapsed  AllocTRES \n----- ---- -------- ---------- \n1      ann 01:00:00 billing=2+ \n";
    for (sacct, words) in [
        (fixed.to_owned(), "line 3: AllocTRES was cut short, to \"billing=2+\"; save the output with -P"),
        (fixed.replace("AllocTRES", "  Account"), "no AllocTRES column"),
        (clean().replace("AllocTRES", "ReqTRES"), "no AllocTRES column"),
        (clean().replace("User", "UID"), "no User column"),
        (each_line(|cells| [0, 2, 3, 5, 8].map(|column| cells[column]).join("|")), "no End column"),
        (clean().replace("gres/gpu", "license/x"), "add gres/gpu to AccountingStorageTRES"),
        (clean().replace("2026-11-03T00:00:00", "03/11/2026 00:00"), "line 4: Start is \"03/11/2026 00:00\""),
        (clean().replace("2026-11-03T00:00:10", "2026-03-08T02:30:00"), "line 4: End is"),
        (clean().replace("2026-11-03T00:00:10", "2026-11-01T00:00:00"), "not after the start"),
        (clean().replace("|10|cpu=1,gres/gpu=1|\n", "|1"), "line 4: it has 8 fields where 10 belong"),
        (clean().replace("|3600|cpu=1,gres/gpu:a100=2,gres/gpu=2|p1", ""), "line 2: it has 7 fields"),
        (clean().replace("gpu=1|", "gpu=99999999999|"), "GPUs or more"),
        (ROWS.join("\n"), "no header"),
        (
            format!("JobID,User,Account,Elapsed,AllocTRES{}1,ann,ml,01:00,gres/gpu=1", "\n".repeat(2 << 20)),
            "no row ends",
        ),
        (clean().replace("\n1|", "\n1.0|").replace("\n2|", "\n2.0|"), "every row is of a step"),
        (clean() + &clean().replace("User|Account", "Account|User"), "line 5: this header's columns"),
        (String::new(), "the file is empty"),
        (clean() + &"x\n".repeat(200_000), "line 2004: its row is longer"),
        (format!("{HEADER}\n{}", "x".repeat(5 << 20)), "line 2: "),
        (
            "1|a|ann|ml|gpu|COMPLETED|01:00:00|cpu=1,gres/gpu=2|p\n9|x|eve|ml|gpu|COMPLETED|01:00:00|gres/gpu=8|\n"
                .to_owned(),
            "line 2: AllocTRES",
        ),
    ] {
        on_saved("report accounts", &sacct).assert_refused(words);
    }
    on_saved("report jobs --output jobs.pdf", clean()).assert_refused("end its name with");
    on_saved("report cluster", clean()).assert_refused("give --events");
    on_saved("report accounts -S 20261101", clean()).assert_refused("not a time");
    on_saved("report accounts -S 2026-12-01 -E 2026-11-01", clean()).assert_refused("there is no time");
}
