//! The comparison as text, CSV and JSON.

use crate::benchmark::report::{Format, Row};
use crate::benchmark::stored::{Ratio, Stored};
use crate::write::figures::with_prefix;
use crate::write::record;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::io::{self, Write};

const CSV_COLUMNS: &str = "file,label,threads,score,low_score,high_score,ratio,within_noise,seconds,efficiency,\
    n,engine,simd,version,runs,date,compiler,cpu,physical_cores,logical_cores,os,arch";

pub fn print(all: &[Stored], warnings: &[String], format: Format) -> io::Result<()> {
    let files = all.iter().map(|stored| describe(stored, &all[0])).collect::<Result<Vec<_>, _>>()?;
    match format {
        Format::Text => io::stdout().write_all(text(all).as_bytes()),
        Format::Json => record::print_json(&json!({"files": files, "warnings": warnings})),
        Format::Csv => {
            let rows = files.iter().flat_map(|file| {
                file["results"].as_array().into_iter().flatten().map(move |row| [row, file, &file["machine"]])
            });
            io::stdout().write_all(&record::csv_of_fields(CSV_COLUMNS, rows)?)
        }
    }
}

fn describe(stored: &Stored, first: &Stored) -> serde_json::Result<Value> {
    let describe_row = |row: &Row, reference: Option<&Row>| {
        let ([low, high], ratio) =
            (row.range_of(row.score), reference.map(|it| Ratio::new((stored, row), (first, it))));
        json!({
            "threads": row.threads,
            "score": row.score,
            "low_score": low,
            "high_score": high,
            "seconds": row.seconds,
            "efficiency": row.efficiency,
            "ratio": ratio.as_ref().map(|ratio| ratio.of_scores),
            "within_noise": ratio.and_then(|ratio| ratio.is_within_noise),
        })
    };
    let (report, mut file) = (&stored.report, serde_json::to_value(&stored.report.setup)?);
    file["file"] = stored.file.as_str().into();
    file["machine"] = serde_json::to_value(&report.machine)?;
    file["results"] = report.results.iter().map(|row| describe_row(row, first.row(row.threads))).collect();
    file["best"] = describe_row(report.best(), Some(first.report.best()));
    Ok(file)
}

fn text(all: &[Stored]) -> String {
    let mut lines = vec![];
    for (stored, number) in all.iter().zip(1..) {
        let (setup, machine) = (&stored.report.setup, &stored.report.machine);
        let known = [&machine.os, &machine.arch, &setup.compiler, &setup.date].into_iter().flatten();
        lines.push(format!("#{number:<2} {}: {machine}", stored.name()));
        lines.push(known.fold(format!("    {}, {}", stored.work(), setup.simd), |line, more| line + ", " + more));
    }
    lines.push("\nSolutions a second, and the ratio to #1:".into());
    let numbers = (1..=all.len()).map(|number| cell(number, &format!("#{number}"), ""));
    lines.push(format!("threads{}", numbers.collect::<String>()));
    let threads: BTreeSet<_> = all.iter().flat_map(|stored| &stored.report.results).map(|row| row.threads).collect();
    lines.extend(threads.into_iter().map(|threads| scores(all, &threads.to_string(), |stored| stored.row(threads))));
    lines.push(scores(all, "best", |stored| Some(stored.report.best())));
    if lines[2 * all.len()..].iter().any(|line| line.contains('~')) {
        lines.push("~ within the noise: the runs of the two overlap".into());
    }
    lines.iter().map(|line| line.trim_end().to_owned() + "\n").collect()
}

/// One line of the table, from the row that `pick` finds in each file.
fn scores(all: &[Stored], title: &str, pick: impl Fn(&Stored) -> Option<&Row>) -> String {
    let score = |(stored, number): (&Stored, usize)| {
        let Some(row) = pick(stored) else { return cell(number, "-", "") };
        let ratio = pick(&all[0]).map(|reference| Ratio::new((stored, row), (&all[0], reference)));
        let ratio =
            ratio.map(|it| format!("{:.2}{}", it.of_scores, if it.is_within_noise == Some(true) { '~' } else { ' ' }));
        cell(number, &with_prefix(row.score), &ratio.unwrap_or_default())
    };
    format!("{title:>7}{}", all.iter().zip(1..).map(score).collect::<String>())
}

/// The first file has no ratio.
fn cell(number: usize, score: &str, ratio: &str) -> String {
    if number == 1 { format!("{score:>9} ") } else { format!("{score:>9} {ratio:>6}") }
}
