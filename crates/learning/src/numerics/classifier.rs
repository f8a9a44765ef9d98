//! Linear SVMs with a squared hinge and an intercept, each followed by Platt scaling.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::Gram;
use super::platt::{self, Decision, Sigmoid};
use super::solver::{Constraint, Problem, solve};

const PLATT_FOLDS: usize = 5;
/// The intercept is the weight of a constant feature. A large constant leaves it all but unpenalised.
const CONSTANT: f64 = 10.0;

/// One row's part in one class.
#[derive(Debug, Clone, Copy)]
pub struct Example {
    pub row: usize,
    /// Examples of one unit, such as the two images of a pair, are held out together.
    pub unit: usize,
    pub positive: bool,
    pub weight: f64,
}

/// For each class, `P = sigmoid(weights · x + bias)`.
#[derive(Debug, Clone)]
pub struct Classifiers {
    /// One row a class.
    pub weights: Array2<f64>,
    pub bias: Array1<f64>,
    pub cost: f64,
}

impl Classifiers {
    /// Fits one classifier for each list of examples. The sigmoids are fitted on five-fold held-out
    /// decision values, and of the ascending `costs` the one that they fit best is used.
    pub fn fit(rows: ArrayView2<f64>, classes: &[Vec<Example>], costs: &[f64], seed: u64) -> Self {
        let (origin, width) = rows.dim();
        let centre = rows
            .mean_axis(Axis(0))
            .unwrap_or_else(|| Array1::zeros(width));
        // An SVM ranks its examples against the origin, which is added as a last item.
        let mut items = Array2::zeros((origin + 1, width + 1));
        items
            .slice_mut(s![..origin, ..width])
            .assign(&(&rows - &centre));
        items.slice_mut(s![..origin, width]).fill(CONSTANT);
        let gram = Gram::new(items);
        let problem = |examples: &mut dyn Iterator<Item = &Example>| {
            let constraint = |example: &Example| {
                let (more, less) = if example.positive {
                    (example.row, origin)
                } else {
                    (origin, example.row)
                };
                Constraint {
                    more,
                    less,
                    similar: false,
                    weight: example.weight,
                }
            };
            Problem::new(&gram, examples.map(constraint).collect(), costs[0])
        };

        let folds: Vec<_> = classes
            .iter()
            .map(|examples| stratified_folds(examples, seed))
            .collect();
        let mut trials = Vec::new();
        for (examples, folds) in classes.iter().zip(&folds) {
            for held in 0..PLATT_FOLDS {
                trials.push(problem(
                    &mut examples.iter().filter(|e| folds[e.unit] != held),
                ));
            }
        }
        let mut best: Option<(f64, f64, Vec<Sigmoid>)> = None;
        for &cost in costs {
            trials.iter_mut().for_each(|trial| trial.cost = cost);
            solve(&gram, &mut trials);
            let sigmoids: Vec<_> = (classes.iter().zip(&folds).zip(trials.chunks(PLATT_FOLDS)))
                .map(|((examples, folds), trials)| held_out_sigmoid(examples, folds, trials))
                .collect();
            let loss: f64 = sigmoids.iter().map(|sigmoid| sigmoid.loss).sum();
            if best
                .as_ref()
                .is_some_and(|(best_loss, ..)| loss >= *best_loss)
            {
                break;
            }
            best = Some((loss, cost, sigmoids));
        }
        let (_, cost, sigmoids) = best.expect("at least one cost");

        let mut finals: Vec<_> = (classes.iter().zip(trials.into_iter().step_by(PLATT_FOLDS)))
            .map(|(examples, start)| Problem {
                constraints: problem(&mut examples.iter()).constraints,
                cost,
                ..start
            })
            .collect();
        solve(&gram, &mut finals);
        let mut fitted = Self {
            weights: Array2::zeros((classes.len(), width)),
            bias: Array1::zeros(classes.len()),
            cost,
        };
        for (class, (solved, sigmoid)) in finals.iter().zip(sigmoids).enumerate() {
            let w = gram.weights(&solved.coefficients);
            let slopes = w.slice(s![..width]);
            let intercept = w[width] * CONSTANT - slopes.dot(&centre);
            fitted
                .weights
                .row_mut(class)
                .assign(&(&slopes * -sigmoid.a));
            fitted.bias[class] = -(sigmoid.a * intercept + sigmoid.b);
        }
        fitted
    }

    /// A row for each of `rows`, and a column for each class.
    pub fn probabilities(&self, rows: ArrayView2<f64>) -> Array2<f64> {
        (rows.dot(&self.weights.t()) + &self.bias).mapv(super::sigmoid)
    }
}

/// Each unit's fold. Positives are dealt out first, so that every fold gets its share of a rare class.
fn stratified_folds(examples: &[Example], seed: u64) -> Vec<usize> {
    let units = examples
        .iter()
        .map(|example| example.unit + 1)
        .max()
        .unwrap_or(0);
    let mut negative = vec![true; units];
    examples
        .iter()
        .filter(|example| example.positive)
        .for_each(|e| negative[e.unit] = false);
    let mut order: Vec<usize> = (0..units).collect();
    order.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    order.sort_by_key(|&unit| negative[unit]);
    let mut folds = vec![0; units];
    for (place, unit) in order.into_iter().enumerate() {
        folds[unit] = place % PLATT_FOLDS;
    }
    folds
}

fn held_out_sigmoid(examples: &[Example], folds: &[usize], trials: &[Problem]) -> Sigmoid {
    let decision = |example: &Example| Decision {
        value: trials[folds[example.unit]].scores[example.row],
        positive: example.positive,
        weight: example.weight,
    };
    platt::fit(&examples.iter().map(decision).collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_boundary_far_from_the_origin_and_from_the_mean_is_found() {
        let rows = Array2::from_shape_fn((100, 1), |(row, _)| 50.0 + row as f64 / 10.0);
        let example = |row| Example {
            row,
            unit: row,
            positive: row >= 80,
            weight: 1.0,
        };
        let fitted = Classifiers::fit(rows.view(), &[(0..100).map(example).collect()], &[10.0], 0);
        let found = fitted.probabilities(array![[56.5], [57.95], [59.5]].view());
        assert!(found[[0, 0]] < 0.1 && (found[[1, 0]] - 0.5).abs() < 0.1 && found[[2, 0]] > 0.9);
    }
}
