//! ResNet-18 (He et al. 2016), with timm's names for its weights.

use image::RgbImage;
use ndarray::{Array3, Axis, s};

use super::convolution::{Convolution, Window};
use super::tensors::{Tensors, WeightsError};
use super::{IMAGENET, Trunk, TrunkOutput, as_rows, input};

pub struct Resnet18 {
    stem: Convolution,
    blocks: Vec<Block>,
}

impl Trunk for Resnet18 {
    /// The vector is the last stage's mean. The map is the third stage's, which sees less widely.
    fn read(&self, image: &RgbImage) -> TrunkOutput {
        let stem = rectified_maxima(&self.stem.apply(&input(image, IMAGENET)));
        let (early, late) = self.blocks.split_at(6);
        let map = early.iter().fold(stem, |x, block| block.apply(&x));
        let last = late.iter().fold(map.clone(), |x, block| block.apply(&x));
        let mean = as_rows(last)
            .mean_axis(Axis(0))
            .expect("there are positions");
        TrunkOutput::new(mean.to_vec(), map.view())
    }
}

impl Resnet18 {
    pub fn load(file: &[u8]) -> Result<Self, WeightsError> {
        let tensors = Tensors::parse(file)?;
        let layer = |name: &str, norm: &str, size, stride, inputs, outputs| {
            // At inference, batch normalisation is a fixed scale and shift of each output.
            let part = |part| tensors.get(&format!("{norm}.{part}"), outputs);
            let scale = part("weight")? / (part("running_var")? + 1e-5).sqrt();
            let mut affine =
                Convolution::kernel(&tensors, name, size, inputs, outputs)?.scaled(&scale);
            affine.bias = part("bias")? - part("running_mean")? * scale;
            Ok(Convolution::new(
                Window {
                    size,
                    stride,
                    padding: size / 2,
                },
                affine,
            ))
        };
        let block = |index: usize| {
            let name = |part| format!("layer{}.{}.{part}", index / 2 + 1, index % 2);
            let width: usize = 64 << (index / 2);
            let stride = if matches!(index, 2 | 4 | 6) { 2 } else { 1 };
            let inputs = width / stride;
            let shortcut = || {
                layer(
                    &name("downsample.0"),
                    &name("downsample.1"),
                    1,
                    2,
                    inputs,
                    width,
                )
            };
            Ok(Block {
                first: layer(&name("conv1"), &name("bn1"), 3, stride, inputs, width)?,
                second: layer(&name("conv2"), &name("bn2"), 3, 1, width, width)?,
                shortcut: (stride == 2).then(shortcut).transpose()?,
            })
        };
        Ok(Self {
            stem: layer("conv1", "bn1", 7, 2, 3, 64)?,
            blocks: (0..8).map(block).collect::<Result<_, WeightsError>>()?,
        })
    }
}

struct Block {
    first: Convolution,
    second: Convolution,
    shortcut: Option<Convolution>,
}

impl Block {
    fn apply(&self, x: &Array3<f32>) -> Array3<f32> {
        let inner = self.first.apply(x).mapv_into(|value| value.max(0.0));
        let shortcut = self.shortcut.as_ref().map(|layer| layer.apply(x));
        let mut y = self.second.apply(&inner);
        y.zip_mut_with(shortcut.as_ref().unwrap_or(x), |y, x| {
            *y = (*y + x).max(0.0)
        });
        y
    }
}

/// ReLU, then the maximum of every second 3 × 3 window. Starting from zero does the ReLU.
fn rectified_maxima(x: &Array3<f32>) -> Array3<f32> {
    let (side, _, channels) = x.dim();
    let mut y = Array3::<f32>::zeros((side / 2, side / 2, channels));
    // Where each of a window's three rows or columns starts, and which outputs it reaches.
    let offsets = [(1, 1), (0, 0), (1, 0)];
    for (top, first_row) in offsets {
        for (left, first_column) in offsets {
            let (bottom, right) = (side - first_row, side - first_column);
            let source = x.slice(s![top..bottom;2, left..right;2, ..]);
            let mut target = y.slice_mut(s![first_row.., first_column.., ..]);
            target.zip_mut_with(&source, |y, &x| *y = y.max(x));
        }
    }
    y
}
