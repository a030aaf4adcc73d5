//! The report as one page that needs no other file and runs no script.

use crate::grid::{self, Entry, Grid};
use crate::plot::{self, Figure, SERIES};
use crate::{Report, Section};
use maud::{DOCTYPE, Markup, PreEscaped, html};

const STYLE: &str = include_str!("../assets/page.css");
/// With more columns than this, the overview has each standard error under its mean.
const MOST_ON_ONE_LINE: usize = 5;
const MOST_FAILURES: usize = 50;
/// More paired tests than this on one data set are in the CSV file only.
const MOST_TESTS: usize = 66;

pub(crate) fn render(report: &Report) -> String {
    let Report { results, sections, .. } = report;
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (results.title) }
                style { (PreEscaped(plot::STYLE)) (PreEscaped(STYLE)) }
            }
            body {
                header {
                    h1 { (results.title) }
                    p { (results.description) }
                    @if sections.len() > 1 {
                        nav {
                            @for (place, section) in sections.iter().enumerate() {
                                a href={ "#set-" (place) } { (section.standings.simulation.name) }
                            }
                        }
                    }
                }
                main {
                    (failures(report))
                    @if !results.passed_over.is_empty() {
                        p.failures {
                            "These optional data sets were passed over, as their files are missing: "
                            (results.passed_over.join(", ")) "."
                        }
                    }
                    @if sections.len() > 1 { (overview(report)) }
                    @for (place, section) in sections.iter().enumerate() { (dataset(place, section)) }
                }
                footer {
                    "All strategies of a repeat share its sample and starting rows. Differences are \
                     tested with two-sided paired t-tests, with Holm's correction within each data set. \
                     Made by rarefind " (env!("CARGO_PKG_VERSION")) "; "
                    code { "rarefind verify" } " on this folder runs it all again."
                }
            }
        }
    };
    page.into_string()
}

fn failures(report: &Report) -> Markup {
    let count = report.results.all_failures().count();
    html! {
        @if count > 0 {
            section.failures {
                p { strong { (count) " of the runs or data sets failed, and are in no figure below." } }
                ul {
                    @for failure in report.results.all_failures().take(MOST_FAILURES) { li { (failure) } }
                }
            }
        }
    }
}

fn overview(report: &Report) -> Markup {
    let measure = report.sections[0].standings.measure;
    let shared = report.sections.iter().all(|section| section.standings.measure == measure);
    html! {
        section {
            h2 { "All data sets" @if shared { ": " (measure.title()) } }
            p.note {
                "Mean ± standard error, and rank. Bold marks the best on each data set, \
                 and those that are not significantly worse at the 5% level."
            }
            div.overview.crowded[report.overview.0[0].len() > MOST_ON_ONE_LINE] { (table(&report.overview)) }
            (figures(report.ranking.as_slice()))
        }
    }
}

fn dataset(place: usize, Section { standings, figures: drawn }: &Section) -> Markup {
    let simulation = standings.simulation;
    html! {
        section id={ "set-" (place) } {
            h2 { (simulation.name) }
            p.note {
                (simulation.describe()) "."
                @if standings.rows.len() > SERIES { " The curves are those of the " (SERIES) " best strategies." }
            }
            div.details { (table(&grid::details(standings))) }
            @if (1..=MOST_TESTS).contains(&standings.tests.len()) {
                details {
                    summary { "Paired tests of the " (standings.measure.title()) }
                    (table(&grid::tests(standings)))
                }
            }
            (figures(drawn))
        }
    }
}

fn figures(figures: &[Figure]) -> Markup {
    html! {
        div.figures {
            @for figure in figures {
                figure.wide[figure.is_wide()] { (figure.inline()) figcaption { (figure.caption) } }
            }
        }
    }
}

fn table(Grid(rows): &Grid) -> Markup {
    let entry = |Entry { text, bold, rank }: &Entry| {
        // The standard error recedes, so that the eye can run down the means.
        let (mean, error) = text.split_at(text.find(" ± ").unwrap_or(text.len()));
        html! {
            @if *bold { strong { (mean) } } @else { (mean) }
            @if !error.is_empty() || rank.is_some() {
                small { (error) @if let Some(rank) = rank { span.rank { " (" (rank) ")" } } }
            }
        }
    };
    html! {
        div.scroll {
            table {
                thead { tr { @for heading in &rows[0] { th scope="col" { (entry(heading)) } } } }
                tbody {
                    @for row in &rows[1..] {
                        tr { th scope="row" { (entry(&row[0])) } @for value in &row[1..] { td { (entry(value)) } } }
                    }
                }
            }
        }
    }
}
