//! Dawid and Skene (1979), with each worker's confusion matrix drawn toward the whole crowd's.
//!
//! Expectation-maximisation of `Π_tasks Σ_truth π(truth) Π_votes M_worker(vote | truth)`. Plain
//! maximum likelihood trusts a worker with three votes as much as one with a thousand, and with ten
//! options most cells of a matrix are never seen. So each row starts with a few of the crowd's votes.

use ndarray::{Array2, Array3, Axis, s};

use super::{settle, softmax};
use crate::Votes;

/// How many of the crowd's votes each row of a worker's matrix starts with.
const BORROWED_VOTES: f64 = 2.0;
/// The crowd's own matrix starts with this many right votes a row, and one of each wrong one.
const PRIOR_RIGHT: f64 = 4.0;

pub(super) fn fit(votes: &Votes) -> Array2<f64> {
    settle(votes, |posteriors| {
        let matrices = log_confusion(votes, posteriors);
        let mut logs = Array2::zeros(posteriors.dim());
        logs += &posteriors
            .sum_axis(Axis(0))
            .mapv(|tasks| (tasks + 1.0).ln());
        for vote in votes.all() {
            let given_truth = matrices.slice(s![vote.worker as usize, vote.option as usize, ..]);
            logs.row_mut(vote.task as usize)
                .scaled_add(1.0, &given_truth);
        }
        softmax(logs)
    })
}

/// `ln P(vote | truth)`, indexed by worker, vote and truth.
fn log_confusion(votes: &Votes, posteriors: &Array2<f64>) -> Array3<f64> {
    let options = votes.options();
    let mut counts = Array3::zeros((votes.workers(), options, options));
    for vote in votes.all() {
        let mut cell = counts.slice_mut(s![vote.worker as usize, vote.option as usize, ..]);
        cell += &posteriors.row(vote.task as usize);
    }
    let mut crowd =
        counts.sum_axis(Axis(0)) + 1.0 + Array2::<f64>::eye(options) * (PRIOR_RIGHT - 1.0);
    crowd /= &(crowd.sum_axis(Axis(0)) / BORROWED_VOTES);
    for mut matrix in counts.outer_iter_mut() {
        matrix += &crowd;
        matrix /= &matrix.sum_axis(Axis(0));
    }
    counts.mapv_into(f64::ln)
}
