//! Convolution as a product: each window of the input is laid out as a row.

use ndarray::{Array1, Array2, Array3};

use super::as_square;
use super::linear::{Affine, Linear, values_mut};
use super::tensors::{Tensors, WeightsError};

/// So many windows at a time still fit the processor's second-level cache.
const WINDOWS_AT_ONCE: usize = 264;

pub(super) struct Convolution {
    window: Window,
    linear: Linear,
}

/// A square window that slides over a square input.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub size: usize,
    pub stride: usize,
    pub padding: usize,
}

impl Convolution {
    pub fn new(window: Window, affine: Affine) -> Self {
        Self {
            window,
            linear: affine.pack(),
        }
    }

    /// A vision transformer's first layer, which turns each tile of an RGB image into a token.
    pub fn tiling(
        tensors: &Tensors,
        layer: &str,
        size: usize,
        outputs: usize,
    ) -> Result<Self, WeightsError> {
        let mut affine = Self::kernel(tensors, layer, size, 3, outputs)?;
        affine.bias = tensors.bias(layer, outputs)?;
        Ok(Self::new(
            Window {
                size,
                stride: size,
                padding: 0,
            },
            affine,
        ))
    }

    /// A layer's weights, moved from PyTorch's order to that of a window, with no bias.
    pub fn kernel(
        tensors: &Tensors,
        layer: &str,
        size: usize,
        inputs: usize,
        outputs: usize,
    ) -> Result<Affine, WeightsError> {
        let stored = tensors.get(&format!("{layer}.weight"), (outputs, inputs, size, size))?;
        let moved = stored.permuted_axes([0, 2, 3, 1]);
        let weights = moved.as_standard_layout().into_owned();
        let weights = weights.into_shape_with_order((outputs, size * size * inputs));
        Ok(Affine {
            weights: weights.map_err(WeightsError::new)?,
            bias: Array1::zeros(outputs),
        })
    }

    pub fn apply(&self, x: &Array3<f32>) -> Array3<f32> {
        let Window {
            size,
            stride,
            padding,
        } = self.window;
        let (side, _, channels) = x.dim();
        let across = (side + 2 * padding - size) / stride + 1;
        let (length, outputs) = (size * size * channels, self.linear.outputs());
        let pixels = x.as_slice().expect("activations are contiguous");

        let mut y = Array2::zeros((across * across, outputs));
        let mut windows = Vec::with_capacity(WINDOWS_AT_ONCE.min(y.nrows()) * length);
        for (batch, results) in values_mut(&mut y)
            .chunks_mut(WINDOWS_AT_ONCE * outputs)
            .enumerate()
        {
            windows.clear();
            for at in (batch * WINDOWS_AT_ONCE..).take(results.len() / outputs) {
                let (top, left) = (at / across * stride, at % across * stride);
                let (first, last) = (left.max(padding), (left + size).min(side + padding));
                for row in top..top + size {
                    let end = windows.len() + size * channels;
                    if (padding..side + padding).contains(&row) {
                        let start = ((row - padding) * side + first - padding) * channels;
                        windows.resize(windows.len() + (first - left) * channels, 0.0);
                        windows.extend_from_slice(&pixels[start..][..(last - first) * channels]);
                    }
                    windows.resize(end, 0.0);
                }
            }
            self.linear.run(&windows, results, 0.0);
        }
        as_square(y)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_equals_the_sum_that_defines_a_convolution() {
        let noise = |seed: usize| (seed * 7919 % 23) as f32 - 11.0;
        let x = Array3::from_shape_fn((37, 37, 2), |(y, x, c)| noise(y * 101 + x * 3 + c));
        for (size, stride, padding) in [(3, 1, 1), (7, 2, 3), (1, 2, 0), (4, 4, 0)] {
            let weights = Array2::from_shape_fn((3, size * size * 2), |(o, i)| noise(o * 5 + i));
            let affine = Affine {
                weights: weights.clone(),
                bias: Array1::ones(3),
            };
            let y = Convolution::new(
                Window {
                    size,
                    stride,
                    padding,
                },
                affine,
            )
            .apply(&x);
            for ((row, column, output), &value) in y.indexed_iter() {
                let terms = weights
                    .row(output)
                    .into_iter()
                    .enumerate()
                    .map(|(i, weight)| {
                        let source_row = (row * stride + i / 2 / size).wrapping_sub(padding);
                        let source_column = (column * stride + i / 2 % size).wrapping_sub(padding);
                        weight * x.get((source_row, source_column, i % 2)).unwrap_or(&0.0)
                    });
                assert_eq!(value, 1.0 + terms.sum::<f32>());
            }
        }
    }
}
