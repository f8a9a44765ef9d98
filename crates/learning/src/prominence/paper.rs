use serde::{Deserialize, Serialize};

use super::terms::{Logits, Terms};
use crate::VotedPair;
use crate::numerics::classifier::{Classifiers, Example};
use crate::rankers::Scores;

/// The paper's model: for each attribute, a Platt-scaled linear SVM on the pair's mean scores and
/// absolute differences, trained on the pairs' winners. Its confidences need not sum to one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Paper {
    logits: Logits,
    pub cost: f64,
}

impl Paper {
    /// The values of C that are tried for standardised scores.
    pub const COSTS: [f64; 4] = [0.01, 0.05, 0.2, 1.0];

    pub fn fit(pairs: &[VotedPair], scores: &Scores, cost: Option<f64>, seed: u64) -> Self {
        let rows = Terms::Paper.matrix(pairs, scores);
        let classes = winner_examples(pairs, scores.attributes(), 1);
        let costs = if cost.is_some() {
            cost.as_slice()
        } else {
            &Self::COSTS
        };
        let fitted = Classifiers::fit(rows.view(), &classes, costs, seed);
        let logits = Logits::new(Terms::Paper, fitted.weights.view(), fitted.bias.view());
        Self {
            logits,
            cost: fitted.cost,
        }
    }

    #[inline]
    pub fn confidences(&self, left: &[f32], right: &[f32], out: &mut [f32]) {
        self.logits.write(left, right, out);
        out.iter_mut()
            .for_each(|logit| *logit = 1.0 / (1.0 + (-*logit).exp()));
    }
}

/// One-vs-all examples for each attribute, where each pair has `rows_per_pair` consecutive rows.
/// Each of t tied winners is a positive of weight 1/t.
pub fn winner_examples(
    pairs: &[VotedPair],
    attributes: usize,
    rows_per_pair: usize,
) -> Vec<Vec<Example>> {
    let mut classes = vec![Vec::new(); attributes];
    for (unit, pair) in pairs.iter().enumerate() {
        let mut shares = vec![None; attributes];
        pair.winners()
            .for_each(|(attribute, share)| shares[attribute] = Some(share));
        for (examples, share) in classes.iter_mut().zip(shares) {
            let (positive, weight) = (share.is_some(), share.unwrap_or(1.0));
            let rows = unit * rows_per_pair..(unit + 1) * rows_per_pair;
            examples.extend(rows.map(|row| Example {
                row,
                unit,
                positive,
                weight,
            }));
        }
    }
    classes
}
