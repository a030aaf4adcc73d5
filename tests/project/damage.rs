//! Files that are cut short or have flipped bits, and their rescue.

use crate::format::VERSION_1;
use crate::setup::screen;
use crate::support::{Desk, abstracts, items, rows, value};
use rarefind::formats::encode_vectors;
use rarefind::project::{Choice, Project};
use rarefind::{Matrix, Seed};
use serde_json::{Value, json};
use std::fs::{self, File};

const PAGE: usize = 8192;
const RECORDS: u32 = 60;

/// A project with records, vectors, decisions, a long note and an undo; and its bytes.
fn screened() -> (Desk, Vec<u8>) {
    let desk = Desk::empty();
    desk.write("pool.csv", abstracts(0..RECORDS, |row| (row < 2).then_some(row == 0)));
    let values = (0..RECORDS).flat_map(|row| (0..40).map(move |at| value(row, at) as f32));
    let vectors = Matrix::dense(RECORDS as usize, 40, values.collect());
    encode_vectors(&vectors, &mut File::create(desk.path("pool.npy")).unwrap()).unwrap();
    desk.run("init p pool.csv --vectors pool.npy --strategy greedy");
    for _ in 0..4 {
        screen(&mut desk.open(), "ann", 5);
    }
    desk.run(&format!("label p 57 --note {} --tags long", "abc".repeat(3000)));
    for line in ["label p 58 skip --request r", "label p 59 skip", "undo p"] {
        desk.run(line);
    }
    let bytes = fs::read(desk.path("p")).unwrap();
    (desk, bytes)
}

fn find(bytes: &[u8], sought: &[u8]) -> usize {
    bytes.windows(sought.len()).rposition(|window| window == sought).unwrap()
}

fn flipped(bytes: &[u8], place: usize, bit: u64) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes[place] ^= 1 << bit;
    bytes
}

/// The cells that a project exports, but for the model's.
fn exported(desk: &Desk, project: &str) -> Vec<Vec<String>> {
    desk.run(&format!("export {project} {project}.csv"));
    let names = ["title", "abstract", "decision", "reviewer", "decided_at", "note", "tags"];
    let columns = names.map(|name| desk.column(&format!("{project}.csv"), name));
    fs::remove_file(desk.path(&format!("{project}.csv"))).unwrap();
    (0..columns[0].len()).map(|row| columns.iter().map(|it| it[row].clone()).collect()).collect()
}

fn rescue(desk: &Desk, options: &str) -> Value {
    drop(fs::remove_file(desk.path("new")));
    desk.json(&format!("rescue p new {options}"))
}

#[track_caller]
fn assert_rescued(desk: &Desk, sound: &[Vec<String>]) {
    let rescued = exported(desk, "new");
    assert_eq!(rescued.len(), sound.len());
    for (row, (rescued, sound)) in rescued.iter().zip(sound).enumerate() {
        assert_eq!(rescued, sound, "row {row}");
    }
}

#[test]
fn a_flipped_bit_is_refused_before_any_write_or_changes_nothing() {
    let (desk, whole) = screened();
    let table = |project: &mut Project| {
        fs::remove_file(desk.path("p-cache")).unwrap_or_default();
        project.export(&desk.path("out.csv")).unwrap();
        desk.read("out.csv")
    };
    let (sound, mut refused) = (table(&mut desk.open()), 0);
    // Most of a small file is free space, so the bits are drawn from what is not, and its headers.
    let used: Vec<usize> = (0..whole.len()).filter(|&at| whole[at] != 0).collect();
    let drawn = (0..150).map(|draw| used[Seed(draw).at(0).0 as usize % used.len()]);
    let headers = (0..whole.len()).filter(|at| at % PAGE == 4 || at % PAGE == 9);
    for place in drawn.chain(headers).chain([17, 31, 35, 47, 59, 63, 71]) {
        let bytes = flipped(&whole, place, Seed(place as u64).at(1).0 % 8);
        desk.write("p", &bytes);
        if let Ok(mut project) = Project::open(&desk.path("p")) {
            assert!(table(&mut project) == sound, "byte {place}");
        } else {
            desk.refuses("label p 3 yes", 1, &["rarefind"]);
            assert!(fs::read(desk.path("p")).unwrap() == bytes, "byte {place}");
            let rescued = rescue(&desk, "");
            assert!(rescued["decisions"].as_u64().unwrap() >= 22, "byte {place}: {rescued}");
            refused += 1;
        }
    }
    assert!(refused > 100, "{refused}");
}

#[test]
fn damage_to_an_open_project_stops_its_next_write() {
    let (desk, whole) = screened();
    let places =
        [&b"zinc shortened"[..], b"\"choice\":\"no\"", b"NUMPY"].map(|it| find(&whole, it) + 11);
    let cut =
        [1, 100, PAGE, whole.len() / 2, whole.len()].map(|by| whole[..whole.len() - by].to_vec());
    for bytes in places.map(|place| flipped(&whole, place, 0)).into_iter().chain(cut) {
        desk.write("p", &whole);
        let mut project = desk.open();
        desk.write("p", &bytes);
        let said = format!("{:#}", project.label("me", 3, Choice::Yes).unwrap_err());
        assert!(said.contains("damaged") && said.contains("rarefind rescue"), "{said}");
        for line in ["label p 3 yes", "status p", "export p out.csv"] {
            desk.refuses(line, 1, &["damaged", "rarefind rescue"]);
        }
        assert!(fs::read(desk.path("p")).unwrap() == bytes);
    }
}

/// Its stamp spares such a file the whole check, unless something wrote it or a read found damage.
#[test]
fn a_large_project_is_guarded_too() {
    let desk = Desk::empty();
    let lines = (0..40).map(|row| format!("Title {row},about {row} {}\n", "words ".repeat(6000)));
    desk.write("pool.csv", "title,abstract\n".to_owned() + &lines.collect::<String>());
    desk.run("init p pool.csv --strategy random --keep-duplicates");
    desk.run("label p 1 yes");
    let whole = fs::read(desk.path("p")).unwrap();
    let bytes = flipped(&whole, find(&whole, b"about 20 "), 0);
    desk.write("p", &bytes);
    desk.refuses("label p 2 no", 1, &["row 20", "damaged"]);

    desk.write("p", &whole);
    desk.run("status p");
    let modified = desk.path("p").metadata().unwrap().modified().unwrap();
    desk.write("p", &bytes);
    File::options().write(true).open(desk.path("p")).unwrap().set_modified(modified).unwrap();
    desk.refuses("export p out.csv", 1, &["row 20", "damaged"]);
    desk.refuses("label p 2 no", 1, &["row 20", "damaged"]);
}

#[test]
fn a_rescue_loses_nothing_where_only_the_way_to_the_rows_is_damaged() {
    let (desk, whole) = screened();
    let sound = exported(&desk, "p");
    let mut bytes = whole.clone();
    bytes[..PAGE].fill(0);
    for page in bytes.chunks_mut(PAGE).filter(|page| matches!(page[0], 5 | 13)) {
        page[..12].fill(0xff);
    }
    desk.write("p", &bytes);
    desk.refuses("status p", 1, &["rarefind rescue"]);
    assert!(desk.run("rescue p new").contains("Nothing was lost."));
    assert_rescued(&desk, &sound);
    assert_eq!(desk.json("label new 58 no --request r")["repeated"], true);
    assert!(fs::read(desk.path("p")).unwrap() == bytes);
    desk.refuses("rescue p new", 1, &["already exists"]);
    desk.refuses("rescue pool.csv other", 1, &["nothing can be rescued"]);
}

#[test]
fn a_rescue_names_the_lost_decision_and_keeps_the_rest() {
    let (desk, _) = screened();
    let sound = exported(&desk, "p");
    desk.run("label p 58 yes");
    desk.run("set p --criteria zinc");
    let whole = fs::read(desk.path("p")).unwrap();
    desk.write("p", flipped(&whole, find(&whole, b"\"row\":58,\"choice\":\"yes\"") + 20, 1));
    let rescued = rescue(&desk, "");
    let [lost] = items(&rescued["lost_entries"]) else { panic!("{rescued}") };
    assert_eq!((&lost["first"], rows(&lost["rows"])), (&lost["last"], vec![58]));
    assert_eq!(desk.json("set new")["criteria"], "zinc");
    assert_rescued(&desk, &sound);
    assert!(desk.run("rescue p again").contains("apparently on row 58"));
}

#[test]
fn a_rescue_brings_no_revoked_link_back() {
    let desk = Desk::with_project("");
    desk.run("invite p Ann");
    assert_eq!(rescue(&desk, "")["revoked"], json!([]));
    desk.run("invite p Ann --revoke");
    let whole = fs::read(desk.path("p")).unwrap();
    desk.write("p", flipped(&whole, find(&whole, b"revoke"), 0));
    assert_eq!(rescue(&desk, "")["revoked"], json!(["Ann"]));
    assert_eq!(desk.json("reviewers new")[0]["invited"], false);
}

#[test]
fn a_decision_outlives_its_offer_and_the_columns_have_a_spare() {
    let (desk, whole) = screened();
    let sound = exported(&desk, "p");
    let mut bytes = whole.clone();
    for kind in ["offer", "import", "settings"] {
        bytes[find(&whole, format!("{{\"event\":\"{kind}\"").as_bytes())] = b' ';
    }
    desk.write("p", bytes);
    assert_eq!(items(&rescue(&desk, "")["lost_entries"]).len(), 1);
    assert_rescued(&desk, &sound);
    assert_eq!(items(&desk.json("next new -n 3")).len(), 3);
}

#[test]
fn a_rescue_of_a_file_cut_short_says_how_much_of_the_log_is_gone() {
    let (desk, whole) = screened();
    screen(&mut desk.open(), "bob", 30);
    let longer = fs::read(desk.path("p")).unwrap();
    let (all, sound) = (rescue(&desk, ""), exported(&desk, "p"));
    desk.write("p", &longer[..longer.len() - 3000]);
    assert!(longer.len() > whole.len());
    let rescued = rescue(&desk, "");
    assert!(!items(&rescued["lost_entries"]).is_empty() && rescued["end_is_known"] == true);
    let kept = exported(&desk, "new");
    assert!(kept.iter().zip(&sound).all(|(kept, sound)| kept == sound || kept[2].is_empty()));
    assert!(
        (23..=all["decisions"].as_u64().unwrap()).contains(&rescued["decisions"].as_u64().unwrap())
    );
}

#[test]
fn lost_records_and_vectors_keep_their_decisions_and_can_come_from_another_project() {
    let (desk, whole) = screened();
    let (sound, scores) = (exported(&desk, "p"), desk.open().scores().unwrap());
    let bytes = flipped(&whole, find(&whole, sound[58][1].as_bytes()), 0);
    desk.write("p", flipped(&bytes, find(&whole, b"NUMPY") + 200, 0));
    let rescued = rescue(&desk, "");
    assert_eq!((&rescued["lost_records"], &rescued["lost_entries"]), (&json!([58]), &json!([])));
    assert_eq!(rows(&rescued["lost_vectors"]), Vec::from_iter(0..RECORDS));
    assert_eq!(exported(&desk, "new")[58][..3], ["", "", "skip"]);

    desk.run("init twin pool.csv --vectors pool.npy");
    assert_eq!(rescue(&desk, "--records-from twin")["lost_records"], json!([]));
    assert_rescued(&desk, &sound);
    assert_eq!(Project::open(&desk.path("new")).unwrap().scores().unwrap(), scores);
    desk.write("pool.csv", abstracts(1..RECORDS + 1, |_| None));
    desk.run("init stranger pool.csv");
    desk.refuses("rescue p other --records-from stranger", 1, &["other records"]);
}

#[test]
fn a_project_of_format_1_is_rescued_too() {
    let desk = Desk::empty();
    desk.write("p", VERSION_1);
    let sound = exported(&desk, "p");
    // The first release could log an answer to an offer that a restored backup did not have.
    let mut bytes = VERSION_1.to_vec();
    let answers = (0..bytes.len() - 9).filter(|&at| VERSION_1[at..].starts_with(b"\"offer\":"));
    let mut answers = answers.filter(|&at| VERSION_1[at + 9].is_ascii_digit());
    let answer = answers.rfind(|&at| VERSION_1[at + 10..].starts_with(b",\"strategy"));
    bytes[answer.unwrap() + 8] = b'9';
    desk.write("p", bytes);
    desk.refuses("status p", 1, &["is not an offer", "rarefind rescue"]);
    assert_eq!(rescue(&desk, "")["lost_entries"], json!([]));
    assert_rescued(&desk, &sound);
}
