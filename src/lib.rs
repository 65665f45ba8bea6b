//! Counts GPUs in Slurm's strings, and validates gres.conf against a node's hardware.
//!
//! ```
//! use gresky::{Hostlist, Syntax, Tres};
//!
//! assert_eq!(gresky::gpu_count("cpu=8,gres/gpu:a100=2,gres/gpu=2", Syntax::Auto)?, 2);
//! assert_eq!(Tres::parse("gpu:h100:4(S:0-1),shard:8", Syntax::Node)?.shards, 8);
//! assert_eq!(Hostlist::parse("gpu[09-10]")?.expand(), ["gpu09", "gpu10"]);
//!
//! let mut request = gresky::check::Request::default();
//! request.conf = Some("demo".into());
//! request.hardware = gresky::check::HardwareSource::Sysroot(gresky::Sysroot::open("demo/gpu01.json".as_ref())?);
//! assert_eq!(request.run()?.findings[0].code, "cores-range");
//! # Ok::<(), gresky::Error>(())
//! ```
//!
//! What these pages show is the Rust API. The hidden items serve the `gresky` program, and may change in any release.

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
#[doc(hidden)]
pub mod alert;
mod capture;
pub mod check;
#[cfg(feature = "reports")]
#[doc(hidden)]
pub mod cluster;
mod deadline;
mod error;
mod ffi;
#[doc(hidden)]
pub mod hardware;
#[doc(hidden)]
pub mod hook;
mod public_file;
#[cfg(feature = "reports")]
#[doc(hidden)]
pub mod report;
mod root;
mod settings;
mod slurm;
#[doc(hidden)]
pub mod syntax;
#[cfg(feature = "reports")]
#[doc(hidden)]
pub mod table;
#[doc(hidden)]
pub mod usage;

pub use capture::Sysroot;
pub use error::{Error, Result};
pub use syntax::Version;
pub use syntax::hostlist::Hostlist;
pub use syntax::tres::{Entry, Syntax, Tres, TresIds, gpu_count};
#[doc(hidden)]
pub use {deadline::within, root::Root, root::read_saved, slurm::command};
