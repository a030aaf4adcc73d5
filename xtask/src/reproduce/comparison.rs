//! The table of our figures beside the published ones.

use serde::Deserialize;
use std::collections::BTreeMap;

/// What a paper reports for one config.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Published {
    /// The measure's key, if it is not the experiment's headline.
    measure: Option<String>,
    tolerance: f64,
    relative_tolerance: f64,
    /// Data sets that are shown beside their figures, but not held to the tolerance.
    unjudged: Vec<String>,
    /// Likewise, data sets that are shown beside the figures of another.
    stand_ins: BTreeMap<String, String>,
    figures: BTreeMap<String, BTreeMap<String, f64>>,
}

/// What `rarefind run --json` prints.
#[derive(Deserialize)]
pub(super) struct Summary {
    pub title: String,
    datasets: Vec<Dataset>,
}

#[derive(Deserialize)]
struct Dataset {
    name: String,
    headline: String,
    strategies: Vec<Cell>,
}

#[derive(Deserialize)]
struct Cell {
    name: String,
    metrics: BTreeMap<String, Estimate>,
}

#[derive(Deserialize)]
struct Estimate {
    mean: f64,
    se: f64,
}

pub(super) fn compare(summary: &Summary, published: &Published) {
    println!(
        "{:<18}{:<22}{:>20}{:>11}{:>12}",
        "data set", "strategy", "ours", "published", "difference"
    );
    let (mut judged, mut close) = (0, 0);
    for Dataset { name, headline, strategies } in &summary.datasets {
        let stands_for = published.stand_ins.get(name);
        let figures = published.figures.get(stands_for.unwrap_or(name));
        for cell in strategies {
            let measure = published.measure.as_ref().unwrap_or(headline);
            let Some(Estimate { mean, se }) = cell.metrics.get(measure) else { continue };
            let places = if mean.abs() > 1.0 { 2 } else { 4 };
            print!("{name:<18}{:<22}{:>20}", cell.name, format!("{mean:.places$} ± {se:.places$}"));
            let Some(&theirs) = figures.and_then(|figures| figures.get(&cell.name)) else {
                println!();
                continue;
            };
            let allowed = published.tolerance + published.relative_tolerance * theirs.abs();
            let remark = match stands_for {
                Some(other) => format!("  (published for {other})"),
                None if published.unjudged.contains(name) => "  (not judged)".to_owned(),
                None => {
                    let within = (mean - theirs).abs() <= allowed;
                    (judged, close) = (judged + 1, close + usize::from(within));
                    if within { "" } else { "  outside the tolerance" }.to_owned()
                }
            };
            println!("{theirs:>11.places$}{:>+12.places$}{remark}", mean - theirs);
        }
    }
    if judged > 0 {
        println!("\n{close} of {judged} published figures are matched within the tolerance.");
    }
}
