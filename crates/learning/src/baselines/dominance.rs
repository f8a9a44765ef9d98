//! Binary attribute dominance (Turakhia and Parikh, 2013), as the paper adapts it to pairs.

use std::collections::HashMap;

use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::Labels;
use crate::numerics::classifier::{Classifiers, Example};
use crate::numerics::{Preparation, dot, lbfgs};
use crate::rankers::TrainingSet;

/// The values of C that are tried for features of total variance one.
const COSTS: [f64; 4] = [0.1, 0.5, 2.0, 10.0];
/// Only keeps the regression defined when two classifiers agree everywhere.
const RIDGE: f64 = 0.01;

/// For every image of the inputs and each attribute, the larger of its predicted dominance by
/// presence and by absence. The error says what to collect.
pub fn fit(training_set: &TrainingSet) -> Result<Array2<f64>, String> {
    let (labels, attributes) = (training_set.labels, training_set.labels.attributes);
    let by_category = category_dominance(labels);
    let category = |image: usize| labels.categories.get(image).copied().flatten();
    let (images, targets): (Vec<usize>, Vec<&Vec<f64>>) = (training_set.images.iter())
        .filter_map(|&image| Some((image, by_category.get(&category(image)?)?)))
        .unzip();
    let needs = [
        (labels.presence.is_empty(), "presence answers"),
        (
            training_set
                .images
                .iter()
                .all(|&image| category(image).is_none()),
            "image categories",
        ),
        (images.is_empty(), "dominance answers for the categories"),
        (
            !labels.presence.is_empty() && training_set.inputs.features.is_empty(),
            "image features",
        ),
    ];
    let missing: Vec<&str> = needs
        .iter()
        .filter(|need| need.0)
        .map(|need| need.1)
        .collect();
    if !missing.is_empty() {
        return Err(format!("Collect or import {}.", missing.join(", ")));
    }

    let presence = presence_probabilities(training_set);
    let targets = Array2::from_shape_fn((images.len(), 2 * attributes), |(row, column)| {
        targets[row][column]
    });
    let (weights, intercepts) = regress(presence.select(Axis(0), &images), targets);
    let predicted = presence.dot(&weights) + &intercepts;
    Ok(Array2::from_shape_fn(
        (predicted.nrows(), attributes),
        |(image, m)| predicted[[image, 2 * m]].max(predicted[[image, 2 * m + 1]]),
    ))
}

/// For each category, how often "lacks m" (at 2m) and "has m" (at 2m + 1) were chosen when offered.
fn category_dominance(labels: &Labels) -> HashMap<usize, Vec<f64>> {
    let mut tallies: HashMap<usize, Vec<(f64, f64)>> = HashMap::new();
    for answer in &labels.dominance {
        let tally = tallies
            .entry(answer.category)
            .or_insert_with(|| vec![(0.0, 0.0); 2 * labels.attributes]);
        tally[2 * answer.chosen + usize::from(answer.present)].0 += 1.0;
        for option in answer.offered.into_iter().flat_map(|m| [2 * m, 2 * m + 1]) {
            tally[option].1 += 1.0;
        }
    }
    let shares = |tally: Vec<(f64, f64)>| {
        tally
            .iter()
            .map(|(chosen, offered)| chosen / offered.max(1.0))
            .collect()
    };
    tallies
        .into_iter()
        .map(|(category, tally)| (category, shares(tally)))
        .collect()
}

/// Platt-scaled presence classifiers, applied to every image of the inputs.
fn presence_probabilities(training_set: &TrainingSet) -> Array2<f64> {
    let (features, recipe) = (&training_set.inputs.features, training_set.recipe);
    let (preparation, rows) =
        Preparation::fit(features, &training_set.images, recipe.pca, recipe.seed);
    let mut classes = vec![Vec::new(); training_set.labels.attributes];
    for answer in &training_set.labels.presence {
        let row = training_set.position(answer.image);
        classes[answer.attribute].push(Example {
            row,
            unit: row,
            positive: answer.present,
            weight: 1.0,
        });
    }
    let all: Vec<usize> = (0..training_set.inputs.images).collect();
    Classifiers::fit(rows.view(), &classes, &COSTS, recipe.seed)
        .probabilities(preparation.apply(features, &all).view())
}

/// Least squares with an intercept, for each column of `targets`.
fn regress(rows: Array2<f64>, targets: Array2<f64>) -> (Array2<f64>, Array1<f64>) {
    let mean = |values: &Array2<f64>| values.mean_axis(Axis(0)).expect("at least one row");
    let (row_mean, target_mean) = (mean(&rows), mean(&targets));
    let rows = rows - &row_mean;
    let normal = rows.t().dot(&rows) + Array2::<f64>::eye(rows.ncols()) * RIDGE;
    let moments = rows.t().dot(&targets);
    let moment_list: Vec<f64> = moments.iter().copied().collect();
    let mut weights = vec![0.0; moments.len()];
    lbfgs::minimise(&mut weights, 200, |at, gradient| {
        let slopes =
            normal.dot(&ArrayView2::from_shape(moments.dim(), at).expect("same size")) - &moments;
        gradient
            .iter_mut()
            .zip(&slopes)
            .for_each(|(slot, slope)| *slot = *slope);
        0.5 * (dot(at, gradient) - dot(at, &moment_list))
    });
    let weights = Array2::from_shape_vec(moments.dim(), weights).expect("same size");
    let intercepts = target_mean - row_mean.dot(&weights);
    (weights, intercepts)
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn regression_recovers_a_linear_map() {
        let rows = Array2::from_shape_fn((200, 2), |(i, j)| ((i * (j + 1)) as f64).sin() + 1.0);
        let truth = array![[2.0, 0.0], [-1.0, 0.5]];
        let (weights, intercepts) = regress(rows.clone(), rows.dot(&truth) + 3.0);
        assert!(
            (weights - truth)
                .iter()
                .chain(&(intercepts - 3.0))
                .all(|error| error.abs() < 0.01)
        );
    }
}
