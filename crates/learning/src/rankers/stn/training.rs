//! Trains a localiser and a linear layer together, by Adam on all comparisons at once.
//!
//! This layer sees only the mean of the patch, so the patch does best by centring on what matters.

use std::f64::consts::PI;

use super::head::rank_loss;
use super::localiser::Localiser;
use super::maps::ImageInput;
use crate::numerics::{add_scaled, dot};
use crate::{Comparison, LearnError, Meter};

const STEPS: usize = 100;
/// Adam's rates for [`Joint::parts`]: the localiser is slower than the layer, and its scale slower still.
const RATES: [f64; 5] = [0.3, 0.03, 0.1, 0.01, 0.003];
/// Weight decays. The layer's is strong, or it would memorise the pairs wherever the patch began,
/// and the patch would have no reason to move.
const DECAYS: [f64; 5] = [4.0, 0.0, 0.3, 0.0, 4.0];

pub fn learn_localiser(
    images: &[ImageInput],
    comparisons: &[Comparison],
    meter: Meter,
) -> Result<Localiser, LearnError> {
    let [mut joint, mut means, mut squares] = [(); 3].map(|()| Joint::zeros(&images[0]));
    for step in 1..=STEPS {
        let (_, mut gradient) = joint.loss(images, comparisons);
        let pace = (0.5 + 0.5 * (PI * (step - 1) as f64 / STEPS as f64).cos())
            * (1.0 - 0.99_f64.powi(step as i32)).sqrt()
            / (1.0 - 0.9_f64.powi(step as i32));
        let (values, slopes) = (joint.parts(), gradient.parts());
        let (means, squares) = (means.parts(), squares.parts());
        for (part, rate) in RATES.into_iter().enumerate() {
            for (i, &slope) in slopes[part].iter().enumerate() {
                means[part][i] += 0.1 * (slope - means[part][i]);
                squares[part][i] += 0.01 * (slope * slope - squares[part][i]);
                values[part][i] -= pace * rate * means[part][i] / (squares[part][i].sqrt() + 1e-6);
            }
        }
        meter.each(STEPS).finish()?;
    }
    Ok(joint.localiser)
}

/// One attribute's parameters, or a gradient of the same shape.
#[derive(Clone)]
struct Joint {
    layer: Vec<f64>,
    localiser: Localiser,
}

impl Joint {
    fn zeros(image: &ImageInput) -> Self {
        let layer = vec![0.0; image.whole.len() + image.channels];
        Self {
            layer,
            localiser: Localiser::zeros(image),
        }
    }

    fn parts(&mut self) -> [&mut [f64]; 5] {
        let Localiser {
            shift,
            attention,
            scale,
            zoom,
        } = &mut self.localiser;
        [&mut self.layer, shift, attention, scale, zoom]
    }

    /// The objective and its gradient. Both images of a pair pass through the same parameters.
    fn loss(&mut self, images: &[ImageInput], comparisons: &[Comparison]) -> (f64, Self) {
        let (for_whole, for_patch) = self.layer.split_at(images[0].whole.len());
        let forward = |image: &ImageInput| {
            let look = self.localiser.look(image);
            let (score, slopes) = look.patch.score(image, for_patch);
            (dot(for_whole, &image.whole) + score, (look, slopes))
        };
        let (scores, passes): (Vec<_>, Vec<_>) = images.iter().map(forward).unzip();

        // A patch that has left the image is drawn back, in place of being ranked.
        let outside = |image: usize| passes[image].0.patch.is_outside();
        let ranked = comparisons
            .iter()
            .filter(|pair| !outside(pair.left) && !outside(pair.right));
        let (mut loss, by_score) = rank_loss(&scores, ranked);

        let mut gradient = Self::zeros(&images[0]);
        let (by_whole, by_patch) = gradient.layer.split_at_mut(for_whole.len());
        for ((image, (look, slopes)), by_score) in images.iter().zip(&passes).zip(by_score) {
            let patch = look.patch;
            let slopes = if patch.is_outside() {
                loss += patch.x * patch.x + patch.y * patch.y;
                [2.0 * patch.x, 2.0 * patch.y, 0.0]
            } else {
                add_scaled(by_whole, by_score, &image.whole);
                patch.pool(image, by_score, by_patch);
                slopes.map(|slope| slope * by_score)
            };
            self.localiser
                .backpropagate(image, look, slopes, &mut gradient.localiser);
        }
        for ((values, slopes), decay) in self.parts().into_iter().zip(gradient.parts()).zip(DECAYS)
        {
            loss += 0.5 * decay * dot(values, values);
            add_scaled(slopes, decay, values);
        }
        (loss, gradient)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Order;

    #[test]
    fn the_gradient_matches_finite_differences_inside_and_outside_the_image() {
        let noise = |seed: usize| ((seed * seed) as f64).sin();
        let image = |n: usize| ImageInput {
            whole: (0..3).map(|i| noise(7 * n + i)).collect(),
            side: 5,
            channels: 10,
            map: (0..250).map(|i| noise(1000 * n + i) as f32).collect(),
        };
        let images: Vec<_> = (1..=6).map(image).collect();
        let comparisons: Vec<_> = (0..6)
            .zip([Order::Left, Order::Same, Order::Right].into_iter().cycle())
            .map(|(left, order)| Comparison {
                left,
                right: (left + 1) % 6,
                attribute: 0,
                order,
            })
            .collect();
        let mut joint = Joint::zeros(&images[0]);
        let values = joint.parts().into_iter().flatten();
        values
            .enumerate()
            .for_each(|(i, value)| *value = 0.5 * noise(i + 3));

        for (shift, some_outside) in [(0.1, false), (1.0, true)] {
            joint.localiser.shift[0] = shift;
            let outside = |image| joint.localiser.look(image).patch.is_outside();
            assert_eq!(images.iter().any(outside), some_outside);
            let (_, mut gradient) = joint.loss(&images, &comparisons);
            for (part, slopes) in gradient.parts().into_iter().enumerate() {
                for (i, slope) in slopes.iter().enumerate() {
                    let [above, below] = [1e-6, -1e-6].map(|nudge| {
                        let mut moved = joint.clone();
                        moved.parts()[part][i] += nudge;
                        moved.loss(&images, &comparisons).0
                    });
                    let measured = (above - below) / 2e-6;
                    assert!(
                        (measured - slope).abs() < 1e-6,
                        "{part}/{i}: {measured}, {slope}"
                    );
                }
            }
        }
    }
}
