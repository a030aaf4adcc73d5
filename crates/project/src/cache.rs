//! The features of a project's records, in a file beside it that may be deleted at any time.
//!
//! The file holds arrays, each at a multiple of 8 bytes, then a JSON index of them, the index's
//! length, and a checksum of all that.

use anyhow::{Context, Result, ensure};
use bytemuck::Pod;
use memmap2::Mmap;
use rarefind_core::strategy::ViewSpec;
use rarefind_core::{
    Buffer, Inputs, Matrix, Pool, SavedTransform, Storage, Strategy, Transform, View,
};
use rarefind_formats::Unfinished;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// Counts the changes to this layout, and to the values that any features give.
pub(crate) const FORMAT: u32 = 3;

#[derive(Serialize, Deserialize)]
struct Index {
    key: String,
    views: Vec<Layout>,
    inputs: Option<Inputs>,
}

/// The bytes of the file that hold an array.
type Span = Range<usize>;

#[derive(Serialize, Deserialize)]
struct Layout {
    rows: usize,
    columns: usize,
    values: Values,
    /// The meanings of the columns as JSON, run together, and where each starts and the last ends.
    meanings: (Span, Span),
    blank_rows: Vec<u32>,
    transform: Option<Span>,
}

#[derive(Serialize, Deserialize)]
enum Values {
    Dense(Span),
    Sparse(Span, Span, Span),
    Bits(Span),
}

/// Maps a pool. It fails unless the file is whole and was written with this key.
pub(crate) fn read(path: &Path, key: &str, strategy: &Strategy) -> Result<Pool> {
    // SAFETY: a cache is never written in place. A new one is renamed over it.
    let map = Arc::new(unsafe { Mmap::map(&File::open(path)?)? });
    let (checked, checksum) = map.split_last_chunk().context("it is cut short")?;
    let (rest, length) = checked.split_last_chunk().context("it is cut short")?;
    let start = rest.len().checked_sub(u32::from_le_bytes(*length) as usize);
    let index: Index = serde_json::from_slice(&rest[start.context("it is cut short")?..])?;
    ensure!(index.key == key, "it is for other records or features");
    ensure!(crc32fast::hash(checked) == u32::from_le_bytes(*checksum), "it is damaged");
    let views = index.views.into_iter().zip(&strategy.views);
    let views = views.map(|(layout, spec)| view(&map, layout, spec)).collect::<Result<_>>()?;
    Ok(Pool::new(views)?.with_inputs(index.inputs))
}

fn view(map: &Arc<Mmap>, layout: Layout, spec: &ViewSpec) -> Result<View> {
    let Layout { rows, columns, values, meanings, blank_rows, transform } = layout;
    let storage = match values {
        Values::Dense(values) => Storage::Dense(array(map, values)?),
        Values::Bits(words) => Storage::Bits(array(map, words)?),
        Values::Sparse(starts, columns, values) => Storage::Sparse {
            starts: array(map, starts)?,
            columns: array(map, columns)?,
            values: array(map, values)?,
        },
    };
    let (text, starts) = (array::<u8>(map, meanings.0)?, array::<usize>(map, meanings.1)?);
    let meaning = move |column: usize| {
        let json = text.get(*starts.get(column)?..*starts.get(column + 1)?)?;
        serde_json::from_slice(json).ok()
    };
    let matrix = Arc::new(Matrix::new(rows, columns, storage)?);
    let saved = |span| -> Result<Arc<dyn Transform>> {
        Ok(Arc::new(SavedTransform::new(spec.features.features()?, array(map, span)?)))
    };
    let transform = transform.map(saved).transpose()?;
    Ok(View { matrix, meaning: Arc::new(meaning), blank_rows: blank_rows.into(), transform })
}

fn array<T: Pod>(map: &Arc<Mmap>, span: Span) -> Result<Buffer<T>> {
    Buffer::in_place(map.clone(), span).context("an array is out of place")
}

/// Replaces the cache. It is open to the same people as the `project`, whose words it holds.
pub(crate) fn write(path: &Path, project: &Path, key: &str, pool: &Pool) -> Result<()> {
    let unfinished = Unfinished::beside(path)?;
    let file = unfinished.open_with(project.metadata()?.permissions())?;
    let mut out = Writer { file, checksum: crc32fast::Hasher::new(), length: 0 };
    let views = pool.views().iter().map(|view| out.view(view)).collect::<Result<_>>()?;
    let index =
        serde_json::to_vec(&Index { key: key.to_owned(), views, inputs: pool.inputs().cloned() })?;
    out.put(&index)?;
    out.put(&u32::try_from(index.len())?.to_le_bytes())?;
    out.put(&out.checksum.clone().finalize().to_le_bytes())?;
    drop(out);
    // It is not synced: after a power cut the checksum tells.
    Ok(unfinished.replace()?)
}

struct Writer {
    file: File,
    checksum: crc32fast::Hasher,
    length: usize,
}

impl Writer {
    fn view(&mut self, View { matrix, meaning, blank_rows, transform }: &View) -> Result<Layout> {
        let values = match matrix.storage() {
            Storage::Dense(values) => Values::Dense(self.array(values)?),
            Storage::Bits(words) => Values::Bits(self.array(words)?),
            Storage::Sparse { starts, columns, values } => {
                Values::Sparse(self.array(starts)?, self.array(columns)?, self.array(values)?)
            }
        };
        let (mut text, mut starts) = (Vec::new(), vec![0]);
        for column in 0..matrix.columns() {
            if let Some(meaning) = meaning(column) {
                serde_json::to_writer(&mut text, &meaning)?;
            }
            starts.push(text.len());
        }
        let meanings = (self.array(&text)?, self.array(&starts)?);
        Ok(Layout {
            rows: matrix.rows(),
            columns: matrix.columns(),
            values,
            meanings,
            blank_rows: blank_rows.to_vec(),
            transform: transform.as_ref().map(|fit| self.array(&fit.save()?[..])).transpose()?,
        })
    }

    fn array<T: Pod>(&mut self, values: &[T]) -> Result<Span> {
        self.put(&[0; 8][..self.length.next_multiple_of(8) - self.length])?;
        let start = self.length;
        self.put(bytemuck::cast_slice(values))?;
        Ok(start..self.length)
    }

    fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.checksum.update(bytes);
        self.length += bytes.len();
        Ok(self.file.write_all(bytes)?)
    }
}
