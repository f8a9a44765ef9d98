//! Figures that are slow to compute, kept for the dashboards.
//!
//! Invariant: only a page that can say how old they are gets kept figures, and never figures from
//! before a lead's last change. Commands, the API, exports and the report always compute afresh.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};

use super::{App, Result};
use crate::domain::ids::StudyId;
use crate::domain::study::Study;
use crate::store;

/// Anything quicker is computed for every page.
const WORTH_KEEPING: Duration = Duration::from_millis(100);
/// A figure is computed again only after this many times its cost, so that workers come first.
const REST_FACTOR: u32 = 10;
const MOST_KEPT: usize = 128;
/// Below this many places, only a busy machine makes a figure slow.
const LARGE_STUDY: i64 = 20_000;

type Key = (StudyId, String);

#[derive(Clone, Default)]
pub(super) struct Recent {
    kept: Arc<Mutex<HashMap<Key, Kept>>>,
    /// Set for one page: when the oldest kept figure on it was computed.
    page: Option<Arc<Mutex<Option<DateTime<Utc>>>>>,
}

struct Kept {
    value: Box<dyn Any + Send>,
    last_change: i64,
    as_of: DateTime<Utc>,
    due: Instant,
}

impl App {
    /// For drawing one page, which must show [`App::figures_as_of`].
    pub fn for_page(&self) -> Self {
        let mut app = self.clone();
        app.recent.page = Some(Arc::default());
        app
    }

    pub fn afresh(&self) -> Self {
        let mut app = self.clone();
        app.recent.page = None;
        app
    }

    /// `None` while every figure on the page is current.
    pub fn figures_as_of(&self) -> Option<DateTime<Utc>> {
        *locked(self.recent.page.as_ref()?)
    }
}

/// `name` tells a study's figures apart. A kept value is renewed in the background when it is due.
pub(super) async fn figure<T, F>(
    app: &App,
    study: &Study,
    name: String,
    compute: impl FnOnce(App, Study) -> F,
) -> Result<T>
where
    T: Clone + Send + 'static,
    F: Future<Output = Result<T>> + Send + 'static,
{
    let work = Box::pin(compute(app.afresh(), study.clone()));
    let Some(page) = &app.recent.page else {
        return work.await;
    };
    let (last_change, is_large) =
        store::audit::last_change_and_size(&mut app.db.connect().await?, study.id, LARGE_STUDY)
            .await?;
    if !is_large {
        return work.await;
    }
    let (recent, key) = (app.recent.clone(), (study.id, name));
    let found = recent.find::<T>(&key, last_change);
    let renewal = recent.renew(key, last_change, work);
    let Some((value, as_of, is_due)) = found else {
        return renewal.await;
    };
    if is_due {
        tokio::spawn(renewal);
    }
    let mut oldest = locked(page);
    *oldest = Some(oldest.map_or(as_of, |other| other.min(as_of)));
    Ok(value)
}

impl Recent {
    /// Tells only one caller a minute that the value is due.
    fn find<T: Clone + 'static>(
        &self,
        key: &Key,
        last_change: i64,
    ) -> Option<(T, DateTime<Utc>, bool)> {
        let mut all = locked(&self.kept);
        let kept = all
            .get_mut(key)
            .filter(|kept| kept.last_change == last_change)?;
        let is_due = kept.due <= Instant::now();
        if is_due {
            kept.due = Instant::now() + Duration::from_secs(60);
        }
        Some((kept.value.downcast_ref::<T>()?.clone(), kept.as_of, is_due))
    }

    async fn renew<T: Clone + Send + 'static>(
        self,
        key: Key,
        last_change: i64,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let (as_of, started) = (Utc::now(), Instant::now());
        let value = work.await?;
        let mut all = locked(&self.kept);
        all.remove(&key);
        if started.elapsed() >= WORTH_KEEPING {
            if all.len() >= MOST_KEPT {
                let oldest = all.values().map(|kept| kept.as_of).min();
                all.retain(|_, kept| Some(kept.as_of) != oldest);
            }
            let due = Instant::now() + started.elapsed() * REST_FACTOR;
            all.insert(
                key,
                Kept {
                    value: Box::new(value.clone()),
                    last_change,
                    as_of,
                    due,
                },
            );
        }
        Ok(value)
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
