//! Which tasks `merge` counts again, and on what.

use crate::failure::Failure;
use crate::options::{GpuArgs, Simd};
use crate::terminal::{Console, signals};
use crate::write::figures::plural;
use clap::ArgGroup;
use nqueens::Merged;
use serde::Serialize;
use std::hash::{BuildHasher, RandomState};

#[derive(clap::Args)]
#[group(skip)]
#[command(
    group(ArgGroup::new("audited").args(["audit", "task"]).multiple(true)),
    mut_arg("gpu", |gpu| gpu.requires("audited")),
    mut_arg("simd", |simd| simd.requires("audited"))
)]
pub struct Args {
    /// Count a random P percent of the finished tasks again, to catch a faulty machine or a forged file
    #[arg(long, value_name = "P", value_parser = share, allow_negative_numbers = true)]
    audit: Option<f64>,

    /// Choose those tasks by this number, so that an audit can be repeated [default: a random one]
    #[arg(long, value_name = "S", requires = "audit", allow_negative_numbers = true)]
    seed: Option<u64>,

    /// Count this task again; may be repeated, or a list as in 3,17
    #[arg(long, value_name = "I", value_delimiter = ',', allow_negative_numbers = true)]
    task: Vec<usize>,

    #[command(flatten)]
    simd: Simd,

    #[command(flatten)]
    gpu: GpuArgs,
}

fn share(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim_end_matches('%').parse().ok().filter(|percent| (0.0..=100.0).contains(percent));
    percent.map(|percent: f64| percent / 100.0).ok_or("give a percentage from 0 to 100, as in 1 or 0.5")
}

#[derive(Serialize)]
pub struct Audit {
    seed: Option<u64>,
    tasks: Vec<usize>,
}

impl Args {
    pub fn equip(&self, merged: Merged) -> Result<Merged, Failure> {
        if self.audit.is_none() && self.task.is_empty() {
            return Ok(merged);
        }
        Ok(merged.device(self.simd.get(), self.gpu.open()?.as_ref())?)
    }

    /// `None` if no task is to be counted again.
    pub fn choose(&self, merged: &Merged) -> Option<Audit> {
        // A seed of 32 bits is short to type, and exact in JSON.
        let seed = self.audit.map(|_| self.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 32));
        let mut tasks = self.audit.zip(seed).map_or(vec![], |(share, seed)| merged.sample(share, seed));
        tasks.extend(&self.task);
        tasks.sort_unstable();
        tasks.dedup();
        (!tasks.is_empty()).then_some(Audit { seed, tasks })
    }
}

impl Audit {
    pub fn run(&self, merged: &Merged, console: Console) -> Result<(), Failure> {
        signals::cancelling(|cancel| {
            let mut meter = console.meter("audit".into());
            merged.audit_tasks(&self.tasks, cancel, |progress| meter.show(progress))
        })?;
        let stretches = self.tasks.chunk_by(|one, next| one + 1 == *next).map(|tasks| match tasks {
            [first, .., last] => format!("{first} to {last}"),
            _ => tasks[0].to_string(),
        });
        let (tasks, seed) = (plural(self.tasks.len(), "task"), self.seed.map(|seed| format!(" with --seed {seed}")));
        console.note(format_args!(
            "audit{}: counted {tasks} again, with the same subtotals: {}",
            seed.unwrap_or_default(),
            stretches.collect::<Vec<_>>().join(", ")
        ));
        Ok(())
    }
}
