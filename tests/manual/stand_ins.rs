//! Made-up records under the names that the manual and the configs use.

use crate::support::{
    Desk, abstracts, is_positive, pool, root, succeed, truth, value, with_class, with_score,
};
use rarefind::Matrix;
use rarefind::formats::encode_vectors;
use std::fs;
use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

/// Enough for the papers' samples of 100 positives and 1000 negatives.
const ROWS: u32 = 1200;

/// A format is told from a file's content, so those that end in `.gz` need no gzip.
static FILES: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
    let (text, table) = (abstracts(0..100, truth), pool(ROWS, truth));
    let (numbers, molecules) = (libsvm(20, number), libsvm(512, bit));
    let mut files = vec![
        ("labels.npy".to_owned(), npy(1, |row, _| label(row))),
        ("fingerprints.npy".to_owned(), npy(512, bit)),
        ("table.npy".to_owned(), npy(118, with_label_at(117))),
    ];
    let mut add = |names: &str, content: &str| {
        files.extend(names.split(' ').map(|name| (name.to_owned(), content.into())));
    };
    add("labelled.csv review.csv", &text);
    add("segment.csv.gz", &with_class(300));
    add("concrete.csv.gz", &with_score(300).replacen("score", "value", 1));
    add(
        "plots.csv compounds.csv",
        &pool(300, |_| None).replace(",label\n", "\n").replace(",\n", "\n"),
    );
    add("embase.ris", &citations(0..40, "TY  - JOUR\nTI  - TITLE\nAB  - TEXT\nER  -\n\n"));
    add("pubmed.nbib", &citations(30..70, "PMID- ROW\nTI  - TITLE\nAB  - TEXT\n\n"));
    add("scopus.csv", &format!("Title,Abstract\n{}", citations(60..100, "TITLE,TEXT\n")));
    add("spambase.libsvm.gz splice.libsvm.gz splice.t.libsvm.gz", &numbers);
    add("a1a cod-rna mushrooms ijcnn1", &numbers);
    add("spambase.data", &headless_csv(58, with_label_at(57)));

    let [all, reviews, screens] = ["", "stopping.toml", "auto/molecules.toml"]
        .map(|configs| data_files(&root().join("configs").join(configs)));
    for name in &all {
        let (folder, content) = match name {
            name if reviews.contains(name) => ("text", &text),
            name if screens.contains(name) => ("molecules", &molecules),
            name if name.ends_with(".csv.gz") => ("tabular", &table),
            _ => ("paper", &numbers),
        };
        add(&format!("data/{folder}/{name}"), content);
    }
    files.sort();
    files.dedup();
    files
});

/// A desk whose folder `work` has the configs, and every file that a block needs.
pub fn desk_for(block: &str) -> Desk {
    let desk = Desk::empty();
    FILES.iter().for_each(|(name, content)| desk.write(&format!("work/{name}"), content));
    std::os::unix::fs::symlink(root().join("configs"), desk.path("work/configs")).unwrap();
    if !block.contains("rarefind init") {
        desk.run("init work/review.rarefind work/review.csv");
    }
    if block.contains(".bz2") {
        succeed(Command::new("bzip2").arg(desk.path("work/ijcnn1")));
    }
    desk
}

/// The data files that a config names, or all the configs in a folder.
fn data_files(path: &Path) -> Vec<String> {
    if let Ok(entries) = path.read_dir() {
        return entries.flat_map(|entry| data_files(&entry.unwrap().path())).collect();
    }
    let config = fs::read_to_string(path).unwrap();
    let names = config.lines().filter_map(|line| line.strip_prefix("path = "));
    names.map(|name| name.replace('"', "")).collect()
}

fn label(row: u32) -> f32 {
    is_positive(row).into()
}

fn number(row: u32, column: u64) -> f32 {
    value(row, column) as f32
}

fn bit(row: u32, column: u64) -> f32 {
    (value(row, column) > 0.95).into()
}

fn with_label_at(place: u64) -> impl Fn(u32, u64) -> f32 {
    move |row, column| if column == place { label(row) } else { number(row, column) }
}

fn citations(rows: Range<u32>, form: &str) -> String {
    let fill = |(line, row): (&str, u32)| {
        let (title, text) = line.trim_end_matches(',').split_once(',').unwrap();
        form.replace("ROW", &row.to_string()).replace("TITLE", title).replace("TEXT", text)
    };
    abstracts(rows.clone(), |_| None).lines().skip(1).zip(rows).map(fill).collect()
}

fn headless_csv(columns: u64, cell: impl Fn(u32, u64) -> f32) -> String {
    let cells = |row| (0..columns).map(|column| cell(row, column).to_string()).collect::<Vec<_>>();
    (0..ROWS).map(|row| cells(row).join(",") + "\n").collect()
}

fn libsvm(columns: u64, cell: impl Fn(u32, u64) -> f32) -> String {
    let line = |row| {
        let pairs = (1..=columns).map(|at| (at, cell(row, at))).filter(|pair| pair.1 != 0.0);
        let pairs: String = pairs.map(|(at, value)| format!(" {at}:{value}")).collect();
        format!("{}{pairs}\n", if is_positive(row) { "+1" } else { "-1" })
    };
    (0..ROWS).map(line).collect()
}

fn npy(columns: u64, cell: impl Fn(u32, u64) -> f32) -> Vec<u8> {
    let values = (0..u64::from(ROWS) * columns).map(|at| cell((at / columns) as u32, at % columns));
    let (matrix, mut bytes) =
        (Matrix::dense(ROWS as usize, columns as usize, values.collect()), Vec::new());
    encode_vectors(&matrix, &mut bytes).unwrap();
    bytes
}
