use ndarray::{Array2, ArrayView2, Axis, s};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{HeldOut, TrainingSet, tuning};
use crate::numerics::{Preparation, add_scaled, dot, lbfgs, sigmoid, softplus};
use crate::{Comparison, Inputs, LearnError, Meter};

/// Weight decays to try, the strongest first.
const DECAYS: [f64; 4] = [8.0, 4.0, 2.0, 0.7];
const STEPS: usize = 40;

/// RankNet (Burges and others, 2005): one tanh layer that the attributes share, and a linear score
/// for each. It minimises the cross-entropy of `sigmoid(left - right)`, whose target is a half for
/// similar pairs, plus weight decay.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RankNet {
    preparation: Preparation,
    network: Network,
    pub decay: f64,
}

impl RankNet {
    pub(super) fn fit(
        attributes: &[usize],
        training_set: &TrainingSet,
        meter: Meter,
    ) -> Result<(Self, HeldOut), LearnError> {
        let recipe = training_set.recipe;
        let (preparation, items) = Preparation::fit(
            &training_set.inputs.features,
            &training_set.images,
            recipe.pca,
            recipe.seed,
        );
        let comparisons: Vec<_> = attributes
            .iter()
            .map(|&m| training_set.comparisons(m))
            .collect();
        let start = Network::random(items.ncols(), attributes.len(), recipe.seed);
        let meter = meter.each(DECAYS.len() + 1);

        let mut best: Option<(f64, f64, Array2<f64>)> = None;
        for decay in DECAYS {
            let trial = |fold| {
                let outside = |pairs| {
                    tuning::outside(pairs, fold, training_set)
                        .copied()
                        .collect()
                };
                let seen: Vec<_> = comparisons.iter().map(|pairs| outside(pairs)).collect();
                start.clone().trained(&items, &seen, decay).scores(&items)
            };
            let trials: Vec<_> = (0..training_set.inner.folds)
                .into_par_iter()
                .map(trial)
                .collect();
            let (mut held_out, mut agreement) = (Array2::zeros(trials[0].dim()), 0.0);
            for (m, pairs) in comparisons.iter().enumerate() {
                let scores = tuning::held_out_scores(training_set, |fold, i| trials[fold][[i, m]]);
                agreement += tuning::agreement(&scores, pairs, training_set).unwrap_or(0.0);
                held_out.column_mut(m).assign(&scores);
            }
            if best.as_ref().is_none_or(|(best, ..)| agreement >= *best) {
                best = Some((agreement, decay, held_out));
            }
            meter.finish()?;
        }
        let (_, decay, held_out) = best.expect("at least one decay");
        let network = start.trained(&items, &comparisons, decay);
        meter.finish()?;
        Ok((
            Self {
                preparation,
                network,
                decay,
            },
            Some(held_out),
        ))
    }

    pub(super) fn score(&self, inputs: &Inputs, images: &[usize]) -> Option<Array2<f64>> {
        (self.preparation.accepts(&inputs.features)).then(|| {
            self.network
                .scores(&self.preparation.apply(&inputs.features, images))
        })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Network {
    inputs: usize,
    outputs: usize,
    /// A matrix with a column for each hidden unit: its input weights, its bias, its output weights.
    parameters: Vec<f64>,
}

impl Network {
    fn random(inputs: usize, outputs: usize, seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let count = (inputs + 1 + outputs) * (2 * outputs).max(24);
        Self {
            inputs,
            outputs,
            parameters: (0..count).map(|_| rng.random_range(-0.2..0.2)).collect(),
        }
    }

    fn matrix<'a>(&self, parameters: &'a [f64]) -> ArrayView2<'a, f64> {
        let rows = self.inputs + 1 + self.outputs;
        ArrayView2::from_shape((rows, parameters.len() / rows), parameters).expect("whole columns")
    }

    /// The hidden layer and the scores.
    fn forward(&self, parameters: &[f64], items: &Array2<f64>) -> (Array2<f64>, Array2<f64>) {
        let matrix = self.matrix(parameters);
        let mut hidden = items.dot(&matrix.slice(s![..self.inputs, ..])) + matrix.row(self.inputs);
        hidden.mapv_inplace(f64::tanh);
        let scores = hidden.dot(&matrix.slice(s![self.inputs + 1.., ..]).t());
        (hidden, scores)
    }

    fn scores(&self, items: &Array2<f64>) -> Array2<f64> {
        self.forward(&self.parameters, items).1
    }

    fn trained(self, items: &Array2<f64>, comparisons: &[Vec<Comparison>], decay: f64) -> Self {
        let mut parameters = self.parameters.clone();
        lbfgs::minimise(&mut parameters, STEPS, |at, gradient| {
            self.loss(at, gradient, items, comparisons, decay)
        });
        Self { parameters, ..self }
    }

    fn loss(
        &self,
        at: &[f64],
        gradient: &mut [f64],
        items: &Array2<f64>,
        comparisons: &[Vec<Comparison>],
        decay: f64,
    ) -> f64 {
        let (hidden, scores) = self.forward(at, items);
        let (mut loss, mut by_score) = (0.5 * decay * dot(at, at), Array2::zeros(scores.dim()));
        for (m, pairs) in comparisons.iter().enumerate() {
            for pair in pairs {
                let gap = scores[[pair.left, m]] - scores[[pair.right, m]];
                let target = 0.5 + 0.5 * pair.order.sign();
                loss += softplus(gap) - target * gap;
                let slope = sigmoid(gap) - target;
                by_score[[pair.left, m]] += slope;
                by_score[[pair.right, m]] -= slope;
            }
        }
        let mut by_hidden: Array2<f64> =
            by_score.dot(&self.matrix(at).slice(s![self.inputs + 1.., ..]));
        by_hidden.zip_mut_with(&hidden, |slope, unit| *slope *= 1.0 - unit * unit);
        let (first, bias, last) = (
            items.t().dot(&by_hidden),
            by_hidden.sum_axis(Axis(0)),
            by_score.t().dot(&hidden),
        );
        for (slot, slope) in gradient
            .iter_mut()
            .zip(first.iter().chain(&bias).chain(&last))
        {
            *slot = *slope;
        }
        add_scaled(gradient, decay, at);
        loss
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Order;

    #[test]
    fn the_gradient_is_that_of_the_loss() {
        let items = Array2::from_shape_fn((4, 3), |(i, j)| ((5 * i + j * j) as f64).sin());
        let pair = |left, right, order| Comparison {
            left,
            right,
            attribute: 0,
            order,
        };
        let comparisons = [
            vec![pair(0, 1, Order::Left), pair(1, 2, Order::Same)],
            vec![pair(3, 0, Order::Right)],
        ];
        let network = Network::random(3, 2, 7);
        lbfgs::assert_gradient(&network.parameters, |at, gradient| {
            network.loss(at, gradient, &items, &comparisons, 0.5)
        });
    }
}
