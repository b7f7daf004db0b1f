//! Which tasks `merge` counts again, and on what.

use crate::cli::failure::Failure;
use crate::cli::options::{GpuArgs, Simd};
use crate::cli::terminal::{Console, signals};
use crate::cli::write::figures::plural;
use crate::{Engine, Error, Merged};
use clap::ArgGroup;
use serde::Serialize;
use std::hash::{BuildHasher, RandomState};

/// The most good tasks that a note lists.
const MOST_NAMED: usize = 10;

#[derive(clap::Args)]
#[group(skip)]
#[command(
    group(ArgGroup::new("audited").args(["audit", "task", "recount"]).multiple(true)),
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

    /// Count these tasks again, as in 3,17, and write the --output without any subtotal that differs from the new one
    #[arg(long, value_name = "I", value_delimiter = ',', allow_negative_numbers = true)]
    #[arg(requires = "output", conflicts_with_all = ["audit", "task"])]
    pub recount: Vec<usize>,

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
    pub tasks: Vec<usize>,
}

impl Args {
    pub fn equip(&self, merged: Merged) -> Result<Merged, Failure> {
        if self.audit.is_none() && self.task.is_empty() && self.recount.is_empty() {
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
    /// A few tasks are named. JSON has them all, and the seed picks them again.
    pub fn passed(&self, engine: Engine) -> String {
        let seed = self.seed.map_or(String::new(), |seed| format!(" with --seed {seed}"));
        let named =
            if self.tasks.len() <= MOST_NAMED { format!(": {}", joined(&self.tasks, ", ")) } else { String::new() };
        format!(
            "audit{seed}: counted {} of {engine} again, with the same subtotals{named}",
            plural(self.tasks.len(), "task")
        )
    }
}

/// Counts tasks again, into the record of `merged`.
pub fn count_again(merged: &mut Merged, tasks: &[usize], console: Console) -> Result<(), Error> {
    signals::cancelling(|cancel| {
        let mut meter = console.meter("audit".into());
        merged.record_audit(tasks, cancel, &mut |event| meter.tell(&event))
    })
}

pub fn joined(tasks: &[usize], between: &str) -> String {
    tasks.iter().map(usize::to_string).collect::<Vec<_>>().join(between)
}
