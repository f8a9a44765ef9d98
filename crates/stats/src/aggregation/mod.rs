//! One label for each task from its votes, with how sure it is and how skilled each worker seems.
//!
//! Invariant: every method reads the same votes, uses no randomness and no tuning to the data, and
//! returns a probability for each option. A tie stays a tie.

mod bwa;
mod dawid_skene;
mod mace;
#[cfg(test)]
mod tests;

use ndarray::{Array2, ArrayView1};
use serde::Serialize;

use crate::Votes;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    serde::Deserialize,
    strum::EnumMessage,
    strum::IntoStaticStr,
    strum::VariantArray,
    utoipa::ToSchema,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Method {
    /// The mean of Dawid-Skene's and BWA's posteriors, which fail on different data
    #[default]
    Blend,
    /// The option with the most votes
    Majority,
    /// A confusion matrix for each worker
    DawidSkene,
    /// Each worker either knows the answer or guesses by habit
    Mace,
    /// A Bayesian weighted average, with a weight for each worker
    Bwa,
}

/// What a method concluded.
#[derive(Clone, Debug)]
pub struct Aggregate {
    /// A row for each task and a column for each option. Each row sums to 1.
    pub posteriors: Array2<f64>,
    /// For each worker, the expected share of their votes that are right. None without votes.
    pub skills: Vec<Option<f64>>,
}

impl Method {
    pub fn fit(self, votes: &Votes) -> Aggregate {
        let posteriors = match self {
            _ if votes.options() < 2 || votes.all().is_empty() => vote_shares(votes),
            Self::Majority => vote_shares(votes),
            Self::DawidSkene => dawid_skene::fit(votes),
            Self::Mace => mace::fit(votes),
            Self::Bwa => bwa::fit(votes),
            Self::Blend => {
                let (a, b) = rayon::join(|| dawid_skene::fit(votes), || bwa::fit(votes));
                (a + b) / 2.0
            }
        };
        let mut right = vec![0.0; votes.workers()];
        for vote in votes.all() {
            right[vote.worker as usize] += posteriors[[vote.task as usize, vote.option as usize]];
        }
        let skill = |(right, cast): (f64, usize)| (cast > 0).then(|| right / cast as f64);
        Aggregate {
            posteriors,
            skills: right
                .into_iter()
                .zip(votes.per_worker())
                .map(skill)
                .collect(),
        }
    }

    /// How many numbers the largest table of a fit holds, so that a caller can refuse in time.
    pub fn cells(self, votes: &Votes) -> usize {
        let per_worker = match self {
            Self::Blend | Self::DawidSkene => votes.options(),
            Self::Majority | Self::Mace | Self::Bwa => 1,
        };
        votes.options().saturating_mul(
            votes
                .tasks()
                .max(votes.workers().saturating_mul(per_worker)),
        )
    }
}

impl Aggregate {
    /// The probability of the task's likeliest option.
    pub fn confidence(&self, task: usize) -> f64 {
        largest(self.posteriors.row(task))
    }

    /// The task's likeliest options: one, unless there is a tie.
    pub fn winners(&self, task: usize) -> Vec<usize> {
        let (row, top) = (self.posteriors.row(task), self.confidence(task));
        (0..row.len())
            .filter(|&option| row[option] > top - 1e-9)
            .collect()
    }
}

const MOST_ROUNDS: usize = 100;
const SETTLED: f64 = 1e-6;

/// Repeats `improve` from the vote shares until the posteriors stop moving.
fn settle(votes: &Votes, mut improve: impl FnMut(&Array2<f64>) -> Array2<f64>) -> Array2<f64> {
    let mut posteriors = vote_shares(votes);
    for _ in 0..MOST_ROUNDS {
        let next = improve(&posteriors);
        let settled = next
            .iter()
            .zip(&posteriors)
            .all(|(a, b)| (a - b).abs() < SETTLED);
        posteriors = next;
        if settled {
            break;
        }
    }
    posteriors
}

fn vote_shares(votes: &Votes) -> Array2<f64> {
    let mut counts = Array2::zeros((votes.tasks(), votes.options()));
    for vote in votes.all() {
        counts[[vote.task as usize, vote.option as usize]] += 1.0;
    }
    normalise(counts)
}

/// Scales each row to sum to 1. A row of zeros becomes uniform.
fn normalise(mut weights: Array2<f64>) -> Array2<f64> {
    let uniform = 1.0 / weights.ncols() as f64;
    for mut row in weights.rows_mut() {
        match row.sum() {
            0.0 => row.fill(uniform),
            sum => row /= sum,
        }
    }
    weights
}

fn softmax(mut logs: Array2<f64>) -> Array2<f64> {
    for mut row in logs.rows_mut() {
        let top = largest(row.view());
        row.mapv_inplace(|log| (log - top).exp());
    }
    normalise(logs)
}

fn largest(row: ArrayView1<f64>) -> f64 {
    row.iter().copied().fold(f64::NEG_INFINITY, f64::max)
}
