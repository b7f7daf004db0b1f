//! Results as text, Markdown, CSV, JSON and SVG.

pub mod boards;
pub mod chart;
pub mod comparison;
pub mod comparison_plot;
pub mod figures;
pub mod file;
pub mod page;
pub mod record;
pub mod speed_up_plot;
