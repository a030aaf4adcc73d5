//! The decisions that screeners and their tools write.

use super::*;

#[test]
fn short_forms_of_include_are_positive_however_many_there_are() {
    for (yes, no) in
        [("I", "E"), ("i", "e"), ("Incl.", "Excl."), ("IN", "OUT"), ("Eligible", "Ineligible")]
    {
        let table = format!("Included,Title\n{yes},a\n{yes},b\n{no},c\nmaybe,d\n");
        assert_eq!(records("t.csv", table).labels(), [YES, YES, NO, None], "{yes}");
    }
    assert_eq!(records("t.csv", "Included,Title\nI,a\n,b\n").labels(), [YES, None]);
    assert_eq!(records("t.csv", "x,label\n1,I\n2,I\n3,II\n").labels(), [NO, NO, YES]);
}

#[test]
fn the_newest_tool_s_decisions_are_the_labels() {
    for table in [
        "title,label,asreview_label\na,0,1\nb,1,0\nc,,1\n",
        "asreview_label,title,included,label\n1,a,0,0\n0,b,1,1\n1,c,,\n",
        "title,asreview_label,label,score,rank,duplicate_of\na,0,1,1,1,\nb,1,0,1,2,\nc,,1,1,3,\n",
        "title,label,score,rank,duplicate_of_row,asreview_label\na,0,1,1,,1\nb,1,1,2,,0\nc,,1,3,,1\n",
    ] {
        let read = records("t.csv", table);
        assert_eq!(read.labels(), [YES, NO, YES], "{table}");
        assert!(learnt(&read).iter().all(|name| *name == "title"), "{table}");

        let folder = Folder::new();
        let paths = [folder.file("a.csv", "title,label\nz,0\n"), folder.file("b.csv", table)];
        let pool = read_records(&paths, &ReadOptions::default()).unwrap();
        assert_eq!(pool.labels(), [NO, YES, NO, YES], "{table}");
    }
}
