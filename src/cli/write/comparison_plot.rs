//! The score and the efficiency against the threads, with a line for each file.

use crate::cli::benchmark::report::Row;
use crate::cli::benchmark::stored::Stored;
use crate::cli::read::input::shortened;
use crate::cli::write::chart::{self, Area, Drawn, FONT};
use crate::cli::write::figures::with_prefix;
use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, ValueFormatter};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use std::ops::Range;

const PANEL_HEIGHT: u32 = 440;
const LINE_HEIGHT: u32 = 22;

/// Those of Okabe and Ito, which readers with any common colour blindness tell apart, less their yellow.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(0, 0, 0),
    RGBColor(86, 180, 233),
    RGBColor(213, 94, 0),
];

/// Each round through the colours is paler than the last.
fn colour(file: usize) -> RGBColor {
    let (RGBColor(red, green, blue), rounds) = (COLOURS[file % COLOURS.len()], (file / COLOURS.len()) as f64);
    let paler = |value: u8| 255 - (f64::from(255 - value) / (1.0 + rounds)) as u8;
    RGBColor(paler(red), paler(green), paler(blue))
}

pub fn draw(all: &[Stored]) -> Drawn<String> {
    let rows = || all.iter().flat_map(|stored| &stored.report.results);
    let threads = || LogAxis::around(rows().map(|row| row.threads as f64), 2.0, &[1.0]);
    let scores = LogAxis::around(rows().flat_map(|row| row.range_of(row.score)), 10.0, &[1.0, 2.0, 5.0]);
    let best_efficiency = rows().map(|row| row.range_of(100.0 * row.efficiency)[1]).fold(100.0, f64::max);
    let is_same_work = all.iter().all(|stored| stored.work() == all[0].work());
    let title = if is_same_work { all[0].work() } else { "The work differs, so the scores do not compare".into() };

    chart::sheet((1100, PANEL_HEIGHT + 60 + LINE_HEIGHT * (1 + all.len() as u32)), |sheet| {
        let (panels, legend) = sheet.titled(&title, ("sans-serif", 20))?.split_vertically(PANEL_HEIGHT);
        let (left, right) = panels.split_horizontally(540);
        let score_label = |&score: &f64| with_prefix(score).replace(".00", "").replace(".0 ", " ");
        panel(&left, all, (threads(), scores), ("score: solutions a second", &score_label), |row| row.score)?;
        let (percents, percent_label) =
            (RangedCoordf64::from(0.0..1.05 * best_efficiency), |it: &f64| format!("{it:.0}%"));
        panel(&right.margin(0, 0, 16, 0), all, (threads(), percents), ("efficiency", &percent_label), |row| {
            100.0 * row.efficiency
        })?;

        for (file, stored) in all.iter().enumerate() {
            let (top, baseline) = (8 + (LINE_HEIGHT * file as u32) as i32, stored.report.results[0].threads);
            let mut text = format!("{}: {}", shortened(stored.name(), 30), shortened(&stored.report.machine.cpu, 44));
            text.extend((!is_same_work).then(|| format!("; {}", stored.work())));
            text.extend((baseline > 1).then(|| format!("; efficiency against {baseline} threads")));
            legend.draw(&PathElement::new([(76, top + 6), (104, top + 6)], colour(file).stroke_width(3)))?;
            legend.draw(&Text::new(text, (112, top), FONT))?;
        }
        Ok(legend.draw(&Text::new(chart::marks(rows()), (76, 12 + (LINE_HEIGHT * all.len() as u32) as i32), FONT))?)
    })
}

fn panel<Y: Ranged<ValueType = f64> + ValueFormatter<f64>>(
    area: &Area,
    all: &[Stored],
    (threads, values): (LogAxis, Y),
    (name, label): (&str, &dyn Fn(&f64) -> String),
    figure: impl Fn(&Row) -> f64,
) -> Drawn<()> {
    let mut builder = ChartBuilder::on(area);
    let mut chart =
        builder.margin_top(10).x_label_area_size(44).y_label_area_size(76).build_cartesian_2d(threads, values)?;
    let mut mesh = chart.configure_mesh();
    mesh.x_label_formatter(&|threads| format!("{threads:.0}")).y_label_formatter(label);
    mesh.light_line_style(TRANSPARENT).x_desc("threads").y_desc(name).label_style(FONT).draw()?;
    let mut lines = all.iter().enumerate();
    lines.try_for_each(|(file, stored)| chart::draw_rows(&mut chart, &stored.report.results, &figure, colour(file)))
}

/// A logarithmic axis from tick to tick. That of plotters has no label at all within less than a power of its base.
struct LogAxis {
    ticks: Vec<f64>,
}

impl LogAxis {
    /// The ticks are the `multiples` of each power of `base`. The values are above 0.
    fn around(values: impl Iterator<Item = f64>, base: f64, multiples: &[f64]) -> Self {
        let (low, high) = values.fold((f64::MAX, 0.0f64), |(low, high), value| (low.min(value), high.max(value)));
        let powers = low.log(base).floor() as i32 - 1..=high.log(base).ceil() as i32 + 1;
        let all: Vec<_> = powers.flat_map(|power| multiples.iter().map(move |it| it * base.powi(power))).collect();
        Self { ticks: all[all.partition_point(|&it| it <= low) - 1..=all.partition_point(|&it| it < high)].into() }
    }
}

impl Ranged for LogAxis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (start, end): (i32, i32)) -> i32 {
        let range = self.range();
        start + (f64::from(end - start) * (value / range.start).log(range.end / range.start)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.ticks.clone()
    }

    fn range(&self) -> Range<f64> {
        self.ticks[0] / 1.15..self.ticks[self.ticks.len() - 1] * 1.15
    }
}
