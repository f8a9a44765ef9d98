//! The two descriptions of a pair that a preference task sets against each other.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::ids::ImageId;
use super::task::Subject;
use super::word_enum;

/// The stored answers.
pub const CANDIDATES: [&str; 2] = ["description", "baseline"];
/// What workers' pages call them, in the order shown, so that nothing tells which is which.
pub const POSITIONS: [&str; 2] = ["first", "second"];

/// A preference task's detail.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Descriptions {
    pub description: String,
    /// Randomly chosen true differences.
    pub baseline: String,
    pub basis: Basis,
    /// Whether "left" in the sentences is the task's second image.
    pub swapped: bool,
}

word_enum! {
    /// What chose the description's attributes.
    Basis { Model = "model", Truth = "truth" }
}

impl Descriptions {
    pub fn of(subject: &Subject) -> Option<Self> {
        Self::from_detail(subject.detail.as_ref()?)
    }

    pub fn from_detail(detail: &Value) -> Option<Self> {
        Self::deserialize(detail).ok()
    }

    /// The subject of a task about sentences in which `left` is on the left.
    pub fn subject(
        left: ImageId,
        right: ImageId,
        [description, baseline]: [String; 2],
        basis: Basis,
    ) -> Subject {
        let detail = Self {
            description,
            baseline,
            basis,
            swapped: left > right,
        };
        Subject {
            detail: Some(json!(detail)),
            ..Subject::pair(left, right)
        }
    }

    pub fn sentence(&self, candidate: &str) -> &str {
        if candidate == CANDIDATES[0] {
            &self.description
        } else {
            &self.baseline
        }
    }
}
