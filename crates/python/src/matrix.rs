//! Matrices from Python's buffers, and back.

use crate::calls::{Error, detached};
use pyo3::buffer::{Element, PyBuffer};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyTuple};
use rarefind_core::{Buffer, Storage};
use rarefind_formats::{narrow, with_offsets};
use rayon::prelude::*;
use std::sync::Arc;

/// An array that Python keeps alive, and cannot resize, for as long as this exists.
struct Borrowed<T>(PyBuffer<T>);

impl<T: Element> AsRef<[T]> for Borrowed<T> {
    fn as_ref(&self) -> &[T] {
        // SAFETY: `PyBuffer` has checked the type and the alignment, and `share` that the items
        // are contiguous and not none. The user is told not to write to an array that is in use.
        unsafe { std::slice::from_raw_parts(self.0.buf_ptr().cast(), self.0.item_count()) }
    }
}

pub(crate) fn share<T: Element + Send + Sync + 'static>(
    array: &Bound<PyAny>,
) -> PyResult<Buffer<T>> {
    let buffer = PyBuffer::<T>::get(array)?;
    match (buffer.item_count(), buffer.is_c_contiguous()) {
        (0, _) => Ok(Vec::new().into()),
        (_, true) => Ok(Buffer::Shared(Arc::new(Borrowed(buffer)))),
        (_, false) => Err(Error::new_err("the array is not contiguous")),
    }
}

/// Has `write` fill an array that the package has just made, without the GIL. Writing in place
/// saves a copy of a large result.
pub(crate) fn fill(
    array: &Bound<PyAny>,
    write: impl FnOnce(&mut [f32]) -> anyhow::Result<()> + Send,
) -> PyResult<()> {
    let buffer = PyBuffer::<f32>::get(array)?;
    if buffer.readonly() || !buffer.is_c_contiguous() || buffer.item_count() == 0 {
        return Err(Error::new_err("the array must be writable, contiguous and not empty"));
    }
    // SAFETY: `PyBuffer` has checked the type and the alignment, and holds the array to the end of
    // this call. No other code has seen the array yet.
    let out =
        unsafe { std::slice::from_raw_parts_mut(buffer.buf_ptr().cast(), buffer.item_count()) };
    detached(array.py(), || write(out))
}

/// A copy of some values, for `numpy.frombuffer`.
pub(crate) fn bytes<'py, T: Element>(py: Python<'py>, values: &[T]) -> Bound<'py, PyByteArray> {
    // SAFETY: an `Element` is a plain number, every byte of which is initialised.
    let bytes = unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) };
    PyByteArray::new(py, bytes)
}

/// The shape and the buffers of a matrix, as `_arrays.Parts` names them.
pub(crate) fn parts<'py>(
    py: Python<'py>,
    matrix: &rarefind_core::Matrix,
) -> PyResult<Bound<'py, PyTuple>> {
    let (layout, buffers) = match matrix.storage() {
        Storage::Dense(values) => ("dense", vec![bytes(py, values)]),
        Storage::Bits(words) => ("bits", vec![bytes(py, words)]),
        Storage::Sparse { starts, columns, values } => {
            ("sparse", vec![bytes(py, starts), bytes(py, columns), bytes(py, values)])
        }
    };
    (layout, matrix.rows(), matrix.columns(), buffers).into_pyobject(py)
}

pub(crate) fn narrowed(values: &[f64]) -> Buffer<f32> {
    values.par_iter().with_min_len(1 << 14).map(|&value| narrow(value)).collect::<Vec<_>>().into()
}

#[pyclass(frozen, module = "rarefind._native")]
pub(crate) struct Matrix(pub(crate) Arc<rarefind_core::Matrix>);

/// What was subtracted from some columns of an array.
pub(crate) type Offsets = Vec<(usize, f64)>;

impl Matrix {
    const OFFSETS: &str = "offsets of the columns";

    fn shifted((matrix, offsets): (rarefind_core::Matrix, Offsets)) -> Self {
        matrix.derived(Self::OFFSETS, || offsets);
        Self(Arc::new(matrix))
    }

    /// Those of [`Matrix::dense_columns`] and [`Matrix::sparse_columns`]. Others have none.
    pub(crate) fn offsets(&self) -> Arc<Offsets> {
        self.0.derived(Self::OFFSETS, Offsets::new)
    }

    fn new(py: Python, (rows, columns): (usize, usize), storage: Storage) -> PyResult<Self> {
        detached(py, || Ok(Self(Arc::new(rarefind_core::Matrix::new(rows, columns, storage)?))))
    }
}

#[pymethods]
impl Matrix {
    fn parts<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        parts(py, &self.0)
    }

    #[staticmethod]
    fn dense(shape: (usize, usize), values: &Bound<PyAny>) -> PyResult<Self> {
        Self::new(values.py(), shape, Storage::Dense(share(values)?))
    }

    /// Columns of `float64`, which keep their order and their differences as a file's do.
    #[staticmethod]
    fn dense_columns(shape: (usize, usize), values: &Bound<PyAny>) -> PyResult<Self> {
        let exact = share::<f64>(values)?;
        detached(values.py(), || {
            let matrix =
                rarefind_core::Matrix::new(shape.0, shape.1, Storage::Dense(narrowed(&exact)))?;
            let of_row = |row: usize, wanted: &[usize]| {
                wanted.iter().map(|column| exact[row * shape.1 + column]).collect()
            };
            Ok(Self::shifted(with_offsets(matrix, of_row)?))
        })
    }

    /// [`Matrix::dense_columns`] for sparse rows.
    #[staticmethod]
    fn sparse_columns(
        shape: (usize, usize),
        starts: &Bound<PyAny>,
        columns: &Bound<PyAny>,
        values: &Bound<PyAny>,
    ) -> PyResult<Self> {
        let (starts, columns) = (share::<usize>(starts)?, share::<u32>(columns)?);
        let exact = share::<f64>(values)?;
        detached(values.py(), || {
            let storage = Storage::Sparse {
                starts: starts.clone(),
                columns: columns.clone(),
                values: narrowed(&exact),
            };
            let matrix = rarefind_core::Matrix::new(shape.0, shape.1, storage)?;
            let of_row = |row: usize, wanted: &[usize]| {
                let stored = &columns[starts[row]..starts[row + 1]];
                let place = |column: usize| stored.binary_search(&(column as u32));
                wanted
                    .iter()
                    .map(|&it| place(it).map_or(0.0, |at| exact[starts[row] + at]))
                    .collect()
            };
            Ok(Self::shifted(with_offsets(matrix, of_row)?))
        })
    }

    #[staticmethod]
    fn bits(shape: (usize, usize), words: &Bound<PyAny>) -> PyResult<Self> {
        Self::new(words.py(), shape, Storage::Bits(share(words)?))
    }

    #[staticmethod]
    fn sparse(
        shape: (usize, usize),
        starts: &Bound<PyAny>,
        columns: &Bound<PyAny>,
        values: &Bound<PyAny>,
    ) -> PyResult<Self> {
        let py = values.py();
        let (starts, columns, values) = (share(starts)?, share(columns)?, share(values)?);
        Self::new(py, shape, Storage::Sparse { starts, columns, values })
    }
}
