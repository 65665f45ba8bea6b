//! Reading a check's report.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;

use once_cell::sync::OnceCell;

use super::boundary::{Strings, c_string, give, item, required};
use super::status::{gresky_status, guard, refuse};
use crate::check::{Finding, Report, Severity, VersionSource};

/// The result of a check.
pub struct gresky_report {
    report: Report,
    summary: gresky_summary,
    findings: Vec<gresky_finding>,
    not_checked: Vec<*const c_char>,
    rendered: [OnceCell<CString>; 3],
    _strings: Strings,
}

/// One of the GRESKY_LEVEL_ constants. Worse is greater.
pub type gresky_level = u32;
pub const GRESKY_LEVEL_OK: gresky_level = 0;
/// The node works, but something is unused, unprotected or about to break.
pub const GRESKY_LEVEL_WARNING: gresky_level = 1;
/// A daemon stops, the node drains, a declared resource is lost, or a setting contradicts the hardware.
pub const GRESKY_LEVEL_ERROR: gresky_level = 2;

/// One of the GRESKY_FORMAT_ constants.
pub type gresky_format = u32;
/// Each finding with its line marked and its fix, with no colour.
pub const GRESKY_FORMAT_TEXT: gresky_format = 0;
/// The whole report as one JSON object.
pub const GRESKY_FORMAT_JSON: gresky_format = 1;
/// The worst finding in at most 200 characters of ASCII, fit for a drain reason.
pub const GRESKY_FORMAT_LINE: gresky_format = 2;

#[repr(C)]
pub struct gresky_summary {
    /// The worst finding's severity.
    pub verdict: gresky_level,
    /// 1 if Slurm's version could not be learnt, else 0.
    pub version_is_assumed: u32,
    /// The release whose rules were used.
    pub slurm_version: *const c_char,
    /// The nodes that were checked, as a hostlist.
    pub nodes: *const c_char,
    pub finding_count: usize,
    pub not_checked_count: usize,
}

/// Its strings can hold any text from the files. Only the rendered forms are made safe for a terminal.
#[repr(C)]
pub struct gresky_finding {
    pub severity: gresky_level,
    /// From 1, or 0 if the fault is the lack of a line.
    pub line: u32,
    /// Such as "cores-boundary". `gresky explain` lists them.
    pub code: *const c_char,
    pub message: *const c_char,
    /// What Slurm will do.
    pub effect: *const c_char,
    pub file: *const c_char,
    /// The file's text from `line`, or NULL.
    pub source: *const c_char,
    /// What replaces `source`, or is added to the file if there is none; or NULL.
    pub fix: *const c_char,
    /// What to weigh before taking the fix, or NULL.
    pub advice: *const c_char,
    /// The nodes concerned, as a hostlist; NULL for a fault of the files as a whole.
    pub nodes: *const c_char,
    /// How many further edits belong to the fix. The text and the JSON have them.
    pub further_edits: usize,
}

impl gresky_report {
    pub(super) fn new(report: Report) -> Self {
        let mut strings = Strings::default();
        let finding = |finding: &Finding| gresky_finding {
            severity: if finding.severity == Severity::Error { GRESKY_LEVEL_ERROR } else { GRESKY_LEVEL_WARNING },
            line: finding.place.line.unwrap_or(0),
            code: strings.keep(finding.code),
            message: strings.keep(&finding.message),
            effect: strings.keep(finding.effect),
            file: strings.keep(&finding.place.file),
            source: strings.keep_or_null(finding.place.source.as_deref()),
            fix: strings.keep_or_null(finding.place.fix.as_deref()),
            advice: strings.keep_or_null(finding.advice.as_deref()),
            nodes: strings.keep_or_null(finding.nodes.as_deref()),
            further_edits: finding.also.len(),
        };
        let findings: Vec<_> = report.findings.iter().map(finding).collect();
        let not_checked: Vec<_> = report.not_checked.iter().map(|gap| strings.keep(gap)).collect();
        let summary = gresky_summary {
            verdict: findings.iter().map(|finding| finding.severity).max().unwrap_or(GRESKY_LEVEL_OK),
            version_is_assumed: (report.slurm_version_source == VersionSource::Assumed).into(),
            slurm_version: strings.keep(&report.slurm_version.to_string()),
            nodes: strings.keep(&report.nodes),
            finding_count: findings.len(),
            not_checked_count: not_checked.len(),
        };
        Self { report, summary, findings, not_checked, rendered: Default::default(), _strings: strings }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn gresky_report_summary(
    report: Option<&gresky_report>,
    summary: Option<&mut MaybeUninit<*const gresky_summary>>,
) -> gresky_status {
    guard(|| give(summary, "summary", &raw const required(report, "report")?.summary))
}

/// Errors come first, and then the files' order. `index` is below `finding_count`.
#[unsafe(no_mangle)]
pub extern "C" fn gresky_report_finding(
    report: Option<&gresky_report>,
    index: usize,
    finding: Option<&mut MaybeUninit<*const gresky_finding>>,
) -> gresky_status {
    guard(|| give(finding, "finding", item(&required(report, "report")?.findings, index)?))
}

/// Something that the input can neither prove nor rule out. `index` is below `not_checked_count`.
#[unsafe(no_mangle)]
pub extern "C" fn gresky_report_not_checked(
    report: Option<&gresky_report>,
    index: usize,
    text: Option<&mut MaybeUninit<*const c_char>>,
) -> gresky_status {
    guard(|| give(text, "text", *item(&required(report, "report")?.not_checked, index)?))
}

/// The report as `gresky check` prints it. Only GRESKY_FORMAT_TEXT ends in a newline.
#[unsafe(no_mangle)]
pub extern "C" fn gresky_report_render(
    report: Option<&gresky_report>,
    format: gresky_format,
    text: Option<&mut MaybeUninit<*const c_char>>,
) -> gresky_status {
    guard(|| {
        let handle = required(report, "report")?;
        let render = match format {
            GRESKY_FORMAT_TEXT => |report: &Report| report.to_text(false),
            GRESKY_FORMAT_JSON => Report::to_json,
            GRESKY_FORMAT_LINE => Report::to_line,
            _ => return Err(refuse(format_args!("{format} is not a GRESKY_FORMAT_ constant"))),
        };
        give(text, "text", handle.rendered[format as usize].get_or_init(|| c_string(&render(&handle.report))).as_ptr())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn gresky_report_free(report: Option<Box<gresky_report>>) {
    drop(report);
}
