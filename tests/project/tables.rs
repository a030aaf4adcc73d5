//! Slips with a table, whose records have no title to be known by.

use crate::setup::screen;
use crate::support::{Desk, ROWS, is_positive, value};

const CLAIMS: &str = "id,amount,site,filed\n007,12.50,East,2024-01-31\n\
    008,0.123456789012,West,2024-02-01\n009,300,East,2024-02-02\n";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("claims.csv", CLAIMS);
    desk.run("init p claims.csv");
    desk
}

#[test]
fn a_batch_may_be_respelt_but_not_be_of_other_records() {
    let desk = desk();
    desk.write("b.csv", "id,amount,site,row,label\n008,0.123456789012,West,0,yes\n");
    desk.refuses("label p --from b.csv", 1, &["not the cells of row 0"]);
    let respelt = "id;amount;site;filed;row;label\n7;12,5;North;31.01.2024;0;yes\n\
        8;0,12345679;;01.02.2024;1;no\n";
    desk.write("b.csv", respelt);
    desk.run("label p --from b.csv");
    assert_eq!(desk.counts(), [1, 1, 0]);
}

#[test]
fn no_result_replaces_the_file_that_its_records_came_from() {
    let desk = desk();
    desk.write("new.csv", CLAIMS);
    desk.refuses("export p claims.csv", 1, &["came from"]);
    desk.refuses("predict p new.csv --out ./new.csv", 1, &["came from"]);
    assert_eq!(desk.read("claims.csv"), CLAIMS);
    std::fs::create_dir(desk.path("out")).unwrap();
    desk.run("export p out/claims.csv");
    desk.run("export p out/claims.csv");
    assert_eq!(desk.json("predict p new.csv")[0]["title"], "007, 12.50, East, 2024-01-31");
}

#[test]
fn no_result_replaces_labels_that_were_never_read() {
    let desk = desk();
    for sheet in
        ["row,label\n0,yes\n", "row,label,decision\n1,1,\n", "row,label,decision\n1,0,yes\n"]
    {
        desk.write("b.csv", sheet);
        desk.refuses("export p b.csv", 1, &["labels that the project lacks"]);
        desk.run("label p --from b.csv");
        desk.run("export p b.csv");
    }
    // An export that is merely out of date may go.
    desk.run("label p 0 no");
    desk.run("export p b.csv");
}

#[test]
fn a_file_that_is_added_again_brings_nothing_to_screen() {
    let desk = desk();
    desk.run("label p 0 yes");
    assert_eq!(desk.json("add p claims.csv claims.csv")["duplicates"], 6);
    assert_eq!(desk.json("status p")["open"], 2);
    desk.write("claims.csv", CLAIMS.replace("009", "010"));
    assert_eq!(desk.json("add p claims.csv")["duplicates"], 0);
}

#[test]
fn init_names_the_option_that_is_wanted() {
    let desk = desk();
    desk.refuses("init q claims.csv --strategy rtg", 1, &["--budget"]);
    desk.write("flagged.csv", "amount,label\n1,yes\n2,no\n");
    assert!(desk.json("init q flagged.csv")["notes"].to_string().contains("none is left"));
}

/// Payments with an amount that some lack, a channel and a message. The first 60 have labels.
fn payments() -> Desk {
    let mut text = "amount,channel,message,label\n".to_owned();
    for row in 0..ROWS {
        let positive = is_positive(row);
        let amount = if row % 3 == 0 { String::new() } else { format!("{:.3}", value(row, 0)) };
        let channel = if positive { "web" } else { ["shop", "phone", "web"][row as usize % 7 % 3] };
        let word = match (positive, row / 10 % 2) {
            (true, 0) => "disputed",
            (true, _) => "disputing",
            (false, _) => "settled",
        };
        let word = if row % 3 == 2 { "noted" } else { word };
        let label = if row < 60 { u8::from(positive).to_string() } else { String::new() };
        text += &format!("{amount},{channel},Holder {word} it on day {row} of the year,{label}\n");
    }
    let desk = Desk::empty();
    desk.write("payments.csv", text);
    desk
}

#[test]
fn reasons_name_only_a_records_own_values_and_whole_words() {
    for goal in ["find", "learn"] {
        let desk = payments();
        desk.run(&format!("init p payments.csv --goal {goal}"));
        let mut named = Vec::new();
        for record in desk.open().next("Ann", ROWS as usize).unwrap() {
            let cell = |name| record.fields.iter().find(|field| field.name == name);
            let channel = format!("channel = {}", cell("channel").unwrap().value);
            let message = format!(" {} ", cell("message").unwrap().value.to_lowercase());
            for name in record.proposal.iter().flat_map(|it| &it.reasons).map(|it| &it.name) {
                let is_own = *name == channel
                    || name == "amount" && cell("amount").is_some()
                    || name.split(' ').all(|word| message.contains(&format!(" {word} ")));
                assert!(is_own, "{name} in row {}", record.row);
                named.push(name.clone());
            }
        }
        for name in ["channel = web", "disputed", "disputing"] {
            assert!(named.iter().any(|it| it == name), "{goal}: no {name}");
        }
    }
}

#[test]
fn a_restart_changes_no_score() {
    for goal in ["find", "learn"] {
        let desk = payments();
        desk.run(&format!("init p payments.csv --goal {goal}"));
        let mut project = desk.open();
        for batch in [1, 1, 5, 1, 12, 1, 1, 3] {
            screen(&mut project, "Ann", batch);
        }
        let scores = project.scores().unwrap();
        assert_eq!(desk.open().scores().unwrap(), scores);
        let offered = project.next("Ann", 1).unwrap().remove(0);
        let shown = offered.proposal.unwrap().probability.unwrap();
        assert!((shown - scores[offered.row as usize]).abs() < 0.01, "{goal}: {shown}");
    }
}
