use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::LearnError;

/// Fractions are counted in whole units, so that threads can add to them without a lock.
const UNITS: f64 = 1e12;

/// How far a computation has come, and whether it should stop. Another thread watches it.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicU64,
    cancelled: AtomicBool,
}

impl Progress {
    /// A meter for the whole computation.
    pub fn meter(&self) -> Meter<'_> {
        Meter {
            progress: self,
            share: 1.0,
        }
    }

    pub fn fraction(&self) -> f64 {
        (self.done.load(Relaxed) as f64 / UNITS).min(1.0)
    }

    /// For work that counts its own steps instead of taking a meter.
    pub fn set(&self, fraction: f64) {
        self.done.store((fraction * UNITS) as u64, Relaxed);
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }
}

/// One step's share of a [`Progress`]. A step either finishes its meter or hands out parts of it.
#[derive(Debug, Clone, Copy)]
pub struct Meter<'a> {
    progress: &'a Progress,
    share: f64,
}

impl Meter<'_> {
    pub fn part(self, fraction: f64) -> Self {
        Self {
            share: self.share * fraction,
            ..self
        }
    }

    /// One of `count` equal parts.
    pub fn each(self, count: usize) -> Self {
        self.part(1.0 / count.max(1) as f64)
    }

    /// Counts this share as done, and fails if the computation was cancelled.
    pub fn finish(self) -> Result<(), LearnError> {
        self.progress
            .done
            .fetch_add((self.share * UNITS) as u64, Relaxed);
        self.check()
    }

    /// Fails if the computation was cancelled.
    pub fn check(self) -> Result<(), LearnError> {
        if self.progress.is_cancelled() {
            Err(LearnError::Cancelled)
        } else {
            Ok(())
        }
    }
}
