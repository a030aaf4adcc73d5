//! Writing records, and reading them back.

use super::*;
use crate::{ExtraColumn, Role, write_records, write_rows};
use calamine::{Data, Reader};

const FRAGILE: &str = "id,title,abstract,balance\n\
    00017,=2+2,\"@work, \"\"often\"\"\",-12.5\n\
    9007199254740993,+ve controls,<b>Łódź</b> & co,3\n\
    1E5,NA,null,0.25\n";

fn extra(name: &str, cells: &[&str]) -> ExtraColumn {
    ExtraColumn { name: name.to_owned(), cells: cells.iter().collect() }
}

fn round_trip(records: &Records, extension: &str, extra: &[ExtraColumn]) -> Records {
    let folder = Folder::new();
    let path = folder.path(&format!("out.{extension}"));
    write_records(&path, records, extra).unwrap();
    read_records(&[path], &ReadOptions::default()).unwrap()
}

#[test]
fn every_format_keeps_every_character_and_label() {
    let read = records("t.csv", FRAGILE);
    for extension in ["csv", "tsv", "xlsx", "parquet", "ris", "bib"] {
        let back = round_trip(&read, extension, &[extra("label", &["1", "", "0"])]);
        for name in ["id", "title", "abstract", "balance"] {
            assert_eq!(column(&back, name), column(&read, name), "{extension}");
        }
        assert_eq!(back.labels(), [YES, None, NO], "{extension}");
    }
}

#[test]
fn no_cell_becomes_a_formula_and_numbers_stay_numbers() {
    let (folder, read) = (Folder::new(), records("t.csv", FRAGILE));
    write_rows(&folder.path("out.csv"), &read, &[0], &[extra("=x", &["-1"])]).unwrap();
    assert_eq!(
        std::fs::read_to_string(folder.path("out.csv")).unwrap(),
        "id,title,abstract,balance,'=x\n00017,'=2+2,\"'@work, \"\"often\"\"\",-12.5,-1\n"
    );
    write_records(&folder.path("out.xlsx"), &read, &[]).unwrap();
    let mut workbook: calamine::Xlsx<_> = calamine::open_workbook(folder.path("out.xlsx")).unwrap();
    assert!(workbook.worksheet_formula("Sheet1").unwrap().is_empty());
    let sheet = workbook.worksheet_range("Sheet1").unwrap();
    assert_eq!(
        (&sheet[(1, 1)], &sheet[(1, 3)]),
        (&Data::String("=2+2".into()), &Data::Float(-12.5))
    );
    assert_eq!(sheet[(3, 0)], Data::String("1E5".into()));
}

#[test]
fn an_extra_column_replaces_only_what_it_repeats() {
    let read = records("t.csv", "x,Label,score\n1,yes,7\n2,,8\n");
    let results = |label| {
        [
            extra("label", &[label, "0"]),
            extra("score", &["0.5", ""]),
            extra("rank", &["1", ""]),
            extra("duplicate_of", &["", ""]),
        ]
    };
    let kept = round_trip(&read, "csv", &results("1")).dataset().unwrap();
    assert_eq!(
        kinds(&kept),
        "x:number score_input:number -label:label -score:number -rank:number -duplicate_of:category"
    );
    let changed = round_trip(&read, "csv", &results("0"));
    assert_eq!(
        (column(&changed, "Label_input"), changed.labels()),
        (vec!["yes", ""], vec![NO, NO])
    );
    assert!(!changed.columns()[1].learnt);
}

#[test]
fn ris_gets_its_own_tags_back() {
    let fields = "TY  - BOOK\nTI  - Owls\nAU  - Roe, A.\nAU  - Doe, B.\nPY  - 2019///\nUR  - a\nUR  - b\nZZ  - odd\nN1  - note\n";
    let (folder, read) =
        (Folder::new(), records("t.ris", format!("{fields}N1  - ASReview_relevant\nER  - \n")));
    write_records(&folder.path("out.ris"), &read, &[extra("label", &["1"])]).unwrap();
    let written = std::fs::read_to_string(folder.path("out.ris")).unwrap();
    let sorted = |text: &str| {
        let mut lines: Vec<String> = text.trim_end().lines().map(str::to_owned).collect();
        lines.sort();
        lines
    };
    assert_eq!(sorted(&written), sorted(&format!("{fields}N1  - ASReview_relevant\nER  -")));

    let forged = records("t.csv", "title,abstract\nA,\"b\nER  - \nTY  - JOUR\"\n");
    assert_eq!(round_trip(&forged, "ris", &[]).field(0, Role::Abstract), "b ER  - TY  - JOUR");
}

#[test]
fn a_database_s_table_becomes_a_whole_citation_in_ris() {
    let table = "Title,Authors,Source title,Journal,Page start,Page end\n\
        A,\"Roe AB, van Doe C.-D., Poe E Jr.\",Owl Notes,Owl N.,3,9\n\
        B,\"Roe, A. and Doe, Cy\",,Bat Notes,,\n\
        C,\"Roe, A. B.\",,,,\n\
        D,\"Office of Owls, Bats and Moths\",,,,\n";
    let back = round_trip(&records("t.csv", table), "ris", &[]);
    assert_eq!(
        column(&back, "authors"),
        [
            "Roe, A. B.; van Doe, C.-D.; Poe, E., Jr.",
            "Roe, A.; Doe, Cy",
            "Roe, A. B.",
            "Office of Owls, Bats and Moths"
        ]
    );
    let folder = Folder::new();
    write_rows(&folder.path("out.ris"), &records("t.csv", table), &[0], &[]).unwrap();
    let written = std::fs::read_to_string(folder.path("out.ris")).unwrap();
    let cited =
        "T2  - Owl N.\r\nSP  - 3\r\nEP  - 9\r\nN1  - rarefind: Source title = Owl Notes\r\n";
    assert!(written.contains(cited), "{written}");
}

#[test]
fn a_workbook_gets_dates_and_truth_values_where_nothing_is_lost() {
    let table = "filed,urgent,x\n2024-01-31,true,1\n2024-01-31 18:00:01,false,2\n\
        1900-03-01,true,3\n1900-02-28,TRUE,4\n2024-01-31T18:00:00+01:00,,5\n31 Jan 2024,false,6\n";
    let (folder, read) = (Folder::new(), records("t.csv", table));
    let back = round_trip(&read, "xlsx", &[]);
    for name in ["filed", "urgent"] {
        assert_eq!(column(&back, name), column(&read, name));
    }
    write_records(&folder.path("out.xlsx"), &read, &[]).unwrap();
    let mut workbook: calamine::Xlsx<_> = calamine::open_workbook(folder.path("out.xlsx")).unwrap();
    let sheet = workbook.worksheet_range("Sheet1").unwrap();
    let is_date = |row: usize| matches!(sheet[(row, 0)], Data::DateTime(_));
    assert_eq!([1, 2, 3, 4, 5, 6].map(is_date), [true, true, true, false, false, false]);
    assert_eq!(sheet[(1, 1)], Data::Bool(true));
}

#[test]
fn a_workbook_s_times_and_durations_stay_what_they_are() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let sheet = workbook.add_worksheet().write_row(0, 0, ["opens", "took", "seen"]).unwrap();
    let typed = [(0.3125, "h:mm"), (1.5, "[h]:mm"), (45_322.5 + 0.25 / 86_400.0, "d/m/yy h:mm")];
    for ((days, format), place) in typed.into_iter().zip(0..) {
        let format = rust_xlsxwriter::Format::new().set_num_format(format);
        sheet.write_with_format(1, place, days, &format).unwrap();
    }
    let (folder, read) = (Folder::new(), records("t.xlsx", workbook.save_to_buffer().unwrap()));
    assert_eq!(cells(&read), [["07:30:00", "1 days 12:00:00", "2024-01-31 12:00:00.25"]]);
    assert_eq!(cells(&round_trip(&read, "xlsx", &[])), cells(&read));
    write_records(&folder.path("out.xlsx"), &read, &[]).unwrap();
    let mut workbook: calamine::Xlsx<_> = calamine::open_workbook(folder.path("out.xlsx")).unwrap();
    let sheet = workbook.worksheet_range("Sheet1").unwrap();
    assert!((0..3).all(|place| matches!(sheet[(1, place)], Data::DateTime(_))));
}

#[test]
fn matrices_can_be_exported() {
    let libsvm = records("t.libsvm", "1 1:0.5 3:2\n-1\n");
    let mut bytes = Vec::new();
    crate::encode_vectors(&Matrix::dense(2, 2, vec![0.1, 2.0, -3.0, 4.0]), &mut bytes).unwrap();
    let npy = records("t.npy", bytes);
    for extension in ["csv", "xlsx", "parquet"] {
        let back = round_trip(&libsvm, extension, &[]).dataset().unwrap();
        assert_eq!(
            (numbers(&back).concat(), back.yes_or_no()),
            (vec![0.5, 0.0, 2.0, 0.0, 0.0, 0.0], vec![YES, NO])
        );
        let back = round_trip(&npy, extension, &[]).dataset().unwrap();
        assert_eq!(rows_of(&back.table.vectors[0]), [[0.1, 2.0], [-3.0, 4.0]]);
    }
}

#[test]
fn a_cell_too_long_for_excel_goes_on_in_the_next_column() {
    let long = "ab😀".repeat(10_000);
    let back = round_trip(&records("t.csv", format!("title,abstract\nA,{long}\n")), "xlsx", &[]);
    assert_eq!(
        [column(&back, "abstract")[0], column(&back, "abstract (part 2)")[0]].concat(),
        long
    );
}

#[test]
fn a_failed_export_leaves_the_old_file_alone() {
    let folder = Folder::new();
    let wide: Vec<String> = (0..17_000).map(|place| format!("c{place}")).collect();
    let read = records("t.csv", format!("{}\n{}1\n", wide.join(","), "1,".repeat(16_999)));
    let path = folder.file("out.xlsx", "old");
    assert!(write_records(&path, &read, &[]).is_err());
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
}

#[test]
fn no_result_is_learnt_from_after_any_number_of_exports() {
    let mut read = records("t.csv", "x\n1\n2\n");
    for round in ["1", "2", "3"] {
        let mut names = vec!["label".to_owned()];
        names.extend((0..12).map(|reviewer| format!("vote {reviewer}")));
        names.extend(["score", "rank", "duplicate_of"].map(str::to_owned));
        let cells = |name: &str| if name == "label" { ["1", "0"] } else { [round, "0"] };
        let results: Vec<_> = names.iter().map(|name| extra(name, &cells(name))).collect();
        read = round_trip(&read, "csv", &results);
        assert!(read.columns().iter().filter(|it| it.learnt).map(|it| &it.name).eq(["x"]));
    }
}
