//! A small simulated study whose truth is known, for this folder's tests.

use ndarray::Array2;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Comparison, DominanceAnswer, Inputs, Labels, Order, Presence, VotedPair};

const FOLD_SIZE: usize = 30;
const PAIRS_PER_FOLD: usize = 70;

/// Features mix the true attribute strengths linearly. A judge names the attribute whose difference,
/// weighted by that attribute's salience and blurred by noise, is the widest.
pub struct World {
    pub labels: Labels,
    pub inputs: Inputs,
}

impl World {
    pub const FOLDS: usize = 4;

    pub fn new(attributes: usize, seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let images = Self::FOLDS * FOLD_SIZE;
        let mut uniform =
            |shape| Array2::from_shape_simple_fn(shape, || rng.random_range(-1.0f32..1.0));
        let (truth, width) = (uniform((images, attributes)), 2 * attributes + 6);
        let features = truth.dot(&uniform((attributes, width))) + uniform((images, width)) * 0.2;

        let folds = (0..images).map(|image| image / FOLD_SIZE).collect();
        let mut labels = Labels {
            attributes,
            images,
            folds,
            ..Labels::default()
        };
        for first in (0..images).step_by(FOLD_SIZE) {
            let within = (first..first + FOLD_SIZE)
                .flat_map(|right| (first..right).map(move |left| (left, right)));
            let mut candidates: Vec<_> = within.collect();
            candidates.shuffle(&mut rng);
            for &(left, right) in &candidates[..PAIRS_PER_FOLD] {
                let gaps = &truth.row(left) - &truth.row(right);
                let mut votes = vec![0; attributes];
                for _ in 0..7 {
                    let noticed = |(m, gap): (usize, &f32)| {
                        (
                            m,
                            gap.abs() / (1 + m % 3) as f32 + rng.random_range(0.0..0.3),
                        )
                    };
                    let widest = gaps
                        .iter()
                        .enumerate()
                        .map(noticed)
                        .max_by(|a, b| a.1.total_cmp(&b.1));
                    votes[widest.unwrap().0] += 1;
                }
                labels.pairs.push(VotedPair { left, right, votes });
                for (attribute, &gap) in gaps.iter().enumerate() {
                    let order = Order::from_counts((gap > 0.15).into(), 0, (gap < -0.15).into());
                    labels.comparisons.push(Comparison {
                        left,
                        right,
                        attribute,
                        order,
                    });
                }
            }
        }

        // The first attribute sets the category, and is what pops out in it.
        labels.categories = truth
            .column(0)
            .iter()
            .map(|&strength| Some((strength > 0.0).into()))
            .collect();
        for ((image, attribute), &strength) in truth.indexed_iter() {
            labels.presence.push(Presence {
                image,
                attribute,
                present: strength > 0.0,
            });
        }
        for (category, other) in
            (0..2).flat_map(|category| (1..attributes).map(move |m| (category, m)))
        {
            labels.dominance.push(DominanceAnswer {
                category,
                offered: [0, other],
                chosen: 0,
                present: category == 1,
            });
        }
        Self {
            labels,
            inputs: Inputs {
                imported_scores: Some(truth),
                ..Inputs::from_features(vec![features])
            },
        }
    }
}
