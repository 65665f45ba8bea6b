//! Asking for a check.

use std::ffi::{OsStr, c_char};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::boundary::{bytes, give, required};
use super::report::gresky_report;
use super::status::{Outcome, gresky_status, guard, refuse};
use crate::check::{HardwareSource, Nodes, Request};

/// What to check. With nothing set, it is this node, as its slurmd would see it.
#[derive(Default)]
pub struct gresky_options {
    request: Request,
    sysroot: Option<PathBuf>,
    topo: Option<PathBuf>,
    lscpu: Option<PathBuf>,
    has_all_nodes: bool,
    has_no_hardware: bool,
}

/// One of the GRESKY_OPTION_ constants. Each is the flag of `gresky check` with that name.
pub type gresky_option = u32;
/// The folder with Slurm's files, or slurm.conf or gres.conf in it.
pub const GRESKY_OPTION_CONF: gresky_option = 1;
/// The node's name.
pub const GRESKY_OPTION_NODE: gresky_option = 2;
/// A folder laid out like /, or a file of `gresky capture`.
pub const GRESKY_OPTION_SYSROOT: gresky_option = 3;
/// A file with the output of `nvidia-smi topo -m`.
pub const GRESKY_OPTION_TOPO: gresky_option = 4;
/// A file with the output of `lscpu` or `lscpu -p`.
pub const GRESKY_OPTION_LSCPU: gresky_option = 5;
/// The release whose rules apply, such as "24.11".
pub const GRESKY_OPTION_SLURM_VERSION: gresky_option = 6;

/// One of the GRESKY_SWITCH_ constants.
pub type gresky_switch = u32;
/// Check every node's lines, without hardware.
pub const GRESKY_SWITCH_ALL_NODES: gresky_switch = 101;
/// Check the files alone.
pub const GRESKY_SWITCH_NO_HARDWARE: gresky_switch = 102;

impl gresky_options {
    fn request(&self) -> Outcome<Request> {
        let is_pasted = self.topo.is_some() || self.lscpu.is_some();
        let sources = [self.sysroot.is_some(), is_pasted, self.has_no_hardware || self.has_all_nodes];
        if sources.iter().filter(|is_set| **is_set).count() > 1 {
            return Err(refuse("sysroot, topo or lscpu, and no hardware or all nodes exclude each other"));
        }
        let mut request = self.request.clone();
        if self.has_all_nodes {
            let Nodes::This = request.nodes else { return Err(refuse("a node and all nodes exclude each other")) };
            request.nodes = Nodes::All;
        }
        request.hardware = match self.has_no_hardware {
            true => HardwareSource::None,
            false => HardwareSource::open(self.sysroot.as_deref(), self.topo.as_deref(), self.lscpu.as_deref())?,
        };
        Ok(request)
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn gresky_options_new(options: Option<&mut MaybeUninit<Box<gresky_options>>>) -> gresky_status {
    guard(|| give(options, "options", Box::default()))
}

/// Sets an option, or replaces its value. Files are not read until the check.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gresky_options_set(
    options: Option<&mut gresky_options>,
    option: gresky_option,
    value: *const c_char,
) -> gresky_status {
    guard(|| {
        let (options, value) = (required(options, "options")?, required(unsafe { bytes(value) }, "value")?);
        let (path, text) = (Some(OsStr::from_bytes(value).into()), String::from_utf8_lossy(value));
        match option {
            GRESKY_OPTION_CONF => options.request.conf = path,
            GRESKY_OPTION_NODE => options.request.nodes = Nodes::Named(text.into_owned()),
            GRESKY_OPTION_SYSROOT => options.sysroot = path,
            GRESKY_OPTION_TOPO => options.topo = path,
            GRESKY_OPTION_LSCPU => options.lscpu = path,
            GRESKY_OPTION_SLURM_VERSION => options.request.slurm_version = Some(text.parse()?),
            _ => return Err(refuse(format_args!("{option} is not a GRESKY_OPTION_ constant"))),
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn gresky_options_enable(options: Option<&mut gresky_options>, which: gresky_switch) -> gresky_status {
    guard(|| {
        let options = required(options, "options")?;
        match which {
            GRESKY_SWITCH_ALL_NODES => options.has_all_nodes = true,
            GRESKY_SWITCH_NO_HARDWARE => options.has_no_hardware = true,
            _ => return Err(refuse(format_args!("{which} is not a GRESKY_SWITCH_ constant"))),
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn gresky_options_free(options: Option<Box<gresky_options>>) {
    drop(options);
}

/// Validates the configuration. GRESKY_OK means that the check ran: faults are findings in the report. It writes no
/// file. Unless Slurm's version is set, it may run `slurmd -V` for up to 3 seconds.
#[unsafe(no_mangle)]
pub extern "C" fn gresky_check(
    options: Option<&gresky_options>,
    report: Option<&mut MaybeUninit<Box<gresky_report>>>,
) -> gresky_status {
    guard(|| {
        let (options, report) = (required(options, "options")?, required(report, "report")?);
        report.write(Box::new(gresky_report::new(options.request()?.run()?)));
        Ok(())
    })
}
