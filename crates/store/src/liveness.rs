//! Telling a frozen PostgreSQL from a slow statement, which may rightly take minutes.
//!
//! While a statement waits, a new connection is tried now and then. A server that is only busy
//! still answers that, if only to refuse it.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use crate::StoreError;
use crate::target::Target;

const PROBE_EVERY: Duration = Duration::from_secs(3);

/// The server took a connection and said nothing.
pub(super) struct Silence;

impl fmt::Display for Silence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("PostgreSQL does not answer; it may be frozen, or its disk or network stuck")
    }
}

impl From<Silence> for StoreError {
    fn from(silence: Silence) -> Self {
        Self::Unavailable(silence.to_string())
    }
}

/// Gives the work up if the server stops answering.
pub(super) async fn unless_frozen<T>(
    target: &Arc<Target>,
    work: impl Future<Output = T>,
) -> Result<T, Silence> {
    tokio::select! {
        biased;
        done = work => Ok(done),
        silence = frozen(target) => Err(silence),
    }
}

async fn frozen(target: &Arc<Target>) -> Silence {
    loop {
        tokio::time::sleep(PROBE_EVERY).await;
        // A task of its own, so that a caller who is busy with rows cannot make it late.
        if let Ok(false) = tokio::spawn(answers(target.clone())).await {
            return Silence;
        }
    }
}

async fn answers(target: Arc<Target>) -> bool {
    match target.in_time(target.connect_bare()).await {
        Err(Silence) => false,
        Ok(Ok(_)) => true,
        // These are what connecting gives once the frozen server's queue is full.
        Ok(Err(error)) => !matches!(
            error
                .source()
                .and_then(|cause| cause.downcast_ref())
                .map(io::Error::kind),
            Some(io::ErrorKind::TimedOut | io::ErrorKind::WouldBlock)
        ),
    }
}
