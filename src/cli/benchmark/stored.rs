//! Reading the saved result of a benchmark, from any release.

use super::report::{FEWEST_RUNS, Report, Row, Setup};
use crate::cli::failure::Failure;
use crate::cli::read::input::{self, printable};
use crate::cli::write::figures::plural;
use crate::{MAX_THREADS, oeis};
use std::path::Path;

/// Enough for a thousand thread counts with as many runs each.
const MOST_BYTES: u64 = 32 << 20;

/// The times that a count can have, in seconds. Ratios of them stay far from overflowing.
const TIMES: std::ops::Range<f64> = 1e-12..1e12;

pub struct Stored {
    pub file: String,
    /// Its rows are in order of their threads, and have scores above 0.
    pub report: Report,
}

impl Stored {
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let (file, bytes) = (input::name(path), input::read_at_most(path, MOST_BYTES)?);
        let parsed = match bytes.trim_ascii_start().first() {
            Some(b'{') => serde_json::from_slice(&bytes).map_err(|error| error.to_string()).and_then(mended),
            Some(_) => Err("it is no JSON object".into()),
            None => Err("it is empty".into()),
        };
        let refusal = |problem: String| {
            let problem = input::shortened(&printable(&problem), 200);
            Failure::Usage(format!("{file} is not a result of `nqueens bench --format json`: {problem}"))
        };
        Ok(Self { report: parsed.map_err(refusal)?, file })
    }

    /// Whether `bench` wrote the file. That may be so although it has no scores to compare.
    pub fn is_result(path: &Path) -> bool {
        input::read_at_most(path, MOST_BYTES).is_ok_and(|bytes| serde_json::from_slice::<Report>(&bytes).is_ok())
    }

    /// Its label, or else its file.
    pub fn name(&self) -> &str {
        self.report.setup.label.as_deref().filter(|label| !label.trim().is_empty()).unwrap_or(&self.file)
    }

    /// Scores compare if this is the same.
    pub fn work(&self) -> String {
        let Setup { n, engine, version, .. } = &self.report.setup;
        format!("n={n}, {engine}, version {version}")
    }

    pub fn row(&self, threads: usize) -> Option<&Row> {
        let rows = &self.report.results;
        rows.binary_search_by_key(&threads, |row| row.threads).ok().map(|index| &rows[index])
    }
}

/// A row against one of the first file.
pub struct Ratio {
    pub of_scores: f64,
    /// Whether their ranges from the slowest to the fastest run overlap. `None` if one has too few runs to tell.
    pub is_within_noise: Option<bool>,
}

impl Ratio {
    pub fn new((stored, row): (&Stored, &Row), (first, reference): (&Stored, &Row)) -> Self {
        let [[low, high], [reference_low, reference_high]] = [row, reference].map(|row| row.range_of(row.score));
        let has_runs = [stored, first].iter().all(|stored| stored.report.setup.runs >= FEWEST_RUNS);
        let is_within_noise = has_runs.then_some(low <= reference_high && reference_low <= high);
        Self { of_scores: row.score / reference.score, is_within_noise }
    }
}

/// Brings a report up to date, and refuses figures that no benchmark gives.
fn mended(Report { mut setup, machine, mut results, mut warnings }: Report) -> Result<Report, String> {
    let mut machine = machine.up_to_date();
    let texts = [&mut setup.engine, &mut setup.simd, &mut setup.version, &mut machine.cpu];
    let optional = [&mut setup.label, &mut setup.date, &mut setup.compiler, &mut machine.os, &mut machine.arch];
    texts
        .into_iter()
        .chain(optional.into_iter().flatten())
        .chain(&mut warnings)
        .for_each(|text| *text = printable(text));

    if results.is_empty() || !results.is_sorted_by(|one, next| one.threads < next.threads) {
        return Err("it needs one row for each thread count, the lowest first".into());
    }
    for row in &mut results {
        // Release 0.1.0 saved no score, but it did check each count against the OEIS.
        if row.score == 0.0 {
            row.score = oeis::ALL.get(setup.n).unwrap_or(0) as f64 / row.seconds;
        }
        row.beyond_physical_cores = machine.physical_cores.is_some_and(|cores| row.threads > cores);
        let is_in_range =
            [row.seconds, row.min_seconds, row.efficiency, 1.0 + row.spread].iter().all(|it| TIMES.contains(it));
        if !is_in_range || row.spread < 0.0 || !(1..=MAX_THREADS).contains(&row.threads) {
            return Err(format!("its row for {} has impossible figures", plural(row.threads, "thread")));
        } else if !(1e-12..1e30).contains(&row.score) {
            return Err(format!("it has no score for n={}; a board needs solutions to have one", setup.n));
        }
    }
    Ok(Report { setup, machine, results, warnings }.without_contention())
}
