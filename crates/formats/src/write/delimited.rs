//! CSV and TSV that a spreadsheet can open safely.

use super::Export;
use crate::spreadsheet_safe;
use anyhow::Result;
use rayon::prelude::*;
use std::io::Write;

pub(super) fn write(export: &Export, separator: u8, out: &mut (impl Write + Send)) -> Result<()> {
    // Excel needs the byte order mark to read UTF-8, and some scripts trip on it, so it is written
    // only where it changes anything.
    let is_ascii = |column: &super::Written| {
        column.name.is_ascii() && (0..export.rows).all(|at| column.cell(at).is_ascii())
    };
    if !export.columns.par_iter().all(is_ascii) {
        out.write_all("\u{feff}".as_bytes())?;
    }
    let writer = || csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
    let mut headings = writer();
    headings
        .write_record(export.columns.iter().map(|it| spreadsheet_safe(&it.name).into_owned()))?;
    out.write_all(&headings.into_inner()?)?;
    export.write_in_parts(out, |rows| {
        let (mut writer, mut record) = (writer(), csv::ByteRecord::new());
        for at in rows {
            record.clear();
            for column in &export.columns {
                record.push_field(spreadsheet_safe(&column.cell(at)).as_bytes());
            }
            writer.write_byte_record(&record)?;
        }
        Ok(writer.into_inner()?)
    })
}
