//! `rarefind status`, `methods` and `export`.

use super::{Target, listing};
use crate::{Global, output};
use anyhow::Result;
use rarefind_core::TargetKind;
use rarefind_project::{Agreement, Left, Methods, Quality, Status, Stopping};
use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct Export {
    #[command(flatten)]
    target: Target,
    /// A .csv, .tsv, .xlsx, .parquet, .ris or .bib file
    file: PathBuf,
}

pub(super) fn status(target: Target, global: &Global) -> Result<()> {
    let mut project = target.open()?;
    let status = project.status()?;
    if global.json {
        return output::json(&status);
    }
    let Status { title, rows, strategy, positives, negatives, draws, since_positive, .. } = &status;
    let if_any = |count: usize| if count > 0 { count.to_string() } else { String::new() };
    let reviewers = status.reviewers.iter().map(|it| format!("{} ({})", it.name, it.decisions));
    let agreement = status.agreement.as_ref().map(|Agreement { pairs, agreed, kappa }| {
        let kappa = kappa.map(|kappa| format!(", Cohen's kappa {kappa:.2}")).unwrap_or_default();
        format!("{agreed} of {pairs}{kappa}")
    });
    let left = match status.left {
        Left { at_most: 0, .. } => "none".to_owned(),
        Left { estimate: Some(about), low: Some(low), high: Some(high), at_most, .. } => {
            format!("about {about}, likely {low} to {high}, and at most {at_most}")
        }
        Left { at_most, .. } if at_most < status.open => format!("at most {at_most}"),
        _ => "too early to tell".to_owned(),
    };
    let to_read = status.left.to_read.filter(|&records| records > 0);
    let to_read = to_read.map(|records| format!("about {records} more, until the rule is met"));
    let callaghan_p = status.callaghan_p.filter(|_| *draws > 0).map(|p| format!("{p:.3}"));
    let mut lines = match status.target {
        TargetKind::Binary => {
            vec![("positives", positives.to_string()), ("negatives", negatives.to_string())]
        }
        _ => vec![("labelled", status.labelled.to_string())],
    };
    let classes = status.classes.iter().map(|it| format!("{} ({})", it.name, it.count));
    let best = status.best.iter().map(|it| format!("{} (row {})", it.value, it.row));
    lines.extend([
        ("classes", classes.collect::<Vec<_>>().join(", ")),
        ("best", best.collect::<Vec<_>>().join(", ")),
        ("skipped", if_any(status.skipped)),
        ("one opinion", if_any(status.awaiting)),
        ("conflicts", if_any(status.conflicts)),
        ("unseen", status.open.to_string()),
        ("handed out", if_any(status.held)),
        ("duplicates", if_any(status.duplicates)),
        ("reviewers", reviewers.collect::<Vec<_>>().join(", ")),
        ("agreement", agreement.unwrap_or_default()),
    ]);
    let heading = format!("{title}: {rows} records, strategy {strategy}");
    if !project.is_search() {
        lines.extend(status.quality.iter().flat_map(quality_lines));
        return output::print(format_args!("{heading}\n{}", listing(lines)));
    }
    lines.extend([
        ("draws", format!("{draws}, and {since_positive} since the last positive")),
        ("positives left", left),
        ("to read", to_read.unwrap_or_default()),
        ("Callaghan's p", callaghan_p.unwrap_or_default()),
    ]);
    let Stopping { headline, message, .. } = &status.stopping;
    let others = status.other_rules.iter().map(|Stopping { rule, stop, message, .. }| {
        format!("\nThe {rule} rule is {}. {message}", if *stop { "met" } else { "not met" })
    });
    output::print(format_args!(
        "{heading}\n{}\n{headline}. {message}{}",
        listing(lines),
        others.collect::<String>()
    ))
}

fn quality_lines(quality: &Quality) -> [(&'static str, String); 2] {
    let summary = quality.summary().unwrap_or_else(|| "too early to tell".to_owned());
    [("checks", quality.checks.to_string()), ("quality", summary)]
}

pub(super) fn methods(target: Target, global: &Global) -> Result<()> {
    let methods = target.open()?.methods()?;
    if global.json {
        return output::json(&methods);
    }
    let Methods { text, prisma } = methods;
    let Some(prisma) = prisma else { return output::print(text) };
    let counts = [
        ("identified", prisma.identified),
        ("duplicates removed", prisma.duplicates),
        ("labelled beforehand", prisma.labelled_before),
        ("not screened", prisma.not_screened),
        ("screened", prisma.screened),
        ("excluded", prisma.excluded),
        ("undecided", prisma.undecided),
        ("included", prisma.included),
        ("included beforehand", prisma.included_before),
    ];
    let counts = counts.map(|(what, count)| vec![what.to_owned(), count.to_string()]);
    output::print(format_args!("{text}\n\n{}", output::table(&["PRISMA", "records"], counts, 1)))
}

pub(super) fn export(Export { target, file }: Export, global: &Global) -> Result<()> {
    let mut project = target.open()?;
    super::warn_of_unblinding(&mut project, "the export shows")?;
    let exported = project.export(&file)?;
    if let Some(why) = &exported.unscored {
        output::note(format_args!("note: the scores and ranks are empty: {why}"));
    }
    if global.json { output::json(&exported) } else { output::wrote(exported.rows, &file) }
}
