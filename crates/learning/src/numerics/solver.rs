//! The primal solver behind RankSVM and every linear SVM. It minimises
//!
//! `½‖w‖² + ½ C Σ_ordered c·max(0, 1 - w·d)² + ½ C Σ_similar c·(w·d)²`
//!
//! over differences `d` of two items, by Newton steps with conjugate gradients. Every vector is kept
//! as a combination of the items, `w = Xᵀα`, so a step costs one product with `X Xᵀ` however many
//! pairs there are. Problems on the same items advance together and share that matrix product.

use ndarray::ArrayView2;
use rayon::prelude::*;

use super::{Gram, add_scaled, dot};

/// The objective is 1-strongly convex, so a gradient this small relative to `‖w‖` bounds the
/// relative error of `w` by the same figure.
const TOLERANCE: f64 = 5e-3;
/// Conjugate gradients stop once they have cut the gradient to this share.
const INNER_TOLERANCE: f64 = 0.15;
const MAX_NEWTON_STEPS: usize = 100;
const MAX_INNER_STEPS: usize = 200;
/// Problems that share a matrix product. It is fixed, so that threads cannot change the result.
const BATCH: usize = 20;

/// Item `more` should outscore item `less` by one, or equal it if they are `similar`.
#[derive(Debug, Clone, Copy)]
pub struct Constraint {
    pub more: usize,
    pub less: usize,
    pub similar: bool,
    pub weight: f64,
}

impl Constraint {
    fn margin(&self, scores: &[f64]) -> f64 {
        scores[self.more] - scores[self.less]
    }

    /// How far `margin` is from its goal, or nothing once an ordered pair is satisfied.
    fn error(&self, margin: f64) -> Option<f64> {
        if self.similar {
            Some(margin)
        } else {
            (margin < 1.0).then_some(margin - 1.0)
        }
    }
}

/// One objective and its best solution so far, which starts the next solve after `cost` changes.
#[derive(Debug, Clone)]
pub struct Problem {
    pub constraints: Vec<Constraint>,
    pub cost: f64,
    /// The α of `w = Xᵀα`.
    pub coefficients: Vec<f64>,
    /// `w·x` for each item, those in no constraint too.
    pub scores: Vec<f64>,
}

impl Problem {
    pub fn new(gram: &Gram, constraints: Vec<Constraint>, cost: f64) -> Self {
        let zeros = vec![0.0; gram.items()];
        Self {
            constraints,
            cost,
            coefficients: zeros.clone(),
            scores: zeros,
        }
    }
}

pub fn solve<'a>(gram: &Gram, problems: impl IntoIterator<Item = &'a mut Problem>) {
    let mut problems: Vec<_> = problems.into_iter().collect();
    problems.par_chunks_mut(BATCH).for_each(|batch| {
        let mut live: Vec<Newton> = batch
            .iter_mut()
            .map(|problem| Newton::new(problem))
            .collect();
        let mut residuals = Vec::new();
        while !live.is_empty() {
            residuals.clear();
            live.iter()
                .for_each(|newton| residuals.extend_from_slice(&newton.residual));
            let rows = ArrayView2::from_shape((live.len(), gram.items()), &residuals);
            let products = gram.multiply(rows.expect("one residual a row"));
            let mut products = products
                .as_slice()
                .expect("row-major")
                .chunks(gram.items().max(1));
            live.retain_mut(|newton| products.next().is_some_and(|row| newton.advance(row)));
        }
    });
}

/// One problem's state between two matrix products. Each `_scores` field is `K` times its namesake.
struct Newton<'a> {
    problem: &'a mut Problem,
    /// The constraints with a loss at the current point, which make up the Hessian.
    active: Vec<Constraint>,
    residual: Vec<f64>,
    direction: Vec<f64>,
    direction_scores: Vec<f64>,
    curvature: Vec<f64>,
    step: Vec<f64>,
    step_scores: Vec<f64>,
    squared_residual: f64,
    squared_gradient: f64,
    newton_steps: usize,
    inner_steps: usize,
}

impl<'a> Newton<'a> {
    fn new(problem: &'a mut Problem) -> Self {
        let zeros = vec![0.0; problem.scores.len()];
        let mut newton = Self {
            problem,
            active: Vec::new(),
            residual: zeros.clone(),
            direction: zeros.clone(),
            direction_scores: zeros.clone(),
            curvature: zeros.clone(),
            step: zeros.clone(),
            step_scores: zeros,
            squared_residual: 0.0,
            squared_gradient: 0.0,
            newton_steps: 0,
            inner_steps: 0,
        };
        newton.linearise();
        newton
    }

    /// Sets the residual to the negative gradient, which starts a Newton step.
    fn linearise(&mut self) {
        let problem = &*self.problem;
        self.residual.fill(0.0);
        add_scaled(&mut self.residual, -1.0, &problem.coefficients);
        self.active.clear();
        for constraint in &problem.constraints {
            if let Some(error) = constraint.error(constraint.margin(&problem.scores)) {
                let weight = problem.cost * constraint.weight;
                self.residual[constraint.more] -= weight * error;
                self.residual[constraint.less] += weight * error;
                self.active.push(Constraint {
                    weight,
                    ..*constraint
                });
            }
        }
        self.step.fill(0.0);
        self.step_scores.fill(0.0);
        self.inner_steps = 0;
    }

    /// Takes `K` times the residual, and says whether another round is needed.
    fn advance(&mut self, residual_scores: &[f64]) -> bool {
        let squared = dot(&self.residual, residual_scores);
        let mut momentum = 0.0;
        if self.inner_steps == 0 {
            let squared_norm = dot(&self.problem.coefficients, &self.problem.scores);
            let unfinished = squared > 1e-14 + TOLERANCE.powi(2) * squared_norm;
            if !unfinished || self.newton_steps == MAX_NEWTON_STEPS {
                return false;
            }
            self.squared_gradient = squared;
        } else if squared <= INNER_TOLERANCE.powi(2) * self.squared_gradient
            || self.inner_steps == MAX_INNER_STEPS
        {
            let length = self.step_length();
            add_scaled(&mut self.problem.coefficients, length, &self.step);
            add_scaled(&mut self.problem.scores, length, &self.step_scores);
            self.newton_steps += 1;
            self.linearise();
            return true;
        } else {
            momentum = squared / self.squared_residual;
        }
        self.squared_residual = squared;
        self.conjugate_step(momentum, residual_scores);
        true
    }

    fn conjugate_step(&mut self, momentum: f64, residual_scores: &[f64]) {
        for (old, new) in self.direction.iter_mut().zip(&self.residual) {
            *old = new + momentum * *old;
        }
        for (old, new) in self.direction_scores.iter_mut().zip(residual_scores) {
            *old = new + momentum * *old;
        }
        self.curvature.copy_from_slice(&self.direction);
        for constraint in &self.active {
            let pull = constraint.weight * constraint.margin(&self.direction_scores);
            self.curvature[constraint.more] += pull;
            self.curvature[constraint.less] -= pull;
        }
        let length = self.squared_residual / dot(&self.direction_scores, &self.curvature);
        add_scaled(&mut self.step, length, &self.direction);
        add_scaled(&mut self.step_scores, length, &self.direction_scores);
        add_scaled(&mut self.residual, -length, &self.curvature);
        self.inner_steps += 1;
    }

    /// The minimum along the step. The objective is piecewise quadratic there, so Newton's method
    /// lands on it once the set of violated pairs stops changing.
    fn step_length(&self) -> f64 {
        let problem = &*self.problem;
        let (along, squared_step) = (
            dot(&problem.coefficients, &self.step_scores),
            dot(&self.step, &self.step_scores),
        );
        let mut length = 1.0;
        for _ in 0..20 {
            let (mut slope, mut bend) = (along + length * squared_step, squared_step);
            for constraint in &problem.constraints {
                let change = constraint.margin(&self.step_scores);
                let margin = constraint.margin(&problem.scores) + length * change;
                if let Some(error) = constraint.error(margin) {
                    slope += problem.cost * constraint.weight * error * change;
                    bend += problem.cost * constraint.weight * change * change;
                }
            }
            let correction = if bend > 0.0 { slope / bend } else { 0.0 };
            length -= correction;
            if correction.abs() < 1e-2 {
                break;
            }
        }
        length
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array1, Array2};

    use super::*;

    fn items(columns: usize) -> Array2<f64> {
        Array2::from_shape_fn((12, columns), |(i, j)| {
            ((i * i + 3 * i * j + j) as f64).sin()
        })
    }

    fn constraints() -> Vec<Constraint> {
        let constraint = |i: usize| Constraint {
            more: i % 12,
            less: (5 * i + 1 + i / 12) % 12,
            similar: i.is_multiple_of(4),
            weight: 1.0,
        };
        (0..20).map(constraint).collect()
    }

    fn weights(items: Array2<f64>, constraints: Vec<Constraint>) -> Array1<f64> {
        let gram = Gram::new(items);
        let mut problem = Problem::new(&gram, constraints, 2.0);
        solve(&gram, [&mut problem]);
        gram.weights(&problem.coefficients)
    }

    #[test]
    fn matches_scipy_with_few_and_with_many_features() {
        let expected = [
            (3, [-0.05767, -0.11724, -0.10303]),
            (30, [-0.19104, -0.00360, -0.10432]),
        ];
        for (columns, first_three) in expected {
            let found = weights(items(columns), constraints());
            for (found, expected) in found.iter().zip(first_three) {
                assert!((found - expected).abs() < 2e-3, "{found} is not {expected}");
            }
        }
    }

    #[test]
    fn flipping_a_similar_pair_changes_nothing() {
        let mut flipped = constraints();
        for constraint in flipped.iter_mut().filter(|constraint| constraint.similar) {
            std::mem::swap(&mut constraint.more, &mut constraint.less);
        }
        let change = weights(items(5), constraints()) - weights(items(5), flipped);
        assert!(change.dot(&change) < 1e-20);
    }

    #[test]
    fn no_ordered_pair_gives_zero_weights() {
        let similar = constraints()
            .into_iter()
            .filter(|constraint| constraint.similar)
            .collect();
        assert_eq!(weights(items(4), similar), Array1::<f64>::zeros(4));
    }
}
