//! The online description study: what it shows its judges, and the paper's Table 1.

use rand::Rng;
use rand::seq::SliceRandom;
use serde::Serialize;
use statrs::distribution::{Beta, Binomial, ContinuousCDF, DiscreteCDF};
use utoipa::ToSchema;

use super::{Statement, most_prominent};
use crate::Difference;

/// Randomly chosen true differences, as many as `described` has and not the same set.
///
/// `None` where the pair has no other visible difference, so that there is nothing to prefer.
pub fn baseline(
    differences: &[Difference],
    described: &[Statement],
    rng: &mut impl Rng,
) -> Option<Vec<Statement>> {
    let mut pool = most_prominent(differences, differences.len());
    if described.is_empty() || pool.len() <= described.len() {
        return None;
    }
    loop {
        pool.shuffle(rng);
        let drawn = &pool[..described.len()];
        if drawn.iter().any(|statement| !described.contains(statement)) {
            return Some(drawn.to_vec());
        }
    }
}

/// One row of the table. Its unit is a pair's majority, since one pair's judges are not independent.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[schema(as = PreferenceOutcome)]
pub struct Outcome {
    /// Pairs on which most judges chose the description.
    pub description: u64,
    pub baseline: u64,
    /// Pairs with an even split, which the test leaves out.
    pub tied: u64,
    /// The description's share of the decided pairs. `None` while no pair is decided.
    pub share: Option<Share>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
#[schema(as = PreferredShare)]
pub struct Share {
    pub value: f64,
    /// Clopper and Pearson's exact 95% interval.
    pub low: f64,
    pub high: f64,
    /// The exact two-sided binomial test against one half.
    pub p_value: f64,
}

impl Outcome {
    /// From each pair's votes for the description and for the baseline.
    pub fn of(pairs: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let (mut description, mut baseline, mut tied) = (0, 0, 0);
        for (ours, theirs) in pairs {
            description += u64::from(ours > theirs);
            baseline += u64::from(ours < theirs);
            tied += u64::from(ours == theirs);
        }
        Self {
            description,
            baseline,
            tied,
            share: Share::of(description, baseline),
        }
    }
}

impl Share {
    fn of(wins: u64, losses: u64) -> Option<Self> {
        let fair = Binomial::new(0.5, wins + losses)
            .ok()
            .filter(|_| wins + losses > 0)?;
        // With no wins there is no such distribution, and the bound is zero.
        let lower = |wins: u64, losses: u64| {
            Beta::new(wins as f64, losses as f64 + 1.0).map_or(0.0, |beta| beta.inverse_cdf(0.025))
        };
        Some(Self {
            value: wins as f64 / (wins + losses) as f64,
            low: lower(wins, losses),
            high: 1.0 - lower(losses, wins),
            p_value: (2.0 * fair.cdf(wins.min(losses))).min(1.0),
        })
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// From `scipy.stats.binomtest` and its `proportion_ci`.
    #[test]
    fn the_test_and_interval_equal_scipys() {
        for (wins, losses, p_value, low, high) in [
            (138, 62, 8.0269060e-08, 0.62092296, 0.75334196),
            (61, 39, 3.5200200e-02, 0.50731448, 0.70598959),
            (0, 5, 6.2500000e-02, 0.00000000, 0.52182375),
            (7, 0, 1.5625000e-02, 0.59038360, 1.00000000),
            (4, 4, 1.0000000e+00, 0.15701277, 0.84298723),
        ] {
            let share = Share::of(wins, losses).unwrap();
            assert!((share.p_value / p_value - 1.0).abs() < 1e-6, "{share:?}");
            assert!(
                (share.low - low).abs() + (share.high - high).abs() < 1e-6,
                "{share:?}"
            );
        }
    }

    #[test]
    fn a_pair_counts_once_however_clear_its_majority() {
        let outcome = Outcome::of([(7, 0), (3, 4), (3, 4), (3, 3)]);
        assert_eq!(
            (outcome.description, outcome.baseline, outcome.tied),
            (1, 2, 1)
        );
        assert_eq!(outcome.share.unwrap().value, 1.0 / 3.0);
        assert_eq!(Outcome::of([(1, 1)]).share, None);
    }

    #[test]
    fn a_baseline_is_true_visible_and_different() {
        let all = Difference::ranked(&[0.9, 0.5, 0.2, 0.1], &[1.0, -1.0, 0.1, 1.0], &[0.0; 4]);
        let (described, true_ones) = (most_prominent(&all, 2), most_prominent(&all, 4));
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for _ in 0..50 {
            let drawn = baseline(&all, &described, &mut rng).unwrap();
            assert!(drawn.len() == 2 && drawn.iter().all(|s| true_ones.contains(s)));
            assert!(drawn.iter().any(|s| s.attribute == 3));
        }
        assert_eq!(baseline(&all, &true_ones, &mut rng), None);
    }
}
