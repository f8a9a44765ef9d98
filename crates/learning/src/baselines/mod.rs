//! The paper's baselines, and the most common attribute.
//!
//! Invariant: a baseline gets the same training labels, scores and tuning as the model that it is
//! compared with. One that lacks its data says what to collect.

mod dominance;

use ndarray::{Array2, Axis};

use crate::evaluation::Method;
use crate::numerics::classifier::Classifiers;
use crate::prominence::{Paper, winner_examples};
use crate::rankers::{Scores, TrainingSet};

/// Every baseline, fitted on a training set and ready for any two of its inputs' images.
pub struct Baselines {
    /// Each attribute's share of the training pairs' wins.
    shares: Vec<f64>,
    tf_idf: Vec<f64>,
    /// For each image, the chance that each attribute is prominent in a pair with it.
    single_image: Array2<f64>,
    /// For each image, each attribute's dominance; or what to collect.
    dominance: Result<Array2<f64>, String>,
}

impl Baselines {
    pub fn fit(training_set: &TrainingSet, scores: &Scores) -> Self {
        let wins = training_set.labels.wins();
        Self {
            shares: wins
                .iter()
                .map(|wins| wins / training_set.labels.pairs.len() as f64)
                .collect(),
            tf_idf: tf_idf(training_set, scores, &wins),
            single_image: single_image(training_set, scores),
            dominance: dominance::fit(training_set),
        }
    }

    /// What to collect, if this baseline could not be fitted.
    pub fn lacking(&self, method: Method) -> Option<&str> {
        self.dominance
            .as_ref()
            .err()
            .filter(|_| method == Method::Dominance)
            .map(String::as_str)
    }

    /// A value for each attribute, larger for the more prominent. There is none for a model, or for
    /// a baseline that lacks its data. For the prior they are the chances of being drawn.
    pub fn strengths(
        &self,
        method: Method,
        scores: &Scores,
        left: usize,
        right: usize,
    ) -> Option<Vec<f32>> {
        let gap = |m: usize| f64::from((scores.of(left)[m] - scores.of(right)[m]).abs());
        let strength = |m: usize| match method {
            Method::Paper | Method::Auto => None,
            Method::Widest => Some(gap(m)),
            Method::WidestTfidf => Some(gap(m) * self.tf_idf[m]),
            Method::SingleImage => {
                Some(0.5 * (self.single_image[[left, m]] + self.single_image[[right, m]]))
            }
            Method::Dominance => self
                .dominance
                .as_ref()
                .ok()
                .map(|values| values[[left, m]].max(values[[right, m]])),
            Method::Prior | Method::MostCommon => Some(self.shares[m]),
        };
        (0..self.shares.len())
            .map(|m| strength(m).map(|value| value as f32))
            .collect()
    }
}

/// `ln(1 + t) · ln((1 + N) / (1 + n))`, where of N pairs an attribute wins t and is widest in n.
fn tf_idf(training_set: &TrainingSet, scores: &Scores, wins: &[f64]) -> Vec<f64> {
    let pairs = &training_set.labels.pairs;
    let mut widest = vec![0.0; wins.len()];
    for pair in pairs {
        let both = scores.of(pair.left).iter().zip(scores.of(pair.right));
        let gaps: Vec<f32> = both.map(|(left, right)| (left - right).abs()).collect();
        widest
            .iter_mut()
            .zip(pick_largest(&gaps))
            .for_each(|(count, share)| *count += share);
    }
    let weight = |(wins, widest): (&f64, f64)| {
        wins.ln_1p() * ((1.0 + pairs.len() as f64) / (1.0 + widest)).ln()
    };
    wins.iter().zip(widest).map(weight).collect()
}

/// One-vs-all SVMs on single images' scores, with each pair's label given to both its images.
fn single_image(training_set: &TrainingSet, scores: &Scores) -> Array2<f64> {
    let (pairs, recipe) = (&training_set.labels.pairs, training_set.recipe);
    let all = scores.to_array().mapv(f64::from);
    let ends: Vec<usize> = pairs
        .iter()
        .flat_map(|pair| [pair.left, pair.right])
        .collect();
    let classes = winner_examples(pairs, scores.attributes(), 2);
    let costs = if recipe.svm_c.is_some() {
        recipe.svm_c.as_slice()
    } else {
        &Paper::COSTS
    };
    Classifiers::fit(
        all.select(Axis(0), &ends).view(),
        &classes,
        costs,
        recipe.seed,
    )
    .probabilities(all.view())
}

/// The chance of picking each position when the largest value is taken and ties fall at random.
pub fn pick_largest(values: &[f32]) -> Vec<f64> {
    let top = values.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let share = 1.0 / values.iter().filter(|&&value| value == top).count() as f64;
    values
        .iter()
        .map(|&value| if value == top { share } else { 0.0 })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Inputs, Labels, ModelKind, Recipe, Route, VotedPair};

    #[test]
    fn counting_baselines_follow_their_formulas_and_share_ties() {
        let pair = |left, right, votes: [u32; 2]| VotedPair {
            left,
            right,
            votes: votes.into(),
        };
        let pairs = vec![pair(0, 1, [5, 2]), pair(0, 2, [3, 3]), pair(1, 2, [7, 0])];
        let labels = Labels {
            attributes: 2,
            images: 3,
            pairs,
            ..Labels::default()
        };
        let scores = Scores::new(2, vec![0.0, 0.0, 1.0, 2.0, 3.0, 3.0]);
        let (inputs, recipe) = (
            Inputs::default(),
            Recipe::new(2, Route::Imported, ModelKind::Paper),
        );
        let baselines = Baselines::fit(&TrainingSet::new(&labels, &inputs, &recipe), &scores);
        let strengths = |method| baselines.strengths(method, &scores, 0, 1);

        assert_eq!(strengths(Method::Widest), Some(vec![1.0, 2.0]));
        assert_eq!(strengths(Method::Prior), Some(vec![2.5 / 3.0, 0.5 / 3.0]));
        let idf = (4.0f64 / 2.5).ln();
        let expected = [3.5f64.ln() * idf, 2.0 * 1.5f64.ln() * idf].map(|value| value as f32);
        assert_eq!(strengths(Method::WidestTfidf), Some(expected.into()));
        assert_eq!(strengths(Method::Dominance), None);
        assert!(
            baselines
                .lacking(Method::Dominance)
                .unwrap()
                .contains("presence")
        );
    }
}
