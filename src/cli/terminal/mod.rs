//! Notes and progress on standard error, and signals.

mod console;
mod shell;
pub mod signals;

pub use console::Console;
pub use shell::Shell;
