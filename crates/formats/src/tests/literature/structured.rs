//! BibTeX, XML, CSL JSON and Cochrane's text.

use super::*;

const CITED: &str = "Owls & bats|AIM: To count. 5% were heard.|Müller, Ann; Owl Group|2019|10.1/a_b|Owl Notes|7|1-2|10-19";

#[test]
fn reads_cochrane_s_text() {
    let read = records(
        "citation-export.txt",
        "Search Name: owls\n\nID\tSearch\n#1\towl\n\nRecord #1 of 2\nID: CN-1\nAU: Müller, Ann\nAU: Owl Group\n\
         TI: Owls & bats\nSO: Owl Notes\nYR: 2019\nVL: 7\nNO: 1-2\nPG: 10-19\nDOI: 10.1/a_b\n\
         AB: AIM: To count.\n5% were heard.\nUS: https://example.org\n\n\nRecord #2 of 2\nID: CN-2\nTI: Moths\n",
    );
    assert_eq!((citation(&read).as_str(), read.len()), (CITED, 2));
}

#[test]
fn reads_bibtex_as_databases_write_it() {
    let read = records(
        "export.txt",
        r#"A Database
EXPORT DATE: today, by a@example.org
@String{notes = "Notes"}
@comment{nothing}
@ARTICLE{ Müller 2019,
  Author = {M{\"u}ller, Ann and {Owl Group} and others},
  Title = {{Owls \& bats}},
  Journal = "Owl " # notes, volume = 7, number = {1-2},
  % checked
  pages = {10--19}, date = {2019-03-01}, doi = {10.1/a\_b},
  Early Access Date = {MAR 2019}, label = {1},
  abstract = {AIM: To count.
     5% were heard.},
}@inproceedings{same, title = {Moths}} @book(same, title = "The {"}Newt{"}")
@article{open,
  abstract = {A set { left open},
  title = {Eels},
}
@article{closed,
  abstract = {A set closed}},
  title = {Toads}
}
% @article{old, title = {Gone}}
"#,
    );
    assert_eq!(citation(&read), CITED);
    assert_eq!(fields(&read, Role::Title)[1..], ["Moths", "The \"Newt\"", "Eels", "Toads"]);
    assert_eq!(column(&read, "BibTeX early access date")[0], "MAR 2019");
    assert_eq!((read.labels(), learnt(&read)), (vec![None; 5], vec!["title", "abstract"]));
}

#[test]
fn bibtex_s_abbreviations_cannot_grow_without_limit() {
    let doubling =
        lines("@string{s0 = {owl}}\n", 40, |n| format!("@string{{s{} = s{n} # s{n}}}", n + 1));
    assert_refused("t.bib", doubling, &["limit"]);
}

#[test]
fn reads_csl_json() {
    let read = records(
        "t.json",
        r#"[{"id": 1, "type": "article-journal", "title": "Owls & bats", "DOI": "10.1/a_b",
             "abstract": "AIM: To count. 5% were heard.", "container-title": ["Owl Notes"],
             "author": [{"family": "Müller", "given": "Ann"}, {"literal": "Owl Group"}],
             "issued": {"date-parts": [["2019", 3]]}, "volume": 7, "issue": "1-2", "page": "10-19"},
            {"id": 2, "type": "book", "title": "Moths", "issued": {"raw": "spring 2021"}}]"#,
    );
    assert_eq!(
        (citation(&read).as_str(), fields(&read, Role::Year)),
        (CITED, vec!["2019", "2021"])
    );
    assert_refused("t.json", r#"[{"id": 1, "type": "bug", "title": "a"}]"#, &["JSON Lines"]);
    let deep = format!(r#"[{{"a": {}{}}}]"#, "[".repeat(500), "]".repeat(500));
    assert_refused("t.json", deep, &["item 1", "limit"]);
}

const ENDNOTE: &str = r#"<?xml version="1.0" encoding="UTF-8" ?><xml><records><record>
<ref-type name="Journal Article">17</ref-type><contributors><authors>
<author><style face="normal">M&#252;ller, Ann</style></author><author>Owl Group</author></authors>
<secondary-authors><author>Doe, Bo</author></secondary-authors></contributors>
<titles><title><style face="italic">Owls</style><style> &amp; bats</style></title>
<secondary-title>Owl Notes</secondary-title></titles><periodical><full-title>Owl N.</full-title></periodical>
<pages>10-19</pages><volume>7</volume><number>1-2</number><keywords/><dates><year>2019</year></dates>
<label>1</label><abstract><![CDATA[AIM: To count.]]>&#xD;5% were heard.</abstract>
<electronic-resource-num>10.1/a_b</electronic-resource-num></record>
<record><titles><title>Moths</title></titles><notes>Read&#xD;ASReview_irrelevant</notes></record>
</records></xml>"#;

const PUBMED: &str = r#"<?xml version="1.0" ?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "pubmed.dtd">
<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID Version="1">11</PMID><Article>
<Journal><JournalIssue><Volume>7</Volume><Issue>1-2</Issue>
<PubDate><MedlineDate>2019 Mar-Apr</MedlineDate></PubDate></JournalIssue><Title>Owl Notes</Title></Journal>
<ArticleTitle><i>Owls</i> &amp; bats</ArticleTitle><Pagination><MedlinePgn>10-19</MedlinePgn></Pagination>
<Abstract><AbstractText Label="AIM">To count.</AbstractText><AbstractText>5% were heard.</AbstractText></Abstract>
<AuthorList><Author><LastName>Müller</LastName><ForeName>Ann</ForeName></Author>
<Author><CollectiveName>Owl Group</CollectiveName></Author></AuthorList></Article>
<CommentsCorrectionsList><CommentsCorrections><PMID>99</PMID></CommentsCorrections></CommentsCorrectionsList>
</MedlineCitation><PubmedData><ArticleIdList><ArticleId IdType="doi">10.1/a_b</ArticleId></ArticleIdList></PubmedData>
</PubmedArticle><PubmedBookArticle><BookDocument><PMID>12</PMID><Book><BookTitle>Moths</BookTitle></Book>
<ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.9/cited</ArticleId></ArticleIdList></Reference>
</ReferenceList></BookDocument></PubmedBookArticle></PubmedArticleSet>"#;

#[test]
fn reads_the_xml_of_endnote_and_pubmed_in_any_declared_encoding() {
    let utf16 = ["\u{feff}", PUBMED].concat().encode_utf16().flat_map(u16::to_le_bytes).collect();
    let declared = PUBMED.replacen("?>", "encoding='ISO-8859-1'?>", 1);
    let latin = encoding_rs::WINDOWS_1252.encode(&declared).0.into_owned();
    for content in [ENDNOTE.into(), PUBMED.into(), utf16, latin, gzip(ENDNOTE.as_bytes())] {
        let read = records("export.txt", content);
        assert_eq!(citation(&read), CITED);
        assert_eq!(fields(&read, Role::Title)[1..], ["Moths"]);
        assert_eq!(read.field(1, Role::Doi), "");
    }
    assert_eq!(records("t.xml", ENDNOTE).labels(), [None, NO]);
    assert_eq!(column(&records("t.xml", PUBMED), "pmid"), ["11", "12"]);
}

#[test]
fn xml_is_refused_where_it_is_damaged_foreign_or_past_a_limit() {
    let within = |inner: &str| {
        format!("<xml><records><record><titles>{inner}</titles></record></records></xml>")
    };
    for (content, cause) in [
        (
            PUBMED[..PUBMED.find("<BookTitle>").unwrap()].to_owned(),
            "record 2: the file is cut short",
        ),
        (within("<title>a</tile>"), "damaged"),
        (
            format!("<!DOCTYPE xml [<!ENTITY a \"owl\">]>{}", within("<title>&a;</title>")),
            "entities",
        ),
        (within(&"<a>".repeat(100)), "nested"),
        (within(&"owl ".repeat(5 << 20)), "16 MiB"),
        ("<?xml version=\"1.0\"?><feed><entry/></feed>".to_owned(), "neither PubMed nor EndNote"),
        ("<records><record><price>1</price></record></records>".to_owned(), "neither"),
        ("<html><body><table></table></body></html>".to_owned(), "web page"),
    ] {
        assert_refused("t.xml", content, &[cause]);
    }
}
