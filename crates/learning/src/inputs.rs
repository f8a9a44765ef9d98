use ndarray::{Array2, Array3};

/// What rankers read about a set of images. Every array but `directions` has one row an image.
#[derive(Debug, Clone, Default)]
pub struct Inputs {
    pub images: usize,
    /// One block for each kind of feature, in the same order for training and for scoring.
    pub features: Vec<Array2<f32>>,
    /// A column for every attribute. Only those of attributes on the imported route are read.
    pub imported_scores: Option<Array2<f32>>,
    /// For the `stn` route: a trunk's square feature maps, by image, cell and channel.
    pub maps: Option<Array3<f32>>,
    /// For the `names` route: the images in a space that they share with sentences.
    pub embeddings: Option<Array2<f32>>,
    /// For training on the `names` route: every attribute's direction in that space, one a row.
    pub directions: Option<Array2<f32>>,
}

impl Inputs {
    /// Inputs that consist of feature blocks alone.
    pub fn from_features(features: Vec<Array2<f32>>) -> Self {
        Self {
            images: features.first().map_or(0, Array2::nrows),
            features,
            ..Self::default()
        }
    }
}
