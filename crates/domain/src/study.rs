use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::ids::StudyId;
use crate::settings::Settings;
use crate::{Invalid, text, word_enum};

#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct Study {
    #[serde(skip)]
    pub id: StudyId,
    pub name: String,
    pub state: StudyState,
    pub folds: i32,
    pub settings: Settings,
    #[serde(skip)]
    pub preview_key: String,
    pub created_at: DateTime<Utc>,
}

word_enum! {
    /// Only an open study leases new work. In any state, people in mid-batch can finish.
    StudyState { Open, Paused, Closed, Archived }
}

/// A study's name also names its export folder and its pages, so it must be one path segment.
pub fn parse_name(name: &str) -> Result<String, Invalid> {
    let name = text::required_line("The study's name", name, 80)?;
    if name.contains(['/', '\\']) || name.starts_with('.') {
        return Err(Invalid(format!(
            "The study's name {name:?} has a slash or starts with a dot; choose one like \"shoes-pilot\""
        )));
    }
    Ok(name)
}
