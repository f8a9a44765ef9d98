//! Waiting while a lead holds a study's collection lock.
//!
//! Invariant: a worker waits here, with no connection. Waiting inside the database would let one
//! study's crowd take every connection from the others.

use std::time::Duration;

use domain::ids::StudyId;
use store::{Conn, Db};

use crate::{Error, Result};

const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// After this the worker's page is told to try again, which it does by itself.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct Backoff {
    waited: Duration,
}

impl Backoff {
    pub async fn pause(&mut self) -> Result<()> {
        if self.waited >= LONGEST_WAIT {
            return Err(Error::unavailable(
                "Workers are waiting for a lead's change to their study, such as a large import.",
            ));
        }
        let pause = self.waited.clamp(FIRST_PAUSE, LONGEST_PAUSE);
        tokio::time::sleep(pause).await;
        self.waited += pause;
        Ok(())
    }
}

/// Ends the study's expired leases, and begins a transaction that shares its collection lock.
pub(super) async fn begin_collecting(db: &Db, study: StudyId) -> Result<Conn> {
    let mut backoff = Backoff::default();
    loop {
        let mut conn = db.connect().await?;
        store::places::release_expired(&mut conn, study).await?;
        conn.begin().await?;
        if store::collection::share(&mut conn, study).await? {
            return Ok(conn);
        }
        conn.roll_back().await?;
        drop(conn);
        backoff.pause().await?;
    }
}
