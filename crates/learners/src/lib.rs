//! The learners of rarefind, one to a module.

mod averaged;
mod blend;
mod calibrated_svm;
mod constant;
mod gaussian_process;
mod linear_svm;
mod milestone;
mod mixture;
mod newton;
mod platt;
mod rbf_svm;
mod smartcore;
#[cfg(test)]
mod target_tests;
#[cfg(test)]
mod testing;
mod trees;
