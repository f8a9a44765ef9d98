//! Gold and practice tasks. Marking a task as either takes none of its answers out of the data.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::{Actor, App, Error, Result, images};
use crate::domain::ids::TaskId;
use crate::domain::question::Question;
use crate::domain::study::Study;
use crate::domain::task::{Example, NewTask, Purpose, Subject, Task};
use crate::domain::text;
use crate::store::{self, Conn};

/// A task as a person names it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TaskName {
    pub question: Question,
    /// From left to right.
    #[serde(default)]
    pub images: Vec<String>,
    #[serde(default)]
    pub attributes: Vec<String>,
    #[serde(default)]
    pub category: Option<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct NamedExample {
    pub task: TaskId,
    #[serde(flatten)]
    pub name: TaskName,
    pub accepted: Vec<String>,
    pub explanation: String,
}

/// A task that the study lacks is made for the purpose, and asks for no judges.
pub async fn save(
    app: &App,
    actor: &Actor,
    study: &Study,
    purpose: Purpose,
    name: &TaskName,
    accepted: &[String],
    explanation: &str,
) -> Result<NamedExample> {
    let explanation = text::line("The explanation", explanation, 500)?;
    let mut tx = app.db.begin().await?;
    store::studies::lock(&mut tx, study.id).await?;
    let (subject, swapped) = subject_of(&mut tx, study, name).await?;
    let vocabulary = store::attributes::vocabulary(&mut tx, study.id).await?;
    let new = NewTask {
        options: name.question.options(&subject, &vocabulary),
        subject,
        judges: 0,
    };
    store::tasks::insert(&mut tx, study.id, name.question, std::slice::from_ref(&new)).await?;
    let task = store::tasks::find(&mut tx, study.id, name.question, &new.subject).await?;
    let task = task.ok_or_else(|| Error::Internal("a task just added is missing".into()))?;

    if purpose == Purpose::Practice && store::places::unanswered(&mut tx, task.id).await? > 0 {
        return Err(Error::Conflict(
            "That task still needs judges, and practice would tell them what to answer. Pick a finished task, or \
             images that are not yet a task."
                .into(),
        ));
    }
    let example = Example {
        accepted: stored_answers(&task, accepted, swapped)?,
        task,
        purpose,
        explanation,
    };
    store::examples::save(&mut tx, study.id, &example).await?;
    let saved = named(&mut tx, study, vec![example]).await?.remove(0);
    actor
        .did(&mut tx, study.id, &format!("{purpose}.save"), json!(saved))
        .await?;
    tx.commit().await?;
    Ok(saved)
}

pub async fn remove(
    app: &App,
    actor: &Actor,
    study: &Study,
    purpose: Purpose,
    task: TaskId,
) -> Result<()> {
    let mut tx = app.db.begin().await?;
    let in_study = store::tasks::get(&mut tx, study.id, task).await?.is_some();
    if !in_study || store::examples::remove(&mut tx, task, purpose).await? == 0 {
        return Err(Error::NotFound(format!(
            "The study has no {purpose} task {task}. List them for their numbers."
        )));
    }
    actor
        .did(
            &mut tx,
            study.id,
            &format!("{purpose}.remove"),
            json!({ "task": task }),
        )
        .await?;
    Ok(tx.commit().await?)
}

pub async fn list(app: &App, study: &Study, purpose: Purpose) -> Result<Vec<NamedExample>> {
    let mut conn = app.db.connect().await?;
    let examples = store::examples::list(&mut conn, study.id, purpose).await?;
    named(&mut conn, study, examples).await
}

/// Unanimous tasks, which a lead may want as gold.
pub async fn candidates(
    app: &App,
    study: &Study,
    question: Question,
    limit: u32,
) -> Result<Vec<NamedExample>> {
    let mut conn = app.db.connect().await?;
    let examples = store::examples::unanimous(&mut conn, study.id, question, limit.into()).await?;
    named(&mut conn, study, examples).await
}

/// Also whether the images were named in the opposite order to the stored one.
async fn subject_of(conn: &mut Conn, study: &Study, name: &TaskName) -> Result<(Subject, bool)> {
    let mut ids = Vec::new();
    for image in &name.images {
        ids.push(images::find(conn, study, image).await?.id);
    }
    let vocabulary = store::attributes::vocabulary(conn, study.id).await?;
    let attributes = name
        .attributes
        .iter()
        .map(|a| Ok(vocabulary.find(a)?.id))
        .collect::<Result<Vec<_>>>()?;
    let subject = match (name.question, &ids[..], &attributes[..], &name.category) {
        (Question::Prominence, &[a, b], [], None) if a != b => Subject::pair(a, b),
        (Question::Comparison, &[a, b], &[about], None) if a != b => {
            Subject::pair(a, b).about(about)
        }
        (Question::Presence, &[image], &[about], None) => Subject::image(image).about(about),
        (Question::Dominance, [], &[a, b], Some(category)) if a != b => {
            if store::images::montage(conn, study.id, category)
                .await?
                .is_empty()
            {
                return Err(Error::NotFound(format!(
                    "No image has the category {category:?}. Check its spelling."
                )));
            }
            Subject::category(category, a, b)
        }
        (question, ..) => {
            return Err(Error::Invalid(match question {
                Question::Prominence => "Name a prominence task by two different images.".into(),
                Question::Comparison => {
                    "Name a comparison by two different images and one attribute.".into()
                }
                Question::Presence => "Name a presence task by one image and one attribute.".into(),
                Question::Dominance => {
                    "Name a dominance task by a category and two different attributes.".into()
                }
                _ => format!(
                    "A {question} task has no right answer, so it cannot be gold or practice."
                ),
            }));
        }
    };
    Ok((subject, matches!(ids[..], [a, b] if a > b)))
}

fn stored_answers(task: &Task, accepted: &[String], swapped: bool) -> Result<Vec<String>> {
    let choose_from = || format!("Accept one or more of: {}.", task.options.join(", "));
    if accepted.is_empty() {
        return Err(Error::Invalid(format!(
            "No answer is accepted. {}",
            choose_from()
        )));
    }
    let stored = |answer: &String| {
        let option = task
            .options
            .iter()
            .find(|option| text::folded(option) == text::folded(answer));
        let option = option.ok_or_else(|| {
            Error::Invalid(format!(
                "{answer:?} is not an option of that task. {}",
                choose_from()
            ))
        })?;
        Ok(if swapped {
            task.question.mirrored(option)
        } else {
            option
        }
        .to_owned())
    };
    accepted.iter().map(stored).collect()
}

async fn named(
    conn: &mut Conn,
    study: &Study,
    examples: Vec<Example>,
) -> Result<Vec<NamedExample>> {
    let vocabulary = store::attributes::vocabulary(conn, study.id).await?;
    let names: HashMap<_, _> = store::images::list(conn, study.id)
        .await?
        .into_iter()
        .map(|i| (i.id, i.name))
        .collect();
    let name = |Example {
                    task,
                    accepted,
                    explanation,
                    ..
                }| NamedExample {
        task: task.id,
        name: TaskName {
            question: task.question,
            images: task
                .subject
                .images(false)
                .iter()
                .map(|id| names[id].clone())
                .collect(),
            attributes: task
                .subject
                .attributes(&vocabulary)
                .map(|a| a.name.clone())
                .collect(),
            category: task.subject.category,
        },
        accepted,
        explanation,
    };
    Ok(examples.into_iter().map(name).collect())
}
