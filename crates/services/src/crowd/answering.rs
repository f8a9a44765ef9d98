//! Answers, reports and handing the batch in. Each is safe to repeat.

use domain::assignment::{Outcome, ReportReason, position_of};
use domain::text;
use domain::text::counted;
use serde::Deserialize;
use store::answers::{Recorded, Sent};
use utoipa::ToSchema;

use super::context::{AssignmentContext, unknown_token};
use super::leasing::has_work_waiting;
use super::views::{AssignmentView, Receipt};
use crate::recruiting::platform_calls;
use crate::{App, Error, Result};

#[derive(Debug, Deserialize, ToSchema)]
pub struct Answer {
    pub task: String,
    /// An option's id, or text where the task has no options.
    pub answer: String,
    /// From the images appearing to the answer.
    #[serde(default)]
    pub elapsed_ms: Option<f64>,
    /// A higher number replaces the answer; the same or a lower one changes nothing.
    #[serde(default)]
    pub seq: i32,
}

#[derive(Debug, Deserialize, ToSchema)]
pub struct Report {
    pub task: String,
    pub reason: ReportReason,
    /// Which of the task's images, from 0.
    #[serde(default)]
    pub image: Option<usize>,
}

/// Returns once the answer is committed.
pub async fn answer(app: &App, token: &str, answer: &Answer) -> Result<()> {
    let choice = text::required_line("The answer", &answer.answer, 200)?;
    // No task has position -1, so the lookup still runs and tells a wrong token from a wrong task.
    let position = position_of(token, &answer.task).unwrap_or(-1);
    let elapsed_ms = answer
        .elapsed_ms
        .filter(|ms| *ms >= 0.0)
        .map(|ms| ms.round() as i32);
    let sent = Sent {
        token: token.to_owned(),
        position,
        choice: choice.clone(),
        seq: answer.seq,
        elapsed_ms,
    };
    match app.answer_writer.submit(sent).await? {
        Recorded::Saved => Ok(()),
        Recorded::UnknownToken => Err(unknown_token()),
        Recorded::UnknownTask => Err(unknown_task()),
        Recorded::NotAnOption => Err(Error::invalid(format!(
            "The answer {choice:?} is not among the task's options. Send an option's id."
        ))),
        Recorded::Finished => Err(already_finished()),
    }
}

/// Tells the lead, and takes the task from the worker unless they have answered it.
pub async fn report(app: &App, token: &str, report: &Report) -> Result<AssignmentView> {
    let (mut conn, context) = AssignmentContext::begin_collecting(&app.db, token).await?;
    if context.assignment.outcome.is_some() {
        return Err(already_finished());
    }
    let position = position_of(token, &report.task);
    let mut showings = store::showings::list(&mut conn, context.assignment.id)
        .await?
        .into_iter()
        .map(|status| status.showing);
    let showing = showings
        .find(|showing| Some(showing.position) == position)
        .ok_or_else(unknown_task)?;
    let tasks = store::tasks::by_ids(&mut conn, &[showing.task_id]).await?;
    let images = Vec::from_iter(tasks.iter().flat_map(|task| task.images(showing.swapped)));
    let no_such_image = || {
        Error::invalid(format!(
            "\"image\" counts from 0, and the task has {}.",
            counted(images.len(), "image")
        ))
    };
    let image = report
        .image
        .map(|index| images.get(index).copied().ok_or_else(no_such_image))
        .transpose()?;

    store::image_reports::insert(
        &mut conn,
        &context.assignment,
        &showing,
        image,
        report.reason,
    )
    .await?;
    store::places::settle(&mut conn, &[showing.task_id]).await?;
    let view = context.view(&mut conn).await?;
    conn.commit().await?;
    let study = &context.study.name;
    tracing::warn!(
        "A worker reported an image in {study:?} as {}. It waits among the study's image reports.",
        report.reason
    );
    Ok(view)
}

/// Gives the completion code, but only when no task is left without a committed answer.
pub async fn finish(app: &App, token: &str, feedback: &str) -> Result<Receipt> {
    let feedback = feedback.trim();
    text::within("The feedback", feedback, 2_000)?;
    let (own, token, feedback) = (app.clone(), token.to_owned(), feedback.to_owned());
    app.db
        .spawn_on_pool(Box::pin(
            async move { hand_in(&own, &token, &feedback).await },
        ))
        .await
}

async fn hand_in(app: &App, token: &str, feedback: &str) -> Result<Receipt> {
    let mut tx = app.db.begin().await?;
    let mut context = AssignmentContext::lock(&mut tx, token).await?;
    let id = context.assignment.id;
    if context.assignment.outcome.is_none() {
        if !context.has_begun() && has_work_waiting(&mut tx, &context).await? {
            return Err(Error::conflict(
                "There is work for this assignment. Ask for it again, and go through any consent or practice first.",
            ));
        }
        let (total, open) = store::showings::count(&mut tx, id).await?;
        if open > 0 {
            return Err(Error::conflict(format!(
                "The assignment has {} left. Answer every one, then finish.",
                counted(open, "task")
            )));
        }
        let outcome = if total == 0 {
            Outcome::NoWork
        } else {
            Outcome::Completed
        };
        context.assignment = store::assignments::finish(&mut tx, id, outcome).await?;
        if platform_calls::grants_credit(app, &context.link).await? {
            store::credits::owe(&mut tx, id).await?;
        }
    }
    if !feedback.is_empty() && context.assignment.outcome != Some(Outcome::NoConsent) {
        store::assignments::set_feedback(&mut tx, id, feedback).await?;
    }
    let receipt = context.receipt(&mut tx).await?;
    tx.commit().await?;
    receipt.ok_or_else(|| Error::internal("a finished assignment has no outcome"))
}

fn unknown_task() -> Error {
    Error::not_found(
        "This assignment has no such task. Send a task's id with the token that it came with. After a lease has run out, the study's lead may also have removed the task.",
    )
}

fn already_finished() -> Error {
    Error::conflict("This assignment is finished, so its answers can no longer change.")
}
