//! Small searches around one learner, scorer, policy or reward.

use super::audit::{AuditedLearner, AuditedScorer};
use super::stand_ins::{Highest, SignedSum, Uniform, Varied, unregistered};
use crate::strategy::{ArmSpec, MAIN, ModelSpec, ViewSpec};
use crate::{
    Answer, Entry, Instance, Kind, Matrix, Pool, Seed, Session, Settings, SparseBuilder, Spec,
    Storage, Strategy, Target, TargetKind, plugin,
};
use anyhow::{Context, Result, ensure};

const ROWS: usize = 48;
const COLUMNS: usize = 6;
const BATCHES: [usize; 6] = [1, 1, 3, 1, 4, 1];

/// Where a search begins.
struct Start {
    name: &'static str,
    labelled: &'static [u32],
    /// The rows from here on are test rows.
    candidates: u32,
    budget: Option<usize>,
}

const STARTS: [Start; 5] = [
    Start { name: "no labels", labelled: &[], candidates: 40, budget: Some(12) },
    Start { name: "only positives", labelled: &[3, 45], candidates: 40, budget: None },
    Start { name: "only negatives", labelled: &[1], candidates: 40, budget: Some(1000) },
    Start { name: "both classes", labelled: &[3, 6, 9, 1, 2, 4], candidates: 48, budget: None },
    Start { name: "a pool that runs out", labelled: &[0, 1], candidates: 7, budget: Some(20) },
];

fn is_positive(row: u32) -> bool {
    row.is_multiple_of(3)
}

/// The last class has no row, and many rows have the same number.
fn truth(target: Target, row: u32) -> Answer {
    match target {
        Target::Binary => is_positive(row).into(),
        Target::Classes { .. } => Answer::Class((row % 3) as u16),
        Target::Value { .. } => Answer::Value(f64::from(row % 3 * (row % 5)) - 100.0),
    }
}

/// Row 0 is all zeros, rows 4 to 6 are equal though their labels differ, and column 0 is constant.
fn cell(row: usize, column: usize) -> f32 {
    let twin = if (4..=6).contains(&row) { 4 } else { row as u32 };
    let draw = Seed(twin.into()).at(column as u64).unit() as f32;
    let shift = if is_positive(twin) && column < 3 { 0.5 } else { -0.5 };
    if row == 0 || column == 0 || draw < 0.25 { 0.0 } else { draw + shift - 0.25 }
}

fn matrices() -> Result<[(&'static str, Matrix); 3]> {
    let (mut dense, mut sparse, mut words) = (Vec::new(), SparseBuilder::default(), vec![0; ROWS]);
    for (row, word) in words.iter_mut().enumerate() {
        for column in 0..COLUMNS {
            let value = cell(row, column);
            dense.push(value);
            sparse.push(column as u32, value);
            *word |= u64::from(value > 0.0) << column;
        }
        sparse.end_row();
    }
    Ok([
        ("dense", Matrix::dense(ROWS, COLUMNS, dense)),
        ("sparse", sparse.finish(COLUMNS)?),
        ("packed", Matrix::new(ROWS, COLUMNS, Storage::Bits(words.into()))?),
    ])
}

/// The component in its own place, and a stand-in in every other.
fn strategy_around(spec: &Spec) -> Strategy {
    let tested = spec.component.kind;
    let part = |kind: Kind, stand_in: fn() -> Instance| {
        if kind != tested {
            let targets: &[TargetKind] = match kind {
                Kind::Learner => &[TargetKind::Binary, TargetKind::Value],
                _ => &TargetKind::ALL,
            };
            return unregistered(spec, kind, "stand-in", targets, move || Ok(stand_in()));
        }
        let own = spec.clone();
        unregistered(spec, kind, spec.name(), &spec.component.targets, move || {
            Ok(match kind {
                Kind::Learner => Instance::Learner(Box::new(AuditedLearner(own.learner()?))),
                Kind::Scorer => Instance::Scorer(Box::new(AuditedScorer::new(own.scorer()?))),
                Kind::Policy => Instance::Policy(own.policy()?),
                _ => Instance::Reward(own.reward()?),
            })
        })
    };
    let learner = part(Kind::Learner, || Instance::Learner(Box::new(SignedSum)));
    let scorer = part(Kind::Scorer, || Instance::Scorer(Box::new(Highest)));
    // A scorer may compare models, and so gets two.
    let models = 0..if tested == Kind::Scorer { 2 } else { 1 };
    let model = |at: usize| ModelSpec {
        name: at.to_string(),
        learner: learner.clone(),
        view: 0,
        members: Vec::new(),
    };
    let arm = |name: &str| ArmSpec {
        name: name.to_owned(),
        scorer: scorer.clone(),
        models: models.clone().collect(),
    };
    Strategy {
        // The pools are ready-made, so this view is never built.
        views: vec![ViewSpec { name: MAIN.to_owned(), features: spec.clone(), part: None }],
        models: models.clone().map(model).collect(),
        arms: vec![arm("first"), arm("second")],
        policy: Some(part(Kind::Policy, || Instance::Policy(Box::new(Uniform)))),
        reward: Some(part(Kind::Reward, || Instance::Reward(Box::new(Varied)))),
    }
}

pub(super) fn examine(spec: &Spec) -> Result<()> {
    for &kind in &spec.component.targets {
        let target = match kind {
            TargetKind::Binary => Target::Binary,
            TargetKind::Classes => Target::Classes { count: 4 },
            TargetKind::Value => Target::Value { lower_is_better: true },
        };
        examine_for(spec, target).with_context(|| format!("for {kind}"))?;
    }
    Ok(())
}

fn examine_for(spec: &Spec, target: Target) -> Result<()> {
    let strategy = strategy_around(spec);
    let needs_budget = Session::check(&strategy, None).is_err();
    let threads = |count| rayon::ThreadPoolBuilder::new().num_threads(count).build();
    let (one_thread, three_threads) = (threads(1)?, threads(3)?);
    for (storage, matrix) in matrices()? {
        let pool = Pool::new(vec![matrix.into()])?;
        for (seed, start) in (0..).zip(&STARTS) {
            let budget = start.budget.or(needs_budget.then_some(30));
            let candidates = Some((0..start.candidates).collect());
            let settings = Settings { seed, budget, candidates, target };
            let run = |with_undo| {
                let session = Session::new(&strategy, pool.clone(), settings.clone())?;
                search(session, start.labelled, with_undo)
            };
            plugin::catch(|| {
                let first = one_thread.install(|| run(false))?;
                compare(&first, &three_threads.install(|| run(false))?, "run again")?;
                compare(&first, &one_thread.install(|| run(true))?, "undone and replayed")
            })
            .with_context(|| format!("on {storage} rows, from {}", start.name))?;
        }
    }
    Ok(())
}

fn search(mut session: Session, labelled: &[u32], with_undo: bool) -> Result<Vec<Entry>> {
    let target = session.settings().target;
    labelled.iter().try_for_each(|&row| session.tell(row, truth(target, row)))?;
    for (round, batch) in BATCHES.into_iter().enumerate() {
        for (place, query) in session.ask(batch)?.into_iter().enumerate() {
            let row = query.row;
            if with_undo && (round, place) == (2, 0) {
                session.tell(row, truth(target, if is_positive(row) { 1 } else { 0 }))?;
                session.ask(1)?;
                session.undo()?;
            }
            match (round, place) {
                (2, 1) => session.tell(row, Answer::Skip)?,
                (2, 2) => session.withdraw(row)?,
                // It stays pending while the next row is chosen.
                (4, 3) => {}
                _ => session.tell(row, truth(target, row))?,
            }
        }
    }
    Ok(session.history().to_vec())
}

fn compare(first: &[Entry], second: &[Entry], how: &str) -> Result<()> {
    for place in 0..first.len().max(second.len()) {
        let (first, second) = (first.get(place), second.get(place));
        ensure!(first == second, "{how}, answer {place} changed from {first:?} to {second:?}");
    }
    Ok(())
}
