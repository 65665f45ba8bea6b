//! What gresky stores and reads again: usage records and violation logs.

#![no_main]

use std::sync::LazyLock;

use gresky::alert::{History, KINDS};
use gresky::report::Dump;
use gresky::usage::{Review, Store};

const JOB: &str = "JobIDRaw|Cluster|Start|End|AllocTRES\n7|lab|100|200|cpu=4,gres/gpu=1,mem=1G,node=1\n";

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut history = History::new(FOLDER.path());
    for path in [FOLDER.path().join("lab/1970-01-01/a01.tsv"), history.path(KINDS[0], "ann").unwrap()] {
        std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, bytes)).unwrap();
    }
    let _ = history.log(KINDS[0], "ann").map(|log| log.write(std::io::sink()));
    let store = Store::open(Some(FOLDER.path())).unwrap();
    Review::of_job("7", None, Dump::read("sacct".as_ref(), JOB.as_bytes()).ok(), store.as_ref()).unwrap();
});
