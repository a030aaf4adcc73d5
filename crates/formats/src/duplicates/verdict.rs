//! Whether two records are one work.
//!
//! The works that look most like duplicates are by the same authors: a conference abstract and the
//! paper, two abstracts on one page of a supplement, a letter and its reply, an erratum, a column in
//! each issue. So the closer two records are pinned to one place, the more their titles may differ.

use super::author::Authorship;
use super::comparison::{Comparison, PAGES_OF_A_PAPER};
use super::locator::Paging;
use super::title::{Likeness, Specificity};

/// From the surest to the least sure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    /// One work, by its DOI or its place in a journal.
    Located,
    /// One work, since enough agrees and nothing differs.
    Consistent,
    Doubtful,
    Distinct,
}

/// Letters on one subject share a title, a DOI and up to this many pages.
const PAGES_OF_LETTERS: u64 = 3;

impl Comparison {
    /// `is_doi_shared` says that their DOI is known to cover several works.
    pub fn verdict(&self, is_doi_shared: bool) -> Verdict {
        if self.is_one_by_doi(is_doi_shared) || self.is_one_by_place() {
            Verdict::Located
        } else if self.is_one_by_description() {
            Verdict::Consistent
        } else if self.is_doubtful(is_doi_shared) {
            Verdict::Doubtful
        } else {
            Verdict::Distinct
        }
    }

    /// Whether the records cannot be in one group, though each matches another member of it.
    /// `link` is the verdict that would join them.
    pub fn rules_out(&self, link: Verdict) -> bool {
        // "Title: in mice" and "Title: in rats" both extend "Title".
        let is_rival_title =
            matches!(self.title, Likeness::FollowUp | Likeness::Renumbered | Likeness::Similar);
        let is_other_work =
            is_rival_title || self.authors == Authorship::Different || self.doi.differs();
        (is_other_work || link != Verdict::Located && self.has_conflict())
            && self.verdict(false) > Verdict::Consistent
    }

    fn is_telling(&self) -> bool {
        self.specificity > Specificity::Generic
    }

    fn is_long(&self) -> bool {
        self.specificity == Specificity::Long
    }

    fn is_in_one_volume(&self) -> bool {
        self.journal.agrees() && self.volume.agrees()
    }

    /// The abstracts of a conference often all have the DOI of their supplement.
    fn is_one_by_doi(&self, is_doi_shared: bool) -> bool {
        if !self.doi.agrees() {
            return false;
        }
        if self.authors == Authorship::Different {
            return self.title == Likeness::Same
                && (self.shares_range_of(PAGES_OF_LETTERS + 1) || self.summary.agrees());
        }
        let is_elsewhere = self.pages == Paging::Different && !self.summary.agrees();
        let is_one_text = self.summary.agrees()
            || matches!(
                self.pages,
                Paging::SameRange(PAGES_OF_A_PAPER..) | Paging::SameArticleNumber
            );
        match self.title {
            Likeness::Same => self.is_telling() || !is_elsewhere,
            _ if is_doi_shared || is_elsewhere => false,
            Likeness::Extended | Likeness::Misspelt | Likeness::Unknown => true,
            Likeness::FollowUp => self.has_same_first_author(),
            Likeness::Renumbered => is_one_text && self.page_counts[1] >= PAGES_OF_A_PAPER,
            // One author may have two abstracts in a supplement.
            Likeness::Similar => is_one_text || !self.summary.differs() && !self.is_from_meeting,
            Likeness::Related | Likeness::Unrelated => is_one_text || self.may_be_translated,
        }
    }

    /// Whether so much is the same that one field that differs is a database's mistake.
    fn is_unmistakable(&self) -> bool {
        self.title == Likeness::Same
            && self.has_same_first_author()
            && (self.is_long() && !self.starts_at_one || self.is_telling() && self.is_one_article())
    }

    /// Whether they start on the same page of the same volume.
    fn is_at_one_place(&self) -> bool {
        if !self.starts_on_one_page() {
            return false;
        }
        if self.is_unmistakable() {
            return self.volume.agrees()
                || !self.doi.differs()
                    && (self.year.agrees() && (self.journal.agrees() || self.is_one_article())
                        || self.years_apart <= 1 && self.shares_range_of(PAGES_OF_A_PAPER));
        }
        let is_same_volume = if self.volume.agrees() {
            // Page 1 is everywhere, so it takes the journal's name to make a place of it.
            self.years_apart <= 1
                && !(self.starts_at_one && self.journal.differs() && !self.is_long())
        } else {
            self.year.agrees() && (self.journal.agrees() || self.is_one_article())
        };
        is_same_volume && !self.volume.differs() && !self.issue.differs() && !self.doi.differs()
    }

    /// Whether they are at one place, with titles and authors that leave no room for a second work.
    fn is_one_by_place(&self) -> bool {
        if !self.is_at_one_place() {
            return false;
        }
        let (is_article, is_same_author) = (self.is_one_article(), self.has_same_first_author());
        if self.authors == Authorship::Different {
            return self.title == Likeness::Same
                && self.is_telling()
                && (self.shares_range_of(PAGES_OF_LETTERS + 1) || self.summary.agrees());
        }
        // On a page that works share, a second author of one may be the first of another.
        let is_short_work_of_one = is_same_author && self.is_telling() && !self.summary.differs();
        match self.title {
            Likeness::Unknown => false,
            Likeness::Same if self.is_telling() || is_article => true,
            Likeness::Same => {
                is_same_author
                    && !self.journal.differs()
                    && (self.issue.agrees()
                        || self.summary.agrees()
                        || !self.starts_at_one
                        || matches!(self.pages, Paging::SameRange(PAGES_OF_A_PAPER..)))
            }
            Likeness::Extended | Likeness::Misspelt => is_article || is_short_work_of_one,
            // Databases differ in whether they mark a reply or an erratum as one.
            Likeness::FollowUp => is_short_work_of_one && !self.starts_at_one,
            Likeness::Renumbered => is_article && is_same_author,
            // Only one work can run over from one page to the next.
            Likeness::Similar => {
                is_article
                    || is_short_work_of_one && (self.shares_range_of(2) || self.summary.agrees())
            }
            // A translation may share few words or none.
            Likeness::Related => is_article && (is_same_author || self.journal.agrees()),
            Likeness::Unrelated => {
                is_article
                    && is_same_author
                    && (self.journal.agrees() || self.may_be_translated && self.volume.agrees())
            }
        }
    }

    /// Whether something places the records in different publications.
    fn has_conflict(&self) -> bool {
        // A journal may go by its name in another language.
        let is_same_issue = self.volume.agrees()
            && (self.issue.agrees() || !matches!(self.pages, Paging::Unknown | Paging::Different));
        // An article is often online in the year before that of its volume.
        let may_be_early = self.years_apart == 1
            && self.journal.agrees()
            && (self.volume.agrees() || self.summary.agrees());
        // A volume does not have two papers with one long title and one abstract, issue or length.
        // Their pages are then miscopied, or counted in two ways.
        let is_twice_in_volume =
            self.title == Likeness::Same && self.is_long() && self.is_in_one_volume();
        let is_one_text = is_twice_in_volume && self.summary.agrees() && !self.is_from_meeting;
        let is_one_paper = is_twice_in_volume
            && self.page_counts[1] >= PAGES_OF_A_PAPER
            && (self.issue.agrees() || self.page_counts[0] == self.page_counts[1]);
        let is_paged_apart = self.pages == Paging::Different;
        self.doi.differs()
            || self.volume.differs()
            || self.issue.differs() && (is_paged_apart || !is_one_text)
            || self.is_abstract_and_paper
            || is_paged_apart && !is_one_paper && !is_one_text
            || self.journal.differs() && !is_same_issue
            || self.year.differs() && !may_be_early
            || self.other_cells_differ && !self.is_in_one_volume()
    }

    /// Whether records that are not pinned to one place agree in enough, and differ in nothing.
    fn is_one_by_description(&self) -> bool {
        if self.has_conflict() || self.authors == Authorship::Different {
            return false;
        }
        let is_same_author = self.has_same_first_author();
        let is_in_one_volume = self.is_in_one_volume();
        match self.title {
            Likeness::Same if self.summary.agrees() => true,
            Likeness::Same if !self.is_telling() => {
                is_same_author && is_in_one_volume && self.issue.agrees() && !self.summary.differs()
            }
            // The abstracts may be in two languages, or be those of a meeting and a paper.
            Likeness::Same if self.summary.differs() => is_same_author && is_in_one_volume,
            Likeness::Same if is_same_author => {
                self.year.agrees() || self.journal.agrees() || self.is_long()
            }
            Likeness::Same if self.authors == Authorship::Overlapping => {
                self.is_long() && self.year.agrees() && self.journal.agrees()
            }
            Likeness::Same => self.is_long() && (self.year.agrees() || is_in_one_volume),
            Likeness::Misspelt | Likeness::Extended => {
                let is_one_paper = is_in_one_volume && self.pages == Paging::Overlapping;
                is_same_author && self.is_telling() && (self.summary.agrees() || is_one_paper)
            }
            _ => false,
        }
    }

    /// Whether a person should look. A paper and its conference abstract, each with a volume and
    /// pages of its own, are plainly two.
    fn is_doubtful(&self, is_doi_shared: bool) -> bool {
        let is_paged_apart = self.pages == Paging::Different;
        let places = [self.journal, self.volume, self.issue, self.doi].map(|it| it.differs());
        let conflicts = places.iter().chain([&is_paged_apart]).filter(|&&it| it).count();
        let is_same_place = self.starts_on_one_page() && self.volume.agrees() && conflicts == 0;
        let is_same_doi = self.doi.agrees() && !is_doi_shared;
        let may_be_same_author = self.authors != Authorship::Different;
        match self.title {
            Likeness::Same if is_same_doi || is_same_place => {
                self.is_telling() || may_be_same_author
            }
            _ if is_same_doi => may_be_same_author,
            Likeness::Same => {
                let is_near = conflicts <= 1 || self.is_in_one_volume() && !self.doi.differs();
                self.is_telling() && may_be_same_author && is_near
            }
            Likeness::Extended | Likeness::Misspelt | Likeness::Similar => {
                let is_near = self.is_telling() && conflicts == 0 && self.years_apart <= 1;
                is_same_place && may_be_same_author || is_near && self.has_same_first_author()
            }
            Likeness::Related | Likeness::Unknown => is_same_place && self.has_same_first_author(),
            Likeness::Unrelated => is_same_place && may_be_same_author && self.may_be_translated,
            Likeness::FollowUp | Likeness::Renumbered => false,
        }
    }
}
