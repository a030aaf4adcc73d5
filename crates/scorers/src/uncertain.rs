use crate::diversity;
use crate::rotation::Rotation;
use rarefind_core::{Follows, Range, Ranked, Result, Scorer, Shortcuts, Step, component};

component! {
    /// The row nearest the decision boundary.
    ///
    /// score(x) = −|f(x)|, which orders rows as the 1 / (|f(x)| + 1) of Chou and Lin 2014 does.
    /// With several classes, f is the lead of the likeliest, and this is margin sampling.
    Scorer "uncertain" for Binary | Classes => struct Uncertain {
        /// The most rows to score in a step: the best quarter of the last step's, and others in
        /// rotation. Without it, every row counts.
        scan: Option<usize> = None, in Range::at_least(16.0);
    }
    state {
        rotation: Rotation;
    }
}

impl Scorer for Uncertain {
    fn shortcuts(&self) -> Shortcuts {
        Shortcuts { follows: Follows::DecisionEitherWay, ceiling: false }
    }

    fn prepare(&mut self, step: &Step) -> Result<()> {
        self.rotation.advance(step, self.scan.unwrap_or(usize::MAX));
        Ok(())
    }

    fn among(&self) -> Option<&[u32]> {
        self.rotation.rows()
    }

    fn score(&self, step: &Step, rows: &[u32], out: &mut [f32]) {
        step.model().decide(rows, out);
        out.iter_mut().for_each(|f| *f = -f.abs());
    }

    fn shortlist(&self, batch: usize) -> usize {
        let leaders = self.rotation.rows().and(self.scan).map_or(0, Rotation::leaders);
        diversity::shortlist(batch).max(leaders)
    }

    fn choose(&mut self, step: &Step, shortlist: &[Ranked], batch: usize) -> Result<Vec<u32>> {
        self.rotation.keep(shortlist, self.scan.unwrap_or(0));
        let best = &shortlist[..shortlist.len().min(diversity::shortlist(batch))];
        Ok(diversity::spread(step, best, batch))
    }
}
