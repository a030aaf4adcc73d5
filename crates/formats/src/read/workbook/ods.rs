//! Measures an OpenDocument workbook before it is read. One cell of it can stand for millions,
//! which the library would make all at once.

use crate::limits;
use anyhow::Result;
use quick_xml::events::{BytesStart, Event};
use std::io::BufRead;

/// What each cell within a sheet's bounds counts for, filled or not.
const BYTES_PER_CELL: u64 = 16;

/// Checks what `content.xml` stands for against the limit for a workbook of this `size`.
pub(super) fn check_repeats(content: impl BufRead, size: u64) -> Result<()> {
    let mut reader = quick_xml::Reader::from_reader(content);
    reader.config_mut().expand_empty_elements = true;
    let (mut extent, mut buffer) = (Extent::default(), Vec::new());
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer)? {
            Event::Start(start) => extent.start(&start)?,
            Event::Eof => return Ok(()),
            Event::End(_) => {}
            event => extent.add_text(event.len() as u64),
        }
        limits::check_unpacked(size, extent.bytes())?;
    }
}

/// How far the content reaches so far.
#[derive(Default)]
struct Extent {
    /// The bytes of the text, and of the cells of earlier sheets.
    counted: u64,
    /// The rows and the columns up to the end of the present ones.
    row: u64,
    column: u64,
    /// The same, up to the furthest that are filled.
    height: u64,
    width: u64,
    row_repeats: u64,
    /// How many cells the present one stands for, or 0 if it is empty.
    copies: u64,
}

impl Extent {
    fn start(&mut self, element: &BytesStart) -> Result<()> {
        let count = |name| -> Result<u64> {
            let attribute = element.try_get_attribute(name)?;
            Ok(attribute.map_or(Ok(1), |it| it.value.parse::<u32>())?.into())
        };
        match element.name().into_inner() {
            "table:table" => *self = Self { counted: self.bytes(), ..Self::default() },
            "table:table-row" => {
                self.row_repeats = count("table:number-rows-repeated")?.max(1);
                (self.row, self.column) = (self.row + self.row_repeats, 0);
                self.copies = 0;
            }
            "table:table-cell" | "table:covered-table-cell" => {
                let repeats = count("table:number-columns-repeated")?;
                let attributes = element.attributes_raw();
                let is_filled = attributes.contains("value") || attributes.contains("formula");
                self.column += repeats;
                self.copies = if is_filled { repeats * self.row_repeats } else { 0 };
                if is_filled {
                    (self.height, self.width) = (self.row, self.width.max(self.column));
                    self.add_text(attributes.len().saturating_sub(USUAL_ATTRIBUTES) as u64);
                }
            }
            "text:s" => self.add_text(count("text:c")?),
            _ => {}
        }
        Ok(())
    }

    fn add_text(&mut self, length: u64) {
        self.counted = self.counted.saturating_add(length.saturating_mul(self.copies));
    }

    fn bytes(&self) -> u64 {
        let cells = self.height.saturating_mul(self.width);
        self.counted.saturating_add(cells.saturating_mul(BYTES_PER_CELL))
    }
}

/// Attributes that are longer than this hold a text or a formula, which each copy has too.
const USUAL_ATTRIBUTES: usize = 160;
