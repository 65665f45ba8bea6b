//! gresky's prolog and epilog as a SPANK plugin, and a GPU summary at the end of a batch job's output.
//!
//! slurmd runs the first two in a process of their own. The summary is opt-in, and is the work of a child process.

#![allow(non_upper_case_globals, non_camel_case_types)]

use std::ffi::{CStr, CString, c_char, c_int};
use std::io::Write;
use std::panic::catch_unwind;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use gresky::Sysroot;
use gresky::command::{self, Running};
use gresky::hook::{self, Log, Outcome};

const BATCH_STEP: u32 = 0xffff_fffb;
const SUMMARY_TIMEOUT: Duration = Duration::from_secs(5);

pub mod slurm {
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

/// # Safety
/// `arguments` are `count` strings, as Slurm passes those of the plugin's line.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slurm_spank_task_exit(
    spank: slurm::spank_t,
    count: c_int,
    arguments: *mut *mut c_char,
) -> c_int {
    let _ = catch_unwind(|| {
        // SAFETY: the caller's promise.
        let mut words =
            (0..count as usize).filter_map(|index| unsafe { CStr::from_ptr(*arguments.add(index)) }.to_str().ok());
        let program = words.find_map(|word| match word {
            "summary" => command::find("gresky"),
            _ => word.strip_prefix("summary=").map(PathBuf::from).filter(|path| path.is_absolute()),
        })?;
        let item = |item| {
            let mut value = 0u32;
            // SAFETY: both items that are asked for are of this type.
            (unsafe { slurm::spank_get_item(spank, item, &raw mut value) } == 0).then_some(value)
        };
        item(slurm::spank_item_S_JOB_STEPID).filter(|step| *step == BATCH_STEP)?;
        let mut nodes = [0u8; 8192];
        // SAFETY: Slurm writes at most that many bytes.
        unsafe {
            slurm::spank_getenv(spank, c"SLURM_JOB_NODELIST".as_ptr(), nodes.as_mut_ptr().cast(), nodes.len() as c_int)
        };
        let nodes = format!("--on-node={}", CStr::from_bytes_until_nul(&nodes).ok()?.to_str().ok()?);
        let mut usage = Command::new(program);
        usage.env_clear().current_dir("/").args(["usage", &nodes, &item(slurm::spank_item_S_JOB_ID)?.to_string()]);
        let summary = Running::start(&mut usage, SUMMARY_TIMEOUT)
            .and_then(Running::output)
            .ok()
            .filter(|text| !text.is_empty())?;
        // A batch step's standard error is the job's.
        std::io::stderr().write_all(format!("\n{summary}").as_bytes()).ok()
    });
    0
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
