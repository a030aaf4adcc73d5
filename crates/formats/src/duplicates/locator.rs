//! Where in a journal a publication is: its volume, issue and pages.

use super::spelling::words;

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

fn numbers(cell: &str) -> impl Iterator<Item = u64> {
    cell.split(|letter: char| !letter.is_ascii_digit()).filter_map(|digits| digits.parse().ok())
}

/// A spreadsheet turns the range 3-9 into "03-Sep", and 3-19 into "Mar-19".
fn range_from_date(cell: &str) -> Option<(u64, u64)> {
    let (a, b) = cell.split_once('-')?;
    let month = |name: &str| MONTHS.iter().position(|it| name.eq_ignore_ascii_case(it));
    let (month, number) = month(a).map(|it| (it, b)).or_else(|| Some((month(b)?, a)))?;
    let (month, number) = (month as u64 + 1, number.parse::<u64>().ok()?);
    Some((month.min(number), month.max(number)))
}

/// The number of a volume such as "29A" or "10 Suppl 2". Some databases put the year there, if the
/// journal has no volumes or they do not know it.
pub(super) fn volume(cell: &str, year: Option<u16>) -> Option<u64> {
    numbers(cell).next().filter(|&number| number > 0 && Some(number) != year.map(u64::from))
}

/// Whether two issues can be one, as "4" and "4 Pt 2" or "3-4" can, if their numbers tell.
pub(super) fn issues_agree(a: &str, b: &str) -> Option<bool> {
    let (ours, theirs) = (Issue::new(a), Issue::new(b));
    if ours.supplement.zip(theirs.supplement).is_some_and(|(a, b)| a != b) {
        return Some(false);
    }
    let have_numbers = !ours.numbers.is_empty() && !theirs.numbers.is_empty();
    have_numbers.then(|| ours.numbers.iter().any(|number| theirs.numbers.contains(number)))
}

struct Issue {
    /// Its own, of which a double issue has two.
    numbers: Vec<u64>,
    supplement: Option<u64>,
}

impl Issue {
    fn new(cell: &str) -> Self {
        if let Some((first, last)) = range_from_date(cell) {
            return Self { numbers: vec![first, last], supplement: None };
        }
        let cell = cell.to_ascii_lowercase();
        // "S1" is a supplement, and so is "4 Suppl 1".
        let supplement = cell.find("sup").or(cell.starts_with('s').then_some(0));
        let end = [supplement, cell.find("pt"), cell.find("part")].into_iter().flatten().min();
        Self {
            numbers: numbers(&cell[..end.unwrap_or(cell.len())]).take(4).collect(),
            supplement: supplement.and_then(|start| numbers(&cell[start..]).next()),
        }
    }
}

/// A range of pages, or the number of an article. Letters, as in "S59" and "e1021", are left out,
/// since databases move and drop them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pages {
    pub first: u64,
    last: Option<u64>,
    /// Whether it is one number of five digits or more, which no other work in its volume has.
    is_article_number: bool,
}

/// How the pages of two records compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Paging {
    Different,
    /// One has none, or they are counted in different ways.
    Unknown,
    /// They have several pages in common, but not the first.
    Overlapping,
    /// They start on one page, which several short works may share.
    SameStart,
    /// They are one range of this many pages.
    SameRange(u64),
    SameArticleNumber,
}

impl Pages {
    /// `last` is the cell of the last page, if that has a column of its own.
    pub fn new(cell: &str, last: &str) -> Option<Self> {
        if let Some((first, last)) = range_from_date(cell) {
            return Some(Self { first, last: Some(last), is_article_number: false });
        }
        // What follows is a discussion, a reply or the number of a poster.
        let range =
            cell.split([';', ',', '+', '[', '(']).find(|it| numbers(it).next().is_some())?;
        // "12 p." is a length.
        if words(range).skip(1).any(|word| matches!(word, "p" | "pp" | "pages")) {
            return None;
        }
        let mut ends = range.split(['-', '–', '—', '‐']).filter_map(|end| numbers(end).next());
        let first = ends.next().filter(|&first| first > 0)?;
        let last = ends.next().or_else(|| numbers(last).next()).map(|last| in_full(first, last));
        let has_many_digits = range.split(|it: char| !it.is_ascii_digit()).any(|it| it.len() >= 5);
        let is_article_number = last.is_none() && has_many_digits;
        Some(Self { first, last: last.filter(|&last| last >= first), is_article_number })
    }

    /// How many they are, as far as is known.
    pub fn count(self) -> u64 {
        self.last.map_or(1, |last| (last - self.first).saturating_add(1))
    }

    /// Whether they are counted within the article, as they are before it has its place in an
    /// issue, and in journals that number their articles.
    pub fn start_at_one(self) -> bool {
        self.first == 1
    }

    pub fn compare(self, other: Self) -> Paging {
        // No volume has this many pages.
        const LOWEST_ARTICLE_NUMBER: u64 = 100_000;
        let [our_last, their_last] = [self, other].map(|it| it.last.unwrap_or(it.first));
        let shared =
            our_last.min(their_last).saturating_add(1).saturating_sub(self.first.max(other.first));
        let is_numbered = |pages: Self| pages.first >= LOWEST_ARTICLE_NUMBER;
        if self.first != other.first {
            let is_counted_otherwise = self.start_at_one()
                || other.start_at_one()
                || is_numbered(self) != is_numbered(other);
            match shared {
                _ if is_counted_otherwise => Paging::Unknown,
                3.. => Paging::Overlapping,
                _ => Paging::Different,
            }
        } else if self.is_article_number && other.is_article_number {
            Paging::SameArticleNumber
        } else if our_last == their_last && shared > 1 {
            Paging::SameRange(shared)
        } else {
            Paging::SameStart
        }
    }
}

/// MEDLINE writes 1229-1230 as 1229-30.
fn in_full(first: u64, last: u64) -> u64 {
    let unit = 10_u64.saturating_pow(last.checked_ilog10().unwrap_or(0) + 1);
    if last < first { (first - first % unit).saturating_add(last) } else { last }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_pages_as_each_database_writes_them() {
        for (cell, last_cell, first, last) in [
            ("1229-30", "", 1229, Some(1230)),
            ("1229 -- 1230", "", 1229, Some(1230)),
            ("1229", "1230", 1229, Some(1230)),
            ("742-8; discussion 748-9", "", 742, Some(748)),
            ("527-32.e1", "", 527, Some(532)),
            ("385S-389S", "", 385, Some(389)),
            ("P63 [TP 104]", "", 63, None),
            ("e1004", "", 1004, None),
            ("03-Sep", "", 3, Some(9)),
            ("Nov-19", "", 11, Some(19)),
        ] {
            let pages = Pages::new(cell, last_cell).unwrap();
            assert_eq!((pages.first, pages.last), (first, last), "{cell}");
        }
        for cell in ["", "no pagination", "N.PAG", "212 p."] {
            assert_eq!(Pages::new(cell, ""), None, "{cell}");
        }
    }

    #[test]
    fn compares_issues_by_their_own_numbers() {
        for (a, b, agree) in [
            ("4", "4 Pt 2", Some(true)),
            ("3-4", "03-Apr", Some(true)),
            ("4 SUPPL. 1", "4", Some(true)),
            ("SUPPL. 1", "S1", None),
            ("4 SUPPL. 1", "S2", Some(false)),
            ("SUPPL. 1", "2", None),
            ("1", "2", Some(false)),
            ("May", "5", None),
        ] {
            assert_eq!(issues_agree(a, b), agree, "{a} and {b}");
        }
    }
}
