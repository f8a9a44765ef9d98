//! Named tensors from a safetensors file, checked against the shape that a layer expects.

use std::fmt;

use ndarray::{Array, Array1, Dimension, IntoDimension};
use safetensors::{Dtype, SafeTensors};

pub(super) struct Tensors<'a>(SafeTensors<'a>);

impl<'a> Tensors<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Self, WeightsError> {
        SafeTensors::deserialize(file)
            .map(Self)
            .map_err(WeightsError::new)
    }

    /// The tensor in the given shape. The file's may differ by axes of length one.
    pub fn get<D: Dimension>(
        &self,
        name: &str,
        shape: impl IntoDimension<Dim = D>,
    ) -> Result<Array<f32, D>, WeightsError> {
        let shape = shape.into_dimension();
        let tensor = self.0.tensor(name).map_err(WeightsError::new)?;
        let long = |axes: &[usize]| axes.iter().copied().filter(|&n| n != 1).collect::<Vec<_>>();
        if tensor.dtype() != Dtype::F32 || long(tensor.shape()) != long(shape.slice()) {
            return Err(WeightsError(format!(
                "{name} is not 32-bit floats of shape {shape:?}"
            )));
        }
        let values = tensor
            .data()
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(f32::from_le_bytes);
        Array::from_shape_vec(shape, values.collect()).map_err(WeightsError::new)
    }

    pub fn bias(&self, layer: &str, length: usize) -> Result<Array1<f32>, WeightsError> {
        self.get(&format!("{layer}.bias"), length)
    }
}

/// A file that does not hold the network that it was given to.
#[derive(Debug)]
pub struct WeightsError(String);

impl WeightsError {
    pub(super) fn new(cause: impl fmt::Display) -> Self {
        Self(cause.to_string())
    }
}

impl fmt::Display for WeightsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the weights do not fit the network: {}", self.0)
    }
}

impl std::error::Error for WeightsError {}
