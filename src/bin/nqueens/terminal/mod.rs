//! Notes and progress on standard error, and signals.

mod console;
pub mod signals;

pub use console::Console;
