//! Files through the program: `inspect`, the options for reading, and exports.

use crate::support::{Desk, items};
use serde_json::{Value, json};

/// Each column as `name:kind`.
fn kinds(shown: &Value) -> String {
    let kind = |column: &Value| format!("{}:{}", column["name"], column["kind"]).replace('"', "");
    items(&shown["columns"]).iter().map(kind).collect::<Vec<_>>().join(" ")
}

#[test]
fn inspect_shows_counts_kinds_and_examples() {
    let desk = Desk::new();
    desk.write(
        "t.csv",
        "Wells\nwell;depth;site;dry\n01a;1,5;East;no\n02b;;West;YES\n03c;2;East;\n",
    );
    let shown = desk.json("inspect t.csv");
    assert_eq!(json!([shown["rows"], shown["positives"], shown["negatives"]]), json!([3, 1, 1]));
    assert_eq!(kinds(&shown), "well:identifier depth:number site:category dry:label");
    assert_eq!(shown["columns"][1]["example"], "1,5");
    assert!(desk.run("inspect t.csv").starts_with("3 records: 1 positive, 1 negative"));

    let told = desk.json("inspect t.csv --kind depth=category --label site --positive West");
    assert_eq!(kinds(&told), "well:identifier depth:category site:label dry:category");
    let long = desk.json("inspect pool.csv");
    let first = desk.read("pool.csv").lines().nth(1).unwrap()[..6].to_owned();
    assert_eq!(long["columns"][0]["example"], first);
}

#[test]
fn overlapping_exports_make_one_pool_with_duplicates() {
    let desk = Desk::new();
    desk.write(
        "a.csv",
        "PMID,Title,Authors,Publication Year\n1,Barn owls in churches.,Roe A,2020\n",
    );
    desk.write(
        "b.ris",
        "TY  - JOUR\nTI  - Barn Owls in Churches\nAU  - Roe, Ann\nPY  - 2020\nER  -\n",
    );
    desk.write("c.nbib", "PMID- 2\nTI  - Bats in barns\nAB  - They were counted.\n");
    let shown = desk.json("inspect a.csv b.ris c.nbib");
    assert_eq!(json!([shown["file_rows"], shown["duplicates"]]), json!([[1, 1, 1], 1]));
}

#[test]
fn the_way_a_table_is_saved_changes_no_query() {
    let desk = Desk::new();
    let clean = desk.read("pool.csv");
    let saved = clean.replace(',', ";").replace('.', ",").replace('\n', "\r\n");
    desk.write("saved.txt", format!("\u{feff}Readings\r\n\r\n{saved}"));
    desk.run("init pool.rf pool.csv --strategy random");
    let queries = |file: &str| {
        desk.json(&format!("simulate {file} --strategy greedy --budget 30"))["runs"].clone()
    };
    let expected = queries("pool.csv");
    assert_eq!(queries("saved.txt"), expected);
    for export in ["out.csv", "out.xlsx", "out.parquet"] {
        desk.run(&format!("export pool.rf {export}"));
        assert_eq!(queries(export), expected, "{export}");
    }
}

#[test]
fn bad_files_and_options_are_refused_with_their_cause() {
    let desk = Desk::new();
    desk.write("ragged.csv", "a,b,label\n1,2,0\n1,2\n");
    desk.refuses("inspect ragged.csv", 1, &["ragged.csv, line 3", "2 cells"]);
    desk.refuses("inspect absent.csv", 1, &["absent.csv", "cannot open"]);
    desk.refuses("inspect pool.csv --label lable", 1, &["did you mean `label`"]);
    desk.refuses("inspect pool.csv --kind x1=numeric", 2, &["number"]);
}
