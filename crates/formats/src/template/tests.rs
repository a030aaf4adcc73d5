use super::*;
use crate::{BatchWriter, Dataset, ExtraColumn, read_records};
use std::fs;

struct Files(tempfile::TempDir);

impl Files {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn write(&self, name: &str, content: &str) -> Vec<PathBuf> {
        fs::write(self.0.path().join(name), content).unwrap();
        vec![self.0.path().join(name)]
    }
}

/// The template of a file as a model would keep it.
fn template(paths: &[PathBuf]) -> Template {
    let records = read_records(paths, &ReadOptions::default()).unwrap();
    let Dataset { table, columns, conversions, .. } = records.dataset().unwrap();
    let json = serde_json::to_string(&Template::new(&table, &columns, &conversions)).unwrap();
    let template: Template = serde_json::from_str(&json).unwrap();
    template.check().unwrap();
    template
}

fn numbers(table: &Table, row: u32) -> Vec<f32> {
    let blocks = table.numbers.iter().map(|numbers| &numbers.matrix).chain(&table.vectors);
    blocks.flat_map(|matrix| matrix.row(row).to_dense(matrix.columns())).collect()
}

fn lines(rows: std::ops::Range<u64>, line: impl Fn(u64) -> String) -> String {
    rows.map(|row| line(row) + "\n").collect()
}

#[test]
fn one_record_alone_gets_the_numbers_that_it_had_in_the_pool() {
    type Line = fn(u64) -> String;
    let cases: [(&str, &str, Line); 4] = [
        ("a.csv", "time,size,label\n", |row| {
            format!("{},{},{}", 1_700_000_000 + row * row % 97, row % 7, row % 2)
        }),
        ("a.csv", "size,vector\n", |row| {
            format!("{},\"[{}, 1.5, {}]\"", row % 7, row % 2, row % 5)
        }),
        ("a.libsvm", "", |row| {
            format!("1 {}:2 {}:1 40:{}", row % 3, 5 + row % 9, 1_700_000_000 + row % 11)
        }),
        ("a.libsvm", "", |row| format!("1 {}:2 {}:1", 1 + row % 3, 100_000 * (1 + row % 9))),
    ];
    for (name, headings, line) in cases {
        let files = Files::new();
        let pool = files.write(name, &(headings.to_owned() + &lines(0..60, line)));
        let whole = read_records(&pool, &ReadOptions::default()).unwrap().dataset().unwrap().table;
        let template = template(&pool);
        let one = files.write(name, &(headings.to_owned() + &lines(10..11, line)));
        let alone = template.read(&one, &ReadOptions::default()).unwrap().table;
        assert_eq!(numbers(&alone, 0), numbers(&whole, 10), "{}", line(10));
    }
}

#[test]
fn later_columns_go_by_name_and_later_labels_are_not_read() {
    let files = Files::new();
    let pool = lines(0..40, |row| format!("{}.5,{},{}", row % 9, row % 4, row % 2));
    let template = template(&files.write("a.csv", &format!("size,age,label\n{pool}")));
    let read = |text| template.read(&files.write("b.csv", text), &ReadOptions::default());

    let table = read("Title;label;AGE;Size\nNew;perhaps;3;2,5\n").unwrap().table;
    assert_eq!((numbers(&table, 0), table.texts.len()), (vec![2.5, 3.0], 0));
    let refusal = format!("{:#}", read("size,years\n1,2\n").err().unwrap());
    assert!(refusal.contains("lacks") && refusal.contains("age"), "{refusal}");
}

#[test]
fn a_long_file_comes_in_batches_and_is_written_as_one() {
    let files = Files::new();
    let line = |row| format!("{}.5,{},\"a\nb{}\"", row % 9, row % 4, "c".repeat(200));
    let template = template(&files.write(
        "a.csv",
        &format!("size,age\n{}", lines(0..40, |row| format!("{}.5,{}", row % 9, row % 4))),
    ));
    let mut later = files.write("b.csv", &format!("size,age,score\n{}", lines(0..100_000, line)));
    later.extend(files.write("c.csv", "place,age,size\nZürich,1,2\n"));

    let out = files.0.path().join("out.csv");
    let mut writer = BatchWriter::new(&out).unwrap().unwrap();
    let mut sizes = Vec::new();
    let visit = |Batch { records, table }| {
        sizes.push(table.rows);
        let cells = (0..table.rows as u32).map(|row| numbers(&table, row)[0].to_string()).collect();
        writer.write(&records, &[ExtraColumn { name: "score".to_owned(), cells }])
    };
    template.read_in_batches(&later, &ReadOptions::default(), visit).unwrap();
    writer.finish().unwrap();

    assert!(sizes.len() > 3 && sizes.iter().sum::<usize>() == 100_001, "{sizes:?}");
    let rows = lines(0..100_000, |row| format!("{},,{}.5", line(row), row % 9));
    let expected = format!("\u{feff}size,age,score_input,place,score\n{rows}2,1,,Zürich,2\n");
    assert!(fs::read_to_string(out).unwrap() == expected);
}
