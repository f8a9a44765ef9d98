use ndarray::{Array2, ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::VotedPair;
use crate::rankers::Scores;

/// A way to represent a pair by numbers that do not depend on which image is on the left.
///
/// The terms come in blocks with one for each attribute. The products come last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Terms {
    /// The paper's: each attribute's mean and absolute difference.
    Paper,
    /// Also each squared difference, and each mean times its absolute difference.
    Curved,
    /// Also the product of every two signed differences, which tells "taller and more formal" from
    /// "taller and less formal".
    Products,
}

impl Terms {
    /// How many blocks have one term for each attribute.
    pub fn blocks(self) -> usize {
        if self == Self::Paper { 2 } else { 4 }
    }

    pub fn count(self, attributes: usize) -> usize {
        let products = if self == Self::Products {
            attributes * (attributes - 1) / 2
        } else {
            0
        };
        self.blocks() * attributes + products
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Paper => "means and differences",
            Self::Curved => "means, differences and their squares",
            Self::Products => "means, differences and their products",
        }
    }

    #[inline(always)]
    fn for_each(self, left: &[f32], right: &[f32], mut visit: impl FnMut(f32)) {
        let both = || left.iter().zip(right);
        both().for_each(|(l, r)| visit(0.5 * (l + r)));
        both().for_each(|(l, r)| visit((l - r).abs()));
        if self != Self::Paper {
            both().for_each(|(l, r)| visit((l - r) * (l - r)));
            both().for_each(|(l, r)| visit(0.5 * (l + r) * (l - r).abs()));
        }
        if self == Self::Products {
            for (m, (l, r)) in both().enumerate() {
                both()
                    .take(m)
                    .for_each(|(other_l, other_r)| visit((l - r) * (other_l - other_r)));
            }
        }
    }

    /// One row of terms for each pair.
    pub fn matrix<'a>(
        self,
        pairs: impl IntoIterator<Item = &'a VotedPair>,
        scores: &Scores,
    ) -> Array2<f64> {
        let mut values = Vec::new();
        for pair in pairs {
            self.for_each(scores.of(pair.left), scores.of(pair.right), |term| {
                values.push(term.into())
            });
        }
        let width = self.count(scores.attributes());
        Array2::from_shape_vec((values.len() / width, width), values).expect("whole rows")
    }
}

/// Attributes summed side by side, in a fixed-size array that the compiler keeps in registers.
const LANES: usize = 12;

/// A linear function of a pair's terms for each attribute, laid out to be evaluated quickly.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Logits {
    terms: Terms,
    /// For each run of [`LANES`] attributes: their biases, then their weights for each term.
    lanes: Vec<Vec<[f32; LANES]>>,
}

impl Logits {
    /// `weights` has a row for each attribute and a column for each term.
    pub fn new(terms: Terms, weights: ArrayView2<f64>, bias: ArrayView1<f64>) -> Self {
        let lane = |first: usize, values: ArrayView1<f64>| {
            std::array::from_fn(|offset| values.get(first + offset).map_or(0.0, |&v| v as f32))
        };
        let run = |first| {
            let by_term = weights
                .columns()
                .into_iter()
                .map(|column| lane(first, column));
            std::iter::once(lane(first, bias)).chain(by_term).collect()
        };
        Self {
            terms,
            lanes: (0..bias.len()).step_by(LANES).map(run).collect(),
        }
    }

    #[inline]
    pub fn write(&self, left: &[f32], right: &[f32], out: &mut [f32]) {
        for (rows, out) in self.lanes.iter().zip(out.chunks_mut(LANES)) {
            let (mut sums, mut rows) = (rows[0], rows[1..].iter());
            self.terms.for_each(left, right, |term| {
                let weights = rows.next().expect("a row for each term");
                for lane in 0..LANES {
                    sums[lane] += term * weights[lane];
                }
            });
            out.copy_from_slice(&sums[..out.len()]);
        }
    }
}
