//! The Siamese spatial-transformer ranker (Singh and Lee, 2016) on a frozen trunk.
//!
//! For each attribute a localiser places a square patch on the image, a bilinear sampler cuts it
//! from the trunk's feature map, and a linear layer scores the patch beside the whole image.
//!
//! Invariant: the localiser is told nothing about where an attribute is. It learns that from the
//! ranking loss, through the sampler.

mod head;
mod localiser;
mod maps;
mod sampler;
#[cfg(test)]
mod tests;
mod training;

use ndarray::{Array1, Array2, ArrayView1};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::localiser::Localiser;
use self::maps::{ImageInput, MapScale};
pub use self::sampler::Patch;
use super::{HeldOut, TrainingSet, lacking};
use crate::numerics::Preparation;
use crate::{Inputs, LearnError, Meter};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stn {
    preparation: Preparation,
    map_scale: MapScale,
    /// One for each attribute.
    networks: Vec<Network>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Network {
    localiser: Localiser,
    /// Weights for the whole image's features, then for the patch's.
    head: Array1<f64>,
}

impl Stn {
    pub(super) fn fit(
        attributes: &[usize],
        training_set: &TrainingSet,
        meter: Meter,
    ) -> Result<(Self, HeldOut), LearnError> {
        let (inputs, recipe) = (training_set.inputs, training_set.recipe);
        let maps = inputs
            .maps
            .as_ref()
            .ok_or_else(|| lacking("feature maps"))?;
        let (preparation, wholes) = Preparation::fit(
            &inputs.features,
            &training_set.images,
            recipe.pca,
            recipe.seed,
        );
        let map_scale = MapScale::fit(maps, &training_set.images);
        let images = map_scale.apply(maps, &training_set.images, &wholes);

        let meter = meter.each(attributes.len());
        let fit = |&attribute: &usize| {
            let comparisons = training_set.comparisons(attribute);
            let localiser = training::learn_localiser(&images, &comparisons, meter.part(0.8))?;
            let items = describe(&localiser, &images);
            let (head, held_out) = head::fit(&items, &comparisons, training_set);
            meter.part(0.2).finish()?;
            Ok((Network { localiser, head }, held_out))
        };
        let fitted = attributes
            .par_iter()
            .map(fit)
            .collect::<Result<Vec<_>, LearnError>>()?;
        let held_out = Array2::from_shape_fn((images.len(), fitted.len()), |(image, m)| {
            fitted[m].1[image]
        });
        let networks = fitted.into_iter().map(|(network, _)| network).collect();
        Ok((
            Self {
                preparation,
                map_scale,
                networks,
            },
            Some(held_out),
        ))
    }

    pub(super) fn score(&self, inputs: &Inputs, images: &[usize]) -> Option<Array2<f64>> {
        self.each(inputs, images, |network, image| {
            network
                .head
                .dot(&ArrayView1::from(&network.localiser.describe(image)))
        })
    }

    /// Where it looks: a row for each of `images`, a column for each attribute that it was fitted for.
    pub fn patches(&self, inputs: &Inputs, images: &[usize]) -> Option<Array2<Patch>> {
        self.each(inputs, images, |network, image| {
            network.localiser.look(image).patch
        })
    }

    fn each<T>(
        &self,
        inputs: &Inputs,
        images: &[usize],
        result: impl Fn(&Network, &ImageInput) -> T,
    ) -> Option<Array2<T>> {
        let maps = inputs.maps.as_ref()?;
        if !self.preparation.accepts(&inputs.features) || !self.map_scale.accepts(maps) {
            return None;
        }
        let wholes = self.preparation.apply(&inputs.features, images);
        let seen = self.map_scale.apply(maps, images, &wholes);
        let shape = (images.len(), self.networks.len());
        Some(Array2::from_shape_fn(shape, |(image, m)| {
            result(&self.networks[m], &seen[image])
        }))
    }
}

fn describe(localiser: &Localiser, images: &[ImageInput]) -> Vec<Vec<f64>> {
    images
        .iter()
        .map(|image| localiser.describe(image))
        .collect()
}
