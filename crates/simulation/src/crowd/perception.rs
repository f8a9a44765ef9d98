//! How strongly a simulated worker sees an attribute in an image.
//!
//! From pixels, an attribute is a fixed mix of a few cues of colour and shape. Apart from
//! "colorful" and "tall" the mix is drawn from the word's spelling and has nothing to do with its
//! meaning. That serves any images and any vocabulary, is the same for all workers, and can be
//! learned from the pixels.

use domain::seed;
use image::RgbImage;
use image::imageops::thumbnail;
use rand::prelude::*;
use rand_distr::StandardNormal;
use stats::words::gist_of;

use crate::shoes::{ATTRIBUTES, PAPER_WINS, Shoe};

const SIDE: u32 = 32;
const CUES: usize = 12;
const CHROMA: usize = 0;
const HEIGHT: usize = 1;
const HANDED: [usize; 3] = [5, 7, 10];
/// Each cue's rough mean and spread over product photos.
const USUAL: [(f64, f64); CUES] = [
    (0.18, 0.12),
    (0.0, 0.12),
    (0.53, 0.13),
    (0.1, 0.16),
    (0.05, 0.16),
    (0.13, 0.05),
    (0.18, 0.08),
    (0.05, 0.03),
    (0.1, 0.04),
    (0.12, 0.03),
    (0.005, 0.005),
    (0.33, 0.09),
];

/// All that a simulated worker takes from an image.
#[derive(Clone, Debug)]
pub enum Appearance {
    Cues([f64; CUES]),
    /// A drawn shoe's true attributes, for a crowd that does not go through the web.
    Truth([f64; 10]),
}

/// What a word means to every simulated worker.
#[derive(Clone, Debug)]
pub(super) struct Sense {
    pub gist: String,
    /// How readily it comes to mind, around 1.
    pub appeal: f64,
    weights: [f64; CUES],
    shoe_attribute: Option<usize>,
}

impl Appearance {
    pub fn of_shoe(shoe: &Shoe) -> Self {
        Self::Truth(shoe.attributes())
    }

    pub fn of_pixels(image: &RgbImage) -> Self {
        let small = thumbnail(image, SIDE, SIDE);
        let rgb = |x, y| {
            small
                .get_pixel(x, y)
                .0
                .map(|value| f64::from(value) / 255.0)
        };
        let light = |x, y| rgb(x, y).iter().sum::<f64>() / 3.0;
        let (backdrop, middle) = (rgb(0, 0), f64::from(SIDE - 1) / 2.0);
        let (mut cues, mut area) = ([0.0; CUES], 1e-9);
        for (x, y) in (1..SIDE).flat_map(|y| (1..SIDE).map(move |x| (x, y))) {
            let [red, green, blue] = rgb(x, y);
            let apart = (0..3).map(|channel| (rgb(x, y)[channel] - backdrop[channel]).abs());
            let figure = (4.0 * apart.sum::<f64>()).min(1.0);
            let (across, down) = (f64::from(x) / middle - 1.0, f64::from(y) / middle - 1.0);
            let (edge_x, edge_y) = (light(x, y) - light(x - 1, y), light(x, y) - light(x, y - 1));
            let here = [
                red.max(green).max(blue) - red.min(green).min(blue),
                down * down - across * across,
                light(x, y),
                red - blue,
                red + blue - 2.0 * green,
                across,
                down,
                across * down,
                edge_x.abs(),
                edge_y.abs(),
                edge_x * edge_y,
            ];
            cues.iter_mut()
                .zip(here)
                .for_each(|(cue, here)| *cue += figure * here);
            area += figure;
        }
        cues.iter_mut().for_each(|cue| *cue /= area);
        // It should not matter which way the photos of a collection face.
        HANDED.iter().for_each(|&at| cues[at] = cues[at].abs());
        cues[CUES - 1] = area / f64::from(SIDE * SIDE);
        Self::Cues(std::array::from_fn(|at| {
            (cues[at] - USUAL[at].0) / USUAL[at].1
        }))
    }

    /// Roughly in standard deviations from the usual image.
    pub(super) fn strength(&self, sense: &Sense) -> f64 {
        match self {
            Self::Cues(cues) => cues
                .iter()
                .zip(sense.weights)
                .map(|(cue, weight)| cue * weight)
                .sum(),
            Self::Truth(truth) => sense
                .shoe_attribute
                .map_or(0.0, |at| (truth[at] - 0.42) / 0.28),
        }
    }

    /// Tells images apart, so that a worker can react alike on seeing one again.
    pub(super) fn fingerprint(&self) -> u64 {
        let values: &[f64] = match self {
            Self::Cues(cues) => cues,
            Self::Truth(truth) => truth,
        };
        values
            .iter()
            .fold(0, |print, value| print.rotate_left(7) ^ value.to_bits())
    }
}

impl Sense {
    pub fn of(word: &str) -> Self {
        let gist = gist_of(word);
        let mut rng = seed::rng(0, &gist);
        let shoe_attribute = ATTRIBUTES.iter().position(|name| gist_of(name) == gist);
        let only = |cue| std::array::from_fn(|at| f64::from(at == cue));
        let weights: [f64; CUES] = match shoe_attribute.map(|at| ATTRIBUTES[at]) {
            Some("colorful") => only(CHROMA),
            Some("tall") => only(HEIGHT),
            _ => std::array::from_fn(|_| rng.sample(StandardNormal)),
        };
        let length = weights
            .iter()
            .map(|weight| weight * weight)
            .sum::<f64>()
            .sqrt();
        let appeal = 10.0 * PAPER_WINS[shoe_attribute.unwrap_or_else(|| rng.random_range(0..10))];
        Self {
            gist,
            appeal,
            weights: weights.map(|weight| weight / length),
            shoe_attribute,
        }
    }
}
