//! A job, as the alerts keep it.

use std::sync::Arc;

use super::figures::{Figures, Load, hours};
use crate::usage::meter::Lack;

/// With their short forms.
pub const STATES: [(&str, &str); 15] = [
    ("COMPLETED", "COM"),
    ("CANCELLED", "CLD"),
    ("FAILED", "F"),
    ("TIMEOUT", "TO"),
    ("RUNNING", "R"),
    ("PENDING", "PD"),
    ("OUT_OF_MEMORY", "OOM"),
    ("NODE_FAIL", "NF"),
    ("PREEMPTED", "PR"),
    ("BOOT_FAIL", "BF"),
    ("DEADLINE", "DL"),
    ("REQUEUED", "RQ"),
    ("RESIZING", "RS"),
    ("REVOKED", "RV"),
    ("SUSPENDED", "S"),
];

/// What many jobs have in common.
pub struct Labels {
    pub user: String,
    pub cluster: String,
    pub partition: String,
    pub account: String,
    pub qos: String,
}

pub struct Run {
    pub offset: u64,
    pub labels: Arc<Labels>,
    pub id: Box<str>,
    pub seconds: i64,
    /// `i64::MAX` if it has no times.
    pub end: i64,
    /// In seconds.
    pub limit: Option<u32>,
    pub gpus: u32,
    pub cores: u32,
    pub nodes: u32,
    /// Its place in `STATES`.
    pub state: u8,
    pub is_interactive: Option<bool>,
    pub is_running: bool,
    pub figures: Result<Box<Figures>, Lack>,
}

pub struct Waiting {
    pub run: Run,
    pub submitted: i64,
    pub eligible: i64,
}

impl Run {
    pub fn hours(&self) -> f64 {
        hours(self.seconds)
    }

    pub fn gpu_seconds(&self) -> i64 {
        self.seconds * i64::from(self.gpus)
    }

    pub fn per_gpu(&self, amount: impl Into<f64>) -> f64 {
        amount.into() / f64::from(self.gpus)
    }

    /// In full and in short.
    pub fn state(&self) -> (&'static str, &'static str) {
        STATES.get(usize::from(self.state)).copied().unwrap_or_default()
    }

    pub fn figures(&self) -> Option<&Figures> {
        self.figures.as_deref().ok()
    }

    pub fn load(&self) -> Option<Load> {
        self.figures()?.load
    }
}
