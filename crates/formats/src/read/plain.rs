//! A short cut for the lines of CSV that are mostly bare numbers: each number's end is found by
//! reading it, so that the line is passed over once.

use super::split::Splitter;
use crate::cell::leading_number;
use crate::precision::narrow;
use crate::{Sheet, limits};
use memchr::memchr2;

pub(super) struct PlainRows<'a> {
    separator: u8,
    texts: Vec<(usize, &'a str)>,
    /// Each line that does not fit is read twice, so too many end the attempt.
    patience: u32,
}

impl<'a> PlainRows<'a> {
    pub fn new(separator: u8) -> Self {
        let usual = b",;\t|".contains(&separator);
        Self { separator, texts: Vec::new(), patience: if usual { 8 } else { 0 } }
    }

    /// Adds the records up to the first that needs the splitter.
    pub fn read(&mut self, splitter: &mut Splitter<'a>, sheet: &mut Sheet) {
        let width = sheet.streamed.width;
        if self.patience == 0 || width == 0 || sheet.streamed.list.is_some() {
            return;
        }
        while let Some(length) = self.line(splitter.rest, sheet) {
            self.texts.iter().for_each(|&(place, cell)| sheet.columns[place].push(cell));
            sheet.lines.push(splitter.line);
            sheet.rows += 1;
            (splitter.rest, splitter.line) =
                (&splitter.rest[length..], splitter.line.saturating_add(1));
            self.patience += 1;
        }
        sheet.streamed.values.truncate(sheet.rows * width);
        self.patience -= 1;
    }

    /// Reads the first line's numbers into the sheet, and returns its length.
    fn line(&mut self, text: &'a str, sheet: &mut Sheet) -> Option<usize> {
        let (streamed, bytes) = (&mut sheet.streamed, text.as_bytes());
        let start = sheet.rows * streamed.width;
        streamed.values.resize(start + streamed.width, f32::NAN);
        let (values, mut at, mut has_number) = (&mut streamed.values[start..], 0, false);
        self.texts.clear();
        for (place, slot) in streamed.slots.iter().enumerate() {
            let end = if place + 1 == streamed.slots.len() { b'\n' } else { self.separator };
            let rest = &bytes[at..];
            let length = match (slot, rest) {
                (Some(_), [first, ..]) if *first == end => 0,
                (Some(_), &[first, second, ..]) if may_be_code([first, second]) => return None,
                (Some((slot, scalar)), _) => {
                    let (value, length) = leading_number(rest)?;
                    let value = narrow(value);
                    values[*slot] = Some(value).filter(|it| it.is_finite() && scalar.is_plain())?;
                    has_number = true;
                    length
                }
                (None, [b'"' | b'\'' | b' ', ..]) => return None,
                (None, _) => {
                    let length =
                        memchr2(self.separator, b'\n', rest).filter(|&it| it <= limits::CELL)?;
                    self.texts.push((place, &text[at..at + length]));
                    length
                }
            };
            at += length + 1;
            rest.get(length).filter(|&&byte| byte == end)?;
        }
        has_number.then_some(at)
    }
}

/// Whether a cell starts as 007 does. It is one comparison, as a branch on the first digit alone
/// would often be mispredicted.
#[inline(always)]
fn may_be_code(start: [u8; 2]) -> bool {
    (u16::from_be_bytes(*b"00")..=u16::from_be_bytes(*b"09")).contains(&u16::from_be_bytes(start))
}
