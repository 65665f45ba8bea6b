//! Counts GPUs in Slurm's strings, validates gres.conf against a node's hardware, and reports GPU use.
//!
//! Data flows one way: text, then [`syntax`], then the readers such as [`hardware`], then decisions such as
//! [`check`], then the fronts: [`hook`], the C API and the program.

#![deny(unsafe_code)]

/// Declares each module and lists its item, so that a new rule family, alert or report is one file and one line.
macro_rules! listed {
    ($(#[$doc:meta])* $visibility:vis const $name:ident: $type:ty = [$($module:ident::$item:ident,)*];) => {
        $(mod $module;)*
        $(#[$doc])*
        $visibility const $name: $type = &[$(&$module::$item),*];
    };
}

#[cfg(feature = "reports")]
pub mod alert;
mod capture;
pub mod check;
#[cfg(feature = "reports")]
pub mod cluster;
mod deadline;
mod error;
mod ffi;
pub mod hardware;
pub mod hook;
mod public_file;
#[cfg(feature = "reports")]
pub mod report;
mod root;
mod settings;
mod slurm;
pub mod syntax;
#[cfg(feature = "reports")]
pub mod table;
pub mod usage;

pub use capture::Sysroot;
pub use deadline::within;
pub use error::{Error, Result};
pub use root::{Root, read_saved};
pub use slurm::command;
pub use syntax::hostlist::Hostlist;
pub use syntax::tres::{Syntax, Tres, gpu_count};
