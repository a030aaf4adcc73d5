//! Which records are grouped as one publication, and which are left in doubt.

use super::{lines, records};
use crate::{Difference, DoubtfulPair, Duplicates, duplicates, find_duplicates};
use rarefind_core::Seed;

fn groups(rows: &str) -> Vec<Option<u32>> {
    duplicates(&records("t.csv", format!("title;authors;year;doi;abstract\n{rows}")))
}

#[test]
fn groups_one_work_and_shows_its_abstract() {
    let found = groups(
        "NESTING OF BARN OWLS IN CHURCHES.;Roe A;2020;https://doi.org/10.5555/OWL.1;\n\
         Nesting of <i>barn owls</i> in churches;Roe, Ann;2020;;Nests were counted.\n\
         [Schleiereulen in Kirchen];;2021;doi:10.5555/owl.1;\n\
         Nestign of barn owls in churches;A. Roe;2020;;\n\
         Mesting of barn owls in churches;Roe, A.;2020/03;;Nests were counted.\n",
    );
    assert_eq!(found, [Some(1), None, Some(1), Some(1), Some(1)]);
}

#[test]
fn keeps_different_works_apart() {
    let found = groups(
        "Moths of the northern fens: Part I;Roe, A.;2015;;\n\
         Moths of the northern fens: Part II;Roe, A.;2015;;\n\
         Moths of the northern fens: Part II;Roe, A.;2016;;\n\
         Moths of the northern fens: Part II;Roe, B.;2015;;\n\
         Blood pressure in male rats;Doe, C.;2011;;\n\
         Blood pressure in female rats;Doe, C.;2011;;\n\
         高血压患者的睡眠质量调查;王;2017;;\n\
         低血压患者的睡眠质量调查;王;2017;;\n\
         Сон у детей;;2017;;\n;;2017;;\n;;2017;;\n\
         Editorial;Poe, D.;2011;;\nEditorial;Poe, D.;2011;;\n\
         Tides in small harbours;Loe, E.;2001;10.1/a;\n\
         Tides in small harbours;Loe, E.;2001;10.1/b;\n\
         A poster on newts;Moe, F.;2003;10.1/supplement;\n\
         A poster on toads;Noe, G.;2003;10.1/supplement;\n\
         Another, on frogs;Noe, G.;2003;10.1/supplement;\n\
         Eels: Part I;Coe, H.;2004;10.1/c;\nEels: Part II;Coe, H.;2004;10.1/c;\n\
         Screening prisoners for HBV;Soe, I.;2005;;\nScreening prisoners for HCV;Soe, I.;2005;;\n\
         Typical antipsychotics in the old;Toe, J.;2006;;\n\
         Atypical antipsychotics in the old;Toe, J.;2006;;\n\
         Microvascular harm in diabetes;Voe, K.;2007;;\nMacrovascular harm in diabetes;Voe, K.;2007;;\n",
    );
    assert_eq!(found, [None; 26]);
    let bridged = groups(
        "A long report on the silting of small harbours;Roe, A.;2001;;\n\
         A long report on the silting of small harbours;Roe, A.;;;\n\
         A long report on the silting of small harbours;Roe, A.;2005;;\n",
    );
    assert_eq!(bridged, [None, Some(0), None]);
}

#[test]
fn finds_each_copy_among_many_that_start_alike() {
    let title = |n: usize| {
        let word = |at| {
            (0..7).map(move |letter| {
                (b'a' + (Seed(n as u64).at(at).at(letter).unit() * 26.0) as u8) as char
            })
        };
        format!(
            "The effect of {} on {} in adults",
            String::from_iter(word(0)),
            String::from_iter(word(1))
        )
    };
    let copy = |n: usize| match n % 3 {
        0 => title(n).to_uppercase(),
        1 => title(n).replace("effect", "effcet"),
        _ => title(n).replace("adults", "adult"),
    };
    let found = groups(&lines("", 2000, |n| {
        format!("{};Roe A;2020;;", if n < 1000 { title(n) } else { copy(n - 1000) })
    }));
    assert!(found.into_iter().eq((0..2000_u32).map(|row| row.checked_sub(1000))));
}

const TITLE: &str = "Moss growth on slate roofs in wet valleys of the northern uplands";

/// `T` at the start of a title stands for [`TITLE`].
fn cited(rows: &[&str]) -> Duplicates {
    let heading = "title|authors|year|journal|volume|issue|pages|doi|abstract";
    let rows =
        rows.iter().map(|row| row.replacen("T|", &format!("{TITLE}|"), 1).replace("T~", TITLE));
    let text: Vec<String> = [heading.to_owned()].into_iter().chain(rows).collect();
    find_duplicates(&records("t.tsv", text.join("\n").replace('|', "\t")))
}

const PAPER: &str = "T|Hart, A.; Lund, B.|2019|Journal of Roof Ecology|12|3|527-532|10.5555/m.1|";
const POSTER: &str = "T|Hart, A.; Lund, B.|2019|Journal of Roof Ecology|12|Suppl 1|S59||";

#[test]
fn knows_a_paper_as_each_database_cites_it() {
    for copy in [
        "T~. [Review] [31 refs]|Hart A, Lund B|2019|J Roof Ecol|12|3|527-32||",
        "T~.[Erratum appears in J Roof Ecol. 2020;13(1):9 Note: [added]]|Hart A|2019|||||| ",
        "[T~]. [German]|Hart A|2019|Zeitschrift für Dachökologie|12|3|||",
        "T~. <ORIGINAL> MOOS AUF DAECHERN|Hart A|2019||||||",
        "T~ (Structured abstract)|A. Hart and B. Lund|2019|JRE|||||",
        "[Moos auf Schieferdächern]|Hart A|2019|Dachökologie|12||527-532||",
        "Moss growth on slate roofs|Hart A|2019|J Roof Ecol|12||527||",
        "T~: a survey|Hart A|2019|J Roof Ecol|12|3|528-532||",
        "T|The Moss Study Group|2019|J Roof Ecol|12|3|527-532||",
        "T|Lund B, Hart A|2020|J Roof Ecol|12|3|527-532||",
        "T|Hart A|2019|J Roof Ecol|21|3|527-532||",
        "T|Hart A|2019|J Roof Ecol|12|3|1-6||",
        "T|Hart A|2018|J Roof Ecol|||1-6|https://doi.org/10.5555%2FM.1|",
        "The moss growth on slate-roofs in wet vallys of northern uplands|Hart A|2019||||||",
    ] {
        assert_eq!(cited(&[PAPER, copy]).duplicate_of, [None, Some(0)], "{copy}");
        assert_eq!(cited(&[copy, PAPER]).duplicate_of, [None, Some(0)], "{copy}");
    }
}

#[test]
fn never_hides_another_work_by_the_same_authors() {
    for (one, other) in [
        (PAPER, POSTER),
        (PAPER, "T|Hart A|2019|Meeting Abstracts|32||S59||"),
        (PAPER, "T|Hart A|2019|Journal of Roof Ecology. Conference: 9th Roof Days|||||"),
        (PAPER, "T|Hart A|2019|bioRxiv|||||"),
        (PAPER, "T|Hart A|2019|J Roof Ecol|12|8|1107||"),
        (PAPER, "Erratum: T|Hart A|2019|J Roof Ecol|12||||"),
        (PAPER, "T~ (vol 12, pg 527, 2019)|Hart A|2019|J Roof Ecol|||||"),
        (PAPER, "T~ - Reply|Hart A|2019|J Roof Ecol|12||||"),
        (PAPER, "T|Reed C|2019|J Roof Ecol|12|3|533-534||"),
        (POSTER, "T|Reed C|2019|J Roof Ecol|12|Suppl 1|S59||"),
        (POSTER, "Lichen cover on dry stone walls|Hart A|2019|J Roof Ecol|12|Suppl 1|S59||"),
        (
            POSTER,
            "Moss growth on slate roofs in dry valleys of the northern uplands|Hart A|2019|J Roof Ecol|12||S59||",
        ),
        (
            "Salt and hypertension in the old|Hart A|2019|Salt|1||59||",
            "Salt and hypotension in the old|Hart A|2019|Salt|1||59||",
        ),
        (
            "The effect of sleep on appetite|Hart A|2019||||||",
            "The effect of appetite on sleep|Hart A|2019||||||",
        ),
        (
            "Interferon-α in young barn owls|Hart A|2019||||||",
            "Interferon-β in young barn owls|Hart A|2019||||||",
        ),
        (
            "Moss on the roofs of barns|Hart A|2019|Open Roofs|9||1-12||",
            "Newts in the ponds of farms|Hart A|2019|Open Roofs|9||1-12||",
        ),
        (
            "Remarks from the editor of this quarterly|Hart A|2020|Walls|24|1|5-6||",
            "Remarks from the editor of this quarterly|Hart A|2020|Walls|24|2|5-6||",
        ),
        (
            "Editorial|[No author name available]|2020|Roofs|||||[No abstract available]",
            "Editorial|[No author name available]|2020|Roofs|||||[No abstract available]",
        ),
        (
            "Moss on the roofs of barns|Hart A|2019|Roofs|9|Suppl||10.5555/all|",
            "Newts in the ponds of farms|Hart A|2019|Roofs|9|Suppl||10.5555/all|",
        ),
    ] {
        assert_eq!(cited(&[one, other]).duplicate_of, [None, None], "{other}");
    }
}

#[test]
fn a_database_s_notes_are_no_part_of_a_title() {
    let found = groups(
        "Newts in the ponds of farms;Author, A.;2019;;\n\
         Newts in the ponds of farms. [Review] [31 refs];Author, A.;2019;;\n\
         Newts in the ponds of farms (Structured abstract);Author, A.;2019;;\n\
         [Newts in the ponds of farms]. [German];Author, A.;2019;;\n",
    );
    assert_eq!(found, [None, Some(0), Some(0), Some(0)]);
}

#[test]
fn a_bare_record_does_not_bridge_two_works() {
    let bare = "T|Hart A|2019||||||";
    for rows in [[bare, PAPER, POSTER], [PAPER, bare, POSTER], [POSTER, PAPER, bare]] {
        assert_eq!(cited(&rows).duplicate_of.iter().flatten().count(), 1);
    }
    let parts = ["T~: in May|Hart A|2019|Roofs|1||9||", "T~: in July|Hart A|2019|Roofs|1||9||"];
    let found = cited(&[parts[0], "T|Hart A|2019|Roofs|1||9||", parts[1]]);
    assert_eq!(found.duplicate_of, [None, Some(0), None]);
}

#[test]
fn shows_an_abstract_rather_than_a_placeholder() {
    for placeholder in ["[No abstract available]", "Abstract not available.", "N/A", "None"] {
        let rows = [format!("{PAPER}{placeholder}"), format!("{PAPER}Tiles were scraped.")];
        assert_eq!(cited(&[&rows[0], &rows[1]]).duplicate_of, [Some(1), None], "{placeholder}");
    }
}

#[test]
fn lists_a_doubtful_pair_once_with_what_differs() {
    let early = "T|Hart A|2018|J Roof Ecol|||||";
    let found = cited(&[PAPER, early, PAPER, "T|Hart A|2017|Meeting Abstracts|32||S59||"]);
    assert_eq!(found.duplicate_of, [None, None, Some(0), None]);
    assert_eq!(
        found.doubtful[0],
        DoubtfulPair { rows: [0, 1], differences: vec![Difference::Year] }
    );
    assert!(found.doubtful[1..].iter().all(|pair| pair.rows == [1, 3]));
}

#[test]
fn an_issue_that_never_repeats_is_a_record_number() {
    let row = |n: usize| format!("{TITLE} {},Hart A,2019,Roofs,12,{n},", n / 2);
    let found = duplicates(&records(
        "t.csv",
        lines("title,author,year,journal,volume,number,pages\n", 200, row),
    ));
    assert!(found.into_iter().eq((0..200).map(|row| (row % 2 == 1).then(|| row - 1))));
}

#[test]
fn finds_each_copy_among_thousands_with_one_title() {
    let row = |n: usize| {
        let (volume, issue) = (n % 1500 / 12 + 1, n % 1500 % 12 + 1);
        format!("Editorial,Hart A,2019,Roofs,{volume},{issue},")
    };
    let read = records("t.csv", lines("title,author,year,journal,volume,issue,pages\n", 3000, row));
    let found = find_duplicates(&read);
    assert!(found.duplicate_of.into_iter().eq((0..3000_u32).map(|row| row.checked_sub(1500))));
    assert_eq!(found.doubtful, []);
}

#[test]
fn rows_that_differ_in_their_other_cells_are_never_merged() {
    let title = "Many failed payments from one card within an hour";
    for (headings, cells, is_list) in [
        ("author", "monitor", false),
        ("author,year", "monitor,2024", false),
        ("author,year,journal", "monitor,2024,Sales", true),
        ("abstract", "A card was refused again and again.", true),
    ] {
        let heading = format!("amount,title,{headings}\n");
        let read = records("t.csv", lines(&heading, 40, |n| format!("{n}.5,{title},{cells}")));
        assert_eq!(duplicates(&read), [None; 40], "{headings}");
        assert_eq!(read.schema().lists_publications(), is_list, "{headings}");
    }
    let read = records("t.csv", format!("title,authors,year\n{TITLE},Hart A,2019\n"));
    assert!(read.schema().lists_publications());
}
