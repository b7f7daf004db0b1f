//! The result of a benchmark, its warnings, and its text, CSV and JSON forms.

use super::machine::Machine;
use super::statistics::{Scaling, Summary};
use crate::record;
use crate::status::plural;
use nqueens::{Engine, InstructionSet, Puzzle};
use serde::Serialize;
use std::io::{self, Write};

/// In a shorter run, starting the threads and the scheduler's whims show in the figures.
const SHORTEST_SECONDS: f64 = 0.2;
const WIDEST_SPREAD: f64 = 0.1;
/// About how much longer each step of n takes.
const GROWTH: f64 = 6.0;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Csv,
    Json,
}

#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    setup: Setup,
    pub machine: Machine,
    pub results: Vec<Row>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
struct Setup {
    n: usize,
    engine: &'static str,
    simd: &'static str,
    version: &'static str,
    runs: usize,
    baseline_threads: usize,
}

#[derive(Serialize)]
pub struct Row {
    pub threads: usize,
    /// The median.
    seconds: f64,
    min_seconds: f64,
    spread: f64,
    pub speedup: f64,
    efficiency: f64,
    serial_fraction: Option<f64>,
    pub beyond_physical_cores: bool,
}

impl Report {
    /// `times` has the runs of each of `threads`, whose first is the baseline.
    pub fn new(
        n: usize,
        engine: Engine,
        simd: InstructionSet,
        machine: Machine,
        threads: &[usize],
        times: &[Vec<f64>],
    ) -> Self {
        let baseline = (threads[0], Summary::of(&times[0]).median);
        let row = |(&threads, times): (&usize, &Vec<f64>)| {
            let Summary { median: seconds, minimum: min_seconds, spread } = Summary::of(times);
            let Scaling { speedup, efficiency, serial_fraction } = Scaling::of(baseline, (threads, seconds));
            let beyond_physical_cores = machine.physical_cores.is_some_and(|cores| threads > cores);
            Row { threads, seconds, min_seconds, spread, speedup, efficiency, serial_fraction, beyond_physical_cores }
        };
        let results: Vec<_> = threads.iter().zip(times).map(row).collect();
        let (engine, simd, version) = (engine.name(), simd.name(), env!("CARGO_PKG_VERSION"));
        let setup = Setup { n, engine, simd, version, runs: times[0].len(), baseline_threads: threads[0] };
        Self { warnings: warnings(&setup, &machine, &results), setup, machine, results }
    }

    pub fn title(&self) -> String {
        let Setup { n, engine, simd, version, runs, .. } = self.setup;
        format!("nqueens {version}, n={n}, {engine}, {simd}, median of {}", plural(runs, "run"))
    }

    pub fn print(&self, format: Format) -> io::Result<()> {
        match format {
            Format::Text => io::stdout().write_all(self.text().as_bytes()),
            Format::Csv => io::stdout().write_all(&self.csv()?),
            Format::Json => record::print_json(self),
        }
    }

    fn text(&self) -> String {
        let mut lines = vec![self.title(), self.machine.to_string(), String::new()];
        lines.push("threads    median   minimum  spread  speed-up  efficiency  serial fraction".into());
        lines.extend(self.results.iter().map(|row| {
            format!(
                "{:>7}{} {:>7.3}s  {:>7.3}s  {:>5.1}%  {:>8.2}  {:>9.1}%  {:>15}",
                row.threads,
                if row.beyond_physical_cores { '*' } else { ' ' },
                row.seconds,
                row.min_seconds,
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
        let mut machine = self.machine.clone();
        // A spreadsheet would run such a name as a formula.
        if machine.cpu.starts_with(['=', '+', '-', '@']) {
            machine.cpu.insert(0, '\'');
        }
        record::csv(self.results.iter().map(|row| (row, &self.setup, &machine)), true)
    }
}

fn warnings(setup: &Setup, machine: &Machine, rows: &[Row]) -> Vec<String> {
    let mut warnings = vec![];
    let larger = |steps: usize| (setup.n + steps).min(Puzzle::MAX_SIZE);
    let shortest = rows.iter().map(|row| row.seconds).fold(f64::INFINITY, f64::min);
    if shortest < SHORTEST_SECONDS {
        // The smallest boards take a fixed time, so growth says nothing there.
        let n = larger((SHORTEST_SECONDS / shortest).log(GROWTH).ceil() as usize).max(17);
        warnings.push(format!("the fastest runs take {shortest:.4} s, too short to trust; try n={n}"));
    }
    if let Some(row) =
        rows.iter().max_by(|one, other| one.spread.total_cmp(&other.spread)).filter(|row| row.spread > WIDEST_SPREAD)
    {
        warnings.push(format!(
            "the runs on {} differ by {:.0}%, too noisy to trust; close other programs, or try n={} or more --runs",
            plural(row.threads, "thread"),
            100.0 * row.spread,
            larger(1).max(17),
        ));
    }
    if setup.runs < 3 {
        warnings.push("so few runs cannot show how noisy the machine is; try --runs 5".into());
    }
    if machine.usable_cpus < machine.logical_cores && rows.iter().any(|row| row.threads > machine.usable_cpus) {
        warnings.push(format!(
            "this process may use only {} of the CPUs, so more threads cannot help",
            machine.usable_cpus
        ));
    }
    warnings
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn report(cpu: &str, threads: &[usize], times: &[Vec<f64>]) -> Report {
        let machine = Machine { cpu: cpu.into(), physical_cores: Some(2), logical_cores: 4, usable_cpus: 4 };
        Report::new(17, Engine::Backtrack, InstructionSet::Avx2, machine, threads, times)
    }

    #[test]
    fn text_marks_shared_cores_and_names_its_baseline() {
        let report = report("Chip", &[2, 4], &[vec![4.0, 4.2, 3.9], vec![3.2, 3.2, 3.2]]);
        assert_eq!(report.warnings, [""; 0]);
        insta::assert_snapshot!(report.text().replace(env!("CARGO_PKG_VERSION"), "V"), @"
        nqueens V, n=17, backtrack, avx2, median of 3 runs
        Chip, 2 physical and 4 logical cores

        threads    median   minimum  spread  speed-up  efficiency  serial fraction
              2    4.000s    3.900s    7.5%      1.00      100.0%                -
              4*   3.200s    3.200s    0.0%      1.25       62.5%            60.0%
        * more threads than physical cores
        The baseline is 2 threads, not 1.
        ");
    }

    #[test]
    fn short_and_noisy_runs_get_a_warning_with_an_n() {
        let warnings = report("Chip", &[1], &[vec![0.02, 0.02, 0.03]]).warnings;
        assert!(warnings[0].ends_with("too short to trust; try n=19"), "{warnings:?}");
        assert!(warnings[1].contains("differ by 50%") && warnings[1].contains("n=18"), "{warnings:?}");
    }

    #[test]
    fn an_odd_cpu_name_stays_text_in_csv_and_json() {
        let name = r#"=Chip <1>, "R&D""#;
        let report = report(name, &[1], &[vec![1.0]]);
        let csv = report.csv().unwrap();
        let mut reader = csv::Reader::from_reader(&csv[..]);
        let column = reader.headers().unwrap().iter().position(|header| header == "cpu").unwrap();
        assert_eq!(reader.records().next().unwrap().unwrap()[column], format!("'{name}"));
        assert_eq!(serde_json::to_value(&report).unwrap()["machine"]["cpu"], name);
    }
}
