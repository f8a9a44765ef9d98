//! The offline description experiment: how many of the judges' top k differences a method names.

use std::collections::BTreeMap;

use domain::seed;
use rand::seq::index::sample_weighted;
use serde::{Deserialize, Serialize};

use crate::evaluation::{
    CrossValidation, Estimate, Fold, Gain, MAX_K, Method, PairFigures, credit,
};
use crate::{Labels, VotedPair};

/// The prior draws its attributes, and this many draws stand in for its expectation.
const PRIOR_DRAWS: usize = 5000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overlap {
    pub folds: usize,
    pub tested_pairs: usize,
    pub model: Method,
    /// Each method's overlap at k = 1 to 5.
    pub methods: BTreeMap<Method, Vec<Estimate>>,
    /// What to collect for the baselines that could not be fitted.
    pub skipped: BTreeMap<Method, String>,
    /// At each k, the model against the best baseline on the same pairs.
    pub leads: Vec<GainAtK>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GainAtK {
    pub k: usize,
    pub against: Method,
    #[serde(flatten)]
    pub gain: Gain,
}

impl Overlap {
    /// Every pair is described by methods that were fitted without its images.
    pub fn measure(validation: &CrossValidation, labels: &Labels, model: Method) -> Self {
        let (mut by_pair, mut skipped) = (BTreeMap::new(), BTreeMap::new());
        for method in validation.methods() {
            if let Some(reason) = validation.lacking(method) {
                skipped.insert(method, reason.to_owned());
            } else {
                let by_k = (1..=MAX_K).map(|k| overlaps(validation, labels, method, k));
                by_pair.insert(method, by_k.collect::<Vec<_>>());
            }
        }
        let figures = PairFigures::new(labels);
        let estimates = |(&method, by_k): (&Method, &Vec<Vec<Option<f64>>>)| {
            (
                method,
                by_k.iter().map(|pairs| figures.share(pairs)).collect(),
            )
        };
        let methods: BTreeMap<Method, Vec<Estimate>> = by_pair.iter().map(estimates).collect();
        let lead = |at: usize| {
            let baselines = methods.iter().filter(|(method, _)| method.is_baseline());
            let (&against, _) = baselines.max_by(|a, b| a.1[at].value.total_cmp(&b.1[at].value))?;
            let gain = figures.gain(&by_pair[&model][at], &by_pair[&against][at]);
            Some(GainAtK {
                k: at + 1,
                against,
                gain,
            })
        };
        Self {
            folds: validation.fold_count(),
            tested_pairs: by_pair[&model][0].iter().flatten().count(),
            model,
            leads: (0..MAX_K).filter_map(lead).collect(),
            methods,
            skipped,
        }
    }
}

fn overlaps(
    validation: &CrossValidation,
    labels: &Labels,
    method: Method,
    k: usize,
) -> Vec<Option<f64>> {
    let strengths = |fold: &Fold, pair: &VotedPair| {
        fold.strengths(method, pair.left, pair.right)
            .unwrap_or_default()
    };
    // The prior is the same for all of a fold's pairs.
    let priors = validation.folds.iter().filter(|_| method == Method::Prior);
    let priors: Vec<_> = priors
        .map(|fold| drawn(&strengths(fold, &labels.pairs[0]), k))
        .collect();
    validation.by_pair(labels, |position, fold, pair| match priors.get(position) {
        Some(named) => overlap(&pair.votes, named, k),
        None => overlap(&pair.votes, &strongest(&strengths(fold, pair), k), k),
    })
}

/// The expected share of the judges' top k that is named, given each attribute's chance of that.
/// Where judges chose fewer than k attributes, naming those is full marks.
fn overlap(votes: &[u32], named: &[f64], k: usize) -> f64 {
    let shared = named
        .iter()
        .enumerate()
        .map(|(m, chance)| chance * credit(votes, m, k));
    let chosen = votes.iter().filter(|&&count| count > 0).count();
    shared.sum::<f64>() / k.min(chosen) as f64
}

/// Each attribute's chance of being among the k strongest, with ties falling at random.
fn strongest(strengths: &[f32], k: usize) -> Vec<f64> {
    let chance = |own: &f32| {
        let ahead = strengths.iter().filter(|other| *other > own).count();
        let tied = strengths.iter().filter(|other| *other == own).count();
        (k.saturating_sub(ahead) as f64 / tied as f64).min(1.0)
    };
    strengths.iter().map(chance).collect()
}

/// Each attribute's chance of being among k that are drawn by `shares` without replacement.
fn drawn(shares: &[f32], k: usize) -> Vec<f64> {
    if k == 1 {
        return shares.iter().map(|&share| share.into()).collect();
    }
    let (mut rng, mut chances) = (seed::rng(0, "prior"), vec![0.0; shares.len()]);
    // An attribute that never won is drawn only when no other is left.
    let weight = |m: usize| f64::from(shares[m]).max(1e-9);
    for _ in 0..PRIOR_DRAWS {
        let draw = sample_weighted(&mut rng, shares.len(), weight, k.min(shares.len()));
        for attribute in draw.expect("the weights are positive") {
            chances[attribute] += 1.0 / PRIOR_DRAWS as f64;
        }
    }
    chances
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::synthetic::World;
    use crate::{ModelKind, Progress, Recipe, Route};

    #[test]
    fn ties_are_shared_and_few_chosen_attributes_cap_the_divisor() {
        let named = |k| strongest(&[0.9, 0.5, 0.1, 0.1], k);
        assert_eq!(named(3), [1.0, 1.0, 0.5, 0.5]);
        assert_eq!(overlap(&[5, 1, 1, 0], &named(2), 2), 0.75);
        assert_eq!(overlap(&[0, 7, 0, 0], &named(3), 3), 1.0);
        assert_eq!(overlap(&[0, 4, 3, 0], &named(3), 3), 0.75);
    }

    #[test]
    fn the_prior_draws_without_replacement() {
        let chances = drawn(&[0.5, 0.25, 0.25, 0.0], 2);
        for (chance, exact) in chances.iter().zip([5.0 / 6.0, 7.0 / 12.0, 7.0 / 12.0, 0.0]) {
            assert!((chance - exact).abs() < 0.02, "{chances:?}");
        }
    }

    #[test]
    fn overlap_at_one_is_accuracy_and_the_lead_is_over_the_strongest_baseline() {
        let (World { labels, inputs }, progress) = (World::new(6, 2), Progress::default());
        let recipe = Recipe::new(6, Route::Imported, ModelKind::Paper);
        let validation = CrossValidation::run(&labels, &inputs, &recipe, None, progress.meter());
        let validation = validation.unwrap();
        let measured = Overlap::measure(&validation, &labels, Method::Paper);
        for (&method, overlap) in &measured.methods {
            let accuracy = PairFigures::new(&labels).share(&validation.credits(&labels, method, 1));
            assert!(
                (overlap[0].value - accuracy.value).abs() < 1e-9,
                "{method:?}"
            );
        }
        for lead in &measured.leads {
            let of = |method: &Method| measured.methods[method][lead.k - 1].value;
            let others = measured
                .methods
                .keys()
                .filter(|&&method| method != Method::Paper);
            let strongest = others.map(of).fold(0.0, f64::max);
            assert!((lead.gain.difference - (of(&Method::Paper) - strongest)).abs() < 1e-9);
        }
        assert!(measured.leads.len() >= 3);
    }
}
