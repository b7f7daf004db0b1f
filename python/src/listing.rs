//! The iterator of `solutions` and `boards`.

use crate::arguments::exception;
use crate::background::Background;
use nqueens::{Board, Error, Lister, Puzzle};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};
use std::ops::ControlFlow;
use std::sync::Mutex;

#[derive(Clone, Copy)]
pub enum Form {
    Columns,
    Rows,
}

#[pyclass(module = "nqueens")]
pub struct Listing {
    form: Form,
    /// What stands for a row, for each column of its queen. All solutions share these objects.
    rows: Vec<Py<PyAny>>,
    batch: std::vec::IntoIter<Board>,
    /// The search, until it has started.
    lister: Option<Lister>,
    /// The search, from its start to its end. The lock is never taken; it only makes the class `Sync`.
    search: Option<Mutex<Search>>,
}

type Search = Background<Vec<Board>, Result<(), Error>>;

impl Listing {
    pub fn new(py: Python, puzzle: Puzzle, unique: bool, form: Form) -> PyResult<Self> {
        let lister = Lister::new(puzzle).unique(unique);
        // Bad settings are refused here, and not at the first solution.
        _ = lister.solutions().map_err(exception)?;
        let row = |column: usize| match form {
            Form::Columns => column.into_py_any(py),
            Form::Rows => format!("{}Q{}", ".".repeat(column), ".".repeat(puzzle.size() - 1 - column)).into_py_any(py),
        };
        let rows = (0..puzzle.size()).map(row).collect::<PyResult<_>>()?;
        Ok(Self { form, rows, batch: Default::default(), lister: Some(lister), search: None })
    }

    fn next_batch(&mut self, py: Python) -> PyResult<Option<Vec<Board>>> {
        if let Some(lister) = self.lister.take() {
            self.search = Some(Mutex::new(Background::start(move |cancel, batches| {
                let send = |batch: Vec<Board>| match batch.is_empty() || batches.send(batch).is_ok() {
                    true => ControlFlow::Continue(()),
                    false => ControlFlow::Break(()),
                };
                lister.cancel_with(cancel).for_each_batch(|batch| batch, send).map(drop)
            })?));
        }
        let Some(search) = &mut self.search else { return Ok(None) };
        let batch = search.get_mut().expect("the lock is never taken").next(py)?;
        if let Some(search) = self.search.take_if(|_| batch.is_none()) {
            search.into_inner().expect("the lock is never taken").stop(py).map_err(exception)?;
        }
        Ok(batch)
    }
}

#[pymethods]
impl Listing {
    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        if self.batch.len() == 0 {
            self.batch = self.next_batch(py)?.unwrap_or_default().into_iter();
        }
        let Some(board) = self.batch.next() else { return Ok(None) };
        let rows = board.columns().iter().map(|&column| &self.rows[usize::from(column)]);
        Ok(Some(match self.form {
            Form::Columns => PyTuple::new(py, rows)?.into_any(),
            Form::Rows => PyList::new(py, rows)?.into_any(),
        }))
    }
}
