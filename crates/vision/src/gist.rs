//! GIST (Oliva & Torralba 2001): how much edge energy each part of an image has, by size and angle.

use std::f32::consts::PI;
use std::sync::{Arc, LazyLock};

use image::RgbImage;
use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftDirection, FftPlanner};

use crate::resize;

/// One value per scale, orientation, grid row and grid column, in that order.
pub const DIMENSIONS: usize = STEPS.len() * ORIENTATIONS * GRID * GRID;

const ORIENTATIONS: usize = 8;
const GRID: usize = 4;
/// For each scale, finest first, the distance in pixels between samples of its response.
const STEPS: [usize; 4] = [2, 4, 4, 4];
const IMAGE_SIDE: usize = 112;
/// A mirrored margin keeps the Fourier transform from joining opposite edges.
const MARGIN: usize = 8;
const SIDE: usize = IMAGE_SIDE + 2 * MARGIN;

/// The mean magnitude of each Gabor filter's response in each cell of the grid.
pub fn describe(image: &RgbImage) -> Vec<f32> {
    static BANK: LazyLock<Bank> = LazyLock::new(Bank::new);
    let mut spectrum = BANK.even_contrast(log_brightness(image));
    transform(&*BANK.forward, &mut spectrum);
    BANK.filters
        .iter()
        .flat_map(|filter| filter.energies(&spectrum))
        .collect()
}

struct Bank {
    forward: Arc<dyn Fft<f32>>,
    inverse: Arc<dyn Fft<f32>>,
    low_pass: Vec<f32>,
    filters: Vec<Gabor>,
}

impl Bank {
    fn new() -> Self {
        let mut planner = FftPlanner::new();
        let mut filters = Vec::new();
        for (scale, step) in STEPS.into_iter().enumerate() {
            let inverse = planner.plan_fft(SIDE / step, FftDirection::Inverse);
            filters.extend((0..ORIENTATIONS).map(|turn| Gabor::new(scale, turn, inverse.clone())));
        }
        // The gain halves at four cycles an image.
        let gain = |(u, v): (f32, f32)| (-(u * u + v * v) / 16.0).exp2() / (SIDE * SIDE) as f32;
        Self {
            forward: planner.plan_fft(SIDE, FftDirection::Forward),
            inverse: planner.plan_fft(SIDE, FftDirection::Inverse),
            low_pass: (0..SIDE * SIDE).map(frequency).map(gain).collect(),
            filters,
        }
    }

    /// Removes slow changes of brightness and divides by local contrast, so lighting matters less.
    fn even_contrast(&self, plane: Vec<f32>) -> Vec<Complex32> {
        let smooth = self.blur(plane.iter().copied());
        let detail: Vec<f32> = plane
            .iter()
            .zip(smooth)
            .map(|(x, mean)| x - mean.re)
            .collect();
        let variance = self.blur(detail.iter().map(|x| x * x));
        let evened = detail
            .iter()
            .zip(variance)
            .map(|(x, v)| x / (0.2 + v.re.abs().sqrt()));
        evened.map(Complex32::from).collect()
    }

    fn blur(&self, plane: impl Iterator<Item = f32>) -> Vec<Complex32> {
        let mut values: Vec<_> = plane.map(Complex32::from).collect();
        transform(&*self.forward, &mut values);
        values
            .iter_mut()
            .zip(&self.low_pass)
            .for_each(|(value, gain)| *value *= gain);
        transform(&*self.inverse, &mut values);
        values
    }
}

/// Folding a spectrum onto a smaller one gives the response at every few pixels exactly, and makes
/// the inverse transform 4 to 16 times smaller.
struct Gabor {
    /// Index in the spectrum, index once folded, and gain, where the gain is not negligible.
    taps: Vec<(usize, usize, f32)>,
    inverse: Arc<dyn Fft<f32>>,
}

impl Gabor {
    fn new(scale: usize, turn: usize, inverse: Arc<dyn Fft<f32>>) -> Self {
        let side = inverse.len();
        let peak = 0.3 * SIDE as f32 / 1.85_f32.powi(scale as i32);
        let direction = Complex32::cis(-PI * turn as f32 / ORIENTATIONS as f32);
        let taps = (0..SIDE * SIDE).filter_map(|index| {
            let (u, v) = frequency(index);
            let (radius, angle) = (Complex32::new(u, v) * direction).to_polar();
            let gain = (-3.5 * (radius / peak - 1.0).powi(2) - 2.0 * PI * angle * angle).exp();
            let folded = index / SIDE % side * side + index % side;
            (gain > 1e-3).then_some((index, folded, gain / (SIDE * SIDE) as f32))
        });
        Self {
            taps: taps.collect(),
            inverse,
        }
    }

    fn energies(&self, spectrum: &[Complex32]) -> [f32; GRID * GRID] {
        let side = self.inverse.len();
        let mut response = vec![Complex32::ZERO; side * side];
        for &(index, folded, gain) in &self.taps {
            response[folded] += spectrum[index] * gain;
        }
        transform(&*self.inverse, &mut response);

        let (margin, cell) = (MARGIN * side / SIDE, IMAGE_SIDE / GRID * side / SIDE);
        std::array::from_fn(|at| {
            let (top, left) = (margin + at / GRID * cell, margin + at % GRID * cell);
            let rows = response.chunks_exact(side).skip(top).take(cell);
            let values = rows.flat_map(|row| &row[left..left + cell]);
            values.map(|value| value.norm_sqr().sqrt()).sum::<f32>() / (cell * cell) as f32
        })
    }
}

fn log_brightness(image: &RgbImage) -> Vec<f32> {
    let square = resize::square(image, IMAGE_SIDE as u32);
    let mirror = |at: usize| {
        let inside = if at < MARGIN {
            MARGIN - 1 - at
        } else {
            at - MARGIN
        };
        inside.min(2 * IMAGE_SIDE - 1 - inside) as u32
    };
    let pixels = (0..SIDE * SIDE).map(|at| square[(mirror(at % SIDE), mirror(at / SIDE))].0);
    pixels
        .map(|rgb| (1.0 + rgb.map(f32::from).iter().sum::<f32>() / 3.0).ln())
        .collect()
}

/// The cycles an image, across and down, at an index of a (transposed) spectrum.
fn frequency(index: usize) -> (f32, f32) {
    let signed = |at: usize| ((at + SIDE / 2) % SIDE) as f32 - (SIDE / 2) as f32;
    (signed(index / SIDE), signed(index % SIDE))
}

/// The two-dimensional transform, left transposed: going there and back transposes twice.
fn transform(fft: &dyn Fft<f32>, plane: &mut [Complex32]) {
    let side = fft.len();
    fft.process(plane);
    for row in 1..side {
        for column in 0..row {
            plane.swap(row * side + column, column * side + row);
        }
    }
    fft.process(plane);
}

#[cfg(test)]
mod tests {
    use image::Rgb;

    use super::*;

    /// The scale, orientation and cell with the most energy, for stripes drawn in one cell.
    fn strongest(cell: u32, period: f32, phase: fn(f32, f32) -> f32) -> (usize, usize, usize) {
        let image = RgbImage::from_fn(112, 112, |x, y| {
            let wave = (2.0 * PI * phase(x as f32, y as f32) / period).sin();
            let inside = y / 28 * 4 + x / 28 == cell;
            Rgb([if inside {
                (128.0 + 60.0 * wave) as u8
            } else {
                128
            }; 3])
        });
        let features = describe(&image);
        assert_eq!(features.len(), DIMENSIONS);
        let best = (0..DIMENSIONS)
            .max_by(|&a, &b| features[a].total_cmp(&features[b]))
            .unwrap();
        (best / 128, best / 16 % 8, best % 16)
    }

    #[test]
    fn stripes_light_up_their_own_scale_angle_and_cell() {
        assert_eq!(strongest(1, 3.3, |x, _| x), (0, 0, 1));
        assert_eq!(strongest(11, 6.2, |_, y| y), (1, 4, 11));
        assert_eq!(
            strongest(9, 11.4, |x, y| (x + y) / 2.0_f32.sqrt()),
            (2, 2, 9)
        );
    }

    #[test]
    fn a_plain_image_has_no_energy() {
        let features = describe(&RgbImage::from_pixel(1, 3, Rgb([200, 10, 10])));
        assert!(features.iter().all(|energy| energy.abs() < 1e-4));
    }
}
