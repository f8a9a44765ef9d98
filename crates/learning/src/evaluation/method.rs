use serde::{Deserialize, Serialize};

use crate::ModelKind;

/// A way to predict a pair's most prominent difference.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Method {
    Auto,
    Paper,
    Widest,
    WidestTfidf,
    SingleImage,
    Dominance,
    Prior,
    MostCommon,
}

impl Method {
    pub const BASELINES: [Self; 6] = [
        Self::Widest,
        Self::WidestTfidf,
        Self::SingleImage,
        Self::Dominance,
        Self::Prior,
        Self::MostCommon,
    ];

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn is_baseline(self) -> bool {
        Self::BASELINES.contains(&self)
    }
}

impl From<ModelKind> for Method {
    fn from(kind: ModelKind) -> Self {
        match kind {
            ModelKind::Paper => Self::Paper,
            ModelKind::Auto => Self::Auto,
        }
    }
}
