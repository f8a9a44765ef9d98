//! Bayesian weighted average (Li, Rubinstein and Cohn 2019).
//!
//! For each option against the rest, a task's truth is a number, and a vote of 0 or 1 is that
//! number plus Gaussian noise. Each worker's precision has a Gamma prior whose mean comes from how
//! much the crowd disagrees. The fit alternates between precisions and precision-weighted means.

use ndarray::{Array2, Axis};

use super::{normalise, settle, vote_shares};
use crate::Votes;

/// The paper's priors: a worker starts with 15 votes' history, and a task with one vote's pull
/// toward the mean.
const PRIOR_VOTES: f64 = 15.0;
const PRIOR_PULL: f64 = 1.0;

pub(super) fn fit(votes: &Votes) -> Array2<f64> {
    let prior_errors = PRIOR_VOTES * error_rate(votes);
    let cast = votes.per_worker();
    let scores = settle(votes, |scores| {
        let mut precisions = Array2::from_elem((votes.workers(), votes.options()), prior_errors);
        for vote in votes.all() {
            let (task, mut errors) = (
                scores.row(vote.task as usize),
                precisions.row_mut(vote.worker as usize),
            );
            errors.zip_mut_with(&task, |errors, score| *errors += score * score);
            errors[vote.option as usize] += 1.0 - 2.0 * task[vote.option as usize];
        }
        for (mut errors, &cast) in precisions.rows_mut().into_iter().zip(&cast) {
            errors.mapv_inplace(|errors| (PRIOR_VOTES + cast as f64) / errors);
        }
        let mut sums = Array2::zeros(scores.dim());
        sums += &(scores.sum_axis(Axis(0)) * PRIOR_PULL / votes.tasks() as f64);
        let mut weights = Array2::from_elem(scores.dim(), PRIOR_PULL);
        for vote in votes.all() {
            let precision = precisions.row(vote.worker as usize);
            weights
                .row_mut(vote.task as usize)
                .scaled_add(1.0, &precision);
            sums[[vote.task as usize, vote.option as usize]] += precision[vote.option as usize];
        }
        sums / weights
    });
    normalise(scores)
}

/// The votes' variance within tasks, scaled so that blind guessing gives its true error rate.
fn error_rate(votes: &Votes) -> f64 {
    let variances = vote_shares(votes)
        .mapv(|share| share * (1.0 - share))
        .sum_axis(Axis(1));
    let total: f64 = votes
        .all()
        .iter()
        .map(|vote| variances[vote.task as usize])
        .sum();
    let options = votes.options() as f64;
    // A unanimous crowd would otherwise get an infinite precision.
    (total / (votes.all().len() as f64 * options) * 4.0 * (1.0 - 1.0 / options)).max(1e-6)
}
