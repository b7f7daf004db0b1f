//! The speed-up, drawn against the ideal line.

use super::report::Report;
use crate::failure::Failure;
use plotters::prelude::*;
use std::fs;
use std::path::Path;

const MEASURED: RGBColor = RGBColor(0, 90, 170);
const IDEAL: RGBColor = RGBColor(140, 140, 140);

/// Fails if the plot could not be written there, and leaves the path as it was.
pub fn check_path(path: &Path) -> Result<(), Failure> {
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
        return Err(Failure::Usage(format!("the plot is an SVG; give {} the ending .svg", path.display())));
    }
    let is_new = path.symlink_metadata().is_err();
    let opened = fs::File::options().append(true).create(true).open(path).map(drop);
    let restored = opened.and_then(|()| if is_new { fs::remove_file(path) } else { Ok(()) });
    restored.map_err(|error| Failure::Usage(cannot_write(path, error)))
}

pub fn write(path: &Path, report: &Report) -> Result<(), Failure> {
    let written = draw(report).and_then(|svg| Ok(fs::write(path, svg)?));
    written.map_err(|error| Failure::Failed(cannot_write(path, error)))
}

fn cannot_write(path: &Path, error: impl std::fmt::Display) -> String {
    format!("cannot write the plot to {}: {error}; choose another path", path.display())
}

fn draw(report: &Report) -> Result<String, Box<dyn std::error::Error>> {
    let rows = &report.results;
    let (baseline, most) = (rows[0].threads, rows[rows.len() - 1].threads);
    let ideal = |threads: usize| (threads, threads as f64 / baseline as f64);
    let points = || rows.iter().map(|row| (row.threads, row.speedup));
    let top = 1.08 * points().fold(ideal(most).1, |top, (_, speedup)| speedup.max(top));

    let mut svg = String::new();
    let sheet = SVGBackend::with_string(&mut svg, (720, 520)).into_drawing_area();
    sheet.fill(&WHITE)?;
    let area = sheet.margin(12, 8, 8, 24).titled(&report.title(), ("sans-serif", 20))?;
    let mut chart = ChartBuilder::on(&area)
        .caption(report.machine.to_string(), ("sans-serif", 16))
        .margin_top(6)
        .x_label_area_size(44)
        .y_label_area_size(56)
        .build_cartesian_2d(0..most + most.div_ceil(20), 0.0..top)?;
    let over = if baseline == 1 { "speed-up".into() } else { format!("speed-up over {baseline} threads") };
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .x_desc("threads")
        .y_desc(over)
        .label_style(("sans-serif", 15))
        .draw()?;

    let legend = |colour: RGBColor| move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2));
    chart
        .draw_series(LineSeries::new([ideal(0), ideal(most)], IDEAL.stroke_width(2)))?
        .label("ideal")
        .legend(legend(IDEAL));
    let shared_cores = rows.iter().any(|row| row.beyond_physical_cores);
    let label = if shared_cores { "measured (hollow: more threads than cores)" } else { "measured" };
    chart.draw_series(LineSeries::new(points(), MEASURED.stroke_width(2)))?.label(label).legend(legend(MEASURED));
    chart.draw_series(rows.iter().zip(points()).map(|(row, point)| {
        Circle::new(point, 5, if row.beyond_physical_cores { MEASURED.stroke_width(2) } else { MEASURED.filled() })
    }))?;
    chart.configure_series_labels().position(SeriesLabelPosition::UpperLeft).label_font(("sans-serif", 15)).draw()?;
    sheet.present()?;
    drop((chart, area, sheet));
    Ok(svg)
}

#[cfg(test)]
mod tests {
    use super::super::report::tests::report;

    #[test]
    fn an_odd_cpu_name_stays_text() {
        let svg = super::draw(&report(r#"<script> R&D, "x""#, &[1, 2], &[vec![2.0], vec![1.0]])).unwrap();
        assert!(svg.contains("&lt;script&gt; R&amp;D, &quot;x&quot;") && !svg.contains("<script>"));
    }
}
