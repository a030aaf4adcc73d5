//! The tables of the report, before they are HTML or LaTeX.

use crate::standings::{Overall, Standings};
use rarefind_experiment::Cell;

/// With more strategies than this, the overview has them down the side.
const MOST_ACROSS: usize = 7;

/// Rows of entries. The first row has the headings, and the first column the names.
pub(crate) struct Grid(pub Vec<Vec<Entry>>);

#[derive(Clone, Default)]
pub(crate) struct Entry {
    pub text: String,
    pub bold: bool,
    /// A rank to show beside the text.
    pub rank: Option<f64>,
}

fn plain(text: impl ToString) -> Entry {
    Entry { text: text.to_string(), ..Entry::default() }
}

fn or_dash(text: Option<String>) -> Entry {
    plain(text.as_deref().unwrap_or("–"))
}

pub(crate) fn p_value(p: f64) -> String {
    if p < 0.001 { "< 0.001".to_owned() } else { format!("{p:.3}") }
}

/// The headline measure of every strategy on every data set.
pub(crate) fn overview(all: &[Standings], strategies: &[&str], overall: Option<&Overall>) -> Grid {
    let headed = |first: &str, rest: Vec<Entry>| [vec![plain(first)], rest].concat();
    let mut rows = vec![headed("", strategies.iter().map(plain).collect())];
    let mixed = all.iter().any(|standings| standings.measure != all[0].measure);
    for standings in all {
        let entry = |name: &&str| match standings.row(name) {
            Some(row) => Entry {
                text: row.estimate.show(standings.measure),
                bold: row.leads(),
                rank: Some(row.rank),
            },
            None => or_dash(None),
        };
        let mut name = standings.simulation.name.clone();
        name.extend(mixed.then(|| format!(" ({})", standings.measure.title())));
        rows.push(headed(&name, strategies.iter().map(entry).collect()));
    }
    if let Some(Overall { mean_ranks, .. }) = overall {
        let entry = |name: &&str| {
            let found = mean_ranks.iter().find(|(other, _)| other == name);
            or_dash(found.map(|(_, rank)| format!("{rank:.2}")))
        };
        rows.push(headed("mean rank", strategies.iter().map(entry).collect()));
    }
    if strategies.len() > MOST_ACROSS {
        let column = |at: usize| rows.iter().map(|row| row[at].clone()).collect();
        rows = (0..=strategies.len()).map(column).collect();
    }
    Grid(rows)
}

/// The main measures of every strategy on one data set.
pub(crate) fn details(standings: &Standings) -> Grid {
    let measures = standings.simulation.main_measures();
    let mut headings = vec![plain("strategy"), plain("learner")];
    headings.extend(measures.iter().map(|measure| plain(measure.title())));
    headings.push(plain("rank"));
    let tested = !standings.tests.is_empty();
    headings.extend(tested.then(|| plain("p against the best")));
    let row = |cell: &Cell| {
        let standing = standings.row(&cell.contender.name);
        let mut row = vec![plain(&cell.contender.name), plain(cell.learner())];
        row.extend(measures.iter().map(|&measure| Entry {
            bold: measure == standings.measure && standing.is_some_and(|row| row.leads()),
            ..or_dash(cell.estimate(measure).map(|estimate| estimate.show(measure)))
        }));
        row.push(or_dash(standing.map(|row| row.rank.to_string())));
        row.extend(tested.then(|| or_dash(standing.and_then(|row| row.against_best).map(p_value))));
        row
    };
    Grid([headings].into_iter().chain(standings.simulation.cells.iter().map(row)).collect())
}

/// Every paired test on one data set.
pub(crate) fn tests(standings: &Standings) -> Grid {
    let headings = ["pair", "difference", "p", "corrected p"].map(plain).to_vec();
    let rows = standings.tests.iter().map(|test| {
        let [first, second] = test.pair.map(|row| standings.rows[row].name());
        vec![
            plain(format!("{first} − {second}")),
            plain(test.difference.show(standings.measure)),
            plain(p_value(test.p)),
            Entry { bold: test.corrected < crate::stats::LEVEL, ..plain(p_value(test.corrected)) },
        ]
    });
    Grid([headings].into_iter().chain(rows).collect())
}
