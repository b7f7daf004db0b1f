//! What the plots of `bench` and `compare` share: their file, and a line of measurements with their spread.

use crate::benchmark::report::Row;
use crate::failure::Failure;
use plotters::coord::Shift;
use plotters::prelude::*;
use std::fs;
use std::path::Path;

pub const FONT: (&str, u32) = ("sans-serif", 15);
const NOISY: RGBColor = RGBColor(200, 0, 0);

pub type Drawn<T> = Result<T, Box<dyn std::error::Error>>;
pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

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

pub fn write(path: &Path, svg: Drawn<String>) -> Result<(), Failure> {
    svg.and_then(|svg| Ok(fs::write(path, svg)?)).map_err(|error| Failure::Failed(cannot_write(path, error)))
}

fn cannot_write(path: &Path, error: impl std::fmt::Display) -> String {
    format!("cannot write the plot to {}: {error}; choose another path", path.display())
}

/// A white sheet of this size, as `draw` leaves it.
pub fn sheet(size: (u32, u32), draw: impl FnOnce(Area) -> Drawn<()>) -> Drawn<String> {
    let mut svg = String::new();
    let sheet = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    sheet.fill(&WHITE)?;
    draw(sheet.margin(12, 8, 8, 24))?;
    sheet.present()?;
    drop(sheet);
    Ok(svg)
}

/// Draws a figure that grows with speed against the threads. [`marks`] explains it.
pub fn draw_rows<X: Ranged<ValueType = f64>, Y: Ranged<ValueType = f64>>(
    chart: &mut ChartContext<SVGBackend, Cartesian2d<X, Y>>,
    rows: &[Row],
    figure: impl Fn(&Row) -> f64,
    colour: RGBColor,
) -> Drawn<()> {
    let (point, pen) = (|row: &Row| (row.threads as f64, figure(row)), colour.stroke_width(2));
    chart.draw_series(LineSeries::new(rows.iter().map(point), pen))?;
    for row in rows {
        let ([slowest, fastest], at) = (row.range_of(figure(row)), point(row));
        let cap = |value| EmptyElement::at((at.0, value)) + PathElement::new([(-5, 0), (5, 0)], colour);
        chart.draw_series([PathElement::new([(at.0, slowest), (at.0, fastest)], colour)])?;
        chart.draw_series([cap(slowest), cap(fastest)])?;
        let inside = if row.beyond_physical_cores { WHITE } else { colour };
        chart.draw_series([Circle::new(at, 4, inside.filled()), Circle::new(at, 4, pen)])?;
        chart.draw_series(row.is_noisy().then(|| Circle::new(at, 9, NOISY)))?;
    }
    Ok(())
}

/// What the marks mean that these rows get.
pub fn marks<'a>(rows: impl Iterator<Item = &'a Row> + Clone) -> String {
    let hollow = rows.clone().any(|row| row.beyond_physical_cores).then_some("hollow: more threads than cores");
    let ringed = rows.clone().any(Row::is_noisy).then_some("red ring: noisy, over 10%");
    [Some("bars: slowest to fastest run"), hollow, ringed].into_iter().flatten().collect::<Vec<_>>().join(";  ")
}
