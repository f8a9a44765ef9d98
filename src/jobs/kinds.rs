//! Every kind of job that this release can run.

use serde_json::Value;

use crate::domain::run::Run;
use crate::services::jobs::{self, Job, Watch};
use crate::services::{App, Error, Result};

macro_rules! kinds {
    ($($job:ty),+ $(,)?) => {
        pub const ALL: &[&str] = &[$(<$job>::KIND),+];

        pub async fn perform(app: &App, claimed: &Run, watch: &Watch) -> Result<Value> {
            match claimed.kind.as_str() {
                $(<$job>::KIND => jobs::perform::<$job>(app, claimed, watch).await,)+
                other => Err(Error::Internal(format!("jobs of kind {other} are not listed in jobs::kinds"))),
            }
        }
    };
}

kinds! {
    crate::services::training::Train,
    crate::services::training::Evaluate,
    crate::services::applications::experiments::SearchExperiment,
    crate::services::applications::experiments::OverlapExperiment,
}
