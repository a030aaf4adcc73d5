//! Zip archives: workbooks, and exports that were packed together.

use super::{Input, Reading, format, workbook};
use crate::cell::listed;
use crate::sheet::Source;
use crate::{Sheet, limits};
use anyhow::{Context, Result, bail, ensure};
use std::io::{self, Cursor, Read};
use std::path::Path;

pub(super) type Archive<'a> = zip::ZipArchive<Cursor<&'a [u8]>>;

const DAMAGED: &str = "the workbook or zip archive is damaged, cut short or has a password";

/// What is packed beside exports, and holds no records.
const DOCUMENTS: &[&str] =
    &["pdf", "doc", "docx", "odt", "rtf", "md", "htm", "html", "png", "jpg", "jpeg", "gif", "svg"];

enum Kind {
    Xlsx,
    Ods,
    Exports,
}

pub(super) fn read(bytes: &[u8], reading: &Reading) -> Result<Sheet> {
    let (mut archive, unpacked) = open(bytes)?;
    match kind(&archive)? {
        Kind::Xlsx => workbook::read_xlsx(bytes, reading),
        Kind::Ods => workbook::read_ods(bytes, &mut archive, reading),
        Kind::Exports => {
            read_exports(&mut archive, Budget { packed: bytes.len() as u64, unpacked }, reading)
        }
    }
}

/// Unpacks each part once without keeping it, as the sizes that an archive states may be false.
/// Returns their sum too.
fn open(bytes: &[u8]) -> Result<(Archive<'_>, u64)> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).context(DAMAGED)?;
    let (packed, mut unpacked) = (bytes.len() as u64, 0_u64);
    for index in 0..archive.len() {
        let part = archive.by_index(index).context(DAMAGED)?;
        limits::check_unpacked(packed, unpacked.saturating_add(part.size()))?;
        let mut part = part.take(limits::unpacked(packed) + 1);
        unpacked += io::copy(&mut part, &mut io::sink()).context(DAMAGED)?;
        limits::check_unpacked(packed, unpacked)?;
    }
    Ok((archive, unpacked))
}

fn kind(archive: &Archive) -> Result<Kind> {
    let has = |name| archive.index_for_name(name).is_some();
    if has("xl/workbook.xml") {
        return Ok(Kind::Xlsx);
    }
    if has("content.xml") && has("mimetype") {
        return Ok(Kind::Ods);
    }
    ensure!(
        !has("[Content_Types].xml"),
        "the file is an Office document but not an .xlsx workbook; save the table as .xlsx or CSV"
    );
    ensure!(
        !has("project.json"),
        "the file is a project of ASReview; export its data as CSV or RIS"
    );
    Ok(Kind::Exports)
}

/// An archive's size, and what it and the workbooks in it have unpacked to.
struct Budget {
    packed: u64,
    unpacked: u64,
}

/// The first export, with the others as its further sheets.
fn read_exports(archive: &mut Archive, mut budget: Budget, reading: &Reading) -> Result<Sheet> {
    let (mut sheets, mut read, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
    for index in 0..archive.len() {
        let mut member = archive.by_index(index).context(DAMAGED)?;
        let name = member.name()?.into_owned();
        let file_name = name.rsplit('/').next().unwrap_or_default().to_lowercase();
        let extension = format::extension(Path::new(&name));
        // macOS packs a hidden file of its own beside each.
        if member.is_dir() || file_name.starts_with('.') {
            continue;
        }
        let is_about = ["readme", "license", "licence"].iter().any(|it| file_name.starts_with(it));
        if is_about || DOCUMENTS.contains(&extension.as_str()) {
            skipped.push(name);
            continue;
        }
        limits::check_packed_files(sheets.len() + 1)?;
        let mut bytes = Vec::new();
        member.read_to_end(&mut bytes).context(DAMAGED)?;
        let source = Source { name: format!("{}/{name}", reading.source.name), has_rows: false };
        check_member(&bytes, &mut budget).with_context(|| source.name.clone())?;
        let input = Input::new(Box::new(Cursor::new(bytes)), 0, None)?;
        let sheet = Reading { source, options: reading.options, planner: None, sink: None }
            .read(input, &extension)?;
        sheets.push(sheet);
        read.push(name);
    }
    ensure!(!sheets.is_empty(), "the zip archive has no export in it");
    let (file, mut first) = (&reading.source.name, sheets.remove(0));
    if read.len() > 1 {
        first.notes.push(format!("{file}: its {} files are read: {}", read.len(), listed(&read)));
    }
    if !skipped.is_empty() {
        first
            .notes
            .push(format!("{file}: these are no exports, and are skipped: {}", listed(&skipped)));
    }
    first.further = sheets;
    Ok(first)
}

/// Each level of packing would multiply what a small file can unpack to.
fn check_member(bytes: &[u8], budget: &mut Budget) -> Result<()> {
    const NESTED: &str = "it is an archive inside an archive; unpack the outer one first";
    match bytes {
        [0x1f, 0x8b, ..] => bail!(NESTED),
        [b'P', b'K', 3, 4, ..] => {
            let (archive, unpacked) = open(bytes)?;
            ensure!(!matches!(kind(&archive)?, Kind::Exports), NESTED);
            budget.unpacked += unpacked;
            limits::check_unpacked(budget.packed, budget.unpacked)
        }
        _ if bytes.starts_with(crate::vectors::MAGIC) => {
            bail!("it is one of NumPy's arrays in an .npz file; save the one to read as .npy")
        }
        _ => Ok(()),
    }
}
