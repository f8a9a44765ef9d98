use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};

use crate::learning::Inputs;

/// Scores from the attributes' words alone: how far an image's embedding lies along the direction
/// from "a photo of a NOUN" to "a photo of a very ATTRIBUTE NOUN". It needs no comparison.
///
/// The directions are kept, so that rewording a study does not change a stored model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Names {
    /// One row an attribute.
    directions: Array2<f32>,
}

impl Names {
    /// A row of [`Inputs::directions`] for each attribute, given a way to embed a sentence.
    pub fn directions(
        attributes: &[String],
        noun: &str,
        embed: impl Fn(&str) -> Vec<f32>,
    ) -> Array2<f32> {
        let plain = embed(&format!("a photo of a {noun}"));
        let mut directions = Array2::zeros((attributes.len(), plain.len()));
        for (mut direction, attribute) in directions.outer_iter_mut().zip(attributes) {
            // The tokeniser drops punctuation, which would run the words together.
            let words = attribute.replace(['-', '_', '/'], " ");
            let very = embed(&format!("a photo of a very {words} {noun}"));
            for (slot, (very, plain)) in direction.iter_mut().zip(very.iter().zip(&plain)) {
                *slot = very - plain;
            }
        }
        directions
    }

    pub(super) fn fit(attributes: &[usize], inputs: &Inputs) -> Option<Self> {
        let directions = inputs.directions.as_ref()?.select(Axis(0), attributes);
        Some(Self { directions })
    }

    pub(super) fn score(&self, inputs: &Inputs, images: &[usize]) -> Option<Array2<f64>> {
        let embeddings = inputs.embeddings.as_ref()?.select(Axis(0), images);
        (embeddings.ncols() == self.directions.ncols())
            .then(|| embeddings.dot(&self.directions.t()).mapv(f64::from))
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_score_is_the_embedding_along_what_the_word_adds_to_the_noun() {
        let embed = |sentence: &str| match sentence {
            "a photo of a face" => vec![1.0, 0.0, 0.0],
            "a photo of a very young face" => vec![1.0, 1.0, 0.0],
            "a photo of a very dark haired face" => vec![1.0, 0.0, 1.0],
            other => panic!("{other}"),
        };
        let attributes = ["young".into(), "dark-haired".into()];
        let inputs = Inputs {
            directions: Some(Names::directions(&attributes, "face", embed)),
            embeddings: Some(array![[9.0, 2.0, 3.0], [7.0, 4.0, -5.0]]),
            ..Inputs::default()
        };
        let names = Names::fit(&[1, 0], &inputs).unwrap();
        assert_eq!(names.score(&inputs, &[1]), Some(array![[-5.0, 4.0]]));
        assert_eq!(names.score(&Inputs::default(), &[]), None);
    }
}
