//! How far the judges of a task agree.
//!
//! Invariant: every figure stands beside what chance would give.

mod bootstrap;
mod chance;
mod coefficients;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::Serialize;

pub use self::coefficients::{Coefficient, Scale};
use crate::{Tally, Votes};

/// The agreement of one question's votes.
#[derive(Clone, Debug, Serialize)]
pub struct Agreement {
    /// Tasks with at least one vote.
    pub pairs: usize,
    pub votes: usize,
    pub workers: usize,
    #[serde(flatten)]
    pub observed: Consensus,
    pub chance: Chance,
    /// Over the tasks with exactly `kappa_judges` votes.
    pub fleiss_kappa: Coefficient,
    pub kappa_judges: usize,
    /// Over all tasks with two votes or more.
    pub krippendorff_alpha: Coefficient,
    pub alpha_scale: Scale,
    /// In the order of the options.
    #[serde(skip)]
    pub options: Vec<OptionShare>,
}

/// The paper's figures, over all tasks with a vote.
#[derive(Clone, Debug, Serialize)]
pub struct Consensus {
    /// The share of tasks on which `n` or more judges chose one option, for `n` from 2.
    pub at_least: BTreeMap<usize, Option<f64>>,
    /// How many different options a task's judges chose.
    pub mean_distinct: Option<f64>,
    /// The share of tasks with a tie for first place.
    pub tied_share: Option<f64>,
    /// Why the figures are absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Consensus {
    /// The paper's headline figure.
    pub fn three_agree(&self) -> Option<f64> {
        self.at_least.get(&3).copied().flatten()
    }
}

/// The figures that judges would reach on the same tasks without looking at them.
#[derive(Clone, Debug, Serialize)]
pub struct Chance {
    /// Every option is equally likely.
    pub uniform: Consensus,
    /// Each option is as likely as its share of the votes: the harder level to beat.
    pub by_shares: Consensus,
}

/// How one option fared.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct OptionShare {
    pub votes: usize,
    pub vote_share: Option<f64>,
    /// Each of `t` tied winners has won `1/t` of the task.
    pub win_share: Option<f64>,
}

/// Measures agreement, given that a complete task has `judges` votes.
pub fn agreement(votes: &Votes, judges: usize, scale: Scale) -> Agreement {
    tallied_agreement(votes, &Tally::new(votes), judges, scale)
}

/// As [`agreement`], for a caller that has another use for the votes' tally.
pub fn tallied_agreement(votes: &Votes, tally: &Tally, judges: usize, scale: Scale) -> Agreement {
    let sizes = tally.sizes();
    let highest_n = judges.max((sizes.len() - 1).min(HIGHEST_EXTRA_N));
    let options = option_shares(tally);
    let shares: Vec<f64> = options
        .iter()
        .map(|option| option.vote_share.unwrap_or(0.0))
        .collect();
    let uniform = vec![1.0 / shares.len() as f64; shares.len()];
    let kappa_judges = complete_size(&sizes, judges);
    let (fleiss_kappa, krippendorff_alpha) =
        coefficients::kappa_and_alpha(tally, kappa_judges, scale);
    Agreement {
        pairs: tally.tasks(),
        votes: votes.all().len(),
        workers: votes.per_worker().iter().filter(|&&cast| cast > 0).count(),
        observed: consensus(tally, highest_n),
        chance: Chance {
            uniform: chance::consensus(&uniform, &sizes, highest_n),
            by_shares: chance::consensus(&shares, &sizes, highest_n),
        },
        fleiss_kappa,
        kappa_judges,
        krippendorff_alpha,
        alpha_scale: scale,
        options,
    }
}

/// An import may give one task hundreds of votes, and a row for each would help nobody.
const HIGHEST_EXTRA_N: usize = 20;

fn consensus(tally: &Tally, highest_n: usize) -> Consensus {
    let at_least = |n| (n, tally.mean(|split| f64::from(split.top() >= n)));
    Consensus {
        at_least: (2..=highest_n).map(at_least).collect(),
        mean_distinct: tally.mean(|split| split.counts.len() as f64),
        tied_share: tally.mean(|split| f64::from(split.winners().count() > 1)),
        reason: tally
            .splits
            .is_empty()
            .then(|| "there are no votes yet".to_owned()),
    }
}

fn option_shares(tally: &Tally) -> Vec<OptionShare> {
    let mut wins = vec![0.0; tally.options];
    for split in &tally.splits {
        let credit = split.tasks as f64 / split.winners().count() as f64;
        split.winners().for_each(|option| wins[option] += credit);
    }
    let per_option = tally.per_option();
    let (all, tasks) = (per_option.iter().sum::<usize>(), tally.tasks());
    let share = |(&votes, wins): (&usize, f64)| OptionShare {
        votes,
        vote_share: (all > 0).then(|| votes as f64 / all as f64),
        win_share: (all > 0).then(|| wins / tasks as f64),
    };
    per_option.iter().zip(wins).map(share).collect()
}

/// Imported votes may come from another number of judges than the study asks for.
fn complete_size(sizes: &[usize], judges: usize) -> usize {
    if judges > 1 && sizes.get(judges).is_some_and(|&tasks| tasks > 0) {
        return judges;
    }
    let present = (2..sizes.len()).filter(|&size| sizes[size] > 0);
    present.max_by_key(|&size| sizes[size]).unwrap_or(judges)
}
