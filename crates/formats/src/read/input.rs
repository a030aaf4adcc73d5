//! The bytes of a file, plain or gzipped.

use crate::limits;
use anyhow::{Context, Result, ensure};
use flate2::read::MultiGzDecoder;
use memmap2::Mmap;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

type Stream = Box<dyn Read + Send>;

/// A file that is read once from start to end, so that it may be a pipe.
pub(crate) struct Input {
    start: Vec<u8>,
    rest: Stream,
    mappable: Option<File>,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        ensure!(!path.is_dir(), "it is a folder; name the files in it, as in FOLDER/*.ris");
        let file = File::open(path).context("cannot open the file")?;
        let mappable = file.metadata()?.is_file().then(|| file.try_clone()).transpose()?;
        let size = file.metadata()?.len();
        Self::new(Box::new(file), size, mappable)
    }

    pub fn new(stream: Stream, size: u64, mappable: Option<File>) -> Result<Self> {
        let input = Self::peek(stream, mappable)?;
        if !input.start.starts_with(&[0x1f, 0x8b]) {
            return Ok(input);
        }
        let packed = Counted { stream: input.into_stream(), bytes: 0 };
        Self::peek(Box::new(Unpacked { gzip: MultiGzDecoder::new(packed), size, bytes: 0 }), None)
    }

    fn peek(mut rest: Stream, mappable: Option<File>) -> Result<Self> {
        let mut start = Vec::new();
        rest.by_ref().take(512).read_to_end(&mut start)?;
        Ok(Self { start, rest, mappable })
    }

    /// The first few hundred bytes.
    pub fn start(&self) -> &[u8] {
        &self.start
    }

    pub fn into_stream(self) -> Stream {
        Box::new(Cursor::new(self.start).chain(self.rest))
    }

    pub fn into_bytes(mut self) -> Result<Bytes> {
        if let Some(file) = self.mappable.filter(|_| !self.start.is_empty()) {
            // SAFETY: the map is only read, and every bit pattern is a valid byte or float. As
            // with any map, the file must not be changed meanwhile; the manual says so, and our
            // own writers replace a file by renaming, which leaves the mapped one as it is.
            return Ok(Bytes::Mapped(Arc::new(unsafe { Mmap::map(&file) }?)));
        }
        self.rest.read_to_end(&mut self.start)?;
        Ok(Bytes::Read(Arc::new(self.start)))
    }
}

/// The bytes of a whole file. A clone shares them.
#[derive(Clone)]
pub(crate) enum Bytes {
    Mapped(Arc<Mmap>),
    Read(Arc<Vec<u8>>),
}

impl Bytes {
    /// Lets go of the pages that have been read, so that a file and what is made of it are not in
    /// the process's memory together. They come back if they are read again.
    pub fn release(&self) {
        #[cfg(unix)]
        if let Self::Mapped(map) = self {
            // SAFETY: the map is shared and read-only, so a page comes back as it was.
            drop(unsafe { map.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) });
        }
    }
}

impl Deref for Bytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(map) => map,
            Self::Read(bytes) => bytes,
        }
    }
}

impl AsRef<[u8]> for Bytes {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        self
    }
}

struct Counted {
    stream: Stream,
    bytes: u64,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream.read(buffer).inspect(|&bytes| self.bytes += bytes as u64)
    }
}

struct Unpacked {
    gzip: MultiGzDecoder<Counted>,
    /// The size of the packed file, which is 0 for a pipe.
    size: u64,
    bytes: u64,
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.gzip.read(buffer).map_err(|error| {
            io::Error::other(format!("the gzip data is damaged or cut short ({error})"))
        })?;
        self.bytes += bytes as u64;
        let packed = self.size.max(self.gzip.get_ref().bytes);
        limits::check_unpacked(packed, self.bytes).map_err(io::Error::other)?;
        Ok(bytes)
    }
}
