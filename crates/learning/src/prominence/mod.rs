//! Models that turn two images' attribute scores into a confidence for each attribute.
//!
//! Invariant: swapping the two images changes no confidence, not by one bit.

mod auto;
mod paper;
mod softmax;
mod terms;

pub use auto::Auto;
pub use paper::{Paper, winner_examples};
use serde::{Deserialize, Serialize};
pub use terms::Terms;

use crate::rankers::{Scored, TrainingSet};
use crate::{LearnError, Meter, ModelKind, VotedPair};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Prominence {
    Paper(Paper),
    Auto(Auto),
}

impl Prominence {
    pub fn fit(
        kind: ModelKind,
        training_set: &TrainingSet,
        scored: &Scored,
        meter: Meter,
    ) -> Result<Self, LearnError> {
        match kind {
            ModelKind::Paper => {
                let recipe = training_set.recipe;
                let paper = Paper::fit(
                    &training_set.labels.pairs,
                    &scored.scores,
                    recipe.svm_c,
                    recipe.seed,
                );
                meter.finish().map(|()| Self::Paper(paper))
            }
            ModelKind::Auto => Auto::fit(training_set, scored, meter).map(Self::Auto),
        }
    }

    /// A model with the settings that this one chose, trained on other pairs.
    pub fn refit(&self, pairs: &[VotedPair], scored: &Scored, seed: u64) -> Self {
        match self {
            Self::Paper(paper) => {
                Self::Paper(Paper::fit(pairs, &scored.scores, Some(paper.cost), seed))
            }
            Self::Auto(auto) => Self::Auto(auto.refit(pairs, scored)),
        }
    }

    /// Writes each attribute's confidence to `out`, without allocating.
    #[inline]
    pub fn confidences(&self, left: &[f32], right: &[f32], out: &mut [f32]) {
        match self {
            Self::Paper(paper) => paper.confidences(left, right, out),
            Self::Auto(auto) => auto.confidences(left, right, out),
        }
    }

    /// What was chosen in training, in a few words.
    pub fn settings(&self) -> String {
        match self {
            Self::Paper(paper) => format!("one-vs-all SVMs with C = {}", paper.cost),
            Self::Auto(auto) => format!(
                "softmax regression on {}, penalty {}, temperature {:.2}",
                auto.terms.description(),
                auto.penalty,
                auto.sharpness.recip()
            ),
        }
    }
}
