use crate::diversity::diverse_batches;
use crate::entropy::entropy;
use rarefind_core::classes::likeliest;
use rarefind_core::kernels::dense;
use rarefind_core::{
    Example, Fitted, Model, Range, Result, Scorer, Seed, Step, Target, Training, choice, component,
};
use std::collections::BTreeSet;

choice! {
    /// What a member says of a row.
    enum Opinion { Probability = "probability", Vote = "vote" }
}

component! {
    /// The row on which a committee of models disagrees most.
    ///
    /// score(x) = H(mean of p) − mean of H(p), over the members' probabilities p, with H the
    /// entropy: their mean Kullback-Leibler divergence from the consensus (McCallum and Nigam 1998),
    /// which is also BALD (Houlsby et al. 2011). With votes for p, it is the vote entropy. For a
    /// number, it is the standard deviation of their predictions. An arm with several models has
    /// those as its committee. Otherwise each member is the arm's learner on a random 63% of the
    /// labels, as many as a bootstrap sample holds (Abe and Mamitsuka 1998).
    Scorer "committee" for Binary | Classes | Value => struct Committee {
        /// The number of members, for an arm with one model.
        members: usize = 10, in Range::between(2.0, 1000.0);
        /// Whether a member gives its probability or only its vote.
        opinion: Opinion = Opinion::Probability;
    }
    state {
        bagged: Vec<Member>;
    }
}

/// A member keeps its labels from step to step, so that its learner can start warm.
#[derive(Default)]
struct Member {
    examples: Vec<Example>,
    /// How many of the session's examples it has been offered.
    offered: usize,
    classes: BTreeSet<u16>,
    model: Option<Box<dyn Model>>,
}

impl Member {
    fn catch_up(&mut self, step: &Step, seed: Seed) -> Result<()> {
        let before = self.examples.len();
        for &example in &step.examples[self.offered..] {
            if self.classes.insert(example.class) || seed.at(example.row.into()).unit() < 0.632 {
                self.examples.push(example);
            }
        }
        self.offered = step.examples.len();
        if self.model.is_none() || self.examples.len() > before {
            let Step { matrix, candidates, target, .. } = *step;
            let training = Training { matrix, examples: &self.examples, candidates, seed, target };
            self.model = Some(step.model().learner.fit(&training, self.model.take())?);
        }
        Ok(())
    }
}

impl Scorer for Committee {
    fn prepare(&mut self, step: &Step) -> Result<()> {
        if step.models.len() > 1 {
            return Ok(());
        }
        self.bagged.resize_with(self.members, Member::default);
        (0..)
            .zip(&mut self.bagged)
            .try_for_each(|(at, member)| member.catch_up(step, step.seed.at(at)))
    }

    fn score(&self, step: &Step, rows: &[u32], out: &mut [f32]) {
        let bagged = self.bagged.iter().filter_map(|member| member.model.as_deref());
        let bagged: Vec<Fitted> = bagged.map(|model| Fitted { model, ..*step.model() }).collect();
        let members = if bagged.is_empty() { step.models } else { &bagged };
        match step.target {
            Target::Binary => self.divergence_on_two(members, rows, out),
            Target::Classes { count } => self.divergence(members, count.into(), rows, out),
            Target::Value { .. } => deviation(members, rows, out),
        }
    }

    diverse_batches!();
}

impl Committee {
    fn divergence_on_two(&self, members: &[Fitted], rows: &[u32], out: &mut [f32]) {
        let mut totals = vec![(0.0, 0.0); rows.len()];
        for member in members {
            member.probability(rows, out);
            for ((opinions, entropies), &p) in totals.iter_mut().zip(&*out) {
                let p = if self.opinion == Opinion::Vote { f32::from(p > 0.5) } else { p };
                *opinions += p;
                *entropies += entropy(&[p, 1.0 - p]);
            }
        }
        let count = members.len() as f32;
        for (out, (opinions, entropies)) in out.iter_mut().zip(totals) {
            let mean = opinions / count;
            *out = entropy(&[mean, 1.0 - mean]) - entropies / count;
        }
    }

    fn divergence(&self, members: &[Fitted], classes: usize, rows: &[u32], out: &mut [f32]) {
        let share = 1.0 / members.len() as f32;
        let mut consensus = vec![0.0; rows.len() * classes];
        let mut opinions = consensus.clone();
        out.fill(0.0);
        for member in members {
            member.class_probabilities(rows, &mut opinions);
            for (out, opinion) in out.iter_mut().zip(opinions.chunks_mut(classes)) {
                if self.opinion == Opinion::Vote {
                    let vote = likeliest(opinion);
                    opinion.fill(0.0);
                    opinion[vote] = 1.0;
                }
                *out -= share * entropy(opinion);
            }
            dense::add_scaled(&mut consensus, share, &opinions);
        }
        for (out, consensus) in out.iter_mut().zip(consensus.chunks(classes)) {
            *out += entropy(consensus);
        }
    }
}

fn deviation(members: &[Fitted], rows: &[u32], out: &mut [f32]) {
    let mut moments = vec![(0.0, 0.0); rows.len()];
    for member in members {
        member.decide(rows, out);
        for ((sum, squares), &value) in moments.iter_mut().zip(&*out) {
            *sum += f64::from(value);
            *squares += f64::from(value) * f64::from(value);
        }
    }
    let count = members.len() as f64;
    for (out, (sum, squares)) in out.iter_mut().zip(moments) {
        *out = ((squares - sum * sum / count).max(0.0) / count).sqrt() as f32;
    }
}
