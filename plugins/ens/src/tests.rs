//! The scorer against its formula, worked out by brute force.

use rarefind_core::{
    Example, Kind, Matrix, Seed, SparseBuilder, Spec, Step, Target, conformance, toml,
};

const ROWS: usize = 70;
/// The rows from here on are not candidates.
const CANDIDATES: usize = 66;
const COLUMNS: usize = 5;
const NEIGHBOURS: usize = 6;
const PRIOR: f64 = 0.1;

/// For each candidate, every row that counts as its neighbour, with the weight.
fn neighbours(points: &[Vec<f64>], tanimoto: bool) -> Vec<Vec<(usize, f64)>> {
    let dot =
        |a: usize, b: usize| points[a].iter().zip(&points[b]).map(|(a, b)| a * b).sum::<f64>();
    let likeness = |a, b| match tanimoto {
        true => dot(a, b) / (dot(a, a) + dot(b, b) - dot(a, b)),
        false => 2.0 * dot(a, b) - dot(a, a) - dot(b, b),
    };
    let list = |row: usize| {
        let mut inside: Vec<f64> = (0..CANDIDATES)
            .filter(|&other| other != row)
            .map(|other| likeness(row, other))
            .collect();
        inside.sort_by(|a, b| b.total_cmp(a));
        (0..ROWS)
            .filter(|&other| other != row && likeness(row, other) >= inside[NEIGHBOURS - 1])
            .map(|other| (other, if tanimoto { likeness(row, other) } else { 1.0 }))
            .collect()
    };
    (0..CANDIDATES).map(list).collect()
}

fn probability(neighbours: &[(usize, f64)], labels: &[Option<bool>]) -> f64 {
    let known = neighbours.iter().filter_map(|&(row, weight)| Some((labels[row]?, weight)));
    let positive: f64 = known.clone().filter(|known| known.0).map(|known| known.1).sum();
    (PRIOR + positive) / (1.0 + known.map(|known| known.1).sum::<f64>())
}

fn sum_of_largest(graph: &[Vec<(usize, f64)>], labels: &[Option<bool>], count: usize) -> f64 {
    let open = (0..CANDIDATES).filter(|&row| labels[row].is_none());
    let mut all: Vec<f64> = open.map(|row| probability(&graph[row], labels)).collect();
    all.sort_by(|a, b| b.total_cmp(a));
    all.iter().take(count).sum()
}

fn formula(graph: &[Vec<(usize, f64)>], labels: &[Option<bool>], row: usize, ahead: usize) -> f64 {
    let [if_positive, if_negative] = [true, false].map(|label| {
        let mut labels = labels.to_vec();
        labels[row] = Some(label);
        sum_of_largest(graph, &labels, ahead)
    });
    let p = probability(&graph[row], labels);
    p + p * if_positive + (1.0 - p) * if_negative - sum_of_largest(graph, labels, ahead)
}

fn follow_a_search(seed: Seed, metric: &str, sparse: bool, budget: Option<usize>) {
    let cell = |row: usize, column: usize| seed.at(row as u64).at(column as u64).unit() as f32;
    let values: Vec<f32> = (0..ROWS * COLUMNS).map(|at| cell(at / COLUMNS, at % COLUMNS)).collect();
    let widen = |row: &[f32]| row.iter().copied().map(f64::from).collect();
    let points: Vec<Vec<f64>> = values.chunks(COLUMNS).map(widen).collect();
    let graph = neighbours(&points, metric == "tanimoto");
    let mut builder = SparseBuilder::default();
    for row in values.chunks(COLUMNS) {
        (0..).zip(row).for_each(|(column, &value)| builder.push(column, value));
        builder.end_row();
    }
    let matrix = if sparse {
        builder.finish(COLUMNS).unwrap()
    } else {
        Matrix::dense(ROWS, COLUMNS, values)
    };

    let settings = toml::toml! { use = "ens" neighbours = 6 prior = PRIOR metric = metric };
    let mut scorer = Spec::parse(Kind::Scorer, &settings.into()).unwrap().scorer().unwrap();
    let candidates: Vec<u32> = (0..CANDIDATES as u32).collect();
    let mut labels = vec![None; ROWS];
    labels[ROWS - 1] = Some(true);
    let mut examples = vec![Example::new(ROWS as u32 - 1, true)];
    for asked in 0..budget.unwrap_or(CANDIDATES) {
        let open: Vec<bool> = (0..ROWS).map(|at| at < CANDIDATES && labels[at].is_none()).collect();
        let rows: Vec<u32> = candidates.iter().copied().filter(|&row| open[row as usize]).collect();
        let step = Step {
            matrix: &matrix,
            models: &[],
            examples: &examples,
            candidates: &candidates,
            open: &open,
            pending: &[],
            asked,
            budget,
            seed,
            target: Target::Binary,
        };
        scorer.prepare(&step).unwrap();
        let (mut scores, mut ceilings) = (vec![0.0; rows.len()], vec![0.0; rows.len()]);
        scorer.score(&step, &rows, &mut scores);
        scorer.ceiling(&step, &rows, &mut ceilings);
        let ahead = budget.map_or(100, |budget| budget - asked - 1).min(rows.len() - 1);
        for ((&row, &score), &ceiling) in rows.iter().zip(&scores).zip(&ceilings) {
            let expected = formula(&graph, &labels, row as usize, ahead);
            assert!(
                (f64::from(score) - expected).abs() < 1e-5,
                "{asked}, {row}: {score} {expected}"
            );
            assert!(score <= ceiling, "{asked}, {row}: {score} is above {ceiling}");
        }
        let (_, &row) = scores.iter().zip(&rows).max_by(|a, b| a.0.total_cmp(b.0)).unwrap();
        let positive = points[row as usize][0] > 0.65;
        labels[row as usize] = Some(positive);
        examples.push(Example::new(row, positive));
    }
}

#[test]
fn scores_are_the_formula_and_stay_under_their_ceilings() {
    for (seed, budget) in (0..).zip([Some(4), Some(15), Some(30), Some(60), None]) {
        for metric in ["euclidean", "tanimoto"] {
            follow_a_search(Seed(seed), metric, seed % 2 == 1, budget);
        }
    }
}

#[test]
fn conforms() {
    conformance::check(Kind::Scorer, r#"{ use = "ens", neighbours = 5, horizon = 3 }"#);
    conformance::check(Kind::Scorer, r#"{ use = "ens", metric = "euclidean", prior = 0 }"#);
}
