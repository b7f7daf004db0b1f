//! The comparison as text, Markdown, CSV and JSON.

use crate::cli::benchmark::report::{Format, Row, with_warnings};
use crate::cli::benchmark::stored::{Ratio, Stored};
use crate::cli::write::figures::with_prefix;
use crate::cli::write::page::{Markup, Page};
use crate::cli::write::record;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::io::{self, Write};

const CSV_COLUMNS: &str = "file,label,threads,score,low_score,high_score,ratio,within_noise,seconds,efficiency,\
    n,engine,simd,version,runs,date,compiler,cpu,physical_cores,logical_cores,os,arch,cpu_share,incomplete";

pub fn print(all: &[Stored], warnings: &[String], format: Format) -> io::Result<()> {
    let files = all.iter().map(|stored| describe(stored, &all[0])).collect::<Result<Vec<_>, _>>()?;
    match format {
        Format::Text => io::stdout().write_all(page(all, Markup::Text).text.as_bytes()),
        Format::Markdown => io::stdout().write_all(with_warnings(page(all, Markup::Markdown), warnings).as_bytes()),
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
            "cpu_share": row.cpu_share,
            "ratio": ratio.as_ref().map(|ratio| ratio.of_scores),
            "within_noise": ratio.and_then(|ratio| ratio.is_within_noise),
        })
    };
    let (report, mut file) = (&stored.report, serde_json::to_value(&stored.report.setup)?);
    file["file"] = stored.file.as_str().into();
    file["warnings"] = report.warnings.clone().into();
    file["machine"] = serde_json::to_value(&report.machine)?;
    file["results"] = report.results.iter().map(|row| describe_row(row, first.row(row.threads))).collect();
    file["best"] = describe_row(report.best(), Some(first.report.best()));
    Ok(file)
}

/// A single file has nothing to be compared with, so it shows all that it has.
fn page(all: &[Stored], markup: Markup) -> Page {
    if let [only] = all {
        return only.report.page(markup);
    }
    let (mut page, mut titles) = (Page::new(markup), vec!["threads".into()]);
    for (stored, number) in all.iter().zip(1..) {
        let (setup, machine) = (&stored.report.setup, &stored.report.machine);
        let known = [&machine.os, &machine.arch, &setup.compiler, &setup.date].into_iter().flatten();
        page.line(&format!("#{number:<2} {}: {machine}", stored.name()));
        page.line(&known.fold(format!("    {}, {}", stored.work(), setup.simd), |line, more| line + ", " + more));
        titles.push(format!("#{number}"));
        titles.extend((number > 1).then(|| "ratio ".into()));
    }
    page.gap();
    page.line("Solutions a second, and the ratio to #1:");
    let threads: BTreeSet<_> = all.iter().flat_map(|stored| &stored.report.results).map(|row| row.threads).collect();
    let mut rows = vec![titles];
    rows.extend(threads.into_iter().map(|threads| scores(all, &threads.to_string(), |stored| stored.row(threads))));
    rows.push(scores(all, "best", |stored| Some(stored.report.best())));
    page.table(&rows);
    if rows.iter().flatten().any(|cell| cell.ends_with('~')) {
        page.line("~ within the noise: the runs of the two overlap");
    }
    page
}

/// The cells of one row of the table, from the result that `pick` finds in each file. The first file has no ratio.
fn scores(all: &[Stored], title: &str, pick: impl Fn(&Stored) -> Option<&Row>) -> Vec<String> {
    let score = |stored| pick(stored).map_or("-".into(), |row| with_prefix(row.score));
    let ratio = |stored| {
        let ratio = Ratio::new((stored, pick(stored)?), (&all[0], pick(&all[0])?));
        Some(format!("{:.2}{}", ratio.of_scores, if ratio.is_within_noise == Some(true) { '~' } else { ' ' }))
    };
    let others = all[1..].iter().flat_map(|stored| [score(stored), ratio(stored).unwrap_or_default()]);
    [title.into(), score(&all[0])].into_iter().chain(others).collect()
}
