//! The tags of the formats in which databases export publications.

/// A column, and the tags that fill it, best first.
pub(crate) type Field = (&'static str, &'static [&'static str]);

/// Starts a line of a note that holds a column for which the format has no field, as `name = value`.
pub(crate) const COLUMN_NOTE: &str = "rarefind: ";
/// The RIS notes in which ASReview keeps labels, and the cells that they stand for.
pub(crate) const LABEL_NOTES: [(&str, &str); 3] =
    [("ASReview_relevant", "1"), ("ASReview_irrelevant", "0"), ("ASReview_not_seen", "")];

/// Goes before a field of BibTeX that has no name of its own here.
pub(crate) const BIBTEX_PREFIX: &str = "BibTeX ";
/// The column of the keys by which BibTeX's entries are cited.
pub(crate) const BIBTEX_KEY: &str = "citation key";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Ris,
    Medline,
    WebOfScience,
    EndNote,
    Cochrane,
}

impl Dialect {
    /// The dialect of a file that has this line before any other record.
    pub fn opened_by(line: &str) -> Option<Self> {
        let tag = |dialect: Self| dialect.split(line).map(|(tag, _)| tag);
        if tag(Self::Ris) == Some("TY") {
            Some(Self::Ris)
        } else if matches!(tag(Self::Medline), Some("PMID" | "PMC" | "OWN")) {
            Some(Self::Medline)
        } else if line.starts_with("PT ") && line.len() == 4 {
            Some(Self::WebOfScience)
        } else {
            line.starts_with("%0 ").then_some(Self::EndNote)
        }
    }

    /// Whether a line is the `Record #3 of 18` above each of Cochrane's records, also in its RIS.
    pub fn is_cochrane_counter(line: &str) -> bool {
        let counts = line.strip_prefix("Record #").and_then(|rest| rest.split_once(" of "));
        counts.is_some_and(|(number, _)| number.parse::<u32>().is_ok())
    }

    pub fn has_end_tag(self) -> bool {
        matches!(self, Self::Ris | Self::WebOfScience)
    }

    /// The tag and the value of a line that starts a field.
    pub fn split(self, line: &str) -> Option<(&str, &str)> {
        // The usual spelling first, as nearly every line has it.
        if let (Self::Ris, [b'A'..=b'Z', b'A'..=b'Z' | b'0'..=b'9', b' ', b' ', b'-', ..]) =
            (self, line.as_bytes())
        {
            return Some((&line[..2], line[5..].trim()));
        }
        let is_tag = |byte: &u8| byte.is_ascii_uppercase() || byte.is_ascii_digit();
        let length = match self {
            Self::EndNote => line.starts_with('%').then_some(2)?,
            _ if !line.starts_with(|letter: char| letter.is_ascii_uppercase()) => return None,
            _ => line.bytes().take_while(is_tag).count(),
        };
        let (tag, rest) = line.split_at_checked(length)?;
        let dashed = rest.trim_start().strip_prefix('-');
        let gap = rest.chars().take_while(|letter| letter.is_whitespace()).count();
        let value = match self {
            Self::Ris if length == 2 && gap >= 1 || (3..=5).contains(&length) && gap == 2 => {
                dashed?
            }
            Self::Medline if (2..=4).contains(&length) => dashed?,
            Self::WebOfScience | Self::EndNote if length == 2 => rest,
            Self::Cochrane if length == 2 || tag == "DOI" => rest.strip_prefix(':')?,
            _ => return None,
        };
        let set_off = value.is_empty() || value.starts_with(char::is_whitespace);
        (set_off || self == Self::Ris && gap == 2).then(|| (tag, value.trim()))
    }

    /// Goes before a tag to name the column of a field that has no name of its own here.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Ris => "RIS ",
            Self::Medline => "MEDLINE ",
            Self::WebOfScience => "WoS ",
            Self::EndNote => "EndNote ",
            Self::Cochrane => "Cochrane ",
        }
    }

    /// The tags whose values hold the year, best first.
    pub fn dates(self) -> &'static [&'static str] {
        match self {
            Self::Ris => &["PY", "Y1", "DA"],
            Self::Medline => &["DP"],
            Self::WebOfScience => &["PY", "EA"],
            Self::EndNote => &["%D"],
            Self::Cochrane => &["YR"],
        }
    }

    /// Whether a line with no tag is a further value of the field above it, not more of the last.
    pub fn lists_on_lines(self, tag: &str, indented: bool) -> bool {
        match self {
            Self::Ris => {
                matches!(tag, "KW" | "N1") || !indented && !matches!(tag, "TI" | "T1" | "AB" | "N2")
            }
            Self::Medline | Self::Cochrane => false,
            Self::WebOfScience => matches!(tag, "AU" | "AF" | "BE" | "CR" | "C1"),
            Self::EndNote => matches!(tag, "%K" | "%Z"),
        }
    }

    pub fn fields(self) -> &'static [Field] {
        match self {
            Self::Ris => &[
                ("title", &["TI", "T1"]),
                ("abstract", &["AB", "N2"]),
                ("authors", &["AU", "A1"]),
                ("year", &["PY"]),
                ("doi", &["DO"]),
                ("keywords", &["KW"]),
                ("type of reference", &["TY"]),
                ("journal", &["T2", "JF", "JO", "JA", "J2", "J1"]),
                ("volume", &["VL"]),
                ("issue", &["IS"]),
                ("start page", &["SP"]),
                ("end page", &["EP"]),
                ("publisher", &["PB"]),
                ("issn", &["SN"]),
                ("language", &["LA"]),
                ("url", &["UR"]),
                ("notes", &["N1"]),
            ],
            Self::Medline => &[
                ("title", &["TI", "BTI"]),
                ("abstract", &["AB"]),
                ("authors", &["FAU", "AU", "CN"]),
                ("keywords", &["OT"]),
                ("journal", &["JT", "TA"]),
                ("volume", &["VI"]),
                ("issue", &["IP"]),
                ("pages", &["PG"]),
                ("issn", &["IS"]),
                ("language", &["LA"]),
                ("pmid", &["PMID"]),
            ],
            Self::WebOfScience => &[
                ("title", &["TI"]),
                ("abstract", &["AB"]),
                ("authors", &["AU"]),
                ("year", &["PY"]),
                ("doi", &["DI"]),
                ("keywords", &["DE"]),
                ("journal", &["SO"]),
                ("volume", &["VL"]),
                ("issue", &["IS"]),
                ("start page", &["BP"]),
                ("end page", &["EP"]),
                ("publisher", &["PU"]),
                ("issn", &["SN"]),
                ("language", &["LA"]),
                ("pmid", &["PM"]),
            ],
            Self::EndNote => &[
                ("title", &["%T"]),
                ("abstract", &["%X"]),
                ("authors", &["%A"]),
                ("year", &["%D"]),
                ("doi", &["%R"]),
                ("keywords", &["%K"]),
                ("journal", &["%J", "%B"]),
                ("volume", &["%V"]),
                ("issue", &["%N"]),
                ("pages", &["%P"]),
                ("url", &["%U"]),
                ("notes", &["%Z"]),
            ],
            Self::Cochrane => &[
                ("title", &["TI"]),
                ("abstract", &["AB"]),
                ("authors", &["AU"]),
                ("year", &["YR"]),
                ("doi", &["DOI"]),
                ("keywords", &["KY"]),
                ("journal", &["SO"]),
                ("volume", &["VL"]),
                ("issue", &["NO"]),
                ("pages", &["PG"]),
                ("url", &["US"]),
            ],
        }
    }
}

/// What stands between the values of a repeated tag in the cell of this column.
pub(crate) fn joiner(column: &str) -> &'static str {
    match column {
        "title" | "abstract" => " ",
        "authors" | "keywords" => "; ",
        _ => "\n",
    }
}

/// Whether a second value would spoil a cell of this column.
pub(crate) fn has_one_value(column: &str) -> bool {
    const COLUMNS: &[&str] = &[
        "year",
        "doi",
        "type of reference",
        "journal",
        "volume",
        "issue",
        "pages",
        "start page",
        "end page",
        "pmid",
    ];
    COLUMNS.contains(&column)
}

/// The first run of exactly four digits.
pub(crate) fn year_in(date: &str) -> Option<&str> {
    date.split(|letter: char| !letter.is_ascii_digit()).find(|digits| digits.len() == 4)
}
