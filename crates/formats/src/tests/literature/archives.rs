//! Zip archives of exports, and the workbooks that are not xlsx.

use super::*;
use std::io::{Cursor, Write};

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn ods(rows: &str) -> Vec<u8> {
    let content = format!(
        "<office:document-content><office:body><office:spreadsheet><table:table table:name=\"A\">\
         {rows}</table:table></office:spreadsheet></office:body></office:document-content>"
    );
    zip(&[
        ("mimetype", b"application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", b"<manifest:manifest/>"),
        ("content.xml", content.as_bytes()),
    ])
}

fn ods_row(cells: &[&str], rows: u32, columns: u32) -> String {
    let cell = |text: &&str| match *text {
        "" => format!("<table:table-cell table:number-columns-repeated=\"{columns}\"/>"),
        _ => format!(
            "<table:table-cell office:value-type=\"string\" table:number-columns-repeated=\"{columns}\">\
             <text:p>{text}</text:p></table:table-cell>"
        ),
    };
    let cells: String = cells.iter().map(cell).collect();
    format!("<table:table-row table:number-rows-repeated=\"{rows}\">{cells}</table:table-row>")
}

#[test]
fn reads_an_opendocument_workbook() {
    let rows = [
        ods_row(&["Search of May"], 1, 1),
        ods_row(&[""], 1, 1),
        ods_row(&["Title", "Abstract", "Included"], 1, 1),
        ods_row(&["Owls", "", "yes"], 1, 1),
        ods_row(&["Bats", "Heard", "no"], 2, 1),
        ods_row(&[""], 1_048_000, 16_384),
    ];
    let read = records("t.ods", ods(&rows.concat()));
    assert_eq!(fields(&read, Role::Abstract), ["", "Heard", "Heard"]);
    assert_eq!(read.labels(), [YES, NO, NO]);
    assert_refused("t.ods", ods(&ods_row(&["x"], 6000, 16_000)), &["64 MiB"]);
    assert_refused("t.ods", ods(&ods_row(&[&"x".repeat(100_000)], 1, 16_000)), &["64 MiB"]);
}

/// The smallest compound file: a header, a sector each for its table and its directory, and a
/// stream that is too long to be stored in small sectors.
fn xls(rows: &[&[&str]]) -> Vec<u8> {
    let record = |kind: u16, body: &[u8]| {
        [&kind.to_le_bytes(), &(body.len() as u16).to_le_bytes()[..], body].concat()
    };
    let start = |kind: u8| record(0x809, &[&[0, 6, kind, 0][..], &[0; 12]].concat());
    let sheet_at = 20 + 13 + 4_u32;
    let sheet = record(0x85, &[&sheet_at.to_le_bytes()[..], &[0, 0, 1, 0, b'A']].concat());
    let mut stream = [start(5), sheet, record(0xa, &[]), start(0x10)].concat();
    for (row, cells) in (0_u8..).zip(rows) {
        for (place, cell) in (0_u8..).zip(*cells) {
            let head = [row, 0, place, 0, 0, 0, cell.len() as u8, 0, 0];
            stream.extend(record(0x204, &[&head, cell.as_bytes()].concat()));
        }
    }
    stream.extend(record(0xa, &[]));
    stream.resize(4096, 0);

    const END: u32 = 0xffff_fffe;
    let words = |words: &[u32], length, fill| {
        let mut bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        bytes.resize(length, fill);
        bytes
    };
    let entry = |name: &str, kind: u8, first: u32, size: u32| {
        let mut bytes: Vec<u8> = name.encode_utf16().flat_map(u16::to_le_bytes).collect();
        bytes.resize(64, 0);
        bytes.extend([2 * name.len() as u8 + 2, 0, kind, 1]);
        bytes.extend(words(&[!0, !0, if kind == 5 { 1 } else { !0 }], 48, 0));
        [bytes, words(&[first, size], 12, 0)].concat()
    };
    let header = [0xe011_cfd0, 0xe11a_b1a1, 0, 0, 0, 0, 0x3_003e, 0x9_fffe, 6, 0, 0, 1, 1, 0, 4096];
    [
        words(&[&header[..], &[END, 0, END, 0, 0]].concat(), 512, 0xff),
        words(&[0xffff_fffd, END, 3, 4, 5, 6, 7, 8, 9, END], 512, 0xff),
        [entry("Root Entry", 5, END, 0), entry("Workbook", 2, 2, 4096), vec![0; 256]].concat(),
        stream,
    ]
    .concat()
}

#[test]
fn reads_an_old_excel_workbook() {
    let workbook = xls(&[&["Article Title", "Abstract"], &["Owls", "Heard"], &["Bats", "Seen"]]);
    assert_eq!(fields(&records("t.xls", &workbook), Role::Title), ["Owls", "Bats"]);
    assert_refused("t.xls", &workbook[..700], &["damaged"]);
}

#[test]
fn a_zip_of_exports_is_one_file_of_all_their_records() {
    let sheet =
        ods(&[ods_row(&["title", "abstract"], 1, 1), ods_row(&["Eels", "x"], 1, 1)].concat());
    let packed = zip(&[
        ("README.txt", b"The searches of May."),
        ("may/scopus.csv", b"Document Title,Abstract\nMoths,Seen\n"),
        ("__MACOSX/may/._scopus.csv", b"\0\x05\x16\x07"),
        ("may/embase.ris", RIS.as_bytes()),
        ("may/by hand.ods", &sheet),
    ]);
    let folder = Folder::new();
    let paths = [folder.file("a.zip", &packed), folder.file("b.zip", &packed)];
    let read = read_records(&paths, &ReadOptions::default()).unwrap();
    assert_eq!(fields(&read, Role::Title), ["Moths", "Owls at dusk", "Bats", "Eels"].repeat(2));
    assert_eq!(read.file_rows(), [4, 4]);
    assert!(read.notes().concat().contains("skipped: `README.txt`"));
    assert_eq!(both_ways(&paths).map(|it| it.file_rows), [[4, 4]; 2]);
    assert!(crate::read_sheet(&paths[0], &ReadOptions::default()).is_err());
}

#[test]
fn a_zip_is_refused_whole_for_one_file_that_cannot_be_read() {
    let ris = ("a.ris", RIS.as_bytes());
    let names: Vec<String> = (0..1001).map(|n| format!("{n}.ris")).collect();
    for (packed, cause) in [
        (zip(&[ris, ("b.csv", b"title,year\nOwls\nBats,1\nEels,2\nMoths\n")]), "t.zip/b.csv"),
        (zip(&[ris, ("b.zip", &zip(&[ris]))]), "inside an archive"),
        (zip(&[("b.ris.gz", &gzip(ris.1))]), "inside an archive"),
        (zip(&[("b.ris", &vec![b'\n'; 65 << 20])]), "64 MiB"),
        (zip(&names.iter().map(|name| (name.as_str(), ris.1)).collect::<Vec<_>>()), "1000"),
        (zip(&[("paper.pdf", b"%PDF-")]), "no export"),
        (zip(&[("[Content_Types].xml", b"")]), "Office document"),
    ] {
        assert_refused("t.zip", packed, &[cause]);
    }
}
