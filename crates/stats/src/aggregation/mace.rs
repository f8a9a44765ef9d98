//! MACE (Hovy, Berg-Kirkpatrick, Vaswani and Hovy 2013), fitted by variational Bayes.
//!
//! On each task a worker either knows the truth and gives it, or guesses from a habit of their own.
//! The fit starts from the vote shares, in place of the paper's random restarts.

use ndarray::Array2;
use statrs::function::gamma::digamma;

use super::{settle, softmax};
use crate::Votes;

/// The paper's priors: Beta(½, ½) on knowing, and a Dirichlet of 10 an option on the habit.
const KNOWING_PRIOR: f64 = 0.5;
const HABIT_PRIOR: f64 = 10.0;

pub(super) fn fit(votes: &Votes) -> Array2<f64> {
    let shape = (votes.workers(), votes.options());
    // The weight of knowing, and of guessing each option.
    let mut knows = vec![0.5; votes.workers()];
    let mut guesses = Array2::from_elem(shape, 0.5 / votes.options() as f64);
    settle(votes, |posteriors| {
        let mut knew = vec![KNOWING_PRIOR; votes.workers()];
        let mut guessed = Array2::<f64>::zeros(shape);
        for vote in votes.all() {
            let (worker, option) = (vote.worker as usize, vote.option as usize);
            let if_right = knows[worker] / (knows[worker] + guesses[[worker, option]]);
            let known = posteriors[[vote.task as usize, option]] * if_right;
            knew[worker] += known;
            guessed[[worker, option]] += 1.0 - known;
        }
        for (worker, guessed) in guessed.rows().into_iter().enumerate() {
            let guess = guessed.sum() + KNOWING_PRIOR;
            let all = digamma(knew[worker] + guess);
            let any_option = digamma(guessed.sum() + HABIT_PRIOR * guessed.len() as f64);
            let scale = digamma(guess) - all - any_option;
            knows[worker] = (digamma(knew[worker]) - all).exp();
            guesses
                .row_mut(worker)
                .assign(&guessed.mapv(|n| (digamma(n + HABIT_PRIOR) + scale).exp()));
        }
        let mut logs = Array2::zeros(posteriors.dim());
        for vote in votes.all() {
            let (worker, option) = (vote.worker as usize, vote.option as usize);
            logs[[vote.task as usize, option]] +=
                (knows[worker] / guesses[[worker, option]]).ln_1p();
        }
        softmax(logs)
    })
}
