//! What the rankers share to choose a setting on the inner folds.

use ndarray::Array1;

use super::TrainingSet;
use crate::Comparison;
use crate::numerics::centre_and_scale;

/// The comparisons that touch no image of an inner fold.
pub fn outside<'a>(
    comparisons: &'a [Comparison],
    fold: usize,
    training_set: &'a TrainingSet,
) -> impl Iterator<Item = &'a Comparison> {
    (comparisons.iter()).filter(move |pair| {
        training_set.inner_fold(pair.left) != fold && training_set.inner_fold(pair.right) != fold
    })
}

/// One attribute's scores, each image's taken from the ranker that was trained without its inner
/// fold. `score` takes the fold and the image's position.
pub fn held_out_scores(
    training_set: &TrainingSet,
    score: impl Fn(usize, usize) -> f64,
) -> Array1<f64> {
    let positions = 0..training_set.images.len();
    let scales: Vec<_> = (0..training_set.inner.folds)
        .map(|fold| centre_and_scale(positions.clone().map(|position| score(fold, position))))
        .collect();
    let standardised = |position| {
        let fold = training_set.inner_fold(position);
        (score(fold, position) - scales[fold].0) * scales[fold].1
    };
    positions.map(standardised).collect()
}

/// The correlation of held-out score differences with the answers, on comparisons inside one inner
/// fold. It is smoother than the share ordered right, and takes similar pairs into account.
pub fn agreement(
    held_out: &Array1<f64>,
    comparisons: &[Comparison],
    training_set: &TrainingSet,
) -> Option<f64> {
    let (mut product, mut gaps, mut answers) = (0.0, 0.0, 0.0);
    for pair in comparisons {
        if training_set.inner_fold(pair.left) == training_set.inner_fold(pair.right) {
            let (gap, answer) = (
                held_out[pair.left] - held_out[pair.right],
                pair.order.sign(),
            );
            product += gap * answer;
            gaps += gap * gap;
            answers += answer * answer;
        }
    }
    (gaps * answers > 0.0).then(|| product / (gaps * answers).sqrt())
}
