//! Running `report` and `bill`, and holding their figures against sreport's.

use serde_json::Value;

use super::{Run, program};

pub const NEW_YORK: &str = "America/New_York";

/// Runs the program in New York on a saved file, which it gets on standard input.
pub fn on_saved(arguments: &str, sacct: impl AsRef<[u8]>) -> Run {
    Run::of(program().env("TZ", NEW_YORK).args(arguments.split_whitespace()).args(["--input", "-"]), sacct.as_ref())
}

/// The rows of sreport's `-P` output, with or without its heading.
pub fn sreport_rows(text: &str) -> Vec<Vec<&str>> {
    let rows = text.lines().map(|line| line.split('|').collect::<Vec<_>>());
    rows.filter(|row| row.len() > 2 && row[row.len() - 1].parse::<u64>().is_ok()).collect()
}

/// `theirs` has Account, Login and, last, Used. From 23.11 it lists a partition's association in its user's row too.
#[track_caller]
pub fn assert_accounts_equal(ours: &Value, theirs: &str, lists_twice: bool) {
    let rows = ours["rows"].as_array().unwrap();
    let row = |row: &Value| {
        let is_included = |other: &&Value| {
            let is_same_user = other["account"] == row["account"] && other["login"] == row["login"];
            std::ptr::eq(*other, row) || (lists_twice && row["partition"].is_null() && is_same_user)
        };
        let seconds: u64 = rows.iter().filter(is_included).map(|row| row["gpu_seconds"].as_u64().unwrap()).sum();
        format!("{} {} {seconds}", row["account"].as_str().unwrap(), row["login"].as_str().unwrap_or_default())
    };
    let theirs =
        sreport_rows(theirs).into_iter().map(|row| format!("{} {} {}", row[0].trim(), row[1], row[row.len() - 1]));
    // Which associations are listed with 0 depends on their CPUs.
    let sorted = |rows: Vec<String>| {
        let mut rows: Vec<_> = rows.into_iter().filter(|row| !row.ends_with(" 0")).collect();
        rows.sort();
        rows
    };
    let theirs = sorted(theirs.collect());
    assert!(theirs.len() > 3, "{theirs:?}");
    assert_eq!(sorted(rows.iter().map(row).collect()), theirs);
}

/// `theirs` has Cluster, Allocated, Down, PlannedDown, Idle, Reserved and Reported.
#[track_caller]
pub fn assert_cluster_equal(ours: &Value, theirs: &str) {
    let ours = ["allocated", "down", "planned_down", "idle", "reported"]
        .map(|part| ours["rows"][0][format!("{part}_gpu_seconds")].to_string());
    assert_eq!(ours, [1, 2, 3, 4, 6].map(|column| sreport_rows(theirs)[0][column].to_owned()));
}
