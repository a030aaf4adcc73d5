//! Slips with a table, whose records have no title to be known by.

use crate::support::Desk;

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
