//! Tests of the program and the public Rust API. Those marked `ignore` need real Slurm; `make test` runs them.

mod bad_input;
mod boot;
mod boot_on_slurm;
mod cases;
mod count;
mod dashboard;
mod differential;
mod examples;
mod free_on_slurm;
mod generated_files;
mod hooks;
mod hooks_on_slurm;
mod properties;
mod reports;
mod reports_on_slurm;
mod rules;
mod sampler;
mod saved_sacct;
mod support;
mod topology;
mod usage_records;
mod watch_on_slurm;
mod whole_cluster;
mod why_on_slurm;
mod wild;
