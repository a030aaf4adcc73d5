//! The scorers for learning, on pools small enough to work out by hand.

use rarefind_core::{
    Example, Fitted, Kind, Learner, Matrix, Model, Ranked, Result, Scorer, Seed, Spec, Step,
    Target, Training, toml,
};

/// f(x) = the first column less a threshold, which it learns as the mean of the labelled rows.
struct Threshold(f32);

fn first(matrix: &Matrix, row: u32) -> f32 {
    matrix.row(row).to_dense(matrix.columns())[0]
}

impl Model for Threshold {
    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        rows.iter().zip(out).for_each(|(&row, out)| *out = first(matrix, row) - self.0);
    }
}

impl Learner for Threshold {
    fn fit(&self, training: &Training, _: Option<Box<dyn Model>>) -> Result<Box<dyn Model>> {
        let values = training.examples.iter().map(|example| first(training.matrix, example.row));
        Ok(Box::new(Self(values.sum::<f32>() / training.examples.len() as f32)))
    }
}

/// One arm over points in the plane, with a model for each of `thresholds`.
struct Arm {
    scorer: Box<dyn Scorer>,
    matrix: Matrix,
    thresholds: Vec<Threshold>,
    examples: Vec<Example>,
}

impl Arm {
    fn new(settings: &str, points: &[[f32; 2]], labelled: &[u32]) -> Self {
        let settings: toml::Value = format!("{{ {settings} }}").parse().unwrap();
        let example = |&row: &u32| Example::new(row, points[row as usize][0] > 0.0);
        Self {
            scorer: Spec::parse(Kind::Scorer, &settings).unwrap().scorer().unwrap(),
            matrix: Matrix::dense(points.len(), 2, points.concat()),
            thresholds: vec![Threshold(0.0)],
            examples: labelled.iter().map(example).collect(),
        }
    }

    fn ask(&mut self, batch: usize) -> Vec<u32> {
        let Self { scorer, matrix, thresholds, examples } = self;
        let candidates: Vec<u32> = (0..matrix.rows() as u32).collect();
        let mut open = vec![true; candidates.len()];
        examples.iter().for_each(|example| open[example.row as usize] = false);
        let models: Vec<Fitted> =
            thresholds.iter().map(|model| Fitted { model, matrix, learner: model }).collect();
        let step = Step {
            matrix,
            models: &models,
            examples,
            candidates: &candidates,
            open: &open,
            pending: &[],
            asked: 0,
            budget: None,
            seed: Seed(1),
            target: Target::Binary,
        };
        scorer.prepare(&step).unwrap();
        let mut rows = scorer.among().unwrap_or(&candidates).to_vec();
        rows.retain(|&row| open[row as usize]);
        let mut scores = vec![0.0; rows.len()];
        scorer.score(&step, &rows, &mut scores);
        let ranked = |(row, score)| Ranked { row, score, tie: 0 };
        let mut shortlist: Vec<Ranked> = rows.into_iter().zip(scores).map(ranked).collect();
        shortlist.sort_by(|a, b| b.cmp(a));
        shortlist.truncate(scorer.shortlist(batch));
        scorer.choose(&step, &shortlist, batch).unwrap()
    }
}

fn on_a_line(values: &[f32]) -> Vec<[f32; 2]> {
    values.iter().map(|&value| [value, 0.0]).collect()
}

#[test]
fn certain_and_uncertain_take_opposite_ends() {
    let points = on_a_line(&[2.0, -0.1, -3.0, 0.5]);
    assert_eq!(Arm::new(r#"use = "uncertain""#, &points, &[]).ask(1), [1]);
    assert_eq!(Arm::new(r#"use = "certain""#, &points, &[]).ask(1), [2]);
}

#[test]
fn a_batch_passes_over_copies() {
    let points = [[0.1, 0.0], [0.1, 0.0], [0.1, 0.0], [0.2, 5.0], [0.3, -5.0]];
    assert_eq!(Arm::new(r#"use = "uncertain""#, &points, &[]).ask(3), [2, 3, 4]);
    assert_eq!(Arm::new(r#"use = "uncertain""#, &points, &[]).ask(5), [2, 3, 4, 1, 0]);
}

#[test]
fn a_limited_scan_reaches_the_best_row_and_keeps_it() {
    let values: Vec<f32> = (0..1000).map(|row| row as f32 - 700.0).collect();
    let mut arm = Arm::new(r#"use = "uncertain", scan = 100"#, &on_a_line(&values), &[]);
    let picks: Vec<u32> = (0..20).flat_map(|_| arm.ask(1)).collect();
    assert_eq!(picks[13..], [700; 7]);
    assert!(arm.scorer.among().unwrap().len() <= 100);
}

#[test]
fn core_set_takes_the_greedy_centres() {
    let points = on_a_line(&[0.0, 1.0, 10.0, 9.0, 4.0, -3.0]);
    assert_eq!(Arm::new(r#"use = "core-set""#, &points, &[0]).ask(3), [2, 4, 5]);
}

#[test]
fn density_weighting_passes_over_an_outlier() {
    let points = [[0.0, 20.0], [0.2, 0.0], [0.5, 0.1], [-0.6, 0.2], [0.7, -0.1]];
    assert_eq!(Arm::new(r#"use = "density-weighted""#, &points, &[]).ask(1), [1]);
    assert_eq!(Arm::new(r#"use = "density-weighted", beta = 0"#, &points, &[]).ask(1), [0]);
}

#[test]
fn typiclust_takes_the_middles_of_unlabelled_clusters_largest_first() {
    let points = on_a_line(&[0., 1., 2., 100., 101., 102., 200., 201., 202., 203., 204.]);
    assert_eq!(Arm::new(r#"use = "typiclust""#, &points, &[0]).ask(2), [8, 4]);
}

#[test]
fn a_committee_asks_where_its_members_differ() {
    let points = on_a_line(&[0.0, 4.0, 9.0, -6.0]);
    for opinion in ["vote", "probability"] {
        let mut arm = Arm::new(&format!("use = 'committee', opinion = '{opinion}'"), &points, &[]);
        arm.thresholds = vec![Threshold(2.0), Threshold(6.0)];
        assert_eq!(arm.ask(1), [1]);
    }
    // Members that see different labels put their thresholds between 0 and 20.
    let points = on_a_line(&[-1.0, 1.0, 20.0, 21.0, 22.0, 9.0, -30.0, 60.0]);
    assert_eq!(Arm::new(r#"use = "committee""#, &points, &[0, 1, 2, 3, 4]).ask(1), [5]);
}

#[test]
fn margin_and_entropy_ask_at_the_boundary() {
    let points = on_a_line(&[-3.0, 0.4, -0.1, 2.0, -0.9]);
    for scorer in ["use = 'margin'", "use = 'entropy'"] {
        assert_eq!(Arm::new(scorer, &points, &[]).ask(3), [2, 1, 4]);
    }
}

#[test]
fn badge_starts_with_the_largest_gradient_and_passes_over_its_copies() {
    let points = [[0.1, 5.0], [0.1, 5.0], [0.1, 5.0], [0.1, -4.0], [9.0, 0.0]];
    let batch = Arm::new("use = 'badge'", &points, &[]).ask(2);
    assert!(batch[0] < 3 && batch[1] >= 3, "{batch:?}");
}

#[test]
fn probcover_takes_the_largest_group_that_no_label_covers() {
    let groups = [(0.0, 6), (100.0, 4), (200.0, 2)];
    let values =
        groups.iter().flat_map(|&(at, size)| (0..size).map(move |nth| at + 0.01 * nth as f32));
    let points = on_a_line(&values.collect::<Vec<_>>());
    let group = |row: u32| (points[row as usize][0] / 100.0) as usize;
    let groups_after = |labelled| {
        Vec::from_iter(
            Arm::new("use = 'probcover'", &points, labelled).ask(1).into_iter().map(group),
        )
    };
    assert_eq!([groups_after(&[]), groups_after(&[2])], [[0], [1]]);
}

#[test]
fn greedy_sampling_wants_distance_in_both_the_row_and_the_number() {
    // The one label is 0 at the origin, and the prediction is the first column.
    let points = [[0.0, 0.0], [0.01, 9.0], [1.5, 0.0], [1.0, 3.0]];
    assert_eq!(Arm::new("use = 'greedy-sampling'", &points, &[0]).ask(1), [3]);
}
