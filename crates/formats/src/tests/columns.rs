//! The kinds of columns, and labels.

use super::*;

#[test]
fn recognises_each_kind() {
    let read = dataset(
        "t.csv",
        "Valves, week 3\nvalve;load;site;seen;remark;photo;OwnerId;stuck\n\
         004;1,5;East;03.02.2026;It rattles when the line is cold;a.png;7;false\n\
         005;;West;04.02.2026;Opened and shut with no trouble;b.JPG;7;TRUE\n\
         006;12,25;east.;17.02.2026;NA;c.png;8;\n\
         012;3;West;18.02.2026;The seal was changed last spring;d.png;9;False\n",
    );
    assert_eq!(
        kinds(&read),
        "-valve:identifier load:number site:category seen:date remark:text -photo:identifier \
         -OwnerId:identifier -stuck:label"
    );
    assert_eq!(read.yes_or_no(), [NO, YES, None, NO]);
    assert_eq!(
        format!("{:?}", numbers(&read)),
        "[[1.5, 20487.0], [NaN, 20488.0], [12.25, 20501.0], [3.0, 20502.0]]"
    );
    assert_eq!(*read.table.categories[0].levels, ["East", "West"]);
    assert_eq!(read.table.texts[0].cells.get(2), "NA");
    assert_eq!(read.columns[5].role, Some(crate::Role::Image));
}

#[test]
fn options_override_kinds() {
    let content = "id,grade,ok\n1,2,a\n2,3,b\n";
    let json =
        r#"{"kinds": {"ID": "number", "grade": "category"}, "label": "ok", "positive": "a"}"#;
    let read = dataset_with("t.csv", content, json).unwrap();
    assert_eq!(
        (kinds(&read).as_str(), read.yes_or_no()),
        ("id:number grade:category -ok:label", vec![YES, NO])
    );
    let misspelt = dataset_with("t.csv", content, r#"{"kinds": {"grde": "text"}}"#).unwrap_err();
    assert!(misspelt.to_string().contains("did you mean `grade`"));
}

#[test]
fn understands_the_usual_labels() {
    for (yes, no) in [
        ("1", "0"),
        ("+1", "-1"),
        ("1.0", "0.0"),
        ("YES", "no"),
        ("True", "FALSE"),
        ("Include", "exclude"),
        (" relevant", "Irrelevant"),
    ] {
        let read = dataset("t.csv", format!("label,x\n{yes},1\n{yes},2\n{no},3\n,4\n"));
        assert_eq!(read.yes_or_no(), [YES, YES, NO, None], "{yes}");
    }
    assert_eq!(dataset("t.csv", "title,included\na,1\nb,0\nc,-1\n").yes_or_no(), [YES, NO, None]);
    assert_refused("t.csv", "x,label\n1,yes\n2,no\n3,yse\n", &["line 4", "`yse`"]);
}

#[test]
fn several_classes_need_a_positive() {
    let content = "x,label\n1,3\n2,1\n3,2\n4,3.0\n";
    let read = dataset("t.csv", content);
    assert_eq!(read.yes_or_no(), [None; 4]);
    assert!(read.require_both_classes().unwrap_err().to_string().contains("--positive"));
    assert_eq!(
        dataset_with("t.csv", content, r#"{"positive": 3}"#).unwrap().yes_or_no(),
        [YES, NO, NO, YES]
    );
    assert!(dataset_with("t.csv", content, r#"{"positive": 7}"#).is_err());
    assert!(dataset("t.csv", "x,label\n1,1\n2,1\n").require_both_classes().is_err());
}

#[test]
fn takes_no_unrelated_field_for_the_label() {
    for (content, choices) in [
        ("title,abstract,open_access\na,b,yes\nc,d,no\ne,f,no\n", "`open_access`"),
        ("age,smoker,insured\n1,yes,no\n2,no,no\n3,no,yes\n", "`smoker`, `insured`"),
        ("age,sex\n1,f\n2,m\n3,f\n", "`sex`"),
        ("x,y\n1,0.5\n2,0.7\n3,0.9\n", "no column has two values"),
        ("title,doi,journal,Label\na,,,Roe99\nb,,,Doe04\nc,,,Doe04\n", "`Label`"),
    ] {
        let read = dataset("t.csv", content);
        let message = read.require_both_classes().unwrap_err().to_string();
        assert!(message.contains("--label") && message.contains(choices), "{message}");
        assert_eq!(read.yes_or_no(), [None; 3]);
    }
}

#[test]
fn leaves_out_columns_that_repeat_the_label() {
    let content = lines("x,verdict,inverse,why,nearly,label\n", 30, |n| {
        let positive = n % 5 == 0;
        let (verdict, why) =
            if positive { ("keep", "") } else { ("drop", ["old", "short"][n % 2]) };
        format!(
            "{},{verdict},{},{why},{},{}",
            n % 7,
            u8::from(!positive),
            u8::from(positive || n == 1),
            u8::from(positive)
        )
    });
    assert_eq!(
        kinds(&dataset("t.csv", content)),
        "x:number -verdict:category -inverse:number -why:category nearly:number -label:label"
    );
    // Two labels are no evidence.
    assert_eq!(kinds(&dataset("t.csv", "x,label\n1,1\n2,0\n3,\n")), "x:number -label:label");
}

#[test]
fn does_not_guess_between_two_readings() {
    let (dates, amounts) = ("seen,x\n01/02/2024,1\n03/02/2024,2\n", "n;x\n1,234;1\n2,500;2\n");
    assert_refused("t.csv", dates, &["line 2", "01/02/2024", "--dates"]);
    assert_refused("t.csv", amounts, &["line 2", "1,234", "--decimal"]);
    let second = |content, json| numbers(&dataset_with("t.csv", content, json).unwrap())[1][0];
    assert_eq!(second(dates, r#"{"dates": "day-first"}"#), 19_756.0);
    assert_eq!(second(dates, r#"{"dates": "month-first"}"#), 19_784.0);
    assert_eq!(second(amounts, r#"{"decimal": "point"}"#), 2500.0);
    assert_eq!(second("n;x\n1.234;1,5\n2.500;2\n", "{}"), 2500.0);
    assert_eq!(second("n;x\n1,234;1,5\n2,500;2\n", "{}"), 2.5);
}

#[test]
fn missing_numbers_are_fine_and_other_things_are_not() {
    let read = dataset("t.csv", "x,label\n1,1\nNaN,0\nn/a,0\n#DIV/0!,0\n,0\n");
    assert!(numbers(&read)[1..].iter().all(|row| row[0].is_nan()));
    assert!(read.notes[0].contains("line 3: NaN"));
    for stray in ["inf", "1e999", "about 3"] {
        let content = lines("x,label\n", 600, |n| {
            if n == 500 { format!("{stray},0") } else { format!("{n}.5,1") }
        });
        assert_refused("t.csv", content, &["line 502", stray, "`x`"]);
    }
}

#[test]
fn a_shuffled_index_and_other_names_of_records_are_not_learnt_from() {
    let content = lines(",customerid,patient,#,uric acid,label\n", 30, |n| {
        let shuffled = n * 7 % 30;
        format!("{shuffled},{shuffled},{shuffled},{shuffled},{shuffled},{}", u8::from(shuffled < 5))
    });
    assert_eq!(
        kinds(&dataset("t.csv", content)),
        "-column 1:identifier -customerid:identifier -patient:identifier -#:identifier \
         uric acid:number -label:label"
    );
}

#[test]
fn a_column_may_repeat_the_label_across_files() {
    let folder = Folder::new();
    let file = |name, tail| {
        folder.file(name, lines("x,verdict,label\n", 20, |n| format!("{},{tail}", n % 3)))
    };
    for read in both_ways(&[file("a.csv", "fraud,1"), file("b.csv", "fine,0")]) {
        assert_eq!(kinds(&read), "x:number -verdict:category -label:label");
    }
}

#[test]
fn a_screening_sheet_gives_its_decision_and_hides_its_remarks() {
    let read = dataset(
        "t.csv",
        "Title,Abstract,Outcome,Stage 1,Reason\na,b,yes,Exclude,too old\nc,d,no,include,\ne,f,no,exclude,\n",
    );
    assert_eq!(
        kinds(&read),
        "Title:text Abstract:text Outcome:category -Stage 1:label -Reason:category"
    );
    assert_eq!(read.yes_or_no(), [NO, YES, NO]);
}

#[test]
fn a_unit_is_one_that_every_cell_has() {
    let read = dataset("t.csv", "mass,size,label\n1.5kg,3k,1\n2kg,5M,0\n4kg,3k,0\n");
    assert_eq!(kinds(&read), "mass:number size:category -label:label");
    assert_eq!(numbers(&read).concat(), [1.5, 2.0, 4.0]);
    assert_refused("t.csv", "size,label\n3k,1\n500,0\n700,0\n", &["`3k`"]);
}

#[test]
fn the_labels_of_an_earlier_stage_repeat_the_label() {
    let content = lines("x,known,few,label\n", 60, |n| {
        let word = |known: usize| if n < known { ["yes", "no", "no"][n % 3] } else { "" };
        format!("{},{},{},{}", n % 7, word(30), word(4), word(60))
    });
    assert_eq!(
        kinds(&dataset("t.csv", content)),
        "x:number -known:category few:category -label:label"
    );
}

#[test]
fn separators_at_the_end_of_each_line_hide_no_label() {
    let content = lines("x,faulty,,\n", 400, |n| format!("{}.5,{},,", n % 7, n % 2));
    for json in ["{}", r#"{"positive": 1}"#] {
        assert_eq!(dataset_with("t.csv", &content, json).unwrap().yes_or_no()[398..], [NO, YES]);
    }
}
