//! Feature maps, standardised over the training images.

use ndarray::{Array1, Array2, Array3, Axis};
use serde::{Deserialize, Serialize};

/// A channel that barely varied in training must not swamp a new image.
const MAX_DEVIATIONS: f32 = 6.0;

/// Centres each cell on its own mean, or the patch's position alone could carry the score. Scales
/// each channel so that a cell weighs as much as the whole image's features.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MapScale {
    /// By cell and channel.
    centres: Array2<f32>,
    scales: Array1<f32>,
}

impl MapScale {
    pub fn fit(maps: &Array3<f32>, rows: &[usize]) -> Self {
        let (_, cells, channels) = maps.dim();
        let each = || rows.iter().map(|&row| maps.index_axis(Axis(0), row));
        let (zeros, count) = (Array2::<f32>::zeros((cells, channels)), rows.len() as f32);
        let centres = each().fold(zeros.clone(), |sum, map| sum + map) / count;
        let squares = each().fold(zeros, |sum, map| sum + (&map - &centres).pow2());
        let deviations = (squares.sum_axis(Axis(0)) / (count * cells as f32)).sqrt();
        let scales = deviations.mapv(|deviation| {
            if deviation > 1e-5 {
                1.0 / deviation
            } else {
                0.0
            }
        });
        Self { centres, scales }
    }

    pub fn accepts(&self, maps: &Array3<f32>) -> bool {
        maps.shape()[1..] == *self.centres.shape()
    }

    /// The images at `rows`, whose prepared features are `wholes`.
    pub fn apply(
        &self,
        maps: &Array3<f32>,
        rows: &[usize],
        wholes: &Array2<f64>,
    ) -> Vec<ImageInput> {
        let (cells, channels) = self.centres.dim();
        let weight = (channels as f32).sqrt().recip();
        let seen = rows.iter().zip(wholes.outer_iter()).map(|(&row, whole)| {
            let deviations = (&maps.index_axis(Axis(0), row) - &self.centres) * &self.scales;
            let map = deviations
                .iter()
                .map(|d| d.clamp(-MAX_DEVIATIONS, MAX_DEVIATIONS) * weight);
            ImageInput {
                whole: whole.to_vec(),
                side: cells.isqrt(),
                channels,
                map: map.collect(),
            }
        });
        seen.collect()
    }
}

/// One image as the networks see it.
pub struct ImageInput {
    pub whole: Vec<f64>,
    /// The map is a square of this many cells a side, row by row.
    pub side: usize,
    pub channels: usize,
    /// Single precision, because reading it is what training spends its time on.
    pub map: Vec<f32>,
}

impl ImageInput {
    pub fn cell_dot(&self, cell: usize, weights: &[f64]) -> f64 {
        let ((values, values_rest), (weights, weights_rest)) =
            (self.cell(cell).as_chunks::<8>(), weights.as_chunks::<8>());
        let mut sums = [0.0; 8];
        for (values, weights) in values.iter().zip(weights) {
            for lane in 0..8 {
                sums[lane] += f64::from(values[lane]) * weights[lane];
            }
        }
        let rest = values_rest
            .iter()
            .zip(weights_rest)
            .map(|(&v, w)| f64::from(v) * w);
        sums.into_iter().chain(rest).sum()
    }

    /// `target += factor * cell`
    pub fn add_cell(&self, cell: usize, factor: f64, target: &mut [f64]) {
        for (slot, &value) in target.iter_mut().zip(self.cell(cell)) {
            *slot += factor * f64::from(value);
        }
    }

    fn cell(&self, cell: usize) -> &[f32] {
        &self.map[cell * self.channels..][..self.channels]
    }
}
