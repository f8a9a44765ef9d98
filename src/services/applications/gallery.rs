//! All of a study's images under one model.
//!
//! Scoring them reads every feature, and may have to compute those first, so a process remembers
//! its last few galleries. That is only a cache: another process works out the same.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};

use super::{Lens, Photo};
use crate::domain::ids::RunId;
use crate::domain::image::Image;
use crate::formats::Names;
use crate::learning::rankers::Scores;
use crate::services::jobs::Watch;
use crate::services::{Error, Result};
use crate::store;

const REMEMBERED: usize = 4;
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

/// A gallery that is on its way, or done. The work goes on whether or not anyone waits for it.
#[derive(Clone)]
pub struct Scoring {
    pub watch: Watch,
    pub gallery: Shared<BoxFuture<'static, Result<Arc<Gallery>>>>,
}

impl Gallery {
    pub async fn start(lens: &Arc<Lens>) -> Result<Scoring> {
        let version =
            store::applications::images_version(&mut lens.app.db.connect().await?, lens.study.id)
                .await?;
        let key = (lens.model.run, version);
        let mut recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
        let known = recent
            .iter()
            .position(|(other, _)| *other == key)
            .and_then(|at| recent.remove(at));
        let scoring = known.map_or_else(|| Self::spawn(lens.clone()), |(_, scoring)| scoring);
        // A failure is reported once, and then tried again.
        if !matches!(scoring.gallery.clone().now_or_never(), Some(Err(_))) {
            recent.push_front((key, scoring.clone()));
            recent.truncate(REMEMBERED);
        }
        Ok(scoring)
    }

    fn spawn(lens: Arc<Lens>) -> Scoring {
        let watch = Watch::default();
        let on_progress = watch.counter("Scoring the images");
        let task = tokio::spawn(async move {
            let (images, left_out) = lens.scorable_images().await?;
            let mut values = Vec::new();
            for batch in images.chunks(BATCH) {
                let scores = lens
                    .model
                    .score_images(&lens.app, batch, &Watch::default())
                    .await?;
                values.extend(scores.to_array());
                on_progress(values.len(), images.len() * lens.attributes.len());
            }
            let scores = Scores::new(lens.attributes.len(), values);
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
            task.map(|ended| ended.unwrap_or_else(|panic| Err(Error::Internal(panic.to_string()))));
        Scoring {
            watch,
            gallery: gallery.boxed().shared(),
        }
    }

    pub(super) fn photo(&self, position: usize) -> Photo {
        Photo::of(&self.images[position], self.scores.of(position))
    }

    pub(super) fn find(&self, lens: &Lens, reference: &str) -> Result<Photo> {
        match lens.uploaded(reference)? {
            Some(uploaded) => Ok(uploaded),
            None => Ok(self.photo(self.names.find(reference).map_err(Error::NotFound)?)),
        }
    }
}
