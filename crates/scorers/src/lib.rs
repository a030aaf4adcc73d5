//! The scorers of rarefind, one to a module.

mod badge;
mod beliefs;
mod certain;
mod clusters;
mod committee;
mod core_set;
mod density_weighted;
mod diversity;
mod draw;
mod entropy;
mod expected_improvement;
mod greedy;
mod greedy_sampling;
mod margin;
mod optimistic;
mod prob_cover;
mod random;
mod rotation;
mod screening;
#[cfg(test)]
mod tests;
mod typiclust;
mod ucb;
mod uncertain;
mod variance_reduction;
