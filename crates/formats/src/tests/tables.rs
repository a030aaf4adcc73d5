//! Tables as people save them.

use super::*;
use crate::read_sheet;

const CLEAN: &str = "site,depth,soil,label\nNorth,1.5,dry,yes\nSouth,12,wet,no\nNorth,-3,wet,\n";

#[test]
fn each_way_of_saving_gives_the_same_table() {
    let utf16 = |text: String| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let quoted = CLEAN.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\", \"")));
    let mut saved: Vec<Vec<u8>> = vec![gzip(CLEAN.as_bytes()), utf16(CLEAN.replace(',', "\t"))];
    saved.extend(
        [
            CLEAN.replace('\n', "\r\n"),
            CLEAN.replace('\n', "\r"),
            CLEAN.replace('\n', ",\n,,,,\n  \n"),
            CLEAN.replace(',', ";").replace('.', ","),
            CLEAN.replace(',', " | "),
            CLEAN.trim_end().to_owned(),
            quoted.collect(),
            format!("\u{feff}{CLEAN}"),
            CLEAN.replacen("label\n", "label\n-,m,-,-\n", 1),
            CLEAN.replace("South", "\u{feff}site,depth,soil,label\nSouth"),
            format!("sep=;\n{}", CLEAN.replace(',', ";")),
            format!("Wells, week 3\nExported:,today\n\n{CLEAN}"),
            format!("Place,,Findings,\n{CLEAN}Total,10.5,,\n"),
        ]
        .map(String::into_bytes),
    );
    for content in saved {
        let read = dataset("t.csv", &content);
        let shown = String::from_utf8_lossy(&content);
        assert_eq!(
            kinds(&read),
            "site:category depth:number soil:category -label:label",
            "{shown}"
        );
        assert_eq!(numbers(&read), [[1.5], [12.0], [-3.0]], "{shown}");
        assert_eq!(read.yes_or_no(), [YES, NO, None], "{shown}");
        assert_eq!(*read.table.categories[0].codes, [0, 1, 0], "{shown}");
    }
}

#[test]
fn stray_quotes_stay_in_the_text() {
    let read = records(
        "t.csv",
        "Title;Abstract\r\nA 3\" bolt;\"Best\" of 5\"\r\n\"Tar; \"\"pitch\"\"\";\"One.\r\nTwo.\"\r\n;\r\n",
    );
    assert_eq!(cells(&read), [["A 3\" bolt", "\"Best\" of 5\""], ["Tar; \"pitch\"", "One.\nTwo."]]);
}

#[test]
fn the_lines_of_a_quoted_cell_do_not_choose_the_separator() {
    let read = records("t.csv", "title,notes\nOwls,\"a; b\nc; d\ne; f\ng; h\"\n");
    assert_eq!(cells(&read), [["Owls", "a; b\nc; d\ne; f\ng; h"]]);
}

#[test]
fn quoted_line_breaks_may_cross_blocks() {
    let text = |row: usize| format!("first, {row}\n").repeat(row % 40) + "\"last\"";
    let content = lines("text,label\n", 900, |row| {
        format!("\"{}\",{}", text(row).replace('"', "\"\""), row % 2)
    });
    let folder = Folder::new();
    let path = folder.file("t.csv", content.replace('\n', "\r\n"));
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let sheet = pool.install(|| read_sheet(&path, &ReadOptions::default())).unwrap();
        assert!(sheet.column("Text").unwrap().iter().eq((0..900).map(text)));
        let line = content.lines().count() - 899 % 40;
        assert!(sheet.place(899).ends_with(&format!("line {line}")));
    }
}

#[test]
fn a_named_encoding_is_used() {
    let content = b"title,abstract\nCaf\xe9,3 \xb1 1 \xb5m\n";
    assert_refused("t.csv", content, &["line 2", "--encoding windows-1252"]);
    let read = dataset_with("t.csv", content, r#"{"encoding": "windows-1252"}"#).unwrap();
    assert_eq!(read.table.texts[1].cells.get(0), "3 ± 1 µm");

    let folder = Folder::new();
    let paths = [folder.file("a.csv", content), folder.file("b.csv", "title,abstract\nCafé,b\n")];
    let read = read_dataset(&paths, &options(r#"{"encoding": "windows-1252"}"#)).unwrap();
    assert!(read.table.texts[0].cells.iter().eq(["Café", "Café"]));
}

#[test]
fn a_table_with_no_headings_loses_no_row() {
    for content in [
        "0.5,2,1\n1.5,4,0\n2.5,6,0\n",
        "0.5  2 1\n 1.5 4 0\n2.5 6 0\n",
        "0.5,2,g\n1.5,4,b\n2.5,6,g\n",
    ] {
        let read = dataset("t.data", content);
        assert_eq!(numbers(&read), [[0.5, 2.0], [1.5, 4.0], [2.5, 6.0]]);
        read.require_both_classes().unwrap();
    }
    assert_eq!(dataset("t.csv", "0,1,2\n0.5,2,1\n1.5,4,0\n").table.rows, 2);
}

#[test]
fn streaming_gives_what_the_text_gives() {
    let row = |n: usize, late: &str| {
        let cell = if n == 700 { late.to_owned() } else { (n % 5).to_string() };
        format!("{n},{},{cell},{},{},{}.25", 1_700_000_000 + 3 * n, n % 2, n % 2, n % 9)
    };
    for late in ["4", "", "NaN", "007", "\"1,200.5\""] {
        let folder = Folder::new();
        let content = lines("no,time,a,copy,label,z\n", 900, |n| row(n, late));
        let paths = [
            folder.file("a.csv", content),
            folder.file("b.csv", "z,copy,a,time\n1,0,2,1700000001\n"),
        ];
        let [lean, whole] = both_ways(&paths);
        assert_eq!(format!("{:?}", numbers(&lean)), format!("{:?}", numbers(&whole)));
        assert_eq!(
            (&lean.columns, &lean.yes_or_no(), &lean.notes),
            (&whole.columns, &whole.yes_or_no(), &whole.notes)
        );
        let kind = if late == "007" { "category" } else { "number" };
        assert_eq!(
            kinds(&lean),
            format!("-no:identifier time:number a:{kind} -copy:number -label:label z:number")
        );
        let times: Vec<f32> = numbers(&lean).iter().map(|row| row[0]).collect();
        assert_eq!([1, 899, 900].map(|row| times[row] - times[0]), [3.0, 2697.0, 1.0]);
    }
}

#[test]
fn later_files_line_up_with_the_first() {
    let folder = Folder::new();
    let first = folder.file("a.csv", "Depth,site,class\n1.5,N,ham\n2,S,spam\n3,N,ham\n");
    let later = folder.file("b.csv", "site;extra;depth;class\ns;x;4,5;SPAM\n");
    let unlabelled = folder.file("c.jsonl", "{\"depth\": 7, \"site\": \"W\"}\n");
    let read = read_dataset(&[first.clone(), later, unlabelled], &ReadOptions::default()).unwrap();
    assert_eq!(numbers(&read).concat(), [1.5, 2.0, 3.0, 4.5, 7.0]);
    assert_eq!(*read.table.categories[0].codes, [0, 1, 0, 1, 2]);
    assert_eq!((read.yes_or_no(), read.file_rows), (vec![NO, YES, NO, YES, None], vec![3, 1, 1]));

    let mut stored = read_records(&[first], &ReadOptions::default()).unwrap();
    for (content, cause) in
        [("dept,site\n1,N\n", "`Depth`"), ("depth,site,class\n1,N,eggs\n", "line 2")]
    {
        let error = stored.append_files(&[folder.file("d.csv", content)], &ReadOptions::default());
        assert!(format!("{:#}", error.unwrap_err()).contains(cause));
        assert_eq!((stored.len(), stored.columns().len()), (3, 3));
    }
}

#[test]
fn stored_records_give_the_same_dataset() {
    let read =
        records("t.csv", "p;seen;class\n1,5;03.02.2026;b\n2,5;05.02.2026;m\n3;04.02.2026;b\n");
    // As version 1 stores it. Later versions must go on reading this.
    let stored = r#"{"version":1,"columns":[
        {"name":"p","kind":"number","role":null,"learnt":true,"left_out":null,
         "spelling":{"scalar":{"notation":{"number":{"mark":"comma","unit":""}},"offset":0.0}}},
        {"name":"seen","kind":"date","role":null,"learnt":true,"left_out":null,
         "spelling":{"scalar":{"notation":{"date":null},"offset":20487.0}}},
        {"name":"class","kind":"label","role":null,"learnt":false,"left_out":null,"spelling":"words"}],
        "classes":{"two":{"positive":"m","negative":"b"}},"only_vectors":false}"#;
    let schema = serde_json::from_str(stored).unwrap();
    assert_eq!(*read.schema(), serde_json::from_str(&stored.replace("20487", "0")).unwrap());
    let cells = read.cells.iter().map(|cells| (**cells).clone()).collect();
    let rebuilt = Records::from_stored(schema, cells, 3).unwrap().dataset().unwrap();
    assert_eq!(numbers(&rebuilt), [[1.5, 0.0], [2.5, 2.0], [3.0, 1.0]]);
    assert_eq!(rebuilt.yes_or_no(), [NO, YES, NO]);
}

#[test]
fn reads_json_lines() {
    let content = r#"{"id": 9007199254740993, "m": {"x": 1.5}, "tags": ["a", "b"], "v": [1, 2], "label": true}

        {"label": null, "m": {"x": NaN}, "late": "say \"NaN\"", "v": [3, 4]}"#;
    let read = records("t.jsonl", content);
    assert_eq!(
        cells(&read),
        [
            ["9007199254740993", "1.5", "a; b", "[1, 2]", "true", ""],
            ["", "", "", "[3, 4]", "", "say \"NaN\""]
        ]
    );
    assert_eq!(rows_of(&read.dataset().unwrap().table.vectors[0]), [[1.0, 2.0], [3.0, 4.0]]);
}

#[test]
fn a_member_may_first_appear_late() {
    let late = |n| if n == 700 { ", \"late\": \"here\"" } else { "" };
    let content =
        lines("", 900, |n| format!("{{\"x\": {}, \"label\": {}{}}}\n", n % 7, n % 2, late(n)));
    let folder = Folder::new();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    for read in pool.install(|| both_ways(&[folder.file("t.jsonl", content)])) {
        assert!(numbers(&read).concat().into_iter().eq((0..900).map(|n| (n % 7) as f32)));
        let codes = &read.table.categories[0].codes;
        assert_eq!((codes.len(), codes.iter().position(|&code| code == 0)), (900, Some(700)));
    }
}

#[test]
fn reads_dense_and_sparse_arff() {
    let read = records(
        "t.arff",
        "% made up\n@RELATION r\n@attribute 'leaf size' REAL\n@attribute s string\n@attribute ill {no,yes}\n\
         @data\n1.5, 'it\\'s, so', yes % remark\n?,b,no,{3}\n{1 c}\n",
    );
    assert_eq!(cells(&read), [["1.5", "it's, so", "yes"], ["", "b", "no"], ["0", "c", "no"]]);
    assert_eq!(read.labels(), [YES, NO, NO]);
}

#[test]
fn finds_the_table_in_a_workbook() {
    use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write_column(0, 0, ["Notes", "Searched in May"]).unwrap();
    let sheet = workbook.add_worksheet();
    sheet.write(0, 1, "Wells").unwrap().write_row(2, 1, ["depth", "seen", "label"]).unwrap();
    for (row, day) in [(3, 17), (5, 18)] {
        let date = ExcelDateTime::from_ymd(2026, 2, day).unwrap();
        sheet.write_with_format(row, 2, &date, &Format::new().set_num_format("dd/mm/yy")).unwrap();
        sheet.write(row, 1, f64::from(day) / 2.0).unwrap().write(row, 3, day == 17).unwrap();
    }
    let read = records("t.xlsx", workbook.save_to_buffer().unwrap());
    assert_eq!(cells(&read), [["8.5", "2026-02-17", "true"], ["9", "2026-02-18", "false"]]);

    workbook.add_worksheet().write_row_matrix(0, 0, [["a", "b"], ["1", "2"]]).unwrap();
    let bytes = workbook.save_to_buffer().unwrap();
    assert_refused("t.xlsx", &bytes, &["Sheet2", "Sheet3", "--sheet"]);
    assert_eq!(dataset_with("t.xlsx", &bytes, r#"{"sheet": "sheet3"}"#).unwrap().table.rows, 1);
}

#[test]
fn the_named_label_may_be_in_a_later_file_alone() {
    let folder = Folder::new();
    let paths =
        [folder.file("a.csv", "depth\n1\n2\n"), folder.file("b.csv", "depth,Kept\n3,yes\n4,no\n")];
    let read = read_dataset(&paths, &options(r#"{"label": "kept"}"#)).unwrap();
    assert_eq!(read.yes_or_no(), [None, None, YES, NO]);
    let misspelt = read_dataset(&paths, &options(r#"{"label": "Kepd"}"#)).unwrap_err();
    assert!(misspelt.to_string().contains("did you mean `Kept`"), "{misspelt}");
}
