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

/// A negative or huge number is a bad value like any other, and no `OverflowError`.
pub fn number(name: &str, value: &Bound<PyAny>) -> PyResult<usize> {
    value.extract().map_err(|error: PyErr| match error.is_instance_of::<PyOverflowError>(value.py()) {
        true => PyValueError::new_err(format!("{name}={value} is out of range")),
        false => error,
    })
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

pub fn puzzle(n: &Bound<PyAny>, queens: Squares, blocked: Squares) -> PyResult<Puzzle> {
    let with_queens =
        Puzzle::new(number("n", n)?).and_then(|empty| queens.0.into_iter().try_fold(empty, Puzzle::with_queen));
    with_queens.and_then(|puzzle| blocked.0.into_iter().try_fold(puzzle, Puzzle::with_block)).map_err(exception)
}
