//! Giving a worker a batch, or the reason why there is none.

use std::time::Duration;

use super::backoff::begin_collecting;
use super::seat::Seat;
use super::views::AssignmentView;
use super::way_in;
use crate::config::IdleLeases;
use crate::domain::assignment::{AssignmentState, Outcome};
use crate::domain::link::{Arrival, EntryQuery, Link, Platform};
use crate::domain::question::Question;
use crate::domain::seed;
use crate::domain::settings::COMPREHENSION_TRIES;
use crate::domain::showing::Batch;
use crate::domain::study::{Study, StudyState};
use crate::domain::task::Task;
use crate::domain::worker::{Source, Worker};
use crate::services::{App, Error, Result, platforms};
use crate::store::{self, Conn};

const CLAIM_TRIES: u32 = 5;
/// Leases mostly end by being answered, well before they expire.
const LONGEST_WAIT_S: i32 = 15;
const WAIT_FOR_A_TURN_S: i32 = 5;

/// Begins an assignment for someone who arrived through a link.
pub async fn start(
    app: &App,
    key: &str,
    query: &EntryQuery,
    mturk_origins: &[String],
) -> Result<AssignmentView> {
    // Each step is boxed, so that a crowd waiting for its turn takes little memory.
    let (link, arrival, resumed) = Box::pin(recognise(app, key, query, mturk_origins)).await?;
    if let Some(token) = resumed {
        return Box::pin(current(app, &token)).await;
    }
    if link.revoked {
        return Err(Error::Forbidden(
            "This link has been withdrawn. Ask the study's lead for a new one.".into(),
        ));
    }
    Box::pin(platforms::admit(app, &link, &arrival)).await?;
    let source = if query.is_simulated() {
        Source::Simulated
    } else {
        Source::Human
    };
    let (db, idle) = (app.leasing_db.clone(), app.idle_leases);
    let work = async move {
        let mut tx = begin_collecting(&db, link.study_id).await?;
        Box::pin(async {
            let assignment = store::assignments::enrol(&mut tx, &link, &arrival, source).await?;
            let seat = Seat::of(&mut tx, assignment, link).await?;
            advance(&mut tx, seat, idle).await
        })
        .await
    };
    app.db.beside(Box::pin(work)).await
}

/// Who arrived, and the token of an assignment that they have already.
async fn recognise(
    app: &App,
    key: &str,
    query: &EntryQuery,
    mturk_origins: &[String],
) -> Result<(Link, Arrival, Option<String>)> {
    let mut conn = app.db.connect().await?;
    let link = find_link(&mut conn, key).await?;
    let arrival = link.arrival(query, mturk_origins)?;
    let resumed = if arrival.assignment.is_some() || link.invitee.is_some() {
        store::assignments::resumable(&mut conn, &link, &arrival).await?
    } else {
        None
    };
    Ok((link, arrival, resumed))
}

/// The assignment as it stands. One that has no tasks yet is given some if it now can be.
pub async fn current(app: &App, token: &str) -> Result<AssignmentView> {
    let (mut tx, seat) = Seat::begin_collecting(&app.leasing_db, token).await?;
    Box::pin(advance(&mut tx, seat, app.idle_leases)).await
}

/// In every study. One that fails does not keep the others from it.
pub async fn release_expired(app: &App) -> Result<()> {
    let mut conn = app.db.connect().await?;
    let mut outcome = Ok(());
    for study in store::places::studies_with_due_leases(&mut conn).await? {
        outcome = outcome.and(store::places::release_expired(&mut conn, study).await);
    }
    Ok(outcome?)
}

/// Leases a batch of the question to a made-up worker, and takes it all back. Returns whether the
/// lease did what it should: give work if there is any.
pub(in crate::services) async fn try_lease(
    app: &App,
    study: &Study,
    question: Question,
) -> Result<bool> {
    let mut tx = app.db.begin().await?;
    // Other leases in flight would hide the places that they have locked.
    store::collection::lock(&mut tx, study.id).await?;
    let arrival = Arrival {
        worker: format!("check-{:016x}", rand::random::<u64>()),
        assignment: None,
        return_url: None,
        signature: None,
    };
    let link = store::links::insert(
        &mut tx,
        study.id,
        Platform::Direct,
        Some(question),
        Some(&arrival.worker),
    )
    .await?;
    let assignment = store::assignments::enrol(&mut tx, &link, &arrival, Source::Simulated).await?;
    if !store::places::outlook(&mut tx, &link, assignment.worker_id)
        .await?
        .free
    {
        return Ok(true);
    }
    let mut seat = Seat::of(&mut tx, assignment, link).await?;
    let view = lease(&mut tx, &mut seat, study.settings.batch, None).await?;
    Ok(!view.tasks.is_empty())
}

pub(super) async fn find_link(conn: &mut Conn, key: &str) -> Result<Link> {
    let link = store::links::by_key(conn, key).await?;
    link.ok_or_else(|| {
        Error::NotFound(
            "This link does not lead to a study. Check that you copied all of it.".into(),
        )
    })
}

/// Commits the transaction that [`begin_collecting`] began.
async fn advance(
    conn: &mut Conn,
    mut seat: Seat,
    idle: Option<IdleLeases>,
) -> Result<AssignmentView> {
    let outcome = if seat.has_begun() {
        None
    } else {
        try_to_begin(conn, &mut seat, idle).await?
    };
    conn.commit().await?;
    match outcome {
        Some(view) => Ok(view),
        None => seat.view(conn).await,
    }
}

/// Returns the new batch, or what the worker must wait for or do first. `None` when it has ended instead.
async fn try_to_begin(
    tx: &mut Conn,
    seat: &mut Seat,
    idle: Option<IdleLeases>,
) -> Result<Option<AssignmentView>> {
    let worker = store::workers::lock(tx, seat.assignment.worker_id).await?;
    if worker.failed_tries >= COMPREHENSION_TRIES {
        seat.assignment =
            store::assignments::finish(tx, seat.assignment.id, Outcome::FailedCheck).await?;
        return Ok(None);
    }
    let wanted = allowance(tx, seat, &worker).await?;
    match hindrance(tx, seat, &worker, wanted).await? {
        None => lease(tx, seat, wanted, idle).await.map(Some),
        waiting => Ok(waiting),
    }
}

/// Whether work awaits the worker, now or as soon as they have consented and practised.
pub(super) async fn has_work_waiting(tx: &mut Conn, seat: &Seat) -> Result<bool> {
    let worker = store::workers::lock(tx, seat.assignment.worker_id).await?;
    let wanted = allowance(tx, seat, &worker).await?;
    let state = hindrance(tx, seat, &worker, wanted)
        .await?
        .map(|view| view.state);
    Ok(match state {
        None => {
            store::places::outlook(tx, &seat.link, worker.id)
                .await?
                .free
        }
        Some(state) => matches!(
            state,
            AssignmentState::NeedsConsent | AssignmentState::NeedsPractice
        ),
    })
}

async fn hindrance(
    tx: &mut Conn,
    seat: &Seat,
    worker: &Worker,
    wanted: i32,
) -> Result<Option<AssignmentView>> {
    let turned_away = match seat.study.state {
        StudyState::Closed | StudyState::Archived => Some(AssignmentState::Complete),
        StudyState::Paused => Some(AssignmentState::Paused),
        StudyState::Open => (wanted <= 0).then_some(AssignmentState::Capped),
    };
    if let Some(state) = turned_away {
        return Ok(Some(seat.waiting(state)));
    }
    if let Some(step) = way_in::next_step(tx, seat, worker).await? {
        // Nobody should read consent and practise only to learn that nothing is left.
        let outlook = store::places::outlook(tx, &seat.link, worker.id).await?;
        let has_work = outlook.free || outlook.lease_ends_in_s.is_some();
        return Ok(Some(if has_work {
            step
        } else {
            seat.waiting(AssignmentState::Complete)
        }));
    }
    Ok(None)
}

async fn allowance(tx: &mut Conn, seat: &Seat, worker: &Worker) -> Result<i32> {
    let settings = &seat.study.settings;
    let has_left = match (seat.link.platform, &seat.assignment.external_id) {
        (Platform::Prolific, Some(submission)) => {
            store::recruitments::status_of(tx, seat.study.id, submission)
                .await?
                .is_some_and(|status| status.has_left())
        }
        _ => false,
    };
    Ok(match settings.max_tasks_per_worker {
        _ if worker.excluded_at.is_some() || seat.link.revoked || has_left => 0,
        Some(cap) => settings
            .batch
            .min(cap - store::workers::tasks_taken(tx, worker.id).await?.len() as i32),
        None => settings.batch,
    })
}

async fn lease(
    tx: &mut Conn,
    seat: &mut Seat,
    wanted: i32,
    idle: Option<IdleLeases>,
) -> Result<AssignmentView> {
    if let Some(idle) = idle
        && store::assignments::unanswered(tx, seat.link.id).await? >= idle.per_link.into()
        && store::places::outlook(tx, &seat.link, seat.assignment.worker_id)
            .await?
            .free
    {
        return Ok(AssignmentView {
            queued: true,
            ..all_leased(seat, WAIT_FOR_A_TURN_S)
        });
    }

    let mut retry_after_s = 1;
    for attempt in 0..CLAIM_TRIES {
        let claimed = store::places::claim(tx, &seat.link, &seat.assignment, wanted).await?;
        if !claimed.is_empty() {
            return show(tx, seat, claimed, idle).await;
        }
        // An empty claim may only mean that others held the locks.
        let outlook = store::places::outlook(tx, &seat.link, seat.assignment.worker_id).await?;
        match (outlook.free, outlook.lease_ends_in_s) {
            (true, _) => tokio::time::sleep(Duration::from_millis(5 << attempt)).await,
            (false, None) => return Ok(seat.waiting(AssignmentState::Complete)),
            (false, Some(seconds)) => {
                retry_after_s = seconds.clamp(1, LONGEST_WAIT_S);
                break;
            }
        }
    }
    Ok(all_leased(seat, retry_after_s))
}

fn all_leased(seat: &Seat, retry_after_s: i32) -> AssignmentView {
    AssignmentView {
        retry_after_s: Some(retry_after_s),
        ..seat.waiting(AssignmentState::AllLeased)
    }
}

async fn show(
    tx: &mut Conn,
    seat: &mut Seat,
    work: Vec<Task>,
    idle: Option<IdleLeases>,
) -> Result<AssignmentView> {
    let (settings, worker) = (&seat.study.settings, seat.assignment.worker_id);

    let question = work[0].question;
    let gold = match settings.gold_tasks {
        0 => Vec::new(),
        count => store::examples::unseen_gold(tx, seat.study.id, question, worker, count).await?,
    };
    let earlier = match settings.repeats {
        0 => Vec::new(),
        count => store::showings::to_repeat(tx, worker, question, count).await?,
    };
    let batch = Batch {
        worker,
        work: &work,
        gold: &gold,
        earlier: &earlier,
        repeats: settings.repeats as usize,
        attention_checks: settings.attention_checks as usize,
    };
    let showings = batch.arrange(&mut seed::rng(rand::random(), "batch"));
    store::showings::insert(tx, seat.assignment.id, &showings).await?;
    let idle_seconds = idle.map(|idle| idle.seconds);
    seat.assignment = store::assignments::start_lease(
        tx,
        seat.assignment.id,
        settings.lease_seconds,
        idle_seconds,
    )
    .await?;
    let mut tasks = work;
    tasks.extend(gold.into_iter().map(|example| example.task));
    tasks.extend(earlier.into_iter().map(|(task, _)| task));
    seat.view_of(tx, &showings, tasks, showings.len()).await
}
