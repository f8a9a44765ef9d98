//! The pre-normalised transformer block that DINOv2 and both of SigLIP's towers are made of.

use ndarray::{Array1, Array2, s};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{ApproxGelu, Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

use super::linear::{Linear, columns, product, values_mut};
use super::tensors::{Tensors, WeightsError};

/// All of these networks have heads of this many channels.
const HEAD: usize = 64;
const EPSILON: f32 = 1e-6;

pub(super) struct Block {
    pub norm: LayerNorm,
    pub attention: Attention,
    pub perceptron: Perceptron,
}

impl Block {
    pub fn apply(&self, tokens: &mut Array2<f32>) {
        let normalised = self.norm.apply(tokens);
        self.attention.add_to(&normalised, &normalised, tokens);
        self.perceptron.add_to(tokens);
    }
}

pub(super) struct Attention {
    pub query: Linear,
    pub key: Linear,
    pub value: Linear,
    pub output: Linear,
}

impl Attention {
    /// Adds to `result` what each row of `asking` gathers from `tokens`.
    pub fn add_to(&self, asking: &Array2<f32>, tokens: &Array2<f32>, result: &mut Array2<f32>) {
        let queries = self.query.apply(asking);
        let (keys, values) = (self.key.apply(tokens), self.value.apply(tokens));
        let mut shares = Array2::zeros((queries.nrows(), keys.nrows()));
        let mut head = Array2::zeros((queries.nrows(), HEAD));
        let mut gathered = Array2::zeros(queries.dim());
        for start in (0..queries.ncols()).step_by(HEAD) {
            let part = |x| columns(x, start..start + HEAD);
            let scale = (HEAD as f32).sqrt().recip();
            product(
                part(&queries),
                part(&keys).transposed(),
                scale,
                values_mut(&mut shares),
            );
            for row in values_mut(&mut shares).chunks_exact_mut(keys.nrows()) {
                Softmax::new_mut(row).dispatch();
            }
            product(
                columns(&shares, 0..keys.nrows()),
                part(&values),
                1.0,
                values_mut(&mut head),
            );
            gathered
                .slice_mut(s![.., start..start + HEAD])
                .assign(&head);
        }
        self.output.add_to(&gathered, result);
    }
}

pub(super) struct Perceptron {
    pub norm: LayerNorm,
    pub widen: Linear,
    pub activation: Activation,
    pub narrow: Linear,
}

pub(super) enum Activation {
    Gelu,
    TanhGelu,
}

impl Perceptron {
    pub fn add_to(&self, tokens: &mut Array2<f32>) {
        let mut hidden = self.widen.apply(&self.norm.apply(tokens));
        match self.activation {
            Activation::Gelu => Gelu {}.map_mut(values_mut(&mut hidden)),
            Activation::TanhGelu => ApproxGelu {}.map_mut(values_mut(&mut hidden)),
        }
        self.narrow.add_to(&hidden, tokens);
    }
}

pub(super) struct LayerNorm {
    scale: Array1<f32>,
    shift: Array1<f32>,
}

impl LayerNorm {
    pub fn load(tensors: &Tensors, layer: &str, width: usize) -> Result<Self, WeightsError> {
        let scale = tensors.get(&format!("{layer}.weight"), width)?;
        Ok(Self {
            scale,
            shift: tensors.bias(layer, width)?,
        })
    }

    pub fn apply(&self, tokens: &Array2<f32>) -> Array2<f32> {
        let mut result = tokens.clone();
        let width = self.scale.len();
        for row in values_mut(&mut result).chunks_exact_mut(width) {
            let mean = Sum::new(row).dispatch() / width as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + EPSILON).sqrt().recip(),
                element_scale: self.scale.as_slice(),
                bias: 0.0,
                element_bias: self.shift.as_slice(),
            };
            Normalize::new_mut(row, options).dispatch();
        }
        result
    }
}
