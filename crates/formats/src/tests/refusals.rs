//! Bad input, and the limits.

use super::*;
use crate::limits;

#[test]
fn names_the_file_the_line_and_the_cause() {
    for (name, content, parts) in [
        ("t.csv", "", &["empty"][..]),
        ("t.csv", "title,abstract,label\n", &["no records"]),
        ("t.csv", "a,b,label\n1,2,0\n1,2\n", &["line 3", "2 cells", "3 columns"]),
        ("t.csv", "a,b,label\n1,2,0\n1,2,3,4,5,6,7\n", &["line 3", "7 cells"]),
        ("t.csv", "a,b\n1,2,3,4\n5,6,7,8\n", &["line 2", "4 cells"]),
        ("t.csv", "a,b\nc,d\ne,\"f\ng,h\n", &["line 3", "quote"]),
        ("t.csv", "a,b\ne,\"f\ng,5\" h\n", &["line 2", "quote"]),
        ("t.libsvm", "1 1:1\n0 2:NaN\n", &["line 2", "NaN"]),
        ("t.libsvm", "1 1:-inf\n", &["line 1", "infinite"]),
        ("t.libsvm", "1 99999999999:1\n", &["line 1", "99999999999", "limit"]),
        ("t.libsvm", "1 -2:1\n", &["`-2`"]),
        ("t.libsvm", "1 2:1 2:3\n", &["twice"]),
        ("t.libsvm", "1 2:1 7\n", &["`7` is not an index:value pair"]),
        ("t.txt", "word 2:1\n", &["line 1", "`word`"]),
        ("t.txt", "# note\n1,0 2:1\n", &["line 2", "multi-label"]),
        ("t.jsonl", "{\"a\": 1}\n{\"a\": \n", &["line 2", "JSON object"]),
        ("t.json", "[{\"a\": 1}]", &["JSON Lines"]),
        ("t.arff", "@relation r\n@attribute a real\n@data\n1,2\n", &["line 4", "2 values"]),
        ("t.bib", "\n@article{a,\n title={b},\n", &["line 2", "cut short"]),
        ("t.ris", "nothing here\n", &["no records"]),
        ("t.csv", "Query,owls\n\ntitle,abstract,year,doi,journal\n", &["no records"]),
        ("t.feather", "ARROW1\0\0", &["Feather", "Parquet"]),
        ("t.xlsx", "PK\x03\x04 and no more", &["damaged"]),
        ("t.parquet", "PAR1\x15 and no more", &["damaged"]),
    ] {
        assert_refused(name, content, parts);
    }
    let packed = gzip(lines("a,b\n", 3000, |n| format!("{n},{}", n * n)).as_bytes());
    assert_refused("t.csv.gz", &packed[..packed.len() / 2], &["cut short"]);
}

#[test]
fn refuses_past_each_limit() {
    assert_refused(
        "t.csv",
        "a\n".to_owned() + &"x".repeat(limits::LINE + 5000),
        &["line 2", "16 MiB"],
    );
    assert_refused(
        "t.csv",
        format!("a,b\n1,{}\n", "x".repeat(limits::CELL + 1)),
        &["line 2", "4 MiB"],
    );
    assert_refused("t.csv", "a,".repeat(limits::COLUMNS) + "a\n", &["100000"]);
    assert_refused("t.jsonl", lines("", 6000, |n| format!("{{\"{n}\": 1}}")), &["1 in 200"]);
    let member = gzip(("#".repeat(1 << 20) + "\n").as_bytes());
    assert_refused("t.libsvm.gz", member.repeat(70), &["unpacks to more than 64 MiB"]);
}
