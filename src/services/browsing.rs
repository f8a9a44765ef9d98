//! Looking through a study's images, tasks and answers.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{App, Result, exclusion, recent};
use crate::domain::ids::TaskId;
use crate::domain::image;
use crate::domain::paging::{Page, Paging};
use crate::domain::question::Question;
use crate::domain::study::Study;
use crate::domain::task::Purpose;
pub use crate::store::browsing::{GivenAnswer, Split, TaskResult};
use crate::store::{self, browsing};

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
pub struct TaskFilter {
    /// Prominence by default.
    #[param(inline)]
    pub question: Option<Question>,
    /// Keeps the tasks that are about this attribute, and the pairs on which it comes first.
    pub attribute: Option<String>,
    #[param(inline)]
    pub split: Option<Split>,
}

#[derive(Clone, Copy, Debug, Deserialize, IntoParams)]
pub struct QuestionChoice {
    /// Prominence by default.
    #[param(inline)]
    pub question: Option<Question>,
}

impl QuestionChoice {
    pub fn or_first_of(self, questions: &[Question]) -> Question {
        self.question
            .or(questions.first().copied())
            .unwrap_or(Question::Prominence)
    }
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct AnswerToTask {
    #[serde(flatten)]
    pub answer: GivenAnswer,
    pub task: TaskResult,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ListedImage {
    pub name: String,
    pub url: String,
    pub width: i32,
    pub height: i32,
    pub fold: i32,
    pub group: Option<String>,
    pub category: Option<String>,
    pub withdrawn: bool,
}

pub async fn tasks(
    app: &App,
    study: &Study,
    filter: &TaskFilter,
    paging: Paging,
) -> Result<Page<TaskResult>> {
    let vocabulary = store::attributes::vocabulary(&mut app.db.connect().await?, study.id).await?;
    let attribute = filter
        .attribute
        .as_deref()
        .map(|name| vocabulary.find(name))
        .transpose()?;
    let attribute = attribute.map(|attribute| attribute.name.clone());
    let (question, split) = (
        filter.question.unwrap_or(Question::Prominence),
        filter.split,
    );
    let name = format!("{question} tasks of {attribute:?} and {split:?}");
    let matching = recent::figure(app, study, name, |app, study| async move {
        let mut conn = app.db.connect().await?;
        Ok(
            browsing::matching_tasks(&mut conn, study.id, question, attribute.as_deref(), split)
                .await?,
        )
    });
    let ids = paging.of(matching.await?);
    let results = browsing::results(&mut app.db.connect().await?, &ids.items).await?;
    Ok(ids.map(|_| results))
}

/// The questions that the study has tasks for.
pub async fn questions(app: &App, study: &Study) -> Result<Vec<Question>> {
    Ok(browsing::questions(&mut app.db.connect().await?, study.id).await?)
}

/// Gold or practice tasks.
pub async fn examples(app: &App, study: &Study, purpose: Purpose) -> Result<Vec<TaskResult>> {
    let mut conn = app.db.snapshot().await?;
    let examples = store::examples::list(&mut conn, study.id, purpose).await?;
    let ids: Vec<TaskId> = examples.iter().map(|example| example.task.id).collect();
    Ok(browsing::results(&mut conn, &ids).await?)
}

pub async fn answers_of(
    app: &App,
    study: &Study,
    worker: &str,
    paging: Paging,
) -> Result<Page<AnswerToTask>> {
    let mut conn = app.db.snapshot().await?;
    let worker = exclusion::find_worker(&mut conn, study, worker).await?;
    let page = paging.of(browsing::answers_of(&mut conn, worker.id).await?);
    let ids: Vec<TaskId> = page.items.iter().map(|answer| answer.task_id).collect();
    let tasks = browsing::results(&mut conn, &ids).await?;
    Ok(page.map(|answers| {
        answers
            .into_iter()
            .zip(tasks)
            .map(|(answer, task)| AnswerToTask { answer, task })
            .collect()
    }))
}

pub async fn images(
    app: &App,
    study: &Study,
    name_contains: &str,
    paging: Paging,
) -> Result<Page<ListedImage>> {
    let page = browsing::images(
        &mut app.db.snapshot().await?,
        study.id,
        name_contains,
        paging,
    )
    .await?;
    Ok(page.map(|images| images.into_iter().map(ListedImage::from).collect()))
}

pub async fn named_images(app: &App, study: &Study, names: &[String]) -> Result<Vec<ListedImage>> {
    let mut conn = app.db.connect().await?;
    let mut found = Vec::new();
    for name in names {
        found.push(super::images::find(&mut conn, study, name).await?.into());
    }
    Ok(found)
}

impl From<image::Image> for ListedImage {
    fn from(found: image::Image) -> Self {
        Self {
            url: image::url(&found.display),
            name: found.name,
            width: found.width,
            height: found.height,
            fold: found.fold,
            group: found.group_name,
            category: found.category,
            withdrawn: found.withdrawn,
        }
    }
}
