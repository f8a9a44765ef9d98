//! Group commit: answers that arrive while one commit is under way share the next one.

use std::time::{Duration, Instant};

use store::answers::{Recorded, Sent};
use store::{Db, STALL_LIMIT, answers};
use tokio::sync::{mpsc, oneshot};

use super::backoff::Backoff;
use crate::Result;

const LARGEST_COMMIT: usize = 256;
const SHORTEST_ROUND: Duration = Duration::from_millis(3);
/// When more workers than this wait for a lease, commits pause to leave them the database.
const LONG_QUEUE: usize = 16;
const PAUSE_FOR_LEASES: Duration = Duration::from_millis(20);

/// An answer, and the channel that confirms its commit. If that is dropped, the caller records it alone.
type Waiting = (Sent, oneshot::Sender<()>);

#[derive(Clone)]
pub struct AnswerWriter {
    queue: mpsc::Sender<Waiting>,
    db: Db,
}

impl AnswerWriter {
    /// The background task runs until the last clone is dropped.
    pub fn open(db: &Db, leasing: &Db) -> Result<Self> {
        let (queue, waiting) = mpsc::channel(16 * LARGEST_COMMIT);
        tokio::spawn(write(db.reserved(1)?, leasing.clone(), waiting));
        Ok(Self {
            queue,
            db: db.clone(),
        })
    }

    /// Returns once the answer is committed, or refused.
    pub(super) async fn submit(&self, sent: Sent) -> Result<Recorded> {
        let (saved, told) = oneshot::channel();
        if self.queue.try_send((sent.clone(), saved)).is_ok()
            && let Ok(Ok(())) = tokio::time::timeout(STALL_LIMIT, told).await
        {
            return Ok(Recorded::Saved);
        }
        // Recording is safe to repeat, so it does not matter how far the group commit got.
        let mut backoff = Backoff::default();
        loop {
            let recorded = answers::record(&mut self.db.connect().await?, &sent).await?;
            match recorded {
                Some(recorded) => return Ok(recorded),
                None => backoff.pause().await?,
            }
        }
    }
}

async fn write(db: Db, leasing: Db, mut queue: mpsc::Receiver<Waiting>) {
    let mut waiting = Vec::new();
    while queue.recv_many(&mut waiting, LARGEST_COMMIT).await > 0 {
        let started = Instant::now();
        let (sent, askers): (Vec<_>, Vec<_>) = waiting.drain(..).unzip();
        let commit = async { answers::record_leased(&mut db.connect().await?, &sent).await };
        let saved = commit.await.unwrap_or_else(|error| {
            tracing::debug!("answers are recorded one by one after {error:?}");
            Vec::new()
        });
        for (_, asker) in (0..).zip(askers).filter(|(index, _)| saved.contains(index)) {
            // The worker may have gone. Their page sends the answer again.
            let _ = asker.send(());
        }
        // Waiting makes commits larger and so cheaper per answer, but a lone worker would gain nothing.
        let is_crowded = sent.len() + queue.len() > 1;
        let rest = SHORTEST_ROUND.saturating_sub(started.elapsed()) * u32::from(is_crowded);
        let pause = if leasing.demand().1 > LONG_QUEUE {
            PAUSE_FOR_LEASES
        } else {
            rest
        };
        if !pause.is_zero() {
            tokio::time::sleep(pause).await;
        }
    }
}
