//! The wordings of a study's questions that workers have been given.

use chrono::{DateTime, Utc};
use domain::question::Question;
use domain::study::Study;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{App, Result};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PromptVersion {
    pub question: Question,
    /// From 1, in the order in which workers were first given them.
    pub version: i32,
    pub prompt: String,
    pub first_shown_at: DateTime<Utc>,
    /// The counted answers to it.
    pub answers: i64,
}

/// By question, and then oldest first.
pub async fn versions(app: &App, study: &Study) -> Result<Vec<PromptVersion>> {
    let mut snapshot = app.db.snapshot().await?;
    let mut prompts = store::prompts::list(&mut snapshot, study.id).await?;
    prompts.sort_by_key(|prompt| (prompt.question, prompt.version));
    let answers = store::prompts::counted_answers(&mut snapshot, study.id).await?;
    let versions = prompts.into_iter().map(|prompt| PromptVersion {
        question: prompt.question,
        version: prompt.version,
        prompt: prompt.text,
        first_shown_at: prompt.first_shown_at,
        answers: answers.get(&prompt.id).copied().unwrap_or(0),
    });
    Ok(versions.collect())
}

/// Whether the consent text, and the instructions, are from before Markdown and so are shown as typed.
pub async fn plain_texts(app: &App, study: &Study) -> Result<[bool; 2]> {
    let (mut conn, settings) = (app.db.connect().await?, &study.settings);
    Ok([
        store::studies::is_plain_text(&mut conn, study.id, &settings.consent).await?,
        store::studies::is_plain_text(&mut conn, study.id, &settings.instructions).await?,
    ])
}
