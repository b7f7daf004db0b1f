//! Python's values as the library takes them, and the library's errors as Python's.

use nqueens::{Error, Puzzle, Square};
use pyo3::exceptions::{PyOverflowError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

pub fn exception(error: Error) -> PyErr {
    if error.is_refusal() {
        PyValueError::new_err(error.to_string())
    } else {
        PyRuntimeError::new_err(error.to_string())
    }
}

/// A size or a number of threads. A negative or huge one is a bad value like any other, and no `OverflowError`.
pub struct Number(pub usize);

impl FromPyObject<'_, '_> for Number {
    type Error = PyErr;

    fn extract(value: Borrowed<PyAny>) -> PyResult<Self> {
        value.extract().map(Self).map_err(|error: PyErr| match error.is_instance_of::<PyOverflowError>(value.py()) {
            true => PyValueError::new_err(format!(
                "{} is out of range; n is 0 to {}, and threads start at 1",
                *value,
                Puzzle::MAX_SIZE
            )),
            false => error,
        })
    }
}

/// Any iterable of pairs.
#[derive(Default)]
pub struct Squares(Vec<Square>);

impl FromPyObject<'_, '_> for Squares {
    type Error = PyErr;

    fn extract(pairs: Borrowed<PyAny>) -> PyResult<Self> {
        let square = |pair: PyResult<Bound<PyAny>>| {
            let [row, column] = pair?.extract::<[usize; 2]>().map_err(|_| exception(Error::Square))?;
            Ok(Square { row, column })
        };
        pairs.try_iter()?.map(square).collect::<PyResult<_>>().map(Self)
    }
}

pub fn puzzle(size: Number, queens: Squares, blocked: Squares) -> PyResult<Puzzle> {
    let with_queens = Puzzle::new(size.0).and_then(|empty| queens.0.into_iter().try_fold(empty, Puzzle::with_queen));
    with_queens.and_then(|puzzle| blocked.0.into_iter().try_fold(puzzle, Puzzle::with_block)).map_err(exception)
}
