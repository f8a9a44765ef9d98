//! What comes before the first task: consent, practice and the comprehension check.

use serde::Deserialize;
use utoipa::ToSchema;

use super::leasing::current;
use super::present::Presenter;
use super::seat::Seat;
use super::views::{AssignmentView, ComprehensionView, ConsentView, PracticeTask, PracticeView};
use crate::domain::assignment::{AssignmentState, Outcome};
use crate::domain::ids::WorkerId;
use crate::domain::question::Question;
use crate::domain::settings::COMPREHENSION_TRIES;
use crate::domain::showing::{Role, Showing};
use crate::domain::study::Study;
use crate::domain::task::{Example, Purpose};
use crate::domain::worker::Worker;
use crate::services::{App, Error, Result};
use crate::store::{self, Conn};

#[derive(Debug, Deserialize, ToSchema)]
pub struct ConsentReply {
    pub agree: bool,
    /// The version of the text that the worker read.
    pub version: i32,
}

#[derive(Debug, Deserialize, ToSchema)]
pub struct PracticeReply {
    /// The `attempt` that these answers belong to, so that sending them twice costs one try.
    pub attempt: i32,
    /// The chosen option of each comprehension question, in order.
    #[serde(default)]
    pub answers: Vec<String>,
}

/// Agreeing to a text that has since changed records nothing, and shows the new one.
pub async fn consent(app: &App, token: &str, reply: &ConsentReply) -> Result<AssignmentView> {
    let mut conn = app.db.begin().await?;
    let seat = Seat::lock(&mut conn, token).await?;
    if !seat.has_begun()
        && let Some(consent) = consent_text(&mut conn, &seat.study).await?
    {
        if !reply.agree {
            store::assignments::finish(&mut conn, seat.assignment.id, Outcome::NoConsent).await?;
        } else if reply.version == consent.version {
            store::workers::record_consent(&mut conn, seat.assignment.worker_id, consent.version)
                .await?;
        }
    }
    conn.commit().await?;
    drop(conn);
    current(app, token).await
}

/// Ends the practice, and marks the comprehension check if the study has one.
pub async fn practise(app: &App, token: &str, reply: &PracticeReply) -> Result<AssignmentView> {
    let mut conn = app.db.begin().await?;
    let seat = Seat::lock(&mut conn, token).await?;
    let worker = store::workers::lock(&mut conn, seat.assignment.worker_id).await?;
    let asked = next_step(&mut conn, &seat, &worker)
        .await?
        .and_then(|step| step.practice);
    if !seat.has_begun()
        && asked
            .is_some_and(|practice| practice.attempt == reply.attempt && practice.tries_left > 0)
    {
        let questions = &seat.study.settings.comprehension;
        if reply.answers.len() != questions.len() {
            return Err(Error::Invalid(format!(
                "\"answers\" needs one answer for each of the {} questions.",
                questions.len()
            )));
        }
        let passed = questions
            .iter()
            .zip(&reply.answers)
            .all(|(question, answer)| question.answer == *answer);
        store::workers::record_try(&mut conn, worker.id, passed).await?;
    }
    conn.commit().await?;
    drop(conn);
    current(app, token).await
}

pub(super) async fn next_step(
    conn: &mut Conn,
    seat: &Seat,
    worker: &Worker,
) -> Result<Option<AssignmentView>> {
    if let Some(consent) = consent_text(conn, &seat.study).await?
        && !store::workers::has_consented(conn, worker.id, consent.version).await?
    {
        return Ok(Some(AssignmentView {
            consent: Some(consent),
            ..seat.waiting(AssignmentState::NeedsConsent)
        }));
    }
    if worker.practised_at.is_some() {
        return Ok(None);
    }
    let practice = practice(
        conn,
        &seat.study,
        &seat.link.questions(),
        worker.id,
        worker.failed_tries,
    )
    .await?;
    Ok(practice.map(|practice| AssignmentView {
        practice: Some(practice),
        ..seat.waiting(AssignmentState::NeedsPractice)
    }))
}

pub(super) async fn consent_text(conn: &mut Conn, study: &Study) -> Result<Option<ConsentView>> {
    if study.settings.consent.is_empty() {
        return Ok(None);
    }
    Ok(store::studies::consent_text(conn, study.id)
        .await?
        .map(|(version, text)| ConsentView { version, text }))
}

/// `None` when the study has neither practice tasks nor a comprehension check.
pub(super) async fn practice(
    conn: &mut Conn,
    study: &Study,
    questions: &[Question],
    worker: WorkerId,
    failed_tries: i32,
) -> Result<Option<PracticeView>> {
    let mut examples = store::examples::list(conn, study.id, Purpose::Practice).await?;
    examples
        .retain(|example| questions.contains(&example.task.question) && !example.task.withdrawn);
    if examples.is_empty() && study.settings.comprehension.is_empty() {
        return Ok(None);
    }
    let presenter = Presenter::load(
        conn,
        study,
        examples
            .iter()
            .map(|example| example.task.clone())
            .collect(),
    )
    .await?;
    let task = |(
        n,
        Example {
            task,
            accepted,
            explanation,
            ..
        },
    )| PracticeTask {
        // Never swapped, since an explanation may speak of the left or the right image.
        task: presenter.view(
            format!("practice-{n}"),
            &Showing::new(&task, worker, Role::Gold, false),
        ),
        accepted,
        explanation,
    };
    let comprehension = study.settings.comprehension.iter();
    Ok(Some(PracticeView {
        tasks: examples.into_iter().enumerate().map(task).collect(),
        comprehension: comprehension
            .map(|q| ComprehensionView {
                prompt: q.prompt.clone(),
                options: q.options.clone(),
            })
            .collect(),
        attempt: failed_tries + 1,
        tries_left: COMPREHENSION_TRIES - failed_tries,
    }))
}
