//! Seeded mutation tests of the parsers.
//!
//! No input may panic, and streaming numbers must give the table that keeping their text gives.
//! `RAREFIND_FUZZ_SECONDS` makes each test go on for that long, rather than for a fixed few inputs.

use crate::read::{HEAD, Input, Planner, Reading};
use crate::sheet::Source;
use crate::streamed::NeedsText;
use crate::{Dataset, ReadOptions, Records, Sheet, duplicates, encode_vectors, recognise};
use anyhow::Result;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rarefind_core::{Matrix, Seed};
use std::io::Cursor;
use std::panic::catch_unwind;
use std::time::{Duration, Instant};

/// Pieces that mean something to one parser or another.
const TOKENS: &str = "\"|\"\"|'|,|;|\t| |\n|\r|\r\n|\n\n|\0|\u{feff}|é|字|\u{a0}|−|-|+|.|:|/|\\|#|%|?|=|{|}|[|]|(|)|\
    0|1|007|1,5|1.234|1e39|1e-400|NaN|inf|NA|4294967295|18446744073709551616|33554432:1|0:1|qid:1|\
    yes|maybe|label|title|abstract|features|Total|sep=;|01/02/2024|31.12.99|2024-01-31T23:59:60+99:99|\
    TY  - |ER  -|N1  - rarefind: label = x|PMID- |PMC - |PT J|ER|EF|%0 |%é |@data|@attribute a {x,y}|\
    {\"a\":{\"b\":[1,2]}}|\\ud800|'<f8'|'>i2'|True";

fn mutate(bytes: &mut Vec<u8>, rng: &mut impl RngExt, tokens: &[&str]) {
    let start = rng.random_range(0..=bytes.len());
    let end = bytes.len().min(start + (1 << rng.random_range(0..7)));
    let token = tokens.choose(rng).unwrap().bytes();
    match rng.random_range(0..16) {
        0 => bytes.truncate(start),
        1 => drop(bytes.splice(start..bytes.len().min(start + 1), [rng.random()])),
        2..5 => drop(bytes.drain(start..end)),
        5..8 => {
            let (piece, to) = (bytes[start..end].to_vec(), rng.random_range(0..=bytes.len()));
            bytes.splice(to..to, piece.repeat(rng.random_range(1..4)));
        }
        8..11 => drop(bytes.splice(start..end.min(start + 3), token)),
        _ => drop(bytes.splice(start..start, token)),
    }
}

fn read(bytes: &[u8], extension: &str, lean: bool) -> Result<Dataset> {
    let options = &ReadOptions::default();
    let plan = |head: &Sheet| recognise::streamable(head, options);
    let planner: Option<Planner> = lean.then_some(&plan);
    let input = Input::new(Box::new(Cursor::new(bytes.to_vec())), 0, None)?;
    let sheet = Reading { source: Source::default(), options, planner, sink: None }
        .read(input, extension)?;
    let records = Records::from_sheet(sheet, options)?;
    if !lean {
        let shown = duplicates(&records);
        assert!(shown.iter().flatten().all(|&row| shown[row as usize].is_none()));
    }
    records.into_dataset()
}

/// All that a caller can see of a data set.
fn outline(dataset: Result<Dataset>) -> Option<String> {
    let dataset = dataset.ok()?;
    let mut values = Vec::new();
    let numbers = dataset.table.numbers.iter().map(|numbers| &numbers.matrix);
    for matrix in numbers.chain(&dataset.table.vectors) {
        (0..matrix.rows() as u32)
            .for_each(|row| matrix.row(row).for_each(|at, it| values.push((at, it.to_bits()))));
    }
    Some(format!("{:?}", (dataset.table, dataset.labels, dataset.columns, values)))
}

fn check(bytes: &[u8], extension: &str) -> bool {
    let whole = outline(read(bytes, extension, false));
    match read(bytes, extension, true) {
        Err(error) if error.is::<NeedsText>() => {}
        lean => assert!(outline(lean) == whole, "streaming changed the result"),
    }
    whole.is_some()
}

fn fuzz(extension: &str, samples: &[&[u8]]) {
    let seconds = std::env::var("RAREFIND_FUZZ_SECONDS").map_or(0, |text| text.parse().unwrap());
    let deadline = Instant::now() + Duration::from_secs(seconds);
    let tokens: Vec<&str> = TOKENS.split('|').collect();
    assert!(samples.iter().all(|sample| check(sample, extension)), "a sample is not valid");
    let (mut tried, mut valid) = (0, 0);
    while tried < 300 || Instant::now() < deadline {
        let mut rng = Seed(1).named(extension).at(tried).rng();
        let mut bytes = samples.choose(&mut rng).unwrap().to_vec();
        (0..1 << rng.random_range(0..4)).for_each(|_| mutate(&mut bytes, &mut rng, &tokens));
        let outcome = catch_unwind(|| check(&bytes, extension));
        valid += u64::from(
            outcome.unwrap_or_else(|_| panic!("input {tried}: b\"{}\"", bytes.escape_ascii())),
        );
        tried += 1;
    }
    println!("{extension}: {tried} inputs, of which {valid} were valid");
}

/// Enough rows for their numbers to be streamed.
fn long(head: &str, row: impl Fn(usize) -> String) -> String {
    head.to_owned() + &(0..HEAD + 200).map(row).collect::<String>()
}

#[test]
fn delimited() {
    let numbers = long("a,b,site,label\n", |n| {
        format!("{}.5,{},\"s\n{}\",{}\n", n % 7, 1_700_000_000 + n * n, n % 3, n % 2)
    });
    let plain =
        long("a;site;b;label\n", |n| format!("{}.5;s{};-{};{}\n", n % 7, n % 3, n % 5, n % 2));
    let samples = [
        "Title\n\nid;a;seen;size;faulty\r\n007;1,5;03.02.2026;3 kg;no\r\n008;;17.02.2026;4 kg;YES\r\nTotal;1,5;;;\n",
        "title,abstract,authors,year,doi,included\n\"A \"\"b\"\"\nc\",5\" d,\"Roe, A.\",2020,10.1/a,1\nA b c,,Roe A,2020,,0\n",
        "when\tv\tfeatures\tclass\n31 Jan 2024 6:00 PM\t[1,2]\t1:2\tb\n2024-02-01T00:00:00+01:00\t[3,4]\t3:1\tm\n",
        &numbers,
        &plain,
    ];
    fuzz("csv", &samples.map(str::as_bytes));
}

#[test]
fn libsvm() {
    let dense = long("", |n| format!("{} 1:{n} 2:0.5 {}:-1e-3\n", n % 2, 3 + n / 300));
    let ones = |n| (1..12).map(move |at| format!(" {}:1", 50 * at + n));
    let bits: String = (0..30).map(|n| format!("1{}\n", String::from_iter(ones(n)))).collect();
    let samples = [
        "# note\n+1 3:2.5\t11:-5 # more\n-1 qid:3 0:1 7:0\n1\n 9:1 2:4\n",
        "1 1:1 2:2\n2 1:3 2:4\n",
        &dense,
        &bits,
    ];
    fuzz("libsvm", &samples.map(str::as_bytes));
}

#[test]
fn tagged() {
    let samples = [
        "1.\nTY  - JOUR\nT1  - Owls\nN2  - Heard\nat dusk.\nAU  - Roe, A.\nKW  - a\nb\nY1  - 2019//\nN1  - ASReview_relevant\nER  -\n\nlink\nTY  - JOUR\nTI  - Owls\nDO  - 10.1/a\nN1  - rarefind: n = 2\nER  - \n",
        "PMID- 1\nDP  - 2018 Apr\nTI  - Owls\n      at dusk\nLID - 10.1/a [doi]\nFAU - Roe, Ann\nPMC - PMC1\n\nPMID- 2\nAB  - Bats\n",
        "FN Export\nVR 1.0\nPT J\nAU Roe, A\n   Doe, B\nTI Owls\n   at dusk\nPY 2004\nER\n\nPT J\nTI Bats\nER\nEF\n",
        "%0 Journal Article\n%T Owls\n%A Roe, A.\n%D 2018\n\n%0 Book\n%X Bats\n",
        "Record #1 of 2\nID: CN-1\nTI: Owls\nYR: 2019\n\nRecord #2 of 2\nID: CN-2\nAB: Bats\nfly\n",
    ];
    fuzz("txt", &samples.map(str::as_bytes));
}

#[test]
fn bibtex() {
    let sample = "% note\n@string{n = \"Owl\"}\n@article{a,\n author = {M{\\\"u}ller, A. and {A and B}},\n\
        title = {$\\alpha$ \\odd{x} -- {DNA}},\n journal = n # { Notes}, year = 2019,\n}\n@book(b, title = \"Bats\")\n";
    fuzz("bib", &[sample.as_bytes()]);
}

#[test]
fn xml() {
    let samples = [
        "<xml><records><record><titles><title><style>A &amp; &#233;</style></title></titles><notes>a</notes></record></records></xml>",
        "<?xml version=\"1.0\"?><PubmedArticleSet><PubmedArticle><MedlineCitation><Article><Abstract><AbstractText Label=\"A\">b</AbstractText></Abstract></Article></MedlineCitation></PubmedArticle></PubmedArticleSet>",
    ];
    fuzz("xml", &samples.map(str::as_bytes));
}

#[test]
fn csl_json() {
    let sample = r#"[{"id":1,"type":"book","title":"Owls","author":[{"family":"Roe"}],"issued":{"date-parts":[[2019]]}}]"#;
    fuzz("json", &[sample.as_bytes()]);
}

#[test]
fn arff() {
    let sample = "% note\n@RELATION r\n@attribute 'a b' real\n@attribute s string\n@attribute c {no,'yes'}\n@data\n1,'x, \\'y',no\n?,z,yes,{2}\n{0 3, 2 yes}\n";
    fuzz("arff", &[sample.as_bytes()]);
}

#[test]
fn json_lines() {
    let sample = "{\"id\":9007199254740993,\"t\":\"a\\u00e9\\\"\",\"o\":{\"x\":NaN},\"v\":[1,2],\"label\":true}\n{\"k\":[\"a\",\"b\"],\"o\":{\"x\":1.5},\"label\":null}\n";
    let vectors = long("", |n| format!("{{\"x\":{},\"v\":[{n},0.5]}}\n", n % 9));
    fuzz("jsonl", &[sample, sample, sample, &vectors].map(str::as_bytes));
}

#[test]
fn npy() {
    let encoded = |columns, values: &[f32]| {
        let mut bytes = Vec::new();
        encode_vectors(&Matrix::dense(6 / columns, columns, values.to_vec()), &mut bytes).unwrap();
        // Spare bytes keep the array whole when a mutation shortens the header.
        [bytes, vec![0; 64]].concat()
    };
    let (reals, bits) = ([0.5, 1.0, -2.0, 3.0, 4.0, 5.0], [0.0, 1.0, 1.0, 0.0, 0.0, 1.0]);
    let header = "{'descr': '|u1', 'fortran_order': False, 'shape': (2, 8), }";
    let powers = [16, 32, 64, 128].repeat(20);
    let packed = [b"\x93NUMPY\x01\0v\0", format!("{header:117}\n").as_bytes(), &powers].concat();
    fuzz("npy", &[&encoded(3, &reals), &encoded(2, &bits), &encoded(1, &bits), &packed]);
}
