//! Results on the terminal.

use crate::output;
use anyhow::{Result, ensure};
use rarefind_experiment::{Cell, Results, Simulation};

/// The most failures that are spelt out.
const FAILURES_SHOWN: usize = 10;

/// Prints a table of mean ± standard error for each data set.
pub(super) fn print_tables(results: &Results) -> Result<()> {
    let tables: Vec<String> = results.simulations.iter().map(table).collect();
    output::print(tables.join("\n\n"))
}

fn table(simulation: &Simulation) -> String {
    let measures = simulation.main_measures();
    let titles: Vec<String> = measures.iter().map(|measure| measure.title()).collect();
    let is_comparison = simulation.cells.len() > 1;
    let mut headings = vec!["strategy"];
    headings.extend(is_comparison.then_some("learner"));
    let first_number = headings.len();
    headings.extend(titles.iter().map(String::as_str));
    let row = |cell: &Cell| {
        let shown =
            |&measure| cell.estimate(measure).map_or("-".to_owned(), |mean| mean.show(measure));
        let mut row = vec![cell.contender.name.clone()];
        row.extend(is_comparison.then(|| cell.learner()));
        row.extend(measures.iter().map(shown));
        row
    };
    let table = output::table(&headings, simulation.cells.iter().map(row), first_number);
    format!("{}: {}\n{table}", simulation.name, simulation.describe())
}

/// Says which records were left out and what failed. Any failure is an error.
pub(super) fn conclude(results: &Results) -> Result<()> {
    for Simulation { name, left_out, .. } in
        results.simulations.iter().filter(|one| one.left_out > 0)
    {
        output::note(format_args!(
            "note: {name}: {left_out} records have no label or are duplicates, and took no part"
        ));
    }
    for failure in results.all_failures().take(FAILURES_SHOWN) {
        output::note(format_args!("failed: {failure}"));
    }
    let failures = results.all_failures().count();
    ensure!(failures == 0, "{failures} of the runs or data sets failed, and are in no result");
    Ok(())
}
