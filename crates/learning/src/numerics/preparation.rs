use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};

use super::pca::principal_directions;

/// A feature that barely varied in training, such as a rare colour, must not swamp a new image.
const MAX_DEVIATIONS: f64 = 6.0;

/// Turns blocks of raw features into one matrix: every column standardised, every block given the
/// same total variance, the whole of variance one, and optionally reduced by PCA.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Preparation {
    blocks: Vec<BlockScale>,
    directions: Option<Array2<f64>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct BlockScale {
    centres: Vec<f64>,
    scales: Vec<f64>,
    weight: f64,
}

impl Preparation {
    /// Fits on the given rows alone, and returns those rows prepared.
    pub fn fit(
        blocks: &[Array2<f32>],
        rows: &[usize],
        pca: Option<usize>,
        seed: u64,
    ) -> (Self, Array2<f64>) {
        let scale = |block: &Array2<f32>| {
            let by_column = block.select(Axis(0), rows).reversed_axes();
            let by_column = by_column.as_standard_layout();
            let (centres, scales): (Vec<f64>, Vec<f64>) = (by_column.outer_iter())
                .map(|column| {
                    column
                        .to_slice()
                        .expect("row-major")
                        .iter()
                        .map(|&v| f64::from(v))
                })
                .map(super::centre_and_scale)
                .unzip();
            let varying = scales.iter().filter(|&&scale| scale > 0.0).count().max(1);
            BlockScale {
                centres,
                scales,
                weight: ((varying * blocks.len()) as f64).sqrt().recip(),
            }
        };
        let mut preparation = Self {
            blocks: blocks.iter().map(scale).collect(),
            directions: None,
        };
        let mut prepared = preparation.apply(blocks, rows);
        if let Some(count) = pca.filter(|&count| count < prepared.ncols()) {
            let directions = principal_directions(&prepared, count, seed);
            prepared = prepared.dot(&directions.t());
            preparation.directions = Some(directions);
        }
        (preparation, prepared)
    }

    /// Whether `blocks` are as many and as wide as those that this was fitted on.
    pub fn accepts(&self, blocks: &[Array2<f32>]) -> bool {
        blocks
            .iter()
            .map(Array2::ncols)
            .eq(self.blocks.iter().map(|block| block.centres.len()))
    }

    pub fn apply(&self, blocks: &[Array2<f32>], rows: &[usize]) -> Array2<f64> {
        let width: usize = self.blocks.iter().map(|block| block.centres.len()).sum();
        let mut values = Vec::with_capacity(rows.len() * width);
        for &row in rows {
            for (block, fitted) in blocks.iter().zip(&self.blocks) {
                let columns = block
                    .row(row)
                    .into_iter()
                    .zip(&fitted.centres)
                    .zip(&fitted.scales);
                values.extend(columns.map(|((&value, centre), scale)| {
                    let deviations = (f64::from(value) - centre) * scale;
                    deviations.clamp(-MAX_DEVIATIONS, MAX_DEVIATIONS) * fitted.weight
                }));
            }
        }
        let joined =
            Array2::from_shape_vec((rows.len(), width), values).expect("blocks as in training");
        match &self.directions {
            Some(directions) => joined.dot(&directions.t()),
            None => joined,
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn blocks_weigh_the_same_and_other_rows_have_no_say() {
        let blocks = [
            array![[0.], [2.], [900.]],
            array![[5., 10., 7.], [1., 30., 7.], [3., 20., 8.]],
        ];
        let (preparation, prepared) = Preparation::fit(&blocks, &[0, 1], None, 0);
        let half = 0.5f64.sqrt();
        let error = prepared - array![[-half, 0.5, -0.5, 0.], [half, -0.5, 0.5, 0.]];
        assert!(error.iter().all(|error| error.abs() < 1e-12));
        let outlier =
            preparation.apply(&blocks, &[2]) - array![[MAX_DEVIATIONS * half, 0., 0., 0.]];
        assert!(outlier.iter().all(|error| error.abs() < 1e-12));
    }
}
