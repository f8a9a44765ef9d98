//! Votes with the paper's noise and a known kappa, with no images behind them.

use domain::seed;
use rand::distr::weighted::WeightedIndex;
use rand::prelude::*;
use rand_distr::Gamma;
use stats::{Vote, Votes};

use crate::shoes::PAPER_WINS;

/// The Dirichlet's total. This value gives the paper's 3.8 distinct attributes a pair.
const CONCENTRATION: f64 = 5.45;
/// Alpha has the same true value.
pub const TRUE_KAPPA: f64 = 1.0 / (1.0 + CONCENTRATION);

/// Seven votes on each task, whose probabilities are Dirichlet around the paper's label shares.
pub fn votes(tasks: u32, seed: u64) -> Votes {
    let mut rng = seed::rng(seed, "dirichlet votes");
    let total: f64 = PAPER_WINS.iter().sum();
    let gammas = PAPER_WINS
        .map(|share| Gamma::new(CONCENTRATION * share / total, 1.0).expect("shares are positive"));
    let mut votes = Vec::new();
    for task in 0..tasks {
        let weights = gammas.map(|gamma| gamma.sample(&mut rng) + f64::MIN_POSITIVE);
        let choice = WeightedIndex::<f64>::new(weights).expect("weights are positive");
        votes.extend((0..7).map(|worker| Vote {
            task,
            worker,
            option: choice.sample(&mut rng) as u32,
        }));
    }
    Votes::new(votes, PAPER_WINS.len())
}

#[cfg(test)]
mod tests {
    use stats::agreement::{Scale, agreement};

    use super::*;

    #[test]
    fn intervals_cover_the_truth_95_times_in_100() {
        let mut covered = [0; 2];
        for seed in 0..400 {
            let found = agreement(&votes(100, seed), 7, Scale::Nominal);
            covered[0] += usize::from(found.fleiss_kappa.covers(TRUE_KAPPA));
            covered[1] += usize::from(found.krippendorff_alpha.covers(TRUE_KAPPA));
        }
        assert!(
            covered.iter().all(|covered| (368..=392).contains(covered)),
            "{covered:?} of 400"
        );
    }

    #[test]
    fn an_interval_narrows_with_the_root_of_the_tasks_past_the_largest_resample() {
        let width = |tasks| {
            let kappa = agreement(&votes(tasks, 1), 7, Scale::Nominal).fleiss_kappa;
            kappa.high.unwrap() - kappa.low.unwrap()
        };
        let ratio = width(2_500) / width(40_000);
        assert!((3.5..4.5).contains(&ratio), "{ratio}");
    }
}
