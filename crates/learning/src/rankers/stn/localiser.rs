//! Chooses each image's patch.

use serde::{Deserialize, Serialize};

use super::maps::ImageInput;
use super::sampler::Patch;
use crate::numerics::{add_scaled, dot, sigmoid};

/// The patch's centre is a learned shift plus the mean position of a softmax over the map's cells,
/// so it can follow a part that moves from image to image. Its scale is the sigmoid of a linear
/// function of the whole image. With all zeros it gives the middle of the image at half scale.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Localiser {
    pub shift: [f64; 2],
    /// What draws the centre towards a cell, by channel.
    pub attention: Vec<f64>,
    pub scale: [f64; 1],
    /// What widens the patch, by feature of the whole image.
    pub zoom: Vec<f64>,
}

/// A patch, with what its gradient needs.
pub struct PlacedPatch {
    pub patch: Patch,
    shares: Vec<f64>,
}

impl Localiser {
    pub fn zeros(image: &ImageInput) -> Self {
        Self {
            shift: [0.0; 2],
            attention: vec![0.0; image.channels],
            scale: [0.0],
            zoom: vec![0.0; image.whole.len()],
        }
    }

    pub fn look(&self, image: &ImageInput) -> PlacedPatch {
        let cells = 0..image.side * image.side;
        let mut shares: Vec<f64> = cells
            .map(|cell| image.cell_dot(cell, &self.attention))
            .collect();
        let highest = shares.iter().copied().fold(f64::MIN, f64::max);
        shares
            .iter_mut()
            .for_each(|share| *share = (*share - highest).exp());
        let total: f64 = shares.iter().sum();

        let mut centre = self.shift;
        for (cell, share) in shares.iter_mut().enumerate() {
            *share /= total;
            add_scaled(&mut centre, *share, &position(cell, image.side));
        }
        let scale = sigmoid(self.scale[0] + dot(&self.zoom, &image.whole));
        PlacedPatch {
            patch: Patch {
                x: centre[0],
                y: centre[1],
                scale,
            },
            shares,
        }
    }

    /// The whole image's features, then those of each quarter of the patch.
    pub fn describe(&self, image: &ImageInput) -> Vec<f64> {
        let mut features = image.whole.clone();
        for quarter in self.look(image).patch.quarters() {
            let start = features.len();
            features.resize(start + image.channels, 0.0);
            // Halved, the four together weigh as much as one.
            quarter.pool(image, 0.5, &mut features[start..]);
        }
        features
    }

    /// Adds to `gradient`, given the loss's derivatives by the patch's x, y and scale.
    pub fn backpropagate(
        &self,
        image: &ImageInput,
        look: &PlacedPatch,
        slopes: [f64; 3],
        gradient: &mut Self,
    ) {
        let [by_x, by_y, by_scale] = slopes;
        let Patch { x, y, scale } = look.patch;
        add_scaled(&mut gradient.shift, 1.0, &[by_x, by_y]);
        let (mean_x, mean_y) = (x - self.shift[0], y - self.shift[1]);
        for (cell, share) in look.shares.iter().enumerate() {
            let [cell_x, cell_y] = position(cell, image.side);
            let by_logit = share * (by_x * (cell_x - mean_x) + by_y * (cell_y - mean_y));
            image.add_cell(cell, by_logit, &mut gradient.attention);
        }
        let by_logit = by_scale * scale * (1.0 - scale);
        gradient.scale[0] += by_logit;
        add_scaled(&mut gradient.zoom, by_logit, &image.whole);
    }
}

fn position(cell: usize, side: usize) -> [f64; 2] {
    [cell % side, cell / side].map(|line| (2 * line + 1) as f64 / side as f64 - 1.0)
}
