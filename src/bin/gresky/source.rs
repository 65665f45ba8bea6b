//! The flags that say where a node's hardware is read from.

use std::path::PathBuf;

use gresky::Result;
use gresky::check::HardwareSource;

use crate::demo;

#[derive(clap::Args)]
#[group(id = "source")]
pub struct Source {
    /// Read the hardware from a folder laid out like /, or from a file of `gresky capture`
    #[arg(long, value_name = "DIR|FILE", conflicts_with_all = ["topo", "lscpu"])]
    sysroot: Option<PathBuf>,
    /// Read the GPUs from saved output of `nvidia-smi topo -m`
    #[arg(long, value_name = "FILE")]
    topo: Option<PathBuf>,
    /// Read the CPUs from saved output of `lscpu` or `lscpu -p`
    #[arg(long, value_name = "FILE")]
    lscpu: Option<PathBuf>,
}

impl Source {
    pub fn open(&self, is_demo: bool) -> Result<HardwareSource> {
        match is_demo {
            true => Ok(HardwareSource::Sysroot(demo::node()?)),
            false => HardwareSource::open(self.sysroot.as_deref(), self.topo.as_deref(), self.lscpu.as_deref()),
        }
    }
}
