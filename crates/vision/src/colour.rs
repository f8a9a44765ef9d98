//! Colour histograms in CIELAB, where equal distances look about equally different.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use image::RgbImage;

use crate::resize;

/// Lightness, a*, b* and chroma have [`BINS`] each, and hue has [`HUES`].
pub const DIMENSIONS: usize = 4 * BINS + HUES;

const BINS: usize = 10;
const HUES: usize = 12;
const SAMPLE_SIDE: u32 = 64;
/// Everyday colours stay within this chroma; stronger ones count in the last bin.
const VIVID: f32 = 70.0;

/// The square root of each bin's share of the pixels, which lets a small coloured part register
/// beside a large background.
pub fn describe(image: &RgbImage) -> Vec<f32> {
    let sample = resize::shrink_to(image, SAMPLE_SIDE);
    let mut counts = vec![0.0; DIMENSIONS];
    let (scales, hues) = counts.split_at_mut(4 * BINS);
    for pixel in sample.pixels() {
        let [lightness, a, b] = lab(pixel.0);
        let chroma = (a.hypot(b) / VIVID).min(1.0);
        let shares = [
            lightness / 100.0,
            0.5 + a / VIVID / 2.0,
            0.5 + b / VIVID / 2.0,
            chroma,
        ];
        for (bins, share) in scales.chunks_exact_mut(BINS).zip(shares) {
            add(bins, share.clamp(0.0, 1.0) * (BINS - 1) as f32, 1.0);
        }
        // A grey has no hue, so a pixel counts by its chroma.
        add(hues, (b.atan2(a) / TAU + 1.0) * HUES as f32, chroma);
    }
    let pixels = sample.pixels().len() as f32;
    counts.iter().map(|count| (count / pixels).sqrt()).collect()
}

/// Shares the weight between the two nearest bins, so that a slight change moves the result slightly.
fn add(bins: &mut [f32], position: f32, weight: f32) {
    let (below, beyond) = (position as usize, position.fract());
    bins[below % bins.len()] += weight * (1.0 - beyond);
    bins[(below + 1) % bins.len()] += weight * beyond;
}

/// sRGB to CIELAB under daylight (D65).
fn lab(rgb: [u8; 3]) -> [f32; 3] {
    static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
        std::array::from_fn(|level| match level as f32 / 255.0 {
            dark if dark <= 0.04045 => dark / 12.92,
            value => ((value + 0.055) / 1.055).powf(2.4),
        })
    });
    let [r, g, b] = rgb.map(|level| LINEAR[usize::from(level)]);
    let relative_xyz = [
        (0.412_453 * r + 0.357_580 * g + 0.180_423 * b) / 0.950_456,
        0.212_671 * r + 0.715_160 * g + 0.072_169 * b,
        (0.019_334 * r + 0.119_193 * g + 0.950_227 * b) / 1.088_754,
    ];
    let [x, y, z] = relative_xyz.map(|t| {
        if t > 0.008_856 {
            t.cbrt()
        } else {
            7.787 * t + 16.0 / 116.0
        }
    });
    [116.0 * y - 16.0, 500.0 * (x - y), 200.0 * (y - z)]
}

#[cfg(test)]
mod tests {
    use image::Rgb;

    use super::*;

    #[test]
    fn primaries_have_their_standard_lab_values() {
        for (rgb, expected) in [
            ([255, 255, 255], [100.0, 0.0, 0.0]),
            ([255, 0, 0], [53.24, 80.09, 67.20]),
            ([0, 0, 255], [32.30, 79.19, -107.86]),
        ] {
            let near = lab(rgb)
                .iter()
                .zip(expected)
                .all(|(a, b)| (a - b).abs() < 0.02);
            assert!(near, "{rgb:?} gave {:?}", lab(rgb));
        }
    }

    #[test]
    fn every_pixel_counts_once_and_only_coloured_ones_have_a_hue() {
        let total = |roots: &[f32]| roots.iter().map(|root| root * root).sum::<f32>();
        let quarter_red =
            RgbImage::from_fn(8, 8, |x, _| Rgb(if x < 2 { [255, 0, 0] } else { [90; 3] }));
        let features = describe(&quarter_red);
        let (scales, hues) = features.split_at(4 * BINS);
        assert!(
            scales
                .chunks(BINS)
                .all(|bins| (total(bins) - 1.0).abs() < 1e-4)
        );
        assert!((total(hues) - 0.25).abs() < 1e-3);
    }
}
