//! A result as JSON and CSV have it.

use crate::cli::counting::total::Total;
use crate::cli::write::figures::device_time;
use crate::{Gpu, Run, Subject};
use serde::Serialize;
use serde_json::Value;
use std::io::{self, Write};
use std::time::Duration;

#[derive(Serialize)]
pub struct Record {
    pub n: usize,
    /// A string, as it outgrows the 53 bits that JSON readers keep.
    pub count: String,
    /// This, `simd`, `threads` and `device` are absent for a merge.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
    pub engine: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    simd: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    threads: Option<usize>,
    unique: bool,
    queens: usize,
    blocked: usize,
    /// The published value, which the count equals.
    pub oeis: Option<String>,
    /// Whether a second engine gave this count.
    pub verified: bool,
    version: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    device: Option<String>,
    /// These two are absent for a merge, which gives them whether or not it has a total.
    #[serde(skip_serializing_if = "Option::is_none")]
    core_hours: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gpu_hours: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    symmetric: Option<&'static str>,
}

/// The time that tasks have kept cores busy, and GPUs.
#[derive(Clone, Copy, Default)]
pub struct Effort {
    pub cores: Duration,
    pub gpus: Duration,
}

impl Effort {
    pub fn of_runs(runs: &[Run]) -> Self {
        runs.iter().fold(Self::default(), |sum, run| sum.plus(false, run.core_time).plus(true, run.gpu_time))
    }

    pub fn plus(self, is_gpu: bool, time: Duration) -> Self {
        match is_gpu {
            true => Self { gpus: self.gpus.saturating_add(time), ..self },
            false => Self { cores: self.cores.saturating_add(time), ..self },
        }
    }

    /// As in "1.20 core-hours and 3.40 GPU-hours". `None` if no time is known.
    pub fn text(self) -> Option<String> {
        let spent = [(self.cores, false), (self.gpus, true)].into_iter().filter(|(time, _)| !time.is_zero());
        spent.map(|(time, is_gpu)| device_time(time, is_gpu)).reduce(|cores, gpus| format!("{cores} and {gpus}"))
    }
}

pub fn hours(time: Duration) -> f64 {
    time.as_secs_f64() / 3600.0
}

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn device(gpu: Option<&Gpu>) -> &str {
    gpu.map_or("cpu", Gpu::name)
}

pub fn elapsed(runs: &[Run]) -> Duration {
    runs.iter().map(|run| run.elapsed).sum()
}

impl Record {
    pub fn new(total: &Total) -> Self {
        let Total { puzzle, subject, engine, count, .. } = *total;
        Self {
            n: puzzle.size(),
            count: count.to_string(),
            seconds: None,
            engine: engine.name(),
            simd: None,
            threads: None,
            unique: subject == Subject::Unique,
            queens: puzzle.queens().count(),
            blocked: puzzle.blocked().count(),
            oeis: total.in_oeis().map(|published| published.to_string()),
            verified: false,
            version: VERSION,
            device: None,
            core_hours: None,
            gpu_hours: None,
            symmetric: subject.turn(),
        }
    }

    /// The times are those of all `runs`, and the rest is of the first.
    pub fn with_runs(self, runs: &[Run], gpu: Option<&Gpu>) -> Self {
        let effort = Effort::of_runs(runs);
        Self {
            seconds: Some(elapsed(runs).as_secs_f64()),
            simd: Some(runs[0].instruction_set.name()),
            threads: Some(runs[0].threads),
            device: Some(device(gpu.filter(|_| runs[0].used_gpu)).into()),
            core_hours: Some(hours(effort.cores)),
            gpu_hours: Some(hours(effort.gpus)),
            ..self
        }
    }

    pub fn print(&self, format: Format) -> io::Result<()> {
        match format {
            Format::Text => writeln!(io::stdout(), "{}", self.count),
            Format::Json => print_json(self),
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    writeln!(io::stdout(), "{}", serde_json::to_string(value)?)
}

/// The CSV lines of some rows, with or without the header.
pub fn csv(rows: impl IntoIterator<Item = impl Serialize>, header: bool) -> io::Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().has_headers(header).from_writer(vec![]);
    rows.into_iter().try_for_each(|row| writer.serialize(row))?;
    writer.into_inner().map_err(|error| error.into_error())
}

/// CSV with this `header`. Each row is some JSON objects, and takes each field from the first that has it.
pub fn csv_of_fields<'a, const N: usize>(
    header: &str,
    rows: impl IntoIterator<Item = [&'a Value; N]>,
) -> io::Result<Vec<u8>> {
    let cell = |objects: [&Value; N], column: &str| match objects.iter().find_map(|object| object.get(column)) {
        None | Some(Value::Null) => String::new(),
        // A spreadsheet would run such a text as a formula.
        Some(Value::String(text)) if text.trim_start().starts_with(['=', '+', '-', '@']) => format!("'{text}"),
        Some(Value::String(text)) => text.clone(),
        Some(Value::Array(items)) => items.iter().map(Value::to_string).collect::<Vec<_>>().join(" "),
        Some(other) => other.to_string(),
    };
    let rows =
        rows.into_iter().map(|objects| header.split(',').map(|column| cell(objects, column)).collect::<Vec<_>>());
    Ok([format!("{header}\n").into_bytes(), csv(rows, false)?].concat())
}

#[cfg(test)]
mod tests {
    use super::{Record, Total};
    use crate::{Counter, Engine, Puzzle, Subject};
    use std::time::Duration;

    #[test]
    fn the_time_of_a_verified_count_is_that_of_both_engines() {
        let puzzle = Puzzle::new(8).unwrap();
        let runs = [1, 4].map(|seconds| {
            let mut run = Counter::new(puzzle).run().unwrap().run;
            run.elapsed = Duration::from_secs(seconds);
            run
        });
        let total = Total::compared(puzzle, Subject::All, Engine::Backtrack, 92).unwrap();
        assert_eq!(Record::new(&total).with_runs(&runs, None).seconds, Some(5.0));
    }
}
