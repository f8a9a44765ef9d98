//! The data that the worker's page loads with. Nothing here writes.

use domain::image;
use domain::link::{EntryQuery, Platform};
use domain::question::Question;
use domain::study::Study;
use serde::Serialize;
use store::Conn;

use super::leasing::find_link;
use super::onboarding;
use super::preview::{self, NOBODY};
use super::views::{ConsentView, PracticeView, TaskView};
use crate::{App, Error, Result};

#[derive(Debug)]
pub struct WorkerPage {
    /// Sanitised.
    pub instructions_html: String,
    pub glossary: Vec<GlossaryEntry>,
    pub ask_feedback: bool,
    pub mode: Mode,
}

#[derive(Debug)]
pub struct GlossaryEntry {
    pub label: String,
    pub help: String,
    pub example_urls: Vec<String>,
}

#[derive(Debug, Serialize)]
#[serde(tag = "mode", rename_all = "snake_case")]
pub enum Mode {
    Work {
        key: String,
        platform: Platform,
        /// The page still works after revocation, for workers in mid-batch.
        revoked: bool,
    },
    /// A direct link that was opened without a worker's id.
    AskId,
    /// A fixed task for someone who has not accepted the work.
    Example { task: Option<TaskView> },
    /// The lead's preview of every step. It runs in the browser alone.
    Preview {
        consent: Option<ConsentView>,
        practice: Option<PracticeView>,
        comprehension_answers: Vec<String>,
        tasks: Vec<TaskView>,
    },
}

pub async fn entry_page(
    app: &App,
    key: &str,
    query: &EntryQuery,
    mturk_origins: &[String],
) -> Result<WorkerPage> {
    let mut conn = app.db.connect().await?;
    let link = find_link(&mut conn, key).await?;
    let study = store::studies::get(&mut conn, link.study_id).await?;
    let mode = if link.is_preview(query) {
        Mode::Example {
            task: preview::fixed_example(&mut conn, &study, &link.questions()).await?,
        }
    } else if link.lacks_id(query) {
        Mode::AskId
    } else {
        link.arrival(query, mturk_origins)?;
        Mode::Work {
            key: link.key,
            platform: link.platform,
            revoked: link.revoked,
        }
    };
    page(&mut conn, study, mode).await
}

pub async fn preview_page(app: &App, key: &str) -> Result<WorkerPage> {
    let mut conn = app.db.snapshot().await?;
    let study = store::studies::by_preview_key(&mut conn, key).await?;
    let study = study.ok_or_else(|| {
        Error::not_found("This link does not lead to a preview. Check that you copied all of it.")
    })?;
    let mode = Mode::Preview {
        consent: onboarding::consent_text(&mut conn, &study).await?,
        practice: onboarding::practice(&mut conn, &study, Question::ALL, NOBODY, 0).await?,
        comprehension_answers: study
            .settings
            .comprehension
            .iter()
            .map(|q| q.answer.clone())
            .collect(),
        tasks: preview::tasks(&mut conn, &study).await?,
    };
    page(&mut conn, study, mode).await
}

async fn page(conn: &mut Conn, study: Study, mode: Mode) -> Result<WorkerPage> {
    let vocabulary = store::attributes::vocabulary(conn, study.id).await?;
    let explained = vocabulary
        .active()
        .filter(|a| !a.help.is_empty() || !a.examples.is_empty());
    let glossary = explained.map(|attribute| GlossaryEntry {
        label: attribute.label.clone(),
        help: attribute.help.clone(),
        example_urls: attribute
            .examples
            .iter()
            .map(|display| image::url(display))
            .collect(),
    });
    Ok(WorkerPage {
        instructions_html: onboarding::as_html(conn, &study, &study.settings.instructions).await?,
        glossary: glossary.collect(),
        ask_feedback: study.settings.ask_feedback,
        mode,
    })
}
