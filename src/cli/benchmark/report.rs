//! The result of a benchmark, its warnings, and its forms.
//!
//! The JSON is stored data, which `compare` reads. A field that release 0.1.0 did not write is optional.

use super::machine::Machine;
use super::statistics::{Scaling, Summary};
use crate::cli::write::figures::{plural, with_prefix};
use crate::cli::write::page::{Markup, Page};
use crate::cli::write::record::{self, VERSION};
use crate::{Engine, InstructionSet};
use serde::{Deserialize, Serialize};
use std::io::{self, Write};
use std::time::{Duration, SystemTime};

/// A count that takes a core less than this has so few or such small tasks that it mostly times the runner. In seconds.
const SMALLEST_COUNT: f64 = 0.05;
const WIDEST_SPREAD: f64 = 0.1;

/// With less of the CPU time that its threads could have had, a run says little about how the count scales.
const LEAST_CPU_SHARE: f64 = 0.95;

/// Fewer runs say nothing about noise.
pub const FEWEST_RUNS: usize = 3;

/// What was measured comes first, and then on what.
const CSV_COLUMNS: &str = "threads,score,seconds,min_seconds,spread,cpu_share,speedup,efficiency,serial_fraction,\
    beyond_physical_cores,repeats,times,incomplete,\
    label,n,engine,simd,version,runs,baseline_threads,date,compiler,cpu,physical_cores,logical_cores,installed_cpus,os,arch";

const TITLES: [&str; 9] =
    ["threads ", "score", "median", "minimum", "spread", "CPU share", "speed-up", "efficiency", "serial fraction"];

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Csv,
    Json,
    Markdown,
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
    /// Whether a signal came before the last round. `runs` counts the finished ones.
    #[serde(default)]
    pub incomplete: bool,
}

/// What was measured with one thread count.
pub struct Runs {
    pub threads: usize,
    /// The counts in its last run.
    pub repeats: usize,
    pub times: Vec<Timing>,
}

/// The seconds of one count in one run.
#[derive(Clone, Copy)]
pub struct Timing {
    pub wall_clock: f64,
    /// Of all threads together.
    pub cpu: f64,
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
    /// The CPU time of its runs, over its threads times their wall-clock time.
    pub cpu_share: Option<f64>,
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
            incomplete: false,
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

    /// One for each of the [`TITLES`].
    fn cells(&self) -> Vec<String> {
        let time = |seconds| format!("{:.1$?}", Duration::from_secs_f64(seconds), if seconds < 1.0 { 1 } else { 3 });
        let percent = |share: Option<f64>| share.map_or("-".into(), |share| format!("{:.1}%", 100.0 * share));
        vec![
            format!("{}{}", self.threads, if self.beyond_physical_cores { '*' } else { ' ' }),
            with_prefix(self.score),
            time(self.seconds),
            time(self.min_seconds),
            percent(Some(self.spread)),
            percent(self.cpu_share),
            format!("{:.2}", self.speedup),
            percent(Some(self.efficiency)),
            percent(self.serial_fraction),
        ]
    }

    /// Whether the threads got clearly less than the CPUs that the process may use could have given them.
    fn is_starved(&self, machine: &Machine) -> bool {
        let most = (machine.logical_cores as f64 / self.threads as f64).min(1.0);
        self.cpu_share.is_some_and(|share| share < LEAST_CPU_SHARE * most)
    }

    /// Whether the threads had to share cores, with each other or with other programs.
    fn is_contended(&self, machine: &Machine) -> bool {
        self.beyond_physical_cores || self.threads > machine.logical_cores || self.is_starved(machine)
    }
}

impl Report {
    /// The first of the `runs` are the baseline.
    pub fn new(setup: Setup, machine: Machine, solutions: u128, runs: Vec<Runs>) -> Self {
        let wall_clock = |times: &[Timing]| times.iter().map(|timing| timing.wall_clock).collect::<Vec<_>>();
        let baseline = (runs[0].threads, Summary::of(&wall_clock(&runs[0].times)).median);
        let row = |Runs { threads, repeats, times }| {
            let (cpu, times) = (times.iter().map(|timing| timing.cpu).sum::<f64>(), wall_clock(&times));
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
                // A system counts CPU time in ticks, which can make it a little too long.
                cpu_share: Some((cpu / (threads as f64 * times.iter().sum::<f64>())).min(1.0)),
                times: Some(times),
            }
        };
        let results: Vec<_> = runs.into_iter().map(row).collect();
        Self { warnings: warnings(&setup, &machine, &results), setup, machine, results }.without_contention()
    }

    /// Drops each serial fraction that would blame the count for time that its threads spent without a core.
    pub fn without_contention(mut self) -> Self {
        let baseline_is_contended = self.results[0].is_contended(&self.machine);
        for row in self.results.iter_mut().filter(|row| baseline_is_contended || row.is_contended(&self.machine)) {
            row.serial_fraction = None;
        }
        self
    }

    pub fn title(&self) -> String {
        let Setup { n, engine, simd, version, runs, incomplete, .. } = &self.setup;
        let incomplete = if *incomplete { ", incomplete" } else { "" };
        format!("nqueens {version}, n={n}, {engine}, {simd}, median of {}{incomplete}", plural(*runs, "run"))
    }

    /// The row with the highest score. There is at least one.
    pub fn best(&self) -> &Row {
        self.results.iter().fold(&self.results[0], |best, row| if row.seconds < best.seconds { row } else { best })
    }

    pub fn print(&self, format: Format) -> io::Result<()> {
        match format {
            Format::Text => io::stdout().write_all(self.page(Markup::Text).text.as_bytes()),
            Format::Markdown => {
                io::stdout().write_all(with_warnings(self.page(Markup::Markdown), &self.warnings).as_bytes())
            }
            Format::Csv => io::stdout().write_all(&self.csv()?),
            Format::Json => record::print_json(self),
        }
    }

    pub fn page(&self, markup: Markup) -> Page {
        let [first, best] = [&self.results[0], self.best()]
            .map(|row| format!("{} on {}", with_prefix(row.score), plural(row.threads, "thread")));
        let label = self.setup.label.as_ref().map_or(String::new(), |label| format!("{label}: "));
        let mut page = Page::new(markup);
        page.line(&format!("Score, in solutions a second: {first}, and at best {best}"));
        page.line(&self.title());
        page.line(&format!("On {label}{}", self.machine));
        page.gap();
        let titles = TITLES.map(String::from).to_vec();
        page.table(&[titles].into_iter().chain(self.results.iter().map(Row::cells)).collect::<Vec<_>>());
        if self.results.iter().any(|row| row.beyond_physical_cores) {
            page.line("* more threads than physical cores");
        }
        if self.setup.baseline_threads > 1 {
            page.line(&format!("The baseline is {} threads, not 1.", self.setup.baseline_threads));
        }
        page
    }

    fn csv(&self) -> io::Result<Vec<u8>> {
        let json = serde_json::to_value(self)?;
        let rows = (0..self.results.len()).map(|row| [&json["results"][row], &json, &json["machine"]]);
        record::csv_of_fields(CSV_COLUMNS, rows)
    }
}

/// Markdown is pasted where standard error does not go, so it carries its warnings.
pub fn with_warnings(mut page: Page, warnings: &[String]) -> String {
    warnings.iter().for_each(|warning| page.line(&format!("Warning: {warning}")));
    page.text
}

fn warnings(setup: &Setup, machine: &Machine, rows: &[Row]) -> Vec<String> {
    let mut warnings = vec![];
    if setup.incomplete {
        warnings.push(format!("this result is incomplete: it was interrupted after {}", plural(setup.runs, "round")));
    }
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
    let starved = rows.iter().filter(|row| row.is_starved(machine));
    let shares = starved.filter_map(|row| Some((row.cpu_share?, row.threads)));
    if let Some((share, threads)) = shares.min_by(|one, other| one.0.total_cmp(&other.0)) {
        warnings.push(format!(
            "the runs on {} got only {:.0}% of their CPU time; close other programs, or if none is busy, try a larger n",
            plural(threads, "thread"),
            100.0 * share,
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

    /// Of a machine with two physical and four logical cores, which has nothing else to do.
    pub fn report(label: &str, rows: &[(usize, &[f64])]) -> Report {
        on_free_cpus(4.0, label, rows)
    }

    fn on_free_cpus(cpus: f64, label: &str, rows: &[(usize, &[f64])]) -> Report {
        let runs = |&(threads, times): &(usize, &[f64])| {
            let timing = |&wall_clock: &f64| Timing { wall_clock, cpu: wall_clock * cpus.min(threads as f64) };
            Runs { threads, repeats: 1, times: times.iter().map(timing).collect() }
        };
        let runs: Vec<_> = rows.iter().map(runs).collect();
        let setup = Setup::new(17, Engine::Backtrack, InstructionSet::Avx2, Some(label.into()), &runs);
        Report::new(setup, machine(4, 4), 95_815_104, runs)
    }

    #[test]
    fn text_leads_with_the_scores_marks_shared_cores_and_names_its_baseline() {
        let report = report("desk", &[(2, &[1.2, 1.26, 1.17]), (4, &[0.8; 3]), (8, &[0.9; 3])]);
        assert_eq!(report.warnings, [""; 0]);
        insta::assert_snapshot!(report.page(Markup::Text).text.replace(VERSION, "V"), @"
        Score, in solutions a second: 79.8 M on 2 threads, and at best 120 M on 4 threads
        nqueens V, n=17, backtrack, avx2, median of 3 runs
        On desk: Chip, 2 physical and 4 logical cores

        threads    score   median  minimum  spread  CPU share  speed-up  efficiency  serial fraction
              2   79.8 M   1.200s   1.170s    7.5%     100.0%      1.00      100.0%                -
              4*   120 M  800.0ms  800.0ms    0.0%     100.0%      1.50       75.0%                -
              8*   106 M  900.0ms  900.0ms    0.0%      50.0%      1.33       33.3%                -
        * more threads than physical cores
        The baseline is 2 threads, not 1.
        ");
    }

    #[test]
    fn a_steady_load_gets_a_warning_and_no_serial_fraction() {
        let rows: [(usize, &[f64]); 2] = [(1, &[1.0; 3]), (2, &[0.75; 3])];
        let (idle, loaded) = (report("", &rows), on_free_cpus(4.0 / 3.0, "", &rows));
        assert!(idle.warnings.is_empty() && idle.results[1].serial_fraction == Some(0.5));
        assert!(loaded.warnings[0].contains("2 threads got only 67%") && loaded.results[1].serial_fraction.is_none());
    }

    #[test]
    fn small_counts_and_noisy_runs_get_a_warning() {
        let warnings = report("", &[(1, &[0.02, 0.02, 0.03])]).warnings;
        assert!(warnings[0].ends_with("try n=17") && warnings[1].contains("differ by 50%"), "{warnings:?}");
    }
}
