use crate::constant::Constant;
use anyhow::Result;
use rarefind_core::formula::{self, Curve, Detached, Function, Source};
use rarefind_core::{Example, Group, Learner, Matrix, Model, Range, Training, component, reuse};
use smartcore::algorithm::neighbour::linear_search::LinearKNNSearch;
use smartcore::metrics::distance::Distance;
use std::sync::OnceLock;

/// With more new labels than this, it is as fast to search again for every row.
const MOST_NEW: usize = 256;

component! {
    /// The k nearest labelled rows, from smartcore.
    ///
    /// The probability is the share of positives among them, by Euclidean distance.
    Learner "knn" => struct Knn {
        /// The number of neighbours. With fewer labels than this, all of them count.
        k: usize = 5, in Range::at_least(1.0);
    }
}

/// What a row's neighbours say. It stands until a new label comes within their reach.
#[derive(Clone)]
struct Vote {
    decision: f32,
    /// The squared distance of the furthest.
    reach: f32,
}

struct Neighbours {
    k: usize,
    examples: Vec<Example>,
    /// For each row of the pool, once it has been wanted.
    votes: Vec<OnceLock<Vote>>,
}

impl Learner for Knn {
    fn fit(&self, training: &Training, previous: Option<Box<dyn Model>>) -> Result<Box<dyn Model>> {
        let Training { matrix, examples, .. } = *training;
        if let Some(constant) = Constant::unless_both_classes(examples) {
            return Ok(constant);
        }
        let k = self.k.min(examples.len());
        let votes = match reuse::<Neighbours>(previous) {
            Some(old) if old.k == k && examples.len() - old.examples.len() <= MOST_NEW => {
                old.standing_votes(matrix, examples)
            }
            _ => vec![OnceLock::new(); matrix.rows()],
        };
        Ok(Box::new(Neighbours { k, examples: examples.to_vec(), votes }))
    }
}

impl Neighbours {
    /// Forgets the votes that the newer of `examples` could change.
    fn standing_votes(mut self, matrix: &Matrix, examples: &[Example]) -> Vec<OnceLock<Vote>> {
        let known = |row: &u32| self.votes[*row as usize].get().is_some();
        let rows: Vec<u32> = (0..matrix.rows() as u32).filter(known).collect();
        let mut distances = vec![0.0; rows.len()];
        for new in &examples[self.examples.len()..] {
            matrix.squared_distances(&rows, new.row, &mut distances);
            for (&row, &distance) in rows.iter().zip(&distances) {
                let vote = &mut self.votes[row as usize];
                if vote.get().is_some_and(|vote| distance <= vote.reach) {
                    vote.take();
                }
            }
        }
        self.votes
    }
}

/// The squared distances of one row from the examples, by their places.
///
/// smartcore's own Euclidean distance takes only dense rows, and a value at a time.
#[derive(Clone)]
struct Measured<'a>(&'a [f32]);

impl Distance<usize> for Measured<'_> {
    fn distance(&self, _row: &usize, example: &usize) -> f64 {
        self.0[*example].min(f32::MAX).into()
    }
}

impl Model for Neighbours {
    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        let labelled: Vec<u32> = self.examples.iter().map(|example| example.row).collect();
        let mut distances = vec![0.0; labelled.len()];
        let unknown = rows.iter().filter(|&&row| self.votes[row as usize].get().is_none());
        let group = Group::new(matrix, &labelled, unknown.count());
        let mut search = |row| {
            group.squared_distances(row, &mut distances);
            let search = LinearKNNSearch::new((0..labelled.len()).collect(), Measured(&distances))
                .expect("a linear search needs no preparation");
            let nearest = search.find(&0, self.k).expect("there are at least k examples");
            let signs: f32 = nearest.iter().map(|near| self.examples[near.0].sign()).sum();
            let reach = nearest.iter().map(|near| distances[near.0]).fold(0.0, f32::max);
            Vote { decision: signs / self.k as f32, reach }
        };
        for (&row, out) in rows.iter().zip(out) {
            *out = self.votes[row as usize].get_or_init(|| search(row)).decision;
        }
    }

    fn probability_at(&self, decision: f32) -> Option<f32> {
        Some(decision.midpoint(1.0))
    }

    fn detach(&self, source: Source) -> Option<Detached> {
        let labelled: Vec<u32> = self.examples.iter().map(|example| example.row).collect();
        let neighbours = formula::Neighbours {
            count: self.k,
            rows: source.matrix().select(&labelled),
            values: self.examples.iter().map(|example| example.sign()).collect(),
        };
        Some(Detached::new(source.read(Function::Neighbours(neighbours)), &Curve::ONTO_UNIT))
    }
}
