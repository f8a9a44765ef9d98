//! Running jobs, inside the server or inside a command.
//!
//! Invariant: a claimed job sends heartbeats for as long as it computes, and stops computing when
//! its claim ends, whether by cancellation, by a takeover or by the process shutting down.

mod kinds;

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use domain::ids::RunId;
use domain::run::Run;
use futures_util::FutureExt;
use serde_json::Value;
use services::jobs::ProgressTracker;
use services::{App, Error, ErrorKind, Result, jobs};
use tokio::time::sleep;

const HEARTBEAT: Duration = Duration::from_millis(500);
const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// A job that keeps killing its process, as by running out of memory, must not do so for ever.
const MAX_ATTEMPTS: i32 = 3;

/// Runs waiting jobs, one at a time, for as long as it is polled.
pub async fn serve(app: App) {
    let mut failing = false;
    loop {
        let ran = run_waiting(&app, None, &ProgressTracker::default()).await;
        if let Err(error) = &ran
            && !failing
        {
            tracing::warn!("jobs cannot be run at the moment: {error}");
        }
        failing = ran.is_err();
        if !matches!(ran, Ok(true)) {
            sleep(POLL_INTERVAL).await;
        }
    }
}

/// Claims and runs the oldest waiting job, or `only` that one. Returns whether there was one.
pub async fn run_waiting(
    app: &App,
    only: Option<RunId>,
    tracker: &ProgressTracker,
) -> Result<bool> {
    let Some(claimed) = jobs::claim(app, kinds::ALL, only).await? else {
        return Ok(false);
    };
    run_claimed(app, &claimed, tracker).await.map(|()| true)
}

/// A job's own failure is stored with its run. The error here is that nothing could be stored.
pub async fn run_claimed(app: &App, claimed: &Run, tracker: &ProgressTracker) -> Result<()> {
    let _stop = CancelOnDrop(tracker);
    let outcome = tokio::select! {
        outcome = attempt(app, claimed, tracker) => outcome,
        () = keep_claim(app, claimed, tracker) => return Ok(()),
    };
    if let Err(cause) = &outcome
        && cause.kind == ErrorKind::Internal
    {
        tracing::error!("run {} failed: {cause}", claimed.id);
    }
    jobs::finish(app, claimed, &outcome).await
}

async fn attempt(app: &App, claimed: &Run, tracker: &ProgressTracker) -> Result<Value> {
    if claimed.attempt > MAX_ATTEMPTS {
        return Err(Error::conflict(format!(
            "Run {} was interrupted {MAX_ATTEMPTS} times, so it was given up. \
             Check that the machine has enough memory, and start it again.",
            claimed.id
        )));
    }
    let work = AssertUnwindSafe(Box::pin(kinds::perform(app, claimed, tracker))).catch_unwind();
    work.await
        .unwrap_or_else(|_| Err(Error::internal("the job panicked; the log has the cause")))
}

/// Returns when the claim has ended. A heartbeat that fails is no reason to give up the work.
async fn keep_claim(app: &App, claimed: &Run, tracker: &ProgressTracker) {
    loop {
        sleep(HEARTBEAT).await;
        if let Ok(false) = jobs::heartbeat(app, claimed, tracker).await {
            return;
        }
    }
}

struct CancelOnDrop<'a>(&'a ProgressTracker);

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
