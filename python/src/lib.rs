//! The Python package's functions. Their doc comments are their docstrings.

mod arguments;
mod background;
mod listing;

use arguments::{Squares, exception, number};
use background::Background;
use listing::{Form, Listing};
use nqueens::{Counter, Engine, Event};
use pyo3::prelude::*;
use std::ffi::OsString;
use std::path::PathBuf;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(count, module)?)?;
    module.add_function(wrap_pyfunction!(solutions, module)?)?;
    module.add_function(wrap_pyfunction!(boards, module)?)?;
    module.add_function(wrap_pyfunction!(command, module)?)
}

/// Returns the number of ways to put n queens on an n×n board, for n from 0 to 32.
///
/// queens, blocked: squares that must have a queen, and squares that must not. Each is (row, column), from 0.
/// unique: count the rotations and reflections of a solution as one. That needs an empty board.
/// engine: "backtrack", "checkerboard" or "stars"; "auto" takes the fastest.
/// threads: how many to use. The default is every CPU that the process may use.
/// checkpoint: a file to save finished work to, and to resume from. The file stays.
/// progress: is called about twenty times a second with the share of the work that is done, from 0 to 1.
///
/// Other Python threads run meanwhile. Ctrl-C, or an exception from progress, stops the count.
/// Bad input raises ValueError.
#[pyfunction]
#[pyo3(signature = (
    n, *, queens = Squares::default(), blocked = Squares::default(), unique = false, engine = "auto", threads = None,
    checkpoint = None, progress = None,
))]
#[expect(clippy::too_many_arguments, reason = "Python passes them by name")]
fn count(
    py: Python,
    n: &Bound<PyAny>,
    queens: Squares,
    blocked: Squares,
    unique: bool,
    engine: &str,
    threads: Option<&Bound<PyAny>>,
    checkpoint: Option<PathBuf>,
    progress: Option<Bound<PyAny>>,
) -> PyResult<u128> {
    let engine = (engine != "auto").then(|| engine.parse::<Engine>()).transpose().map_err(exception)?;
    let counter = Counter::new(arguments::puzzle(n, queens, blocked)?).unique(unique).engine(engine);
    let threads = threads.map(|threads| number("threads", threads)).transpose()?;
    let counter = checkpoint.into_iter().fold(counter.threads(threads), Counter::checkpoint);
    let has_progress = progress.is_some();
    let mut counting = Background::start(move |cancel, shares| {
        counter.cancel_with(cancel).run_with(|event| match event {
            Event::Progress(progress) if has_progress => _ = shares.send(progress.done()),
            _ => {}
        })
    })?;
    let mut follow = || {
        while let Some(share) = counting.next(py)? {
            progress.as_ref().map(|progress| progress.call1((share,))).transpose()?;
        }
        Ok::<_, PyErr>(())
    };
    let followed = follow();
    // Even after an exception, the count must have saved its work and let go of its checkpoint.
    let count = counting.stop(py);
    followed?;
    Ok(count.map_err(exception)?.solutions)
}

/// Returns an iterator over the solutions, each a tuple with the column of every row's queen: (1, 3, 0, 2).
///
/// The arguments are as for count. The solutions come in lexicographic order. They are found on all CPUs as they are
/// needed, in bounded memory, and the search stops when the iterator is dropped.
#[pyfunction]
#[pyo3(signature = (n, *, queens = Squares::default(), blocked = Squares::default(), unique = false))]
fn solutions(py: Python, n: &Bound<PyAny>, queens: Squares, blocked: Squares, unique: bool) -> PyResult<Listing> {
    Listing::new(py, arguments::puzzle(n, queens, blocked)?, unique, Form::Columns)
}

/// Like solutions, but each is a list of rows: [".Q..", "...Q", "Q...", "..Q."].
#[pyfunction]
#[pyo3(signature = (n, *, queens = Squares::default(), blocked = Squares::default(), unique = false))]
fn boards(py: Python, n: &Bound<PyAny>, queens: Squares, blocked: Squares, unique: bool) -> PyResult<Listing> {
    Listing::new(py, arguments::puzzle(n, queens, blocked)?, unique, Form::Rows)
}

/// Runs the nqueens command, and returns its exit status.
#[pyfunction]
fn command(args: Vec<OsString>) -> u8 {
    nqueens::cli::main(args)
}
