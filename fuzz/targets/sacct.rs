//! Saved output of sacct, with Jobstats' payloads, through every report.

#![no_main]

use gresky::report::{Dump, Filter, KINDS, Needs, Saved, Source, Study, Window};
use gresky::usage::Review;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let dump = || Dump::read("sacct".as_ref(), bytes);
    let Ok(jobs) = dump() else { return };
    let _ = Review::of_job("1001", None, dump().ok(), None);
    let saved = Saved { jobs, associations: None, events: None, reservations: None, slurm_version: None };
    let source = Source::saved(saved, Window::OPEN, Filter::default(), 1_796_083_200);
    if let Ok(study) = source.and_then(|source| Study::new(source, &Needs { kinds: &KINDS, ..Needs::default() })) {
        KINDS.iter().for_each(|kind| _ = kind.report(&study).table.for_each(|_| Ok(())));
    }
});
