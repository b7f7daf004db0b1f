//! A benchmark: its machine, its timed runs, and its result as `bench` saves it and `compare` reads it.

pub mod machine;
pub mod measure;
pub mod report;
mod statistics;
pub mod stored;
