//! Saved output of sacct, with Jobstats' payloads, and after form feeds that of sacctmgr, through every report and a bill.

#![no_main]

use gresky::report::{
    Billing, By, Dump, Filter, Grouping, KINDS, Needs, Overview, Per, Saved, Source, Study, Window, bill,
};
use gresky::usage::Review;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let dump = |part| Dump::read("saved".as_ref(), bytes.split(|byte| *byte == b'\x0c').nth(part)?).ok();
    let Some(jobs) = dump(0) else { return };
    let _ = Review::of_job("1001", None, dump(0), None);
    let saved = Saved { jobs, associations: dump(1), events: dump(2), reservations: dump(3), slurm_version: None };
    let billing = Billing::parse("billing: {rates: {a100: 1.5, gpu: 999999999, shard: 0.001}}", "rates").unwrap();
    let grouping = Grouping::new(&[By::Account, By::Type], Some(Per::Week), &billing);
    let needs = Needs { kinds: KINDS, bill: Some(&grouping), overview: true, top: None };
    let source = Source::saved(saved, Window::month("2026-11").unwrap(), Filter::default(), 1_796_083_200);
    if let Ok(study) = source.and_then(|source| Study::new(source, &needs)) {
        let reports = KINDS.iter().map(|kind| kind.report(&study));
        let billed = bill(&study, &grouping, &billing).map(|(report, _)| report);
        reports.chain(billed).for_each(|report| _ = report.table.for_each(|_| Ok(())));
        Overview::new(&study);
    }
});
