//! gresky's prolog and epilog as a SPANK plugin.
//!
//! It has just the two callbacks that slurmd runs in a process of their own, so none of its code runs in sbatch, srun,
//! slurmd or a job step.

#![allow(non_upper_case_globals, non_camel_case_types)]

use std::ffi::{CString, c_char, c_int};
use std::panic::catch_unwind;

use gresky::Sysroot;
use gresky::hook::{self, Log, Outcome};

mod slurm {
    include!(concat!(env!("OUT_DIR"), "/spank.rs"));
}

#[unsafe(no_mangle)]
pub static plugin_name: [u8; 7] = *b"gresky\0";
#[unsafe(no_mangle)]
pub static plugin_type: [u8; 6] = *b"spank\0";
#[unsafe(no_mangle)]
pub static plugin_version: u32 = slurm::SLURM_VERSION_NUMBER;

#[unsafe(no_mangle)]
pub extern "C" fn slurm_spank_job_prolog(_: slurm::spank_t, _: c_int, _: *mut *mut c_char) -> c_int {
    run(hook::prolog)
}

#[unsafe(no_mangle)]
pub extern "C" fn slurm_spank_job_epilog(_: slurm::spank_t, _: c_int, _: *mut *mut c_char) -> c_int {
    run(hook::epilog)
}

fn run(hook: fn(&Sysroot) -> Log) -> c_int {
    let outcome = catch_unwind(|| {
        let log = hook(&Sysroot::default());
        for line in &log.lines {
            let say = if line.outcome == Outcome::Done { slurm::slurm_info } else { slurm::slurm_error };
            let text = CString::new(&*line.text).unwrap_or_default();
            // SAFETY: the format takes one string, which lasts through the call.
            unsafe { say(c"gresky: %s".as_ptr(), text.as_ptr()) };
        }
        log.outcome()
    });
    if matches!(outcome, Ok(Outcome::GpuLost)) { -1 } else { 0 }
}
