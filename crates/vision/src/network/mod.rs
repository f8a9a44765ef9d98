//! Forward passes of the pretrained networks, over rten's matrix and vector kernels.
//!
//! Invariant: activations are matrices with a row per position and a column per channel, so every
//! layer, a convolution too, is one product with weights that were packed when they were loaded.
//! Results are the same to the bit on any number of threads.

mod convolution;
mod dinov2;
mod linear;
mod resnet;
mod siglip;
mod tensors;
mod tokeniser;
mod transformer;

use image::RgbImage;
use ndarray::{Array2, Array3, ArrayView3, Axis, s};

pub use self::dinov2::Dinov2;
pub use self::resnet::Resnet18;
pub use self::siglip::{SiglipImage, SiglipText};
pub use self::tensors::WeightsError;
use crate::resize;

/// A network that describes images.
pub trait Trunk: Send + Sync {
    fn read(&self, image: &RgbImage) -> TrunkOutput;
}

/// What a network makes of one image.
pub struct TrunkOutput {
    /// The description of the whole image.
    pub vector: Vec<f32>,
    /// Row, column and channel of local descriptions, which tile the squared image.
    pub map: Array3<f32>,
}

impl TrunkOutput {
    /// Averages the map over 2 × 2 blocks, which makes it a quarter of the size to store.
    fn new(vector: Vec<f32>, fine: ArrayView3<f32>) -> Self {
        let rows = &fine.slice(s![0..;2, .., ..]) + &fine.slice(s![1..;2, .., ..]);
        let blocks = &rows.slice(s![.., 0..;2, ..]) + &rows.slice(s![.., 1..;2, ..]);
        Self {
            vector,
            map: blocks / 4.0,
        }
    }
}

/// Every network sees a square of this many pixels a side.
pub const INPUT_SIDE: usize = 224;

/// The mean and standard deviation of each colour channel, as a network was trained with them.
type Normalisation = [(f32, f32); 3];

const IMAGENET: Normalisation = [(0.485, 0.229), (0.456, 0.224), (0.406, 0.225)];

fn input(image: &RgbImage, normalisation: Normalisation) -> Array3<f32> {
    let square = resize::square(image, INPUT_SIDE as u32);
    let levels = square.iter().zip(normalisation.iter().cycle());
    let values = levels.map(|(&level, (mean, spread))| (f32::from(level) / 255.0 - mean) / spread);
    Array3::from_shape_vec((INPUT_SIDE, INPUT_SIDE, 3), values.collect()).expect("a square image")
}

fn as_square(rows: Array2<f32>) -> Array3<f32> {
    let side = rows.nrows().isqrt();
    let shape = (side, side, rows.ncols());
    rows.into_shape_with_order(shape)
        .expect("a square number of positions")
}

fn as_rows(square: Array3<f32>) -> Array2<f32> {
    let shape = (
        square.len() / square.len_of(Axis(2)),
        square.len_of(Axis(2)),
    );
    square
        .into_shape_with_order(shape)
        .expect("activations are contiguous")
}
