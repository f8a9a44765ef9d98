//! The matrix products, where nearly all of a network's time goes.

use std::ops::Range;

use ndarray::{Array1, Array2, Axis};
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::Matrix;

use super::tensors::{Tensors, WeightsError};

/// `y = x Wᵀ + b`, ready to run.
pub(super) struct Linear {
    weights: PackedBMatrix<f32>,
    bias: Vec<f32>,
}

impl Linear {
    pub fn apply(&self, x: &Array2<f32>) -> Array2<f32> {
        let mut y = Array2::zeros((x.nrows(), self.outputs()));
        self.run(values(x), values_mut(&mut y), 0.0);
        y
    }

    /// Adds the layer's result to `y`, as a residual connection does.
    pub fn add_to(&self, x: &Array2<f32>, y: &mut Array2<f32>) {
        self.run(values(x), values_mut(y), 1.0);
    }

    /// Sets `y` to the result for the rows in `x`, plus `keep` times what it held.
    pub fn run(&self, x: &[f32], y: &mut [f32], keep: f32) {
        let rows = y.len() / self.outputs();
        let bias = Some(BiasVector::Row(&self.bias));
        let options = GemmOptions {
            beta: keep,
            bias,
            ..GemmOptions::default()
        };
        multiply(
            Matrix::from_data([rows, x.len() / rows], x),
            &self.weights,
            y,
            options,
        );
    }

    pub fn outputs(&self) -> usize {
        self.bias.len()
    }
}

/// A layer's numbers before packing, while a later scaling can still be folded into them.
pub(super) struct Affine {
    /// A row per output.
    pub weights: Array2<f32>,
    pub bias: Array1<f32>,
}

impl Affine {
    pub fn load(
        tensors: &Tensors,
        layer: &str,
        inputs: usize,
        outputs: usize,
    ) -> Result<Self, WeightsError> {
        let weights = tensors.get(&format!("{layer}.weight"), (outputs, inputs))?;
        Ok(Self {
            weights,
            bias: tensors.bias(layer, outputs)?,
        })
    }

    /// Multiplies each output by its own factor.
    pub fn scaled(mut self, factors: &Array1<f32>) -> Self {
        self.weights *= &factors.view().insert_axis(Axis(1));
        self.bias *= factors;
        self
    }

    pub fn pack(self) -> Linear {
        let weights = columns(&self.weights, 0..self.weights.ncols());
        Linear {
            weights: pack(weights.transposed()),
            bias: self.bias.to_vec(),
        }
    }
}

/// Sets `out` to `scale · a b`.
pub(super) fn product(a: Matrix, b: Matrix, scale: f32, out: &mut [f32]) {
    // Unpacked, a single row would take a route whose rounding depends on the number of threads.
    multiply(
        a,
        &pack(b),
        out,
        GemmOptions {
            alpha: scale,
            ..GemmOptions::default()
        },
    );
}

/// Some of a matrix's columns, without a copy.
pub(super) fn columns(x: &Array2<f32>, range: Range<usize>) -> Matrix<'_> {
    let shape = [x.nrows(), range.len()];
    Matrix::from_slice_with_strides(shape, &values(x)[range.start..], [x.ncols(), 1])
        .expect("the columns lie inside the matrix")
}

pub(super) fn values_mut(x: &mut Array2<f32>) -> &mut [f32] {
    x.as_slice_mut().expect("activations are contiguous")
}

fn values(x: &Array2<f32>) -> &[f32] {
    x.as_slice().expect("activations are contiguous")
}

fn pack(matrix: Matrix) -> PackedBMatrix<f32> {
    GemmExecutor::<f32>::new().prepack_b(matrix)
}

fn multiply(
    a: Matrix,
    b: &PackedBMatrix<f32>,
    out: &mut [f32],
    options: GemmOptions<f32, f32, f32>,
) {
    GemmExecutor::<f32>::new()
        .gemm(out, GemmInputA::Unpacked(a), GemmInputB::Packed(b), options)
        .expect("shapes were checked when the weights were loaded");
}
