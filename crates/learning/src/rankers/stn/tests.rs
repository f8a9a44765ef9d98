//! Drawn images in which the attribute is the brightness of one disc among several.

use image::{Rgb, RgbImage};
use ndarray::{Array3, Axis};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::rankers::RankSvm;
use crate::{Comparison, Labels, ModelKind, Order, Progress, Recipe, Route};

const IMAGES: usize = 200;
const TRAINING: usize = 150;
const SIDE: usize = 7;
const CELL: usize = 6;
const CORNERS: [[f64; 2]; 4] = [[-0.55, -0.55], [0.55, -0.55], [-0.55, 0.55], [0.55, 0.55]];

struct Drawing {
    strength: f32,
    corner: [f64; 2],
    image: RgbImage,
}

/// A disc in each corner, each with a level of green. Only the level in `corner` is the attribute.
fn draw(rng: &mut ChaCha8Rng, corner: usize, marked: bool) -> Drawing {
    let levels: [u8; 4] = std::array::from_fn(|_| rng.random_range(40..=255));
    let pixels = (SIDE * CELL) as u32;
    let image = RgbImage::from_fn(pixels, pixels, |x, y| {
        let [x, y] = [x, y].map(|at| (2 * at + 1) as f64 / pixels as f64 - 1.0);
        let disc = CORNERS
            .iter()
            .position(|[cx, cy]| (x - cx).hypot(y - cy) < 0.38);
        let red = if marked && disc == Some(corner) {
            255
        } else {
            0
        };
        Rgb([red, disc.map_or(0, |disc| levels[disc]), 0])
    });
    Drawing {
        strength: levels[corner].into(),
        corner: CORNERS[corner],
        image,
    }
}

/// A trunk without weights: each cell's mean colour, and the mean of those for the whole image.
fn inputs(drawings: &[Drawing]) -> Inputs {
    let mut maps = Array3::zeros((drawings.len(), SIDE * SIDE, 3));
    for (mut map, drawing) in maps.outer_iter_mut().zip(drawings) {
        for (x, y, pixel) in drawing.image.enumerate_pixels() {
            let cell = y as usize / CELL * SIDE + x as usize / CELL;
            (0..3).for_each(|channel| map[[cell, channel]] += f32::from(pixel[channel]));
        }
    }
    let wholes = maps.mean_axis(Axis(1)).unwrap();
    Inputs {
        maps: Some(maps),
        ..Inputs::from_features(vec![wholes])
    }
}

/// On unseen images: the patch's mean distance from the disc, and the share of pairs that this
/// ranker and RankSVM order rightly.
fn outcome(drawings: &[Drawing]) -> (f64, f64, f64) {
    let pairs =
        (0..TRAINING).flat_map(|left| [1, 7, 31].map(|step| (left, (left + step) % TRAINING)));
    let compare = |(left, right): (usize, usize)| {
        let gap = drawings[left].strength - drawings[right].strength;
        let order = Order::from_counts((gap > 10.0).into(), 0, (gap < -10.0).into());
        Comparison {
            left,
            right,
            attribute: 0,
            order,
        }
    };
    let comparisons = pairs.map(compare).collect();
    let labels = Labels {
        attributes: 1,
        images: IMAGES,
        comparisons,
        ..Labels::default()
    };
    let (inputs, recipe) = (
        inputs(drawings),
        Recipe::new(1, Route::Stn, ModelKind::Paper),
    );
    let (training_set, progress) = (
        TrainingSet::new(&labels, &inputs, &recipe),
        Progress::default(),
    );
    let (stn, _) = Stn::fit(&[0], &training_set, progress.meter()).unwrap();
    let (svm, _) = RankSvm::fit(&[0], &training_set, progress.meter()).unwrap();

    let (unseen, rows): (_, Vec<_>) = (&drawings[TRAINING..], (TRAINING..IMAGES).collect());
    let patches = stn.patches(&inputs, &rows).unwrap();
    let distances = (patches.iter().zip(unseen))
        .map(|(patch, drawing)| (patch.x - drawing.corner[0]).hypot(patch.y - drawing.corner[1]));
    let accuracy = |scores: Option<Array2<f64>>| {
        let scores = scores.unwrap();
        let all = (0..unseen.len()).flat_map(|a| (0..unseen.len()).map(move |b| (a, b)));
        let ordered: Vec<_> = all
            .filter(|&(a, b)| unseen[a].strength > unseen[b].strength)
            .collect();
        let right = ordered
            .iter()
            .filter(|&&(a, b)| scores[[a, 0]] > scores[[b, 0]]);
        right.count() as f64 / ordered.len() as f64
    };
    let distance = distances.sum::<f64>() / unseen.len() as f64;
    (
        distance,
        accuracy(stn.score(&inputs, &rows)),
        accuracy(svm.score(&inputs, &rows)),
    )
}

// The patch starts in the middle, 0.78 from every disc's centre. A disc's radius is 0.38.

#[test]
fn the_patch_moves_to_the_region_that_holds_the_attribute() {
    for corner in 0..4 {
        let mut rng = ChaCha8Rng::seed_from_u64(corner as u64);
        let drawings: Vec<_> = (0..IMAGES).map(|_| draw(&mut rng, corner, false)).collect();
        let (distance, stn, svm) = outcome(&drawings);
        assert!(
            distance < 0.2 && stn > 0.95 && svm < 0.8,
            "{corner}: {distance} {stn} {svm}"
        );
    }
}

#[test]
fn the_patch_follows_a_part_that_moves_between_images() {
    let mut rng = ChaCha8Rng::seed_from_u64(9);
    let drawings: Vec<_> = (0..IMAGES)
        .map(|image| draw(&mut rng, image % 4, true))
        .collect();
    let (distance, stn, svm) = outcome(&drawings);
    assert!(
        distance < 0.2 && stn > 0.9 && svm < 0.8,
        "{distance} {stn} {svm}"
    );
}
