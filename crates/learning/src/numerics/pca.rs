use ndarray::Array2;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{add_scaled, dot};

const ITERATIONS: usize = 12;

/// Orthonormal rows that span the `count` leading principal directions of centred `rows`, found by
/// orthogonal iteration. The models after it are indifferent to rotations inside that span.
pub fn principal_directions(rows: &Array2<f64>, count: usize, seed: u64) -> Array2<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let shape = (count.min(rows.nrows()).min(rows.ncols()), rows.ncols());
    let mut directions = Array2::from_shape_simple_fn(shape, || rng.random_range(-1.0..1.0));
    for _ in 0..ITERATIONS {
        let stretched = directions.dot(&rows.t()).dot(rows);
        directions.assign(&stretched);
        orthonormalise(directions.as_slice_mut().expect("row-major"), shape.1);
    }
    directions
}

/// Modified Gram-Schmidt. A row that the earlier ones already span becomes zero.
fn orthonormalise(rows: &mut [f64], width: usize) {
    for start in (0..rows.len()).step_by(width.max(1)) {
        let (earlier, rest) = rows.split_at_mut(start);
        let row = &mut rest[..width];
        let before = dot(row, row).sqrt();
        for other in earlier.chunks(width) {
            let overlap = dot(row, other);
            add_scaled(row, -overlap, other);
        }
        let length = dot(row, row).sqrt();
        let scale = if length > 1e-8 * before {
            1.0 / length
        } else {
            0.0
        };
        row.iter_mut().for_each(|value| *value *= scale);
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn finds_the_directions_of_most_variance_and_no_more_than_exist() {
        let rows = array![[3., 4., 0.], [-3., -4., 0.], [0., 0., 1.], [0., 0., -1.]];
        let found = principal_directions(&rows, 5, 1).mapv(f64::abs);
        let error = found - array![[0.6, 0.8, 0.], [0., 0., 1.], [0., 0., 0.]];
        assert!(error.iter().all(|error| error.abs() < 1e-9), "{error}");
    }
}
