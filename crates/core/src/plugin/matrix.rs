//! A matrix on both sides, without a copy.
//!
//! The first time that a matrix is passed to another side, that side makes a mirror: a `Matrix` of
//! its own over the same values. The mirror lives as long as the original, and so does whatever is
//! derived from it. Passed back, a mirror turns into its original again. The values themselves
//! last until both sides have let go, as a clone of the mirror may outlive the pool.

use super::library::{LibraryCall, Side};
use super::object::{Interface, Object};
use super::panics;
use super::wire::{Maybe, Slice};
use crate::{Buffer, Matrix, Storage};
use anyhow::{Context, Result};
use std::marker::PhantomData;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

/// A `&Matrix` of the side that it is sent to.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct MatrixRef<'a>(usize, PhantomData<&'a Matrix>);

impl<'a> MatrixRef<'a> {
    pub(super) fn send(matrix: &'a Matrix, to: Side) -> Self {
        let twin = matrix.twins.on(to, || {
            request_mirror(matrix, to).unwrap_or_else(|error| panics::raise(format!("{error:#}")))
        });
        let address = match twin {
            Twin::Mirror { address, original, .. } => {
                original.store(std::ptr::from_ref(matrix).expose_provenance(), Ordering::Relaxed);
                *address
            }
            Twin::Original(address) => address.load(Ordering::Relaxed),
        };
        Self(address, PhantomData)
    }

    pub(super) fn receive(self) -> &'a Matrix {
        // SAFETY: the sender borrows its twin for `'a`. If that is the original, it keeps the
        // mirror alive. If it is a mirror, then a call further up is still lending the original.
        unsafe { &*std::ptr::with_exposed_provenance(self.0) }
    }
}

/// What a matrix is on another side.
enum Twin {
    Mirror {
        _owner: Object<Held>,
        address: usize,
        /// Where the original was when it was last sent. It may move between calls.
        original: Box<AtomicUsize>,
    },
    /// The `original` of the twin that owns this mirror.
    Original(&'static AtomicUsize),
}

/// What a matrix is on each side that it has been sent to. Every call reads this list, from any
/// thread, so it only grows and has no lock.
#[derive(Default)]
pub(crate) struct Twins(OnceLock<Box<(Side, Twin, Twins)>>);

impl Twins {
    fn on(&self, side: Side, make: impl Fn() -> Twin) -> &Twin {
        let (first, twin, rest) =
            &**self.0.get_or_init(|| Box::new((side, make(), Self::default())));
        if *first == side { twin } else { rest.on(side, make) }
    }
}

#[repr(C)]
pub(super) struct MirrorRequest<'a> {
    rows: usize,
    columns: usize,
    values: Values<'a>,
    owner: Object<Held>,
    original: *const AtomicUsize,
    mirror: &'a mut Maybe<Object<Held>>,
    address: &'a mut usize,
}

#[repr(C, u8)]
enum Values<'a> {
    Dense(Slice<'a, f32>),
    Sparse(Slice<'a, usize>, Slice<'a, u32>, Slice<'a, f32>),
    Bits(Slice<'a, u64>),
}

fn request_mirror(matrix: &Matrix, side: Side) -> Result<Twin> {
    let values = match matrix.storage() {
        Storage::Dense(values) => Values::Dense(values[..].into()),
        Storage::Sparse { starts, columns, values } => {
            Values::Sparse(starts[..].into(), columns[..].into(), values[..].into())
        }
        Storage::Bits(words) => Values::Bits(words[..].into()),
    };
    let (original, mut mirror, mut address) = (Box::default(), Maybe::None, 0);
    side.attempt(LibraryCall::Mirror(MirrorRequest {
        rows: matrix.rows(),
        columns: matrix.columns(),
        values,
        owner: Held::own(matrix.storage.clone()),
        original: &raw const *original,
        mirror: &mut mirror,
        address: &mut address,
    }))?;
    Ok(Twin::Mirror { _owner: mirror.get().context("no mirror was made")?, address, original })
}

pub(super) fn make_mirror(request: MirrorRequest, caller: Side) -> Result<()> {
    let owner = Arc::new(request.owner);
    let storage = match request.values {
        Values::Dense(values) => Storage::Dense(share(values, &owner)),
        Values::Sparse(starts, columns, values) => Storage::Sparse {
            starts: share(starts, &owner),
            columns: share(columns, &owner),
            values: share(values, &owner),
        },
        Values::Bits(words) => Storage::Bits(share(words, &owner)),
    };
    let matrix = Arc::new(Matrix::new(request.rows, request.columns, storage)?);
    // SAFETY: the twin that owns this mirror drops it before `original`.
    let original = unsafe { &*request.original };
    matrix.twins.on(caller, || Twin::Original(original));
    *request.address = Arc::as_ptr(&matrix).expose_provenance();
    *request.mirror = Maybe::Some(Held::own(matrix));
    Ok(())
}

/// Something that one side keeps alive for the other.
struct Held(#[expect(dead_code, reason = "it is only ever dropped")] Arc<dyn Send + Sync>);

impl Held {
    fn own(value: Arc<dyn Send + Sync>) -> Object<Self> {
        Object::own(Box::new(Self(value)))
    }
}

impl Interface for Held {
    type Call<'a> = u8;

    unsafe fn answer(_this: *mut Self, _call: u8, _caller: Side) -> Result<()> {
        Ok(())
    }
}

/// Values of the other side, with a share in what owns them.
struct Foreign<T> {
    values: *const [T],
    _owner: Arc<Object<Held>>,
}

// SAFETY: the values are only read.
unsafe impl<T: Sync> Send for Foreign<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Foreign<T> {}

impl<T> AsRef<[T]> for Foreign<T> {
    fn as_ref(&self) -> &[T] {
        // SAFETY: `_owner` shares the original's storage, which is never changed while shared.
        unsafe { &*self.values }
    }
}

fn share<T: Sync + 'static>(values: Slice<T>, owner: &Arc<Object<Held>>) -> Buffer<T> {
    Buffer::Shared(Arc::new(Foreign { values: values.get(), _owner: owner.clone() }))
}
