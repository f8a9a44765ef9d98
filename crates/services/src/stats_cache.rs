//! A cache, in the database, of the slow statistics on a large study's dashboards.
//!
//! Invariant: only a page that shows their age gets cached statistics. Commands, the API, exports and
//! the report always compute them. No cached value holds a worker's name.

use std::collections::HashMap;
use std::fmt::Debug;
use std::io::{self, BufWriter};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use chrono::{DateTime, Utc};
use domain::ids::StudyId;
use domain::study::Study;
use serde::Serialize;
use serde::de::DeserializeOwned;
use store::Conn;

use crate::{App, Result, blocking};

/// Below this many places, a statistic is slow only on a busy machine.
const LARGE_STUDY: i64 = 20_000;
/// Anything quicker is computed for every page.
const SLOW_SECONDS: f64 = 0.15;
/// A view refreshes a statistic only once its age is this many times its cost, so that workers come first.
const REST_FACTOR: f64 = 10.0;
/// How stale a statistic that nobody views may become.
pub(crate) const UNVIEWED_SECONDS: f64 = 300.0;

pub(crate) trait Statistic: Serialize + DeserializeOwned + Send + 'static {
    const NAME: &str;
    /// Tells a study's statistics of this kind apart.
    type Key: Copy + Debug + Send + Sync;

    fn compute(
        snapshot: &mut Conn,
        study: &Study,
        key: Self::Key,
    ) -> impl Future<Output = Result<Self>> + Send;
}

/// The age of the oldest cached statistic on a page.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CacheAge {
    pub as_of: DateTime<Utc>,
    /// A lead has changed the study since.
    pub outdated: bool,
}

type ComputeLock = Arc<tokio::sync::Mutex<()>>;

#[derive(Clone, Default)]
pub(crate) struct StatsCache {
    /// Held while a statistic is computed, so that concurrent views compute it once.
    locks: Arc<Mutex<HashMap<(StudyId, String), ComputeLock>>>,
    /// Set for one page.
    page: Option<Arc<Mutex<Option<CacheAge>>>>,
}

impl App {
    /// An app that may use the cache, for rendering one page. The page must show [`App::cache_age`].
    pub fn for_page(&self) -> Self {
        let mut app = self.clone();
        app.stats_cache.page = Some(Arc::default());
        app
    }

    pub fn uncached(&self) -> Self {
        let mut app = self.clone();
        app.stats_cache.page = None;
        app
    }

    /// `None` while every statistic on the page is current.
    pub fn cache_age(&self) -> Option<CacheAge> {
        *locked(self.stats_cache.page.as_ref()?)
    }
}

pub(crate) async fn get<S: Statistic>(app: &App, study: &Study, key: S::Key) -> Result<S> {
    if app.stats_cache.page.is_some() {
        if let Some(cached) = cached(app, study, key).await? {
            return Ok(cached);
        }
        if is_large(app, study).await? {
            let _guard = lock_for::<S>(app, study, key).lock_owned().await;
            return match cached(app, study, key).await? {
                Some(cached) => Ok(cached),
                None => recompute(app, study, key).await,
            };
        }
    }
    S::compute(&mut app.db.snapshot().await?, study, key).await
}

/// Computes a large study's statistic ahead of any view, unless the cached one is recent.
pub(crate) async fn warm<S: Statistic>(app: &App, study: &Study, key: S::Key) -> Result<()> {
    let _guard = lock_for::<S>(app, study, key).lock_owned().await;
    let name = name::<S>(key);
    if !store::stats_cache::is_recent(
        &mut app.db.connect().await?,
        study.id,
        &name,
        UNVIEWED_SECONDS,
    )
    .await?
    {
        recompute::<S>(app, study, key).await?;
    }
    Ok(())
}

pub(crate) async fn is_large(app: &App, study: &Study) -> Result<bool> {
    Ok(store::stats_cache::has_places(&mut app.db.connect().await?, study.id, LARGE_STUDY).await?)
}

/// The cached value. Notes its age for the page, and starts a background refresh if one is due.
async fn cached<S: Statistic>(app: &App, study: &Study, key: S::Key) -> Result<Option<S>> {
    let found =
        store::stats_cache::get(&mut app.db.connect().await?, study.id, &name::<S>(key)).await?;
    let Some(cached) = found.filter(|cached| cached.seconds >= SLOW_SECONDS) else {
        return Ok(None);
    };
    let is_due = cached.outdated || cached.age_seconds() > cached.seconds * REST_FACTOR;
    let Some(value) = blocking(move || Ok(unpack(&cached.packed))).await? else {
        return Ok(None);
    };
    if is_due && let Ok(guard) = lock_for::<S>(app, study, key).try_lock_owned() {
        let (app, study) = (app.clone(), study.clone());
        tokio::spawn(async move {
            if let Err(error) = recompute::<S>(&app, &study, key).await {
                tracing::warn!("{error}");
            }
            drop(guard);
        });
    }
    if let Some(mut age) = app.stats_cache.page.as_deref().map(locked) {
        *age = Some(CacheAge {
            as_of: age.map_or(cached.as_of, |other| other.as_of.min(cached.as_of)),
            outdated: cached.outdated || age.is_some_and(|other| other.outdated),
        });
    }
    Ok(Some(value))
}

async fn recompute<S: Statistic>(app: &App, study: &Study, key: S::Key) -> Result<S> {
    let (mut conn, started) = (app.db.snapshot().await?, Instant::now());
    let moment = store::stats_cache::snapshot(&mut conn, study.id).await?;
    let study = store::studies::get(&mut conn, study.id).await?;
    let value = S::compute(&mut conn, &study, key).await?;
    conn.commit().await?;
    let seconds = started.elapsed().as_secs_f64();
    let (packed, value) = blocking(move || Ok((pack(&value)?, value))).await?;
    // The page must still load when the disk is full.
    if let Err(error) = store::stats_cache::put(
        &mut conn,
        study.id,
        &name::<S>(key),
        moment,
        seconds,
        &packed,
    )
    .await
    {
        tracing::warn!("a dashboard's figures were not kept: {error:?}");
    }
    Ok(value)
}

fn pack(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut json = BufWriter::new(zstd::Encoder::new(Vec::new(), 1)?);
    serde_json::to_writer(&mut json, value)?;
    json.into_inner()?.finish()
}

/// An unreadable entry is a cache miss.
fn unpack<S: Statistic>(packed: &[u8]) -> Option<S> {
    serde_json::from_slice(&zstd::decode_all(packed).ok()?).ok()
}

fn name<S: Statistic>(key: S::Key) -> String {
    format!("{} {key:?}", S::NAME)
}

fn lock_for<S: Statistic>(app: &App, study: &Study, key: S::Key) -> ComputeLock {
    locked(&app.stats_cache.locks)
        .entry((study.id, name::<S>(key)))
        .or_default()
        .clone()
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
