//! What the plots of `bench` and `compare` share: their sheet, and a line of measurements with their spread.

use crate::cli::benchmark::report::Row;
use plotters::coord::Shift;
use plotters::prelude::*;

pub const FONT: (&str, u32) = ("sans-serif", 15);
const NOISY: RGBColor = RGBColor(200, 0, 0);

pub type Drawn<T> = Result<T, Box<dyn std::error::Error>>;
pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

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
