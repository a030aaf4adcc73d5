//! No record is split, invented or swallowed.

use super::*;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rarefind_core::Seed;

#[test]
fn a_keyword_er_ends_no_record() {
    for end in ["ER  - ", "ER  -", "ER", "ER -"] {
        for keywords in ["ER\nPR", "PR\nER", "ER -\nER-\nER - positive", "CT - scan\nTY - cells"] {
            let record = format!("TY  - JOUR\nKW  - a\n{keywords}\nTI  - Owls\n{end}\n\nLink\n");
            let read = records("t.ris", record.repeat(2));
            let expected = format!("a; {}", keywords.replace('\n', "; "));
            assert_eq!(fields(&read, Role::Keywords), [&expected; 2], "{record}");
            assert_eq!(fields(&read, Role::Title), ["Owls"; 2], "{record}");
            assert!(read.notes().is_empty());
        }
    }
    let last = records("t.ris", "TY  - JOUR\nTI  - Owls\nKW  - a\nER\nER\n".repeat(2));
    assert_eq!(fields(&last, Role::Keywords), ["a; ER"; 2]);
    let endnote = records("t.enw", "%0 Book\n%K a\nER\n%T Owls\n");
    assert_eq!(fields(&endnote, Role::Keywords), ["a; ER"]);
}

#[test]
fn tags_between_records_stay_with_their_own() {
    for form in [
        "TY  - JOUR\nTI  - @\nER  -\nNL  - @\n\nLink: x\n\n2.\n",
        "TY  - JOUR\nTI  - @\nER  -\nNL  - @\n",
        "TY  - JOUR\nTI  - @\nER  -\n\nNL  - @\nDO  - 10.1/@\n\n",
        "TY  - JOUR\nTI  - @\nER  -\nNL  - @\nER  -\n",
        "NL  - @\nTY  - JOUR\nTI  - @\nER  -\n",
        "TI  - @\nNL  - @\nTY  - JOUR\nER  -\n\n",
        "TI  - @\nNL  - @\nER  -\n",
        "TY  - JOUR\nTI  - @\nNL  - @\nER  - ",
        "TY  - JOUR\nTI  - @\nNL  - @\n",
    ] {
        let read = records("t.ris", ["a", "b", "c"].map(|it| form.replace('@', it)).concat());
        assert_eq!(fields(&read, Role::Title), ["a", "b", "c"], "{form}");
        assert_eq!(column(&read, "RIS NL"), ["a", "b", "c"], "{form}");
    }
}

#[test]
fn a_repeated_tag_splits_no_record_and_spoils_no_field() {
    for form in [
        "TY  - JOUR\nTY  - JOUR\nTI  - T@\nTI  - T@\nDO  - 10.1/@\nDO  - 10.9/x\nER  -\n",
        "TY  - JOUR\nTI  - T@\nTY  - CONF\nDO  - 10.1/@\nER  -\nER  -\n\n",
        "PMID- @\nTI  - T@\nPMID- @\nLID - 10.1/@ [doi]\n\n",
        "OWN - ERIC\nTI  - T@\nOWN - ERIC\nAID - 10.1/@ [doi]\n\n",
        "PT J\nTI T@\nPT J\nDI 10.1/@\nER\n\n",
        "%0 Book\n%0 Book\n%T T@\n%R 10.1/@\n\n",
    ] {
        let read = records("t.txt", ["1", "2"].map(|it| form.replace('@', it)).concat());
        assert_eq!(fields(&read, Role::Title), ["T1", "T2"], "{form}");
        assert_eq!(fields(&read, Role::Doi), ["10.1/1", "10.1/2"], "{form}");
    }
}

#[test]
fn any_mix_of_habits_gives_each_record_its_own_fields() {
    for seed in 0..200 {
        let mut rng = Seed(seed).rng();
        let mut file = String::new();
        for n in 0..rng.random_range(1..6) {
            let mut pick = |options: &[&'static str]| *options.choose(&mut rng).unwrap();
            file += &[
                pick(&["", "\n", "\n7.\n", "\nProvider: x\n\n", "\u{feff}"]),
                "TY  - JOUR\n",
                pick(&["", "TY  - JOUR\n", "KW  - a\nER\n", "AB  - a\n\nER visits\n"]),
                &format!("TI  - {n}\n"),
                pick(&["", "KW  - a\nER\nPY  - 2020\n", "N1  - a\nb\n"]),
                &format!("DO  - 10.1/{n}\n"),
                pick(&["ER  - \n", "ER  -\nNL  - x\n", "ER\n", "ER  -\n\nLink: x\n"]),
            ]
            .concat();
        }
        let read = records("t.ris", &file);
        assert_eq!(read.len(), file.matches("TI  - ").count(), "{file}");
        for row in 0..read.len() {
            let found = [Role::Title, Role::Doi].map(|role| read.field(row, role));
            assert_eq!(found, [row.to_string(), format!("10.1/{row}")], "{file}");
        }
    }
}

#[test]
fn exports_of_two_formats_in_one_file_are_refused() {
    let (ris, medline) = ("TY  - JOUR\nTI  - a\nER  -\n\n", "PMID- 1\nTI  - b\n\n");
    assert_refused("t.txt", [ris, medline].concat(), &["line 5", "another format"]);
    assert_refused("t.txt", [medline, ris].concat(), &["line 4", "another format"]);
}

#[test]
fn an_open_quote_swallows_no_record() {
    let titles = ["\"Moss: a quote left open", "Lichen", "Boards of 6\"", "\"Ivy", "Ferns"];
    for (separator, end) in [("\t", ""), ("\t", "\t"), (",", ""), (";", "")] {
        for count in [5, 300] {
            let row = |n: usize| ["J", "Roe A", titles[n % 5], "2020"].join(separator) + end;
            let read =
                records("t.txt", lines(&"PT,AU,TI,PY\n".replace(',', separator), count, row));
            assert!(fields(&read, Role::Title).into_iter().eq((0..count).map(|n| titles[n % 5])));
        }
    }
    let last = records("t.tsv", "year\tdoi\ttitle\n1\ta\t\"Moss\n2\tb\t6\"\n3\tc\t\"x\ty\nz\"\n");
    assert_eq!(fields(&last, Role::Title), ["\"Moss", "6\"", "x\ty\nz"]);
}

#[test]
fn a_file_that_is_no_table_is_refused() {
    let prose = "Owls were counted at dusk, and again at dawn.\nFew were heard, though.\n";
    let molecule = "ethanol\n\n\n  1  0  0  0  0  0  0  0  0  0999 V2000\nM  END\n$$$$\n";
    for (name, content, cause) in [
        ("t.txt", prose, "no table"),
        ("t.txt", "Notes\n\nOwls were counted at dusk\nand again at dawn\n", "no table"),
        ("t.csv", "Counts of owls at dusk in the fens\nBats in old barns\n", "no table"),
        ("t.txt", "<1>\nUI  - 1\nAU  - Roe, A.\nTI  - Owls\nAB  - Heard\n", "no table"),
        ("t.txt", "RT Journal Article\nA1 Roe,A.\nT1 Owls\nYR 2019\nAB Heard\n", "no table"),
        ("t.fasta", ">one\nMKTAYIAK\n>two\nGLSDGEWQ\n", "no table"),
        ("t.xml", "<list>\n<item>Owls</item>\n<item>Bats</item>\n</list>\n", "no table"),
        ("t.sdf", molecule, "SDF"),
        ("t.smi", "CCO ethanol\nc1ccccc1 benzene\n", "SMILES"),
        ("t.csv", "CCO,1\nC[C@H](N)C(=O)O,0\nCCCl,1\n", "SMILES"),
    ] {
        assert_refused(name, content, &[cause]);
    }
    for (name, content) in [
        ("t.txt", "text\nOwls were counted at dusk, and at dawn.\nFew were heard.\n"),
        ("t.csv", "What did you like about the walk?\nThe owls at dusk\nAll the bats\n"),
        ("t.txt", "smiles\nCCO\nCCN\n"),
        ("t.txt", "depth\n1.5\n2.5\n"),
        ("t.data", "age, job\n39, State clerk\n50, Farmer\n"),
        ("t.txt", "<DATE>,<OPEN>\n20240131,1.5\n20240201,2.5\n"),
    ] {
        assert_eq!(records(name, content).len(), 2, "{content}");
    }
}
