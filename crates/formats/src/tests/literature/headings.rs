//! The tables of databases, registries and reference managers.

use super::*;

#[test]
fn knows_the_headings_of_the_usual_exports() {
    let row = "Owls,Heard at dusk,Roe A,2019,10.1/a,Owl Notes,7 Pt 2,1-2,S59,12";
    for headings in [
        "Title,Abstract,Authors,Year,DOI,Source title,Volume,Issue,Page start,Cited by",
        "Title,Abstract,Author(s),Year,DOI,Source,Volume,Issue,Pages,CENTRAL ID",
        "Article Title,Abstract,Author,Publication Date,DOI,Journal Title,Volume,Issue,First Page,n",
        "Title,Abstract,Authors,PubYear,DOI,Source title,Volume,Issue,Pagination,Times cited",
        "Title,Abstract Note,Author,Publication Year,DOI,Publication Title,Volume,Issue,Pages,Number",
        "Title Primary,Abstract,\"Authors, Primary\",Pub Year,DOI,Periodical Full,Volume,Issue,Start Page,n",
        "TI,AB,AU,PY,DI,SO,VL,IS,BP,TC",
        "TI,AB,AU,YR,DO,JN,VO,IP,PG,ORN",
        "display_name,abstract,authorships.author.display_name,publication_year,doi,\
         primary_location.source.display_name,biblio.volume,biblio.issue,biblio.first_page,cited_by_count",
    ] {
        let read = records("t.csv", format!("{headings}\n{row}\n"));
        assert_eq!(citation(&read) + "|12", row.replace(',', "|"), "{headings}");
        assert_eq!(learnt(&read).len(), 2, "{headings}");
    }
}

#[test]
fn an_odd_volume_or_issue_refuses_no_file() {
    for headings in [
        "Authors,Title,Volume,Number,Pages",
        "Journal,Title,Volume,Issue,Pages",
        "Abstract,Title,Volume,Issue,Pages",
    ] {
        let row = |n| match n {
            7 => "Roe A,Owls at dusk,7 Suppl,1-2,e12".to_owned(),
            _ => format!("Roe A,Bats at dawn,{n},{},{}", n % 12, 3 * n),
        };
        let folder = Folder::new();
        for read in both_ways(&[folder.file("t.csv", lines(&format!("{headings}\n"), 300, row))]) {
            assert!(read.table.numbers.is_none(), "{headings}");
        }
    }
}

#[test]
fn a_registry_s_trials_join_a_pool_of_articles() {
    let folder = Folder::new();
    let paths = [
        folder.file("a.ris", RIS),
        folder.file(
            "b.csv",
            "NCT Number,Study Title,Brief Summary,Enrollment,Start Date\nNCT1,Zinc,For colds,9,2019-03\n",
        ),
        folder.file("c.csv", "TrialID,Public title,Condition,Intervention\nX1,Honey,Cough,A spoon\n"),
    ];
    let read = read_records(&paths, &ReadOptions::default()).unwrap();
    assert_eq!(fields(&read, Role::Title)[2..], ["Zinc", "Honey"]);
    assert_eq!(fields(&read, Role::Abstract)[2..], ["For colds", "A spoon"]);
    let alone = read_records(&paths[1..2], &ReadOptions::default()).unwrap();
    assert_eq!(learnt(&alone), ["Study Title", "Brief Summary"]);
}

#[test]
fn the_title_and_the_abstract_can_be_named() {
    let folder = Folder::new();
    let own = folder.file("a.csv", "Titel,Kurzfassung,title\nEulen,Gehört,Dr\n");
    let paths = [folder.file("b.ris", RIS), own];
    let named = options(r#"{"title-column": "titel", "abstract-column": "Kurzfassung"}"#);
    for paths in [&paths[..], &paths[1..]] {
        let read = read_records(paths, &named).unwrap();
        let last = [Role::Title, Role::Abstract].map(|role| read.field(read.len() - 1, role));
        assert_eq!(last, ["Eulen", "Gehört"]);
    }
    let misspelt = read_records(&paths[1..], &options(r#"{"abstract-column": "Kurzfasung"}"#));
    assert!(format!("{:#}", misspelt.unwrap_err()).contains("Kurzfassung"));
}

#[test]
fn other_tables_keep_their_columns() {
    let tickets = lines("title,author,issue,volume\n", 30, |n| {
        format!("Card was refused again,bot {},kind {},{}", n % 2, n % 3, n % 7)
    });
    let read = records("t.csv", tickets);
    assert_eq!(learnt(&read), ["title", "author", "issue", "volume"]);
    assert_eq!(read.schema().with_role(Role::Authors), None);
}
