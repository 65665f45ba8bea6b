//! Tests of the program and the public Rust API. Those marked `ignore` need real Slurm; `make test` runs them.

mod bad_input;
mod cases;
mod count;
mod differential;
mod generated_files;
mod properties;
mod rules;
mod support;
mod topology;
mod whole_cluster;
mod wild;
