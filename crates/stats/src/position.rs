//! Whether judges favour a position in the list of options, whatever option is there.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ChiSquared, ContinuousCDF};

/// Votes by the place on the screen of the chosen option.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PositionBias {
    /// The share of votes on each place, from the first.
    pub shares: Vec<f64>,
    /// Every place's share if places do not matter.
    pub chance: f64,
    /// The chance of shares this uneven if places do not matter. None with too few workers.
    pub p_value: Option<f64>,
}

/// `by_worker[w][p]` counts worker `w`'s votes on place `p`. None when there is no vote.
///
/// A worker keeps one order of options, so a liking for a word looks like a liking for its place,
/// and votes are not independent. The test therefore takes its variance from workers: it is
/// Pearson's statistic with Rao and Scott's first-order correction for clusters.
pub fn position_bias(by_worker: &[Vec<usize>]) -> Option<PositionBias> {
    let places = by_worker.iter().map(Vec::len).max()?;
    let chance = 1.0 / places as f64;
    let mut totals = vec![0.0; places];
    let (mut spread, mut workers) = (0.0, 0);
    for counts in by_worker {
        let votes: usize = counts.iter().sum();
        workers += usize::from(votes > 0);
        for (place, total) in totals.iter_mut().enumerate() {
            let count = counts.get(place).copied().unwrap_or(0) as f64;
            *total += count;
            spread += (count - votes as f64 * chance).powi(2);
        }
    }
    let votes: f64 = totals.iter().sum();
    let uneven: f64 = totals
        .iter()
        .map(|total| (total - votes * chance).powi(2))
        .sum();
    let freedom = places.saturating_sub(1) as f64;
    let test = ChiSquared::new(freedom)
        .ok()
        .filter(|_| workers >= FEWEST_WORKERS);
    (votes > 0.0).then(|| PositionBias {
        shares: totals.iter().map(|total| total / votes).collect(),
        chance,
        p_value: test.map(|test| {
            if spread > 0.0 {
                test.sf(freedom * uneven / spread)
            } else {
                1.0
            }
        }),
    })
}

const FEWEST_WORKERS: usize = 5;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_that_everyone_favours_is_found() {
        let found = position_bias(&vec![vec![12, 4, 4]; 20]).unwrap();
        assert_eq!(found.shares, [0.6, 0.2, 0.2]);
        assert!(found.p_value.unwrap() < 1e-6);
    }

    #[test]
    fn favourite_words_in_shuffled_places_are_no_bias() {
        let favours = |place: usize| (0..3).map(|p| if p == place { 800 } else { 100 }).collect();
        let workers: Vec<Vec<usize>> = [0, 0, 0, 0, 1, 1, 1, 2, 2].map(favours).into();
        assert!(position_bias(&workers).unwrap().p_value.unwrap() > 0.5);
        assert!(position_bias(&workers[..2]).unwrap().p_value.is_none());
        assert!(position_bias(&[vec![0, 0]]).is_none());
    }
}
