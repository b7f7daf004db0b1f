//! The speed-up, drawn against the ideal line.

use crate::cli::benchmark::report::Report;
use crate::cli::read::input::shortened;
use crate::cli::write::chart::{self, Drawn, FONT};
use plotters::prelude::*;

const MEASURED: RGBColor = RGBColor(0, 90, 170);
const IDEAL: RGBColor = RGBColor(140, 140, 140);

pub fn draw(report: &Report) -> Drawn<String> {
    let rows = &report.results;
    let (baseline, most) = (rows[0].threads, rows[rows.len() - 1].threads);
    let top = rows.iter().map(|row| row.range_of(row.speedup)[1]).fold(ideal_end(report).1, f64::max);
    let label = report.setup.label.as_ref().map_or(String::new(), |label| shortened(label, 24) + ": ");

    chart::sheet((760, 560), |sheet| {
        let (area, foot) = sheet.titled(&report.title(), ("sans-serif", 20))?.split_vertically(484);
        foot.draw(&Text::new(chart::marks(rows.iter()), (56, 8), FONT))?;
        let mut chart = ChartBuilder::on(&area)
            .caption(shortened(&format!("{label}{}", report.machine), 100), FONT)
            .margin_top(6)
            .x_label_area_size(44)
            .y_label_area_size(56)
            .build_cartesian_2d(0.0..1.05 * most as f64, 0.0..1.08 * top)?;
        let over = if baseline == 1 { "speed-up".into() } else { format!("speed-up over {baseline} threads") };
        let mut mesh = chart.configure_mesh();
        // No more labels than whole numbers.
        mesh.x_labels((most + 1).min(10)).x_label_formatter(&|threads| format!("{threads:.0}"));
        mesh.light_line_style(TRANSPARENT).x_desc("threads").y_desc(over).label_style(FONT).draw()?;

        let legend = |colour: RGBColor| move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2));
        let ideal = LineSeries::new([(0.0, 0.0), ideal_end(report)], IDEAL.stroke_width(2));
        chart.draw_series(ideal)?.label("ideal, up to the usable cores").legend(legend(IDEAL));
        chart.draw_series(LineSeries::new([], MEASURED))?.label("measured").legend(legend(MEASURED));
        chart::draw_rows(&mut chart, rows, |row| row.speedup, MEASURED)?;
        Ok(chart.configure_series_labels().position(SeriesLabelPosition::UpperLeft).label_font(FONT).draw()?)
    })
}

/// Threads beyond the usable cores add nothing, in the baseline too.
fn ideal_end(report: &Report) -> (f64, f64) {
    let cores = |row: usize| report.results[row].threads.min(report.machine.logical_cores) as f64;
    (cores(report.results.len() - 1), cores(report.results.len() - 1) / cores(0))
}

#[cfg(test)]
mod tests {
    use crate::cli::benchmark::report::tests::report;

    #[test]
    fn the_ideal_ends_at_the_usable_cores_and_only_noisy_runs_are_flagged() {
        let steady = report("", &[(1, &[2.0, 2.1]), (16, &[1.0, 1.0])]);
        assert_eq!(super::ideal_end(&steady), (4.0, 4.0));
        let [steady, noisy] =
            [steady, report("", &[(1, &[2.0, 2.5]), (16, &[1.0, 1.0])])].map(|it| super::draw(&it).unwrap());
        assert!(noisy.contains("noisy") && !steady.contains("noisy"));
        assert_eq!(noisy.matches("<circle").count(), steady.matches("<circle").count() + 1);
    }
}
