//! A list of solutions. It goes through [`pieces`], [`meaning`], [`reader`] and [`rows`] into a [`List`].

mod entries;
mod fault;
mod meaning;
mod pieces;
mod reader;
mod rows;

pub use entries::{Entry, List};
pub use fault::Fault;
pub use pieces::Cutter;
pub use reader::Reader;
