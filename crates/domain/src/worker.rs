use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use crate::ids::WorkerId;
use crate::word_enum;

/// The platform of the workers that imported files name.
pub const IMPORT_PLATFORM: &str = "import";

/// A person within one study.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Worker {
    #[serde(skip)]
    pub id: WorkerId,
    pub platform: String,
    /// Their id on that platform.
    #[serde(rename = "worker")]
    pub external_id: String,
    /// What exports call them. It differs between studies.
    pub pseudonym: String,
    pub source: Source,
    pub practised_at: Option<DateTime<Utc>>,
    /// Failed tries at the comprehension check.
    pub failed_tries: i32,
    pub excluded_at: Option<DateTime<Utc>>,
    pub exclusion_reason: Option<String>,
}

word_enum! {
    /// What produced a worker's answers.
    Source { Human, Simulated, Model }
}
