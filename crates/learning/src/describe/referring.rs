//! Referring expressions: the shortest statement that singles one image out among several.
//!
//! A superlative may be claimed when no other image is visibly ahead, and it rules out those that
//! are visibly behind. So two that are equally tall are told apart by a second superlative.

use super::{Direction, Statement, VISIBLE_GAP};

/// A listener loses track of more superlatives than this.
const MOST_CLAIMS: usize = 3;
/// "The third tallest" is as far as anyone counts by eye.
const MOST_AHEAD: usize = 2;

/// Another image in view.
pub struct Other {
    /// The target's scores minus this image's.
    pub gaps: Vec<f32>,
    /// The model's confidences for the pair of the target and this image.
    pub confidences: Vec<f32>,
}

/// "The tallest", or with one image `ahead`, "the second tallest".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claim {
    pub statement: Statement,
    pub ahead: usize,
}

/// The fewest claims that rule out every other image, the most prominent first.
///
/// Among equally short statements, the one wins whose differences stand out most against the
/// images that they rule out. Counting places is hard on a listener, so an ordinal is used only
/// where two superlatives fail. `None` when no short statement is true of the target alone.
pub fn single_out(others: &[Other]) -> Option<Vec<Claim>> {
    let attributes = others.first()?.gaps.len();
    let candidates = (0..attributes).flat_map(|attribute| {
        Direction::ALL.iter().map(move |&direction| {
            Candidate::new(
                Statement {
                    attribute,
                    direction,
                },
                others,
            )
        })
    });
    let (superlatives, mut ordinals): (Vec<_>, Vec<_>) =
        candidates.flatten().partition(|c| c.claim.ahead == 0);
    let nearest_end = ordinals.iter().map(|c| c.claim.ahead).min();
    ordinals.retain(|c| Some(c.claim.ahead) == nearest_end);

    let attempts = [
        (&superlatives, 1),
        (&superlatives, 2),
        (&ordinals, 1),
        (&superlatives, MOST_CLAIMS),
    ];
    let (_, mut best) = attempts
        .into_iter()
        .find_map(|(pool, size)| best_set(pool, size, &mut Vec::new()))?;
    best.sort_by(|a, b| b.strength().total_cmp(&a.strength()));
    Some(best.iter().map(|candidate| candidate.claim).collect())
}

struct Candidate {
    claim: Claim,
    /// For each other image that the claim rules out, how prominent that difference is.
    rules_out: Vec<Option<f32>>,
}

impl Candidate {
    fn new(statement: Statement, others: &[Other]) -> Option<Self> {
        let lead = |other: &Other| other.gaps[statement.attribute] * statement.direction.sign();
        let ahead = others.iter().filter(|o| lead(o) <= -VISIBLE_GAP).count();
        let rules_out = others.iter().map(|other| {
            (lead(other).abs() >= VISIBLE_GAP).then_some(other.confidences[statement.attribute])
        });
        (ahead <= MOST_AHEAD).then(|| Self {
            claim: Claim { statement, ahead },
            rules_out: rules_out.collect(),
        })
    }

    fn strength(&self) -> f32 {
        self.rules_out.iter().flatten().sum()
    }
}

/// The best way to add `more` of `pool` to `chosen`, with its summed log prominence.
fn best_set<'a>(
    pool: &'a [Candidate],
    more: usize,
    chosen: &mut Vec<&'a Candidate>,
) -> Option<(f32, Vec<&'a Candidate>)> {
    if more == 0 {
        let against = |other: usize| {
            let reasons = chosen.iter().filter_map(|c| c.rules_out[other]);
            reasons.reduce(f32::max).map(f32::ln)
        };
        let total: Option<f32> = (0..chosen[0].rules_out.len()).map(against).sum();
        return Some((total?, chosen.clone()));
    }
    let sets = pool.iter().enumerate().filter_map(|(index, candidate)| {
        chosen.push(candidate);
        let set = best_set(&pool[index + 1..], more - 1, chosen);
        chosen.pop();
        set
    });
    sets.max_by(|a, b| a.0.total_cmp(&b.0))
}

#[cfg(test)]
mod tests {
    use super::Direction::{Less, More};
    use super::*;

    /// The target scores 0 on all three attributes, of which the last is the most prominent.
    fn claims(scores: &[[f32; 3]]) -> Option<Vec<(usize, Direction, usize)>> {
        let other = |scores: &[f32; 3]| Other {
            gaps: scores.map(|score| -score).into(),
            confidences: vec![0.1, 0.3, 0.6],
        };
        let claims = single_out(&scores.iter().map(other).collect::<Vec<_>>())?;
        let flat = |c: &Claim| (c.statement.attribute, c.statement.direction, c.ahead);
        Some(claims.iter().map(flat).collect())
    }

    #[test]
    fn of_two_true_superlatives_the_more_prominent_is_said() {
        assert_eq!(
            claims(&[[-3.0, 1.0, 0.0], [-3.0, 1.0, 0.0]]),
            Some(vec![(1, Less, 0)])
        );
    }

    #[test]
    fn one_claim_beats_two_that_are_more_prominent() {
        assert_eq!(
            claims(&[[-1.0, -1.0, 0.0], [-1.0, 0.0, -1.0]]),
            Some(vec![(0, More, 0)])
        );
    }

    #[test]
    fn a_tie_is_broken_by_a_second_superlative() {
        let found = claims(&[[0.0, -1.0, 0.1], [0.0, 0.1, -1.0]]);
        assert_eq!(found, Some(vec![(2, More, 0), (1, More, 0)]));
    }

    #[test]
    fn an_image_in_the_middle_is_counted_from_the_nearer_end() {
        let found = claims(&[[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [2.0, 0.0, 0.0]]);
        assert_eq!(found, Some(vec![(0, Less, 1)]));
    }

    #[test]
    fn a_look_alike_cannot_be_ruled_out() {
        assert_eq!(claims(&[[0.1, 0.1, -0.1], [2.0, 2.0, 2.0]]), None);
        assert_eq!(claims(&[]), None);
    }
}
