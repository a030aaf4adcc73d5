//! Whether a strategy's components take a target.

use super::Strategy;
use crate::{KeyError, Spec, TargetKind};

impl Strategy {
    /// Refuses a target that one of its learners, scorers or its reward does not take.
    pub fn check_target(&self, target: TargetKind) -> Result<(), KeyError> {
        let scorers = self.arms.iter().map(|arm| &arm.scorer);
        let learners = self.models.iter().map(|model| &model.learner);
        scorers.chain(learners).chain(&self.reward).try_for_each(|spec| spec.check_target(target))
    }
}

impl Spec {
    /// Refuses a target that the component does not take.
    pub fn check_target(&self, target: TargetKind) -> Result<(), KeyError> {
        let component = self.component;
        if component.takes(target) {
            return Ok(());
        }
        let taken = TargetKind::ALL.into_iter().filter(|&kind| component.takes(kind));
        let taken: Vec<String> = taken.map(|kind| kind.to_string()).collect();
        Err(KeyError::new(format!(
            "the {} `{}` is for {}, and the target is {target}",
            component.kind.word(),
            component.name,
            taken.join(" or "),
        )))
    }
}
