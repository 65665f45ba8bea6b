//! The C API's check and its hook's job. The input is slurm.conf, gres.conf, a paste and the job's GPUs, with form feeds
//! between them.

#![no_main]

use std::ffi::{CString, OsStr, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use gresky as _;

unsafe extern "C" {
    fn gresky_options_new(options: *mut *mut c_void) -> u32;
    fn gresky_options_set(options: *mut c_void, option: u32, value: *const c_char) -> u32;
    fn gresky_options_free(options: *mut c_void);
    fn gresky_check(options: *const c_void, report: *mut *mut c_void) -> u32;
    fn gresky_report_finding(report: *const c_void, index: usize, finding: *mut *const c_void) -> u32;
    fn gresky_report_not_checked(report: *const c_void, index: usize, text: *mut *const c_char) -> u32;
    fn gresky_report_render(report: *const c_void, format: u32, text: *mut *const c_char) -> u32;
    fn gresky_report_free(report: *mut c_void);
    fn gresky_job_from_environment(job: *mut *mut c_void) -> u32;
    fn gresky_job_gpu(job: *const c_void, position: usize, gpu: *mut *const c_void) -> u32;
    fn gresky_job_free(job: *mut c_void);
}

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut parts = bytes.split(|byte| *byte == b'\x0c');
    let [conf, _, paste] = ["slurm.conf", "gres.conf", "paste"].map(|name| {
        std::fs::write(FOLDER.path().join(name), parts.next().unwrap_or_default()).unwrap();
        CString::new(FOLDER.path().join(name).as_os_str().as_bytes()).unwrap()
    });
    let gpus = CString::new(parts.next().unwrap_or_default()).unwrap_or_default();
    let (mut options, mut report, mut job) = (null_mut(), null_mut(), null_mut());
    // SAFETY: each pointer is valid or null, as the header allows, each object is freed once, and no other thread reads
    // the environment.
    unsafe {
        gresky_options_new(&mut options);
        for (option, value) in [(1, &*conf), (2, c"gpu01"), (4 + bytes.len() as u32 % 2, &paste), (6, c"24.11")] {
            gresky_options_set(options, option, value.as_ptr());
        }
        gresky_check(options, &mut report);
        for index in 0..4 {
            gresky_report_finding(report, index, &mut null());
            gresky_report_not_checked(report, index, &mut null());
            gresky_report_render(report, index as u32, &mut null());
        }
        gresky_report_free(report);
        gresky_options_free(options);
        for (name, value) in [("CONF", &*conf), ("JOB_ID", c"7"), ("JOB_GPUS", &gpus)] {
            std::env::set_var(format!("SLURM_{name}"), OsStr::from_bytes(value.to_bytes()));
        }
        std::env::set_var("SLURMD_NODENAME", "gpu01");
        gresky_job_from_environment(&mut job);
        gresky_job_gpu(job, 0, &mut null());
        gresky_job_free(job);
    }
});
