//! Figures that are slow to count, kept in the database for a large study's dashboards.
//!
//! Invariant: only a page that can say how old they are gets kept figures. Commands, the API,
//! exports and the report always count afresh. No figure holds a worker's name.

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

/// Below this many places, only a busy machine makes a figure slow.
const LARGE_STUDY: i64 = 20_000;
/// Anything quicker is counted for every page.
const SLOW_SECONDS: f64 = 0.15;
/// A view has a figure counted again only after this many times its cost, so that workers come first.
const REST_FACTOR: f64 = 10.0;
/// How far a figure that nobody views may fall behind the crowd.
pub(crate) const UNVIEWED_SECONDS: f64 = 300.0;

pub(crate) trait Statistic: Serialize + DeserializeOwned + Send + 'static {
    const NAME: &str;
    /// What tells a study's figures of this kind apart.
    type About: Copy + Debug + Send + Sync;

    fn count(
        snapshot: &mut Conn,
        study: &Study,
        about: Self::About,
    ) -> impl Future<Output = Result<Self>> + Send;
}

/// Of the oldest kept figure on a page.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Age {
    pub as_of: DateTime<Utc>,
    /// A lead has changed the study since.
    pub outdated: bool,
}

type Turn = Arc<tokio::sync::Mutex<()>>;

#[derive(Clone, Default)]
pub(crate) struct StatsCache {
    /// Held while a figure is counted, so that many views cause one count.
    turns: Arc<Mutex<HashMap<(StudyId, String), Turn>>>,
    /// Set for one page.
    page: Option<Arc<Mutex<Option<Age>>>>,
}

impl App {
    /// For drawing one page, which must show [`App::figures_age`].
    pub fn for_page(&self) -> Self {
        let mut app = self.clone();
        app.stats_cache.page = Some(Arc::default());
        app
    }

    pub fn afresh(&self) -> Self {
        let mut app = self.clone();
        app.stats_cache.page = None;
        app
    }

    /// `None` while every figure on the page is current.
    pub fn figures_age(&self) -> Option<Age> {
        *locked(self.stats_cache.page.as_ref()?)
    }
}

pub(crate) async fn get<F: Statistic>(app: &App, study: &Study, about: F::About) -> Result<F> {
    if app.stats_cache.page.is_some() {
        if let Some(kept) = kept(app, study, about).await? {
            return Ok(kept);
        }
        if is_large(app, study).await? {
            let _turn = turn::<F>(app, study, about).lock_owned().await;
            return match kept(app, study, about).await? {
                Some(kept) => Ok(kept),
                None => recount(app, study, about).await,
            };
        }
    }
    F::count(&mut app.db.snapshot().await?, study, about).await
}

/// Counts a large study's figure before anyone asks, unless the kept one will do.
pub(crate) async fn prepare<F: Statistic>(app: &App, study: &Study, about: F::About) -> Result<()> {
    let _turn = turn::<F>(app, study, about).lock_owned().await;
    let name = name::<F>(about);
    if !store::stats_cache::is_recent(
        &mut app.db.connect().await?,
        study.id,
        &name,
        UNVIEWED_SECONDS,
    )
    .await?
    {
        recount::<F>(app, study, about).await?;
    }
    Ok(())
}

pub(crate) async fn is_large(app: &App, study: &Study) -> Result<bool> {
    Ok(store::stats_cache::has_places(&mut app.db.connect().await?, study.id, LARGE_STUDY).await?)
}

/// Dates the page, and has the figure counted again in the background when that is due.
async fn kept<F: Statistic>(app: &App, study: &Study, about: F::About) -> Result<Option<F>> {
    let found =
        store::stats_cache::get(&mut app.db.connect().await?, study.id, &name::<F>(about)).await?;
    let Some(kept) = found.filter(|kept| kept.seconds >= SLOW_SECONDS) else {
        return Ok(None);
    };
    let is_due = kept.outdated || kept.age_seconds() > kept.seconds * REST_FACTOR;
    let Some(figure) = blocking(move || Ok(unpack(&kept.packed))).await? else {
        return Ok(None);
    };
    if is_due && let Ok(turn) = turn::<F>(app, study, about).try_lock_owned() {
        let (app, study) = (app.clone(), study.clone());
        tokio::spawn(async move {
            if let Err(error) = recount::<F>(&app, &study, about).await {
                tracing::warn!("{error}");
            }
            drop(turn);
        });
    }
    if let Some(mut age) = app.stats_cache.page.as_deref().map(locked) {
        *age = Some(Age {
            as_of: age.map_or(kept.as_of, |other| other.as_of.min(kept.as_of)),
            outdated: kept.outdated || age.is_some_and(|other| other.outdated),
        });
    }
    Ok(Some(figure))
}

async fn recount<F: Statistic>(app: &App, study: &Study, about: F::About) -> Result<F> {
    let (mut conn, started) = (app.db.snapshot().await?, Instant::now());
    let moment = store::stats_cache::snapshot(&mut conn, study.id).await?;
    let study = store::studies::get(&mut conn, study.id).await?;
    let figure = F::count(&mut conn, &study, about).await?;
    conn.commit().await?;
    let seconds = started.elapsed().as_secs_f64();
    let (packed, figure) = blocking(move || Ok((pack(&figure)?, figure))).await?;
    // A full disk must not take the page away.
    if let Err(error) = store::stats_cache::put(
        &mut conn,
        study.id,
        &name::<F>(about),
        moment,
        seconds,
        &packed,
    )
    .await
    {
        tracing::warn!("a dashboard's figures were not kept: {error:?}");
    }
    Ok(figure)
}

fn pack(figure: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut json = BufWriter::new(zstd::Encoder::new(Vec::new(), 1)?);
    serde_json::to_writer(&mut json, figure)?;
    json.into_inner()?.finish()
}

/// What cannot be read is counted again.
fn unpack<F: Statistic>(packed: &[u8]) -> Option<F> {
    serde_json::from_slice(&zstd::decode_all(packed).ok()?).ok()
}

fn name<F: Statistic>(about: F::About) -> String {
    format!("{} {about:?}", F::NAME)
}

fn turn<F: Statistic>(app: &App, study: &Study, about: F::About) -> Turn {
    locked(&app.stats_cache.turns)
        .entry((study.id, name::<F>(about)))
        .or_default()
        .clone()
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
