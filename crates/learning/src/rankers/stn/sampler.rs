//! The bilinear sampler: a patch's features as a differentiable function of where the patch is.

use super::maps::ImageInput;

/// Samples across a patch.
const SAMPLES: usize = 6;

/// A square on the image, which spans -1 to 1 from left to right and from top to bottom.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Patch {
    pub x: f64,
    pub y: f64,
    /// Its side as a share of the image's, which is also how far it reaches from its centre.
    pub scale: f64,
}

impl Patch {
    pub(super) fn is_outside(self) -> bool {
        self.x.abs().max(self.y.abs()) > 1.0
    }

    /// Its four quarters, in reading order.
    pub(super) fn quarters(self) -> [Self; 4] {
        let scale = self.scale / 2.0;
        [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)].map(|(across, down)| Self {
            x: self.x + across * scale,
            y: self.y + down * scale,
            scale,
        })
    }

    /// Adds `factor` times the patch's mean of each channel to `target`.
    pub(super) fn pool(self, image: &ImageInput, factor: f64, target: &mut [f64]) {
        self.for_each_tap(image.side, |cell, across, down| {
            image.add_cell(cell, factor * across.weight * down.weight, target);
        });
    }

    /// Those means times `weights`, and that score's derivatives by x, y and scale.
    pub(super) fn score(self, image: &ImageInput, weights: &[f64]) -> (f64, [f64; 3]) {
        let (mut score, mut slopes) = (0.0, [0.0; 3]);
        self.for_each_tap(image.side, |cell, across, down| {
            let value = image.cell_dot(cell, weights);
            score += value * across.weight * down.weight;
            slopes[0] += value * across.by_centre * down.weight;
            slopes[1] += value * across.weight * down.by_centre;
            slopes[2] += value * (across.by_scale * down.weight + across.weight * down.by_scale);
        });
        (score, slopes)
    }

    fn for_each_tap(self, side: usize, mut visit: impl FnMut(usize, &Tap, &Tap)) {
        let columns = taps(self.x, self.scale, side);
        for down in taps(self.y, self.scale, side) {
            for across in &columns {
                visit(down.line * side + across.line, across, &down);
            }
        }
    }
}

/// What one row or column of the map contributes to the patch, with its derivatives.
#[derive(Default)]
struct Tap {
    line: usize,
    weight: f64,
    by_centre: f64,
    by_scale: f64,
}

/// Bilinear sampling is separable, so each axis is worked out alone. Beyond the map lie zeros.
fn taps(centre: f64, scale: f64, side: usize) -> Vec<Tap> {
    let lines_per_unit = side as f64 / 2.0;
    let tap = |line| {
        let mut tap = Tap {
            line,
            ..Tap::default()
        };
        for sample in 0..SAMPLES {
            let offset = (2 * sample + 1) as f64 / SAMPLES as f64 - 1.0;
            let past = (centre + scale * offset + 1.0) * lines_per_unit - 0.5 - line as f64;
            if (-1.0..1.0).contains(&past) {
                let slope = -past.signum() * lines_per_unit / SAMPLES as f64;
                tap.weight += (1.0 - past.abs()) / SAMPLES as f64;
                tap.by_centre += slope;
                tap.by_scale += slope * offset;
            }
        }
        tap
    };
    (0..side)
        .map(tap)
        .filter(|tap| tap.weight != 0.0 || tap.by_centre != 0.0)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_map_of_coordinates_gives_the_centres_of_the_quarters() {
        let at = |line: usize| (line as f32 + 0.5) / 4.0 - 1.0;
        let map = (0..64)
            .flat_map(|cell| [at(cell % 8), at(cell / 8)])
            .collect();
        let image = ImageInput {
            whole: Vec::new(),
            side: 8,
            channels: 2,
            map,
        };
        let quarters = Patch {
            x: 0.3,
            y: -0.1,
            scale: 0.4,
        }
        .quarters();
        let centres = [[0.1, -0.3], [0.5, -0.3], [0.1, 0.1], [0.5, 0.1]];
        for (quarter, [x, y]) in quarters.into_iter().zip(centres) {
            let mut means = [0.0; 2];
            quarter.pool(&image, 1.0, &mut means);
            assert!((means[0] - x).hypot(means[1] - y) < 1e-9, "{means:?}");
        }
    }
}
