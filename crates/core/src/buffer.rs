//! Values that a matrix owns or borrows.

use bytemuck::Pod;
use std::ops::{Deref, Range};
use std::sync::Arc;

/// A slice that is either owned, or kept alive by someone else: a mapped file or a NumPy array.
#[derive(Clone)]
pub enum Buffer<T> {
    /// Values that may be changed in place.
    Owned(Vec<T>),
    /// Values that are only ever read.
    Shared(Arc<dyn AsRef<[T]> + Send + Sync>),
}

impl<T: Clone> Buffer<T> {
    /// The values, copied only if they are shared.
    pub fn into_vec(self) -> Vec<T> {
        match self {
            Self::Owned(values) => values,
            Self::Shared(_) => self.to_vec(),
        }
    }
}

impl<T: Pod> Buffer<T> {
    /// Some of a file's bytes, where they lie. It is none unless they are whole, aligned values.
    pub fn in_place<F>(file: Arc<F>, span: Range<usize>) -> Option<Self>
    where
        F: AsRef<[u8]> + Send + Sync + 'static,
    {
        bytemuck::try_cast_slice::<u8, T>((*file).as_ref().get(span.clone())?).ok()?;
        Some(Self::Shared(Arc::new(Part { file, span })))
    }
}

struct Part<F> {
    file: Arc<F>,
    span: Range<usize>,
}

impl<T: Pod, F: AsRef<[u8]>> AsRef<[T]> for Part<F> {
    fn as_ref(&self) -> &[T] {
        bytemuck::cast_slice(&(*self.file).as_ref()[self.span.clone()])
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Self::Owned(values) => values,
            Self::Shared(owner) => owner.as_ref().as_ref(),
        }
    }
}

impl<T> From<Vec<T>> for Buffer<T> {
    fn from(values: Vec<T>) -> Self {
        Self::Owned(values)
    }
}
