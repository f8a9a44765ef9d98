//! DINOv2-small (Oquab et al. 2023), with transformers' names for its weights.

use image::RgbImage;
use ndarray::{Array2, ArrayView2, s};

use super::convolution::Convolution;
use super::linear::Affine;
use super::tensors::{Tensors, WeightsError};
use super::transformer::{Activation, Attention, Block, LayerNorm, Perceptron};
use super::{IMAGENET, INPUT_SIDE, Trunk, TrunkOutput, as_rows, as_square, input};

const WIDTH: usize = 384;
const LAYERS: usize = 12;
const TILE: usize = 14;
const GRID: usize = INPUT_SIDE / TILE;
/// The position embeddings were trained for a 518-pixel input.
const TRAINED_GRID: usize = 37;

pub struct Dinov2 {
    tiling: Convolution,
    /// The class token, then each tile's position embedding.
    start: Array2<f32>,
    blocks: Vec<Block>,
    norm: LayerNorm,
}

impl Trunk for Dinov2 {
    /// The vector is the class token, and the map is the other tokens.
    fn read(&self, image: &RgbImage) -> TrunkOutput {
        let mut tokens = self.start.clone();
        let tiles = as_rows(self.tiling.apply(&input(image, IMAGENET)));
        tokens.slice_mut(s![1.., ..]).scaled_add(1.0, &tiles);
        self.blocks
            .iter()
            .for_each(|block| block.apply(&mut tokens));
        let tokens = self.norm.apply(&tokens);
        TrunkOutput::new(
            tokens.row(0).to_vec(),
            as_square(tokens.slice(s![1.., ..]).to_owned()).view(),
        )
    }
}

impl Dinov2 {
    pub fn load(file: &[u8]) -> Result<Self, WeightsError> {
        let tensors = &Tensors::parse(file)?;
        let positions = (1 + TRAINED_GRID * TRAINED_GRID, WIDTH);
        let positions = tensors.get("embeddings.position_embeddings", positions)?;
        let class = tensors.get("embeddings.cls_token", WIDTH)? + positions.row(0);
        let mut start = Array2::zeros((1 + GRID * GRID, WIDTH));
        start.row_mut(0).assign(&class);
        start
            .slice_mut(s![1.., ..])
            .assign(&resample(positions.slice(s![1.., ..])));
        let tiling = "embeddings.patch_embeddings.projection";
        Ok(Self {
            tiling: Convolution::tiling(tensors, tiling, TILE, WIDTH)?,
            start,
            blocks: (0..LAYERS)
                .map(|layer| block(tensors, layer))
                .collect::<Result<_, _>>()?,
            norm: LayerNorm::load(tensors, "layernorm", WIDTH)?,
        })
    }
}

fn block(tensors: &Tensors, layer: usize) -> Result<Block, WeightsError> {
    let name = |part: &str| format!("encoder.layer.{layer}.{part}");
    let affine = |part: &str, inputs, outputs| Affine::load(tensors, &name(part), inputs, outputs);
    let attention = |part| affine(&format!("attention.{part}"), WIDTH, WIDTH);
    let scale = |part| tensors.get(&name(part), WIDTH);
    Ok(Block {
        norm: LayerNorm::load(tensors, &name("norm1"), WIDTH)?,
        attention: Attention {
            query: attention("attention.query")?.pack(),
            key: attention("attention.key")?.pack(),
            value: attention("attention.value")?.pack(),
            output: attention("output.dense")?
                .scaled(&scale("layer_scale1.lambda1")?)
                .pack(),
        },
        perceptron: Perceptron {
            norm: LayerNorm::load(tensors, &name("norm2"), WIDTH)?,
            widen: affine("mlp.fc1", WIDTH, 4 * WIDTH)?.pack(),
            activation: Activation::Gelu,
            narrow: affine("mlp.fc2", 4 * WIDTH, WIDTH)?
                .scaled(&scale("layer_scale2.lambda1")?)
                .pack(),
        },
    })
}

/// The trained grid's embeddings at our grid's positions, by PyTorch's bicubic interpolation.
fn resample(trained: ArrayView2<f32>) -> Array2<f32> {
    let mut result = Array2::zeros((GRID * GRID, WIDTH));
    for (at, mut embedding) in result.rows_mut().into_iter().enumerate() {
        for (row, down) in cubic_taps(at / GRID) {
            for (column, across) in cubic_taps(at % GRID) {
                embedding.scaled_add(down * across, &trained.row(row * TRAINED_GRID + column));
            }
        }
    }
    result
}

fn cubic_taps(at: usize) -> [(usize, f32); 4] {
    const A: f32 = -0.75;
    let centre = (at as f32 + 0.5) * TRAINED_GRID as f32 / GRID as f32 - 0.5;
    [-1.0, 0.0, 1.0, 2.0].map(|offset| {
        let source = centre.floor() + offset;
        let weight = match (source - centre).abs() {
            d if d <= 1.0 => ((A + 2.0) * d - (A + 3.0)) * d * d + 1.0,
            d => A * (((d - 5.0) * d + 8.0) * d - 4.0),
        };
        ((source.max(0.0) as usize).min(TRAINED_GRID - 1), weight)
    })
}
