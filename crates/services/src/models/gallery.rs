//! All of a study's images, scored by one model.
//!
//! Scoring them reads every feature, and may have to compute those first, so a process caches its
//! last few galleries. Any other process would compute the same.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use domain::ids::RunId;
use domain::image::Image;
use formats::Names;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use learning::rankers::Scores;

use super::{LoadedModel, Photo};
use crate::jobs::ProgressTracker;
use crate::{Error, Result};

const CACHED_GALLERIES: usize = 4;
/// Images whose features are in memory at once.
const BATCH: usize = 256;

/// A model's number, and the version of its study's images.
type Key = (RunId, String);

static RECENT: Mutex<VecDeque<(Key, Scoring)>> = Mutex::new(VecDeque::new());

pub struct Gallery {
    pub images: Vec<Image>,
    pub scores: Scores,
    /// Images that the model cannot score.
    pub left_out: usize,
    names: Names<usize>,
}

/// A gallery that is being scored, or is done. The work goes on whether or not anyone waits for it.
#[derive(Clone)]
pub struct Scoring {
    pub tracker: ProgressTracker,
    pub gallery: Shared<BoxFuture<'static, Result<Arc<Gallery>>>>,
}

impl Gallery {
    pub async fn start(loaded: &Arc<LoadedModel>) -> Result<Scoring> {
        let version =
            store::images::version(&mut loaded.app.db.connect().await?, loaded.study.id).await?;
        let key = (loaded.model.run, version);
        let mut recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
        let known = recent
            .iter()
            .position(|(other, _)| *other == key)
            .and_then(|at| recent.remove(at));
        let scoring = known.map_or_else(|| Self::spawn(loaded.clone()), |(_, scoring)| scoring);
        // A failure is reported once, and then tried again.
        if !matches!(scoring.gallery.clone().now_or_never(), Some(Err(_))) {
            recent.push_front((key, scoring.clone()));
            recent.truncate(CACHED_GALLERIES);
        }
        Ok(scoring)
    }

    fn spawn(loaded: Arc<LoadedModel>) -> Scoring {
        let tracker = ProgressTracker::default();
        let on_progress = tracker.counter("Scoring the images");
        let task = tokio::spawn(async move {
            let (images, left_out) = loaded.scorable_images().await?;
            let mut values = Vec::new();
            for batch in images.chunks(BATCH) {
                let scores = loaded
                    .model
                    .score_images(&loaded.app, batch, &ProgressTracker::default())
                    .await?;
                values.extend(scores.to_array());
                on_progress(values.len(), images.len() * loaded.attributes.len());
            }
            let scores = Scores::new(loaded.attributes.len(), values);
            let names = Names::new(
                "an image that can be searched",
                images.iter().map(|image| &image.name).zip(0..),
            );
            Ok(Arc::new(Self {
                images,
                scores,
                left_out,
                names,
            }))
        });
        let gallery =
            task.map(|ended| ended.unwrap_or_else(|panic| Err(Error::internal(panic.to_string()))));
        Scoring {
            tracker,
            gallery: gallery.boxed().shared(),
        }
    }

    pub(super) fn photo(&self, position: usize) -> Photo {
        Photo::of(&self.images[position], self.scores.of(position))
    }

    pub(super) fn find(&self, loaded: &LoadedModel, reference: &str) -> Result<Photo> {
        match loaded.uploaded(reference)? {
            Some(uploaded) => Ok(uploaded),
            None => Ok(self.photo(self.names.find(reference).map_err(Error::not_found)?)),
        }
    }
}
