//! The scoring layer, fitted afresh once the patches are settled, with its weight decay tuned.

use ndarray::Array1;

use crate::Comparison;
use crate::numerics::{add_scaled, dot, lbfgs, sigmoid, softplus};
use crate::rankers::{TrainingSet, tuning};

/// Weight decays to try, the strongest first.
const DECAYS: [f64; 6] = [10.0, 3.0, 1.0, 0.3, 0.1, 0.03];
/// The search goes at least this far, and ends here where no comparison can be held out.
const USUAL_DECAY: f64 = 1.0;
const STEPS: usize = 40;

/// The weights, and each image's score from a layer that was fitted without its inner fold.
pub fn fit(
    items: &[Vec<f64>],
    comparisons: &[Comparison],
    training_set: &TrainingSet,
) -> (Array1<f64>, Array1<f64>) {
    let mut weights = vec![0.0; items[0].len()];
    let mut trials = vec![weights.clone(); training_set.inner.folds];
    let (mut best, mut chosen, mut held_out) = (None, USUAL_DECAY, Array1::zeros(items.len()));
    for decay in DECAYS {
        for (fold, trial) in trials.iter_mut().enumerate() {
            let seen: Vec<_> = tuning::outside(comparisons, fold, training_set)
                .copied()
                .collect();
            train(trial, items, &seen, decay);
        }
        let by_fold: Vec<_> = trials.iter().map(|trial| scores(trial, items)).collect();
        let unseen = tuning::held_out_scores(training_set, |fold, image| by_fold[fold][image]);
        let agreement = tuning::agreement(&unseen, comparisons, training_set);
        if agreement > best || (best.is_none() && decay >= USUAL_DECAY) {
            (best, chosen, held_out) = (agreement, decay, unseen);
        } else if decay <= USUAL_DECAY {
            break;
        }
    }
    train(&mut weights, items, comparisons, chosen);
    (weights.into(), held_out)
}

/// The cross-entropy of `sigmoid(left - right)`, whose target is a half for a similar pair, and its
/// derivative by each score.
pub fn rank_loss<'a>(
    scores: &[f64],
    comparisons: impl Iterator<Item = &'a Comparison>,
) -> (f64, Vec<f64>) {
    let (mut loss, mut slopes) = (0.0, vec![0.0; scores.len()]);
    for pair in comparisons {
        let (gap, target) = (
            scores[pair.left] - scores[pair.right],
            0.5 + 0.5 * pair.order.sign(),
        );
        loss += softplus(gap) - target * gap;
        let slope = sigmoid(gap) - target;
        slopes[pair.left] += slope;
        slopes[pair.right] -= slope;
    }
    (loss, slopes)
}

fn train(weights: &mut [f64], items: &[Vec<f64>], comparisons: &[Comparison], decay: f64) {
    lbfgs::minimise(weights, STEPS, |at, gradient| {
        let (loss, slopes) = rank_loss(&scores(at, items), comparisons.iter());
        gradient.fill(0.0);
        add_scaled(gradient, decay, at);
        for (item, slope) in items.iter().zip(slopes).filter(|&(_, slope)| slope != 0.0) {
            add_scaled(gradient, slope, item);
        }
        loss + 0.5 * decay * dot(at, at)
    });
}

fn scores(weights: &[f64], items: &[Vec<f64>]) -> Vec<f64> {
    items.iter().map(|item| dot(item, weights)).collect()
}
