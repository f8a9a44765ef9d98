use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use learning::{LearnError, Meter, Progress};

use crate::{Error, OnProgress, Result, blocking};

/// Carries long work's stage and progress out, and cancellation in. Clones share their state. Use the
/// default where nobody reads the progress.
#[derive(Clone, Default)]
pub struct ProgressTracker(Arc<Mutex<Stage>>);

#[derive(Default)]
struct Stage {
    name: String,
    progress: Arc<Progress>,
}

impl ProgressTracker {
    /// Begins a stage whose steps are counted.
    pub fn counter(&self, stage: impl Into<String>) -> OnProgress {
        let progress = self.begin(stage);
        Arc::new(move |done, total| progress.set(done as f64 / total.max(1) as f64))
    }

    /// Runs a stage of computation at low priority. The meter carries progress and cancellation.
    pub async fn compute<T: Send + 'static, E: Into<Error>>(
        &self,
        stage: impl Into<String>,
        work: impl FnOnce(Meter) -> std::result::Result<T, E> + Send + 'static,
    ) -> Result<T> {
        let progress = self.begin(stage);
        compute(move || work(progress.meter()).map_err(Into::into)).await
    }

    pub fn begin(&self, stage: impl Into<String>) -> Arc<Progress> {
        let progress = Arc::new(Progress::default());
        *self.stage() = Stage {
            name: stage.into(),
            progress: progress.clone(),
        };
        progress
    }

    /// The current stage, and the share of it that is done.
    pub fn status(&self) -> (String, f64) {
        let stage = self.stage();
        (stage.name.clone(), stage.progress.fraction())
    }

    /// Tells the current stage's computation to stop.
    pub fn cancel(&self) {
        self.stage().progress.cancel();
    }

    fn stage(&self) -> MutexGuard<'_, Stage> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// As [`blocking`], but on threads of low priority, which any rayon code inside it uses too. Requests
/// and the database come first, however busy these are.
pub async fn compute<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    static POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
        let builder =
            rayon::ThreadPoolBuilder::new().thread_name(|index| format!("compute-{index}"));
        builder
            .start_handler(|_| lower_priority())
            .build()
            .expect("threads can be started")
    });
    blocking(move || POOL.install(work)).await
}

/// Only on Linux does a thread have a priority of its own; elsewhere this would slow the server too.
fn lower_priority() {
    #[cfg(target_os = "linux")]
    if let Err(error) = rustix::process::nice(19) {
        tracing::warn!("a compute thread keeps its priority: {error}");
    }
}

impl From<LearnError> for Error {
    fn from(error: LearnError) -> Self {
        match error {
            LearnError::Cancelled => Self::conflict(error.to_string()),
            LearnError::Lacking(what) => Self::invalid(what),
        }
    }
}
