//! SigLIP base (Zhai et al. 2023): two towers that put images and sentences in one space.

use image::RgbImage;
use ndarray::{Array2, Axis, s};

use super::convolution::Convolution;
use super::linear::{Affine, Linear};
use super::tensors::{Tensors, WeightsError};
use super::tokeniser::{LENGTH, Tokeniser};
use super::transformer::{Activation, Attention, Block, LayerNorm, Perceptron};
use super::{INPUT_SIDE, Trunk, TrunkOutput, as_rows, as_square, input};

const WIDTH: usize = 768;
const LAYERS: usize = 12;
const TILE: usize = 16;

pub struct SiglipImage {
    tiling: Convolution,
    encoder: Encoder,
    /// A learned token that gathers the others into one.
    probe: Array2<f32>,
    pooling: Attention,
    head: Perceptron,
}

impl Trunk for SiglipImage {
    /// The vector is the image's embedding, of unit length. The map is the tokens before pooling.
    fn read(&self, image: &RgbImage) -> TrunkOutput {
        let tokens = self
            .encoder
            .apply(as_rows(self.tiling.apply(&input(image, [(0.5, 0.5); 3]))));
        let mut pooled = Array2::zeros((1, WIDTH));
        self.pooling.add_to(&self.probe, &tokens, &mut pooled);
        self.head.add_to(&mut pooled);
        TrunkOutput::new(unit(&pooled), as_square(tokens).view())
    }
}

impl SiglipImage {
    pub fn load(file: &[u8]) -> Result<Self, WeightsError> {
        let tensors = &Tensors::parse(file)?;
        let name = |part| format!("vision_model.{part}");
        let weights = tensors.get(&name("head.attention.in_proj_weight"), (3 * WIDTH, WIDTH))?;
        let bias = tensors.get(&name("head.attention.in_proj_bias"), 3 * WIDTH)?;
        let [query, key, value] = [0, WIDTH, 2 * WIDTH].map(|start| {
            let weights = weights.slice(s![start..start + WIDTH, ..]).to_owned();
            Affine {
                weights,
                bias: bias.slice(s![start..start + WIDTH]).to_owned(),
            }
            .pack()
        });
        let output = Affine::load(tensors, &name("head.attention.out_proj"), WIDTH, WIDTH)?.pack();
        let tiles = (INPUT_SIDE / TILE).pow(2);
        Ok(Self {
            tiling: Convolution::tiling(tensors, &name("embeddings.patch_embedding"), TILE, WIDTH)?,
            encoder: Encoder::load(tensors, "vision_model", tiles, "post_layernorm")?,
            probe: tensors.get(&name("head.probe"), (1, WIDTH))?,
            pooling: Attention {
                query,
                key,
                value,
                output,
            },
            head: perceptron(tensors, &name("head"), "layernorm")?,
        })
    }
}

pub struct SiglipText {
    tokeniser: Tokeniser,
    embeddings: Array2<f32>,
    encoder: Encoder,
    head: Linear,
}

impl SiglipText {
    /// The sentence's embedding, of unit length.
    pub fn embed(&self, text: &str) -> Vec<f32> {
        let ids = self.tokeniser.encode(text);
        let tokens = self.encoder.apply(self.embeddings.select(Axis(0), &ids));
        unit(
            &self
                .head
                .apply(&tokens.slice(s![LENGTH - 1.., ..]).to_owned()),
        )
    }

    pub fn load(file: &[u8], tokeniser_file: &[u8]) -> Result<Self, WeightsError> {
        let tensors = &Tensors::parse(file)?;
        let tokeniser = Tokeniser::parse(tokeniser_file)?;
        let table = "text_model.embeddings.token_embedding.weight";
        Ok(Self {
            embeddings: tensors.get(table, (tokeniser.pieces(), WIDTH))?,
            tokeniser,
            encoder: Encoder::load(tensors, "text_model", LENGTH, "final_layer_norm")?,
            head: Affine::load(tensors, "text_model.head", WIDTH, WIDTH)?.pack(),
        })
    }
}

struct Encoder {
    positions: Array2<f32>,
    blocks: Vec<Block>,
    norm: LayerNorm,
}

impl Encoder {
    fn apply(&self, embeddings: Array2<f32>) -> Array2<f32> {
        let mut tokens = self.positions.clone() + embeddings;
        self.blocks
            .iter()
            .for_each(|block| block.apply(&mut tokens));
        self.norm.apply(&tokens)
    }

    fn load(
        tensors: &Tensors,
        tower: &str,
        tokens: usize,
        norm: &str,
    ) -> Result<Self, WeightsError> {
        let positions = format!("{tower}.embeddings.position_embedding.weight");
        let blocks = (0..LAYERS).map(|n| block(tensors, &format!("{tower}.encoder.layers.{n}")));
        Ok(Self {
            positions: tensors.get(&positions, (tokens, WIDTH))?,
            blocks: blocks.collect::<Result<_, _>>()?,
            norm: LayerNorm::load(tensors, &format!("{tower}.{norm}"), WIDTH)?,
        })
    }
}

fn block(tensors: &Tensors, layer: &str) -> Result<Block, WeightsError> {
    let projection = |part| {
        let name = format!("{layer}.self_attn.{part}_proj");
        Affine::load(tensors, &name, WIDTH, WIDTH).map(Affine::pack)
    };
    Ok(Block {
        norm: LayerNorm::load(tensors, &format!("{layer}.layer_norm1"), WIDTH)?,
        attention: Attention {
            query: projection("q")?,
            key: projection("k")?,
            value: projection("v")?,
            output: projection("out")?,
        },
        perceptron: perceptron(tensors, layer, "layer_norm2")?,
    })
}

fn perceptron(tensors: &Tensors, layer: &str, norm: &str) -> Result<Perceptron, WeightsError> {
    Ok(Perceptron {
        norm: LayerNorm::load(tensors, &format!("{layer}.{norm}"), WIDTH)?,
        widen: Affine::load(tensors, &format!("{layer}.mlp.fc1"), WIDTH, 4 * WIDTH)?.pack(),
        activation: Activation::TanhGelu,
        narrow: Affine::load(tensors, &format!("{layer}.mlp.fc2"), 4 * WIDTH, WIDTH)?.pack(),
    })
}

fn unit(row: &Array2<f32>) -> Vec<f32> {
    let length = row.iter().map(|x| x * x).sum::<f32>().sqrt();
    row.iter().map(|x| x / length).collect()
}
