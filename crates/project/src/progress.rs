//! One reviewer's own share of the work.

use crate::{Choice, Project, Standing};
use anyhow::Result;
use serde::Serialize;

/// What a reviewer has done and what waits for them. It tells nothing of what others decided.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Progress {
    /// Their name.
    pub name: String,
    /// The records on which their latest decision is yes.
    pub yes: usize,
    /// Those on which it is no.
    pub no: usize,
    /// Those on which it is any label: yes, no, a class or a number.
    pub labelled: usize,
    /// Those that they skipped.
    pub skip: usize,
    /// The records on which theirs is the only opinion of two.
    pub awaiting: usize,
    /// The records on which another's is, so that they can give the second.
    pub to_second: usize,
    /// The records that they hold.
    pub held: usize,
}

impl Project {
    /// A reviewer's own progress.
    pub fn progress(&mut self, reviewer: &str) -> Result<Progress> {
        let name = self.meet(reviewer)?;
        let state = &self.state;
        let held = state.waiting().filter(|offer| offer.reviewer == name).count();
        let mut progress = Progress { name, held, ..Progress::default() };
        for row in state.shown_rows() {
            let own = state.own(row, &progress.name).map(|own| own.choice);
            match own {
                Some(Choice::Yes) => progress.yes += 1,
                Some(Choice::No) => progress.no += 1,
                Some(Choice::Skip) => progress.skip += 1,
                _ => {}
            }
            progress.labelled += usize::from(own.is_some_and(|own| own != Choice::Skip));
            if state.rows[row as usize].standing == Standing::Awaiting {
                progress.awaiting += usize::from(own.is_some());
                progress.to_second += usize::from(own.is_none());
            }
        }
        Ok(progress)
    }
}
