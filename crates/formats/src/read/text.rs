//! A text file as blocks of whole lines.

use super::{Input, Reading};
use crate::limits;
use crate::sheet::Source;
use anyhow::{Context, Result, bail, ensure};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr_iter, memrchr2};
use std::io::Read;

/// Small enough to stay in the cache between being read and being parsed.
const BLOCK: usize = if cfg!(test) { 1 << 10 } else { 1 << 18 };

pub(super) const NOT_TEXT: &str = "the file is in no format that rarefind reads, or is UTF-16 with no byte order mark \
     (`--encoding utf-16`)";

/// Whole lines, each ended by `\n` whatever the file used.
#[derive(Default)]
pub(super) struct Block {
    pub text: String,
    pub first_line: u32,
}

impl Block {
    pub fn lines(&self) -> impl Iterator<Item = (u32, &str)> {
        let mut start = 0;
        let lines = memchr_iter(b'\n', self.text.as_bytes())
            .map(move |end| &self.text[std::mem::replace(&mut start, end + 1)..end]);
        (self.first_line..=u32::MAX).zip(lines)
    }
}

pub(super) struct Text {
    source: Source,
    stream: Box<dyn Read + Send>,
    /// The start of a line whose end is still to be read.
    partial: Vec<u8>,
    line: u32,
    /// What the user named for text that is not UTF-8. A pool can have files in both.
    legacy: Option<&'static Encoding>,
    head: Option<Block>,
}

impl Text {
    pub fn new(input: Input, reading: &Reading) -> Result<Self> {
        let named = reading.options.encoding.as_deref().map(|name| {
            Encoding::for_label(name.as_bytes()).with_context(|| {
                format!("unknown encoding `{name}`; try windows-1252, utf-16, shift_jis or gbk")
            })
        });
        let named = named.transpose()?;
        let legacy = named.filter(|named| named.is_ascii_compatible() && *named != UTF_8);
        let stream = DecodeReaderBytesBuilder::new()
            .encoding(named.filter(|named| !named.is_ascii_compatible()))
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(input.into_stream());
        let (source, stream) = (reading.source.clone(), Box::new(stream));
        let mut text = Self { source, stream, partial: Vec::new(), line: 1, legacy, head: None };
        text.head = text.next_block()?;
        Ok(text)
    }

    /// The first block, from which the format is told.
    pub fn head(&self) -> &str {
        self.head.as_ref().map_or("", |block| &block.text)
    }

    pub fn is_empty(&self) -> bool {
        self.head().len() < BLOCK / 2 && self.partial.is_empty() && self.head().trim().is_empty()
    }

    pub fn next_block(&mut self) -> Result<Option<Block>> {
        if let Some(head) = self.head.take() {
            return Ok(Some(head));
        }
        let mut bytes = std::mem::take(&mut self.partial);
        loop {
            let searched = bytes.len().saturating_sub(1);
            bytes.reserve(BLOCK);
            let read = self.stream.by_ref().take(BLOCK as u64).read_to_end(&mut bytes);
            if read.with_context(|| self.source.name.clone())? < BLOCK {
                break;
            }
            // A final `\r` may be half of a `\r\n`.
            if let Some(end) = memrchr2(b'\n', b'\r', &bytes[searched..bytes.len() - 1])
                && bytes[searched + end..][..2] != *b"\r\n"
            {
                self.partial = bytes.split_off(searched + end + 1);
                break;
            }
            if bytes.ends_with(b"\n") {
                break;
            }
            limits::check_line(bytes.len()).with_context(|| self.source.at(self.line))?;
        }
        if bytes.is_empty() {
            return Ok(None);
        }
        unify_line_ends(&mut bytes);
        let first_line = self.line;
        let line_at =
            |bytes: &[u8]| first_line.saturating_add(memchr_iter(b'\n', bytes).count() as u32);
        self.line = line_at(&bytes);
        if let Err(error) = simdutf8::compat::from_utf8(&bytes) {
            if let Some(legacy) = self.legacy {
                let text = legacy.decode_without_bom_handling_and_without_replacement(&bytes);
                let name = legacy.name();
                let text =
                    text.with_context(|| format!("{}: the text is not {name}", self.source.name))?;
                return Ok(Some(Block { text: text.into_owned(), first_line }));
            }
            ensure!(!bytes.contains(&0), "{}: {NOT_TEXT}", self.source.name);
            bail!(
                "{}: the text is not UTF-8. If Excel or another Windows program saved it, it is \
                 probably Windows-1252: add `--encoding windows-1252`, or save it as UTF-8",
                self.source.at(line_at(&bytes[..error.valid_up_to()]))
            );
        }
        // SAFETY: the bytes were validated just above.
        Ok(Some(Block { text: unsafe { String::from_utf8_unchecked(bytes) }, first_line }))
    }

    /// Visits the remaining blocks a few at a time, while another thread reads the next few.
    pub fn for_each_batch(
        mut self,
        mut visit: impl FnMut(Vec<Block>) -> Result<()> + Send,
    ) -> Result<()> {
        let size = 4 * rayon::current_num_threads().min(4);
        let mut next_batch = || {
            std::iter::from_fn(|| self.next_block().transpose())
                .take(size)
                .collect::<Result<Vec<_>>>()
        };
        let mut batch = next_batch()?;
        while !batch.is_empty() {
            let (visited, next) = rayon::join(|| visit(batch), &mut next_batch);
            visited?;
            batch = next?;
        }
        Ok(())
    }

    /// Visits each line with its number, and says where any error was.
    pub fn for_each_line(
        self,
        mut visit: impl FnMut(u32, &str) -> Result<()> + Send,
    ) -> Result<()> {
        let source = self.source.clone();
        self.for_each_batch(|blocks| {
            let mut lines = blocks.iter().flat_map(Block::lines);
            lines.try_for_each(|(number, line)| {
                visit(number, line).with_context(|| source.at(number))
            })
        })
    }
}

fn unify_line_ends(bytes: &mut Vec<u8>) {
    let (mut from, mut to) = (0, 0);
    while let Some(length) = memchr(b'\r', &bytes[from..]) {
        bytes.copy_within(from..from + length, to);
        (from, to) = (from + length + 1, to + length);
        if bytes.get(from) != Some(&b'\n') {
            bytes[to] = b'\n';
            to += 1;
        }
    }
    bytes.drain(to..from);
    if !bytes.ends_with(b"\n") {
        bytes.push(b'\n');
    }
}
