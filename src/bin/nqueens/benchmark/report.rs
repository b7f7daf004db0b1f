//! The result of a benchmark, its warnings, and its text, CSV and JSON forms.
//!
//! The JSON is stored data, which `compare` reads. A field that release 0.1.0 did not write is optional.

use super::machine::Machine;
use super::statistics::{Scaling, Summary};
use crate::write::figures::{plural, with_prefix};
use crate::write::record::{self, VERSION};
use nqueens::{Engine, InstructionSet};
use serde::{Deserialize, Serialize};
use std::io::{self, Write};
use std::time::{Duration, SystemTime};

/// A count that takes a core less than this has so few or such small tasks that it mostly times the runner. In seconds.
const SMALLEST_COUNT: f64 = 0.05;
const WIDEST_SPREAD: f64 = 0.1;

/// Fewer runs say nothing about noise.
pub const FEWEST_RUNS: usize = 3;

/// New columns go to the end.
const CSV_COLUMNS: &str = "threads,seconds,min_seconds,spread,speedup,efficiency,serial_fraction,beyond_physical_cores,\
    n,engine,simd,version,runs,baseline_threads,cpu,physical_cores,logical_cores,\
    score,repeats,times,label,date,compiler,installed_cpus,os,arch";

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Csv,
    Json,
}

#[derive(Serialize, Deserialize)]
pub struct Report {
    #[serde(flatten)]
    pub setup: Setup,
    pub machine: Machine,
    pub results: Vec<Row>,
    pub warnings: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub n: usize,
    pub engine: String,
    pub simd: String,
    pub version: String,
    pub runs: usize,
    pub baseline_threads: usize,
    pub label: Option<String>,
    pub date: Option<String>,
    pub compiler: Option<String>,
}

/// What was measured with one thread count.
pub struct Runs {
    pub threads: usize,
    /// The counts in its last run.
    pub repeats: usize,
    /// For each run, the seconds of one count.
    pub times: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
pub struct Row {
    pub threads: usize,
    /// The median.
    pub seconds: f64,
    pub min_seconds: f64,
    pub spread: f64,
    pub speedup: f64,
    pub efficiency: f64,
    serial_fraction: Option<f64>,
    pub beyond_physical_cores: bool,
    /// Solutions a second.
    #[serde(default)]
    pub score: f64,
    repeats: Option<usize>,
    times: Option<Vec<f64>>,
}

impl Setup {
    pub fn new(n: usize, engine: Engine, simd: InstructionSet, label: Option<String>, runs: &[Runs]) -> Self {
        Self {
            n,
            engine: engine.to_string(),
            simd: simd.to_string(),
            version: VERSION.into(),
            runs: runs[0].times.len(),
            baseline_threads: runs[0].threads,
            label,
            // That panics on a clock from before 1970.
            date: Some(humantime::format_rfc3339_seconds(SystemTime::now().max(SystemTime::UNIX_EPOCH)).to_string()),
            compiler: Some(format!("rustc {}", rustc_version_runtime::version())),
        }
    }
}

impl Row {
    /// What a figure that grows with speed, such as the score, is for the slowest run and for the fastest.
    pub fn range_of(&self, at_median: f64) -> [f64; 2] {
        let slowest = self.min_seconds + self.spread * self.seconds;
        [slowest, self.min_seconds].map(|seconds| at_median * self.seconds / seconds)
    }

    pub fn is_noisy(&self) -> bool {
        self.spread > WIDEST_SPREAD
    }
}

impl Report {
    /// The first of the `runs` are the baseline.
    pub fn new(setup: Setup, machine: Machine, solutions: u128, runs: Vec<Runs>) -> Self {
        let baseline = (runs[0].threads, Summary::of(&runs[0].times).median);
        let row = |Runs { threads, repeats, times }| {
            let Summary { median: seconds, minimum: min_seconds, spread } = Summary::of(&times);
            let Scaling { speedup, efficiency, serial_fraction } = Scaling::of(baseline, (threads, seconds));
            Row {
                threads,
                seconds,
                min_seconds,
                spread,
                speedup,
                efficiency,
                serial_fraction,
                beyond_physical_cores: machine.physical_cores.is_some_and(|cores| threads > cores),
                score: solutions as f64 / seconds,
                repeats: Some(repeats),
                times: Some(times),
            }
        };
        let results: Vec<_> = runs.into_iter().map(row).collect();
        Self { warnings: warnings(&setup, &machine, &results), setup, machine, results }
    }

    pub fn title(&self) -> String {
        let Setup { n, engine, simd, version, runs, .. } = &self.setup;
        format!("nqueens {version}, n={n}, {engine}, {simd}, median of {}", plural(*runs, "run"))
    }

    /// The row with the highest score. There is at least one.
    pub fn best(&self) -> &Row {
        self.results.iter().fold(&self.results[0], |best, row| if row.seconds < best.seconds { row } else { best })
    }

    pub fn print(&self, format: Format) -> io::Result<()> {
        match format {
            Format::Text => io::stdout().write_all(self.text().as_bytes()),
            Format::Csv => io::stdout().write_all(&self.csv()?),
            Format::Json => record::print_json(self),
        }
    }

    fn text(&self) -> String {
        let [first, best] = [&self.results[0], self.best()]
            .map(|row| format!("{} on {}", with_prefix(row.score), plural(row.threads, "thread")));
        let label = self.setup.label.as_ref().map_or(String::new(), |label| format!("{label}: "));
        let mut lines = vec![
            format!("Score, in solutions a second: {first}, and at best {best}"),
            self.title(),
            format!("{label}{}\n", self.machine),
            "threads    score    median   minimum  spread  speed-up  efficiency  serial fraction".into(),
        ];
        let time = |seconds| format!("{:.1$?}", Duration::from_secs_f64(seconds), if seconds < 1.0 { 1 } else { 3 });
        lines.extend(self.results.iter().map(|row| {
            format!(
                "{:>7}{} {:>7}  {:>8}  {:>8}  {:>5.1}%  {:>8.2}  {:>9.1}%  {:>15}",
                row.threads,
                if row.beyond_physical_cores { '*' } else { ' ' },
                with_prefix(row.score),
                time(row.seconds),
                time(row.min_seconds),
                100.0 * row.spread,
                row.speedup,
                100.0 * row.efficiency,
                row.serial_fraction.map_or("-".into(), |share| format!("{:.1}%", 100.0 * share)),
            )
        }));
        if self.results.iter().any(|row| row.beyond_physical_cores) {
            lines.push("* more threads than physical cores".into());
        }
        if self.setup.baseline_threads > 1 {
            lines.push(format!("The baseline is {} threads, not 1.", self.setup.baseline_threads));
        }
        lines.join("\n") + "\n"
    }

    fn csv(&self) -> io::Result<Vec<u8>> {
        let json = serde_json::to_value(self)?;
        let rows = (0..self.results.len()).map(|row| [&json["results"][row], &json, &json["machine"]]);
        record::csv_of_fields(CSV_COLUMNS, rows)
    }
}

fn warnings(setup: &Setup, machine: &Machine, rows: &[Row]) -> Vec<String> {
    let mut warnings = vec![];
    if rows[0].seconds * (rows[0].threads.min(machine.logical_cores) as f64) < SMALLEST_COUNT {
        let n = if setup.engine == Engine::Backtrack.name() { 17 } else { 20 };
        warnings.push(format!("this count is so small that it mostly times how tasks are handed out; try n={n}"));
    }
    let noisiest = rows.iter().max_by(|one, other| one.spread.total_cmp(&other.spread));
    if let Some(row) = noisiest.filter(|row| row.is_noisy()) {
        warnings.push(format!(
            "the runs on {} differ by {:.0}%, too noisy to trust; close other programs, or try more --runs",
            plural(row.threads, "thread"),
            100.0 * row.spread,
        ));
    }
    if setup.runs < FEWEST_RUNS {
        warnings.push("so few runs cannot show how noisy the machine is; try --runs 5".into());
    }
    if machine.is_restricted() && rows.iter().any(|row| row.threads > machine.logical_cores) {
        let usable = machine.logical_cores;
        warnings.push(format!("this process may use only {usable} of the CPUs, so more threads cannot help"));
    }
    warnings
}

#[cfg(test)]
pub mod tests {
    use super::super::machine::tests::machine;
    use super::*;

    /// Of a machine with two physical and four logical cores.
    pub fn report(label: &str, rows: &[(usize, &[f64])]) -> Report {
        let runs: Vec<_> =
            rows.iter().map(|&(threads, times)| Runs { threads, repeats: 1, times: times.into() }).collect();
        let setup = Setup::new(17, Engine::Backtrack, InstructionSet::Avx2, Some(label.into()), &runs);
        Report::new(setup, machine(4, 4), 95_815_104, runs)
    }

    #[test]
    fn text_leads_with_the_scores_marks_shared_cores_and_names_its_baseline() {
        let report = report("desk", &[(2, &[1.2, 1.26, 1.17]), (4, &[0.8; 3]), (8, &[0.9; 3])]);
        assert_eq!(report.warnings, [""; 0]);
        insta::assert_snapshot!(report.text().replace(VERSION, "V"), @"
        Score, in solutions a second: 79.8 M on 2 threads, and at best 120 M on 4 threads
        nqueens V, n=17, backtrack, avx2, median of 3 runs
        desk: Chip, 2 physical and 4 logical cores

        threads    score    median   minimum  spread  speed-up  efficiency  serial fraction
              2   79.8 M    1.200s    1.170s    7.5%      1.00      100.0%                -
              4*   120 M   800.0ms   800.0ms    0.0%      1.50       75.0%            20.0%
              8*   106 M   900.0ms   900.0ms    0.0%      1.33       33.3%            50.0%
        * more threads than physical cores
        The baseline is 2 threads, not 1.
        ");
    }

    #[test]
    fn small_counts_and_noisy_runs_get_a_warning() {
        let warnings = report("", &[(1, &[0.02, 0.02, 0.03])]).warnings;
        assert!(warnings[0].ends_with("try n=17") && warnings[1].contains("differ by 50%"), "{warnings:?}");
    }
}
