use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use super::{HeldOut, TrainingSet, tuning};
use crate::numerics::solver::{Constraint, Problem, solve};
use crate::numerics::{Gram, Preparation};
use crate::{Comparison, Inputs, LearnError, Meter, ModelKind, Order};

const COSTS: [f64; 8] = [0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0];
/// Suits features of total variance one. It is used where no comparison can be held out.
const USUAL_COST: f64 = 1.0;

/// RankSVM with similar pairs (Parikh and Grauman, 2011): a linear score for each attribute.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RankSvm {
    preparation: Preparation,
    /// One row an attribute.
    weights: Array2<f64>,
    /// The C that each attribute was trained with.
    pub costs: Vec<f64>,
}

impl RankSvm {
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
        let mut weights = Array2::zeros((attributes.len(), items.ncols()));
        let gram = Gram::new(items);
        let comparisons: Vec<_> = attributes
            .iter()
            .map(|&m| training_set.comparisons(m))
            .collect();

        let (costs, held_out) = match (recipe.ranker_c, recipe.model) {
            (Some(cost), ModelKind::Paper) => {
                meter.part(0.8).finish()?;
                (vec![cost; attributes.len()], None)
            }
            // `auto` wants held-out scores even when there is nothing to tune.
            (Some(cost), ModelKind::Auto) => {
                tune(&gram, &comparisons, &[cost], training_set, meter.part(0.8))?
            }
            (None, _) => tune(&gram, &comparisons, &COSTS, training_set, meter.part(0.8))?,
        };
        let mut problems: Vec<_> = (comparisons.iter().zip(&costs))
            .map(|(pairs, &cost)| Problem::new(&gram, pairs.iter().map(constraint).collect(), cost))
            .collect();
        solve(&gram, &mut problems);
        for (mut row, problem) in weights.outer_iter_mut().zip(&problems) {
            row.assign(&gram.weights(&problem.coefficients));
        }
        meter.part(0.2).finish()?;
        Ok((
            Self {
                preparation,
                weights,
                costs,
            },
            held_out,
        ))
    }

    pub(super) fn score(&self, inputs: &Inputs, images: &[usize]) -> Option<Array2<f64>> {
        (self.preparation.accepts(&inputs.features)).then(|| {
            self.preparation
                .apply(&inputs.features, images)
                .dot(&self.weights.t())
        })
    }
}

fn constraint(pair: &Comparison) -> Constraint {
    let (more, less) = if pair.order == Order::Right {
        (pair.right, pair.left)
    } else {
        (pair.left, pair.right)
    };
    Constraint {
        more,
        less,
        similar: pair.order == Order::Same,
        weight: 1.0,
    }
}

/// One attribute's search for its C.
struct Search {
    /// One problem for each inner fold. Each C starts from the solution for the one before.
    trials: Vec<Problem>,
    cost: f64,
    agreement: f64,
    held_out: Array1<f64>,
    settled: bool,
}

/// Raises each attribute's C until its held-out agreement falls. Large values are slow to solve, so
/// they are tried only while they help.
fn tune(
    gram: &Gram,
    comparisons: &[Vec<Comparison>],
    costs: &[f64],
    training_set: &TrainingSet,
    meter: Meter,
) -> Result<(Vec<f64>, HeldOut), LearnError> {
    let search = |pairs: &Vec<Comparison>| {
        let trial = |fold| {
            Problem::new(
                gram,
                tuning::outside(pairs, fold, training_set)
                    .map(constraint)
                    .collect(),
                0.0,
            )
        };
        Search {
            trials: (0..training_set.inner.folds).map(trial).collect(),
            cost: USUAL_COST,
            agreement: f64::NEG_INFINITY,
            held_out: Array1::zeros(gram.items()),
            settled: false,
        }
    };
    let mut searches: Vec<Search> = comparisons.iter().map(search).collect();
    for &cost in costs {
        let open = searches.iter_mut().filter(|search| !search.settled);
        let mut trials: Vec<_> = open.flat_map(|search| &mut search.trials).collect();
        trials.iter_mut().for_each(|trial| trial.cost = cost);
        solve(gram, trials);
        for (search, pairs) in searches
            .iter_mut()
            .zip(comparisons)
            .filter(|(s, _)| !s.settled)
        {
            let held_out =
                tuning::held_out_scores(training_set, |fold, i| search.trials[fold].scores[i]);
            let agreement = tuning::agreement(&held_out, pairs, training_set);
            let better = match agreement {
                Some(agreement) => agreement > search.agreement,
                None => cost <= USUAL_COST || costs.len() == 1,
            };
            if better {
                search.agreement = agreement.unwrap_or(f64::NEG_INFINITY);
                (search.cost, search.held_out) = (cost, held_out);
            }
            search.settled = !better && cost >= USUAL_COST;
        }
        meter.each(costs.len()).finish()?;
    }
    let shape = (gram.items(), searches.len());
    let held_out = Array2::from_shape_fn(shape, |(image, m)| searches[m].held_out[image]);
    Ok((
        searches.iter().map(|search| search.cost).collect(),
        Some(held_out),
    ))
}
