//! Gold and practice tasks. Marking a task as either takes none of its answers out of the data.

use std::collections::HashMap;

use domain::ids::TaskId;
use domain::question::Question;
use domain::study::Study;
use domain::task::{GoldTask, NewTask, Purpose, Subject, Task};
use domain::text;
use serde::{Deserialize, Serialize};
use serde_json::json;
use store::Conn;
use utoipa::ToSchema;

use super::images;
use crate::{Actor, App, Error, InField, Result, audit};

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
    let explanation = text::line("The explanation", explanation, 500).in_field("explanation")?;
    let mut tx = app.db.begin().await?;
    let study = &store::studies::lock(&mut tx, study.id).await?;
    let (subject, swapped) = subject_of(&mut tx, study, name).await.in_field("images")?;
    let vocabulary = store::attributes::vocabulary(&mut tx, study.id).await?;
    let new = NewTask::new(
        name.question,
        subject,
        &vocabulary,
        &study.settings.extra_options,
        0,
    );
    store::tasks::insert(&mut tx, study.id, name.question, std::slice::from_ref(&new)).await?;
    let task = store::tasks::find(&mut tx, study.id, name.question, &new.subject).await?;
    let task = task.ok_or_else(|| Error::internal("a task just added is missing"))?;

    if purpose == Purpose::Practice && store::places::unanswered(&mut tx, task.id).await? > 0 {
        return Err(Error::conflict(
            "That task still needs judges, and practice would tell them what to answer. Pick a finished task, or \
             images that are not yet a task.",
        ));
    }
    let gold_task = GoldTask {
        accepted: stored_answers(&task, accepted, swapped).in_field("accepted")?,
        task,
        purpose,
        explanation,
    };
    store::gold::save(&mut tx, study.id, &gold_task).await?;
    let saved = named(&mut tx, study, vec![gold_task]).await?.remove(0);
    audit::record(
        &mut tx,
        actor,
        study.id,
        &format!("{purpose}.save"),
        json!(saved),
    )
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
    if !in_study || store::gold::remove(&mut tx, task, purpose).await? == 0 {
        return Err(Error::not_found(format!(
            "The study has no {purpose} task {task}. List them for their numbers."
        )));
    }
    audit::record(
        &mut tx,
        actor,
        study.id,
        &format!("{purpose}.remove"),
        json!({ "task": task }),
    )
    .await?;
    Ok(tx.commit().await?)
}

pub async fn list(app: &App, study: &Study, purpose: Purpose) -> Result<Vec<NamedExample>> {
    let mut conn = app.db.snapshot().await?;
    let gold_tasks = store::gold::list(&mut conn, study.id, purpose).await?;
    named(&mut conn, study, gold_tasks).await
}

/// Unanimous tasks, which a lead may want as gold.
pub async fn candidates(
    app: &App,
    study: &Study,
    question: Question,
    limit: u32,
) -> Result<Vec<NamedExample>> {
    let mut conn = app.db.snapshot().await?;
    let gold_tasks = store::gold::unanimous(&mut conn, study.id, question, limit.into()).await?;
    named(&mut conn, study, gold_tasks).await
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
    let subject =
        name.question
            .kind()
            .named_subject(&ids, &attributes, name.category.as_deref())?;
    if let Some(category) = &subject.category
        && !store::images::has_category(conn, study.id, category).await?
    {
        return Err(Error::not_found(format!(
            "No image has the category {category:?}. Check its spelling."
        )));
    }
    Ok((subject, matches!(ids[..], [a, b] if a > b)))
}

fn stored_answers(task: &Task, accepted: &[String], swapped: bool) -> Result<Vec<String>> {
    let choose_from = || format!("Accept one or more of: {}.", task.options.join(", "));
    if accepted.is_empty() {
        return Err(Error::invalid(format!(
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
            Error::invalid(format!(
                "{answer:?} is not an option of that task. {}",
                choose_from()
            ))
        })?;
        Ok(if swapped {
            task.question.kind().mirrored(option)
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
    gold_tasks: Vec<GoldTask>,
) -> Result<Vec<NamedExample>> {
    let vocabulary = store::attributes::vocabulary(conn, study.id).await?;
    let names: HashMap<_, _> = store::images::list(conn, study.id)
        .await?
        .into_iter()
        .map(|i| (i.id, i.name))
        .collect();
    let name = |GoldTask {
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
    Ok(gold_tasks.into_iter().map(name).collect())
}
