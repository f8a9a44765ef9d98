//! Example images and predictions, for judging a model by eye.

use domain::ids::RunId;
use domain::question::Question;
use domain::study::Study;
use domain::task::Subject;
use serde::Serialize;
use utoipa::ToSchema;

use super::training::{self, Evaluated};
use super::{spread, stored};
use crate::jobs::ProgressTracker;
use crate::results::browsing::{ListedImage, TaskResult};
use crate::results::task_results;
use crate::setup::images;
use crate::{App, Result};

const IMAGES_ALONG: usize = 8;
/// Enough to span each attribute, and few enough to score while a page loads.
const MOST_SCORED: usize = 400;
const CASES_OF_A_KIND: usize = 6;

/// Images at even steps from the least of an attribute to the most.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Spectrum {
    pub attribute: String,
    pub images: Vec<ListedImage>,
}

/// It uses the model's training images, whose features are stored already.
pub async fn spectra(app: &App, study: &Study, model: RunId) -> Result<Vec<Spectrum>> {
    let model = stored::load(app, study, Some(model)).await?;
    let mut pool = images::list(app, study).await?;
    pool.retain(|image| !image.withdrawn && model.trained_on.binary_search(&image.name).is_ok());
    let pool = Vec::from_iter(spread(&pool, MOST_SCORED).cloned());
    if pool.is_empty() {
        return Ok(Vec::new());
    }
    let scores = model
        .score_images(app, &pool, &ProgressTracker::default())
        .await?;
    let spectrum = |(index, attribute): (usize, String)| {
        let mut order = Vec::from_iter(0..pool.len());
        order.sort_by(|&a, &b| scores.of(a)[index].total_cmp(&scores.of(b)[index]));
        Spectrum {
            attribute,
            images: spread(&order, IMAGES_ALONG)
                .map(|&at| pool[at].clone().into())
                .collect(),
        }
    };
    Ok(model
        .card
        .setup
        .attribute_names()
        .into_iter()
        .enumerate()
        .map(spectrum)
        .collect())
}

/// Held-out pairs on which the model named the judges' winner, and pairs on which it did not.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct Cases {
    pub successes: Vec<Case>,
    pub failures: Vec<Case>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Case {
    pub predicted: String,
    pub task: TaskResult,
}

/// Taken at even steps through the tested pairs, so that they are typical and not the best or worst.
pub async fn cases(app: &App, study: &Study, evaluated: &Evaluated) -> Result<Cases> {
    let tested = training::tested_pairs(app, evaluated).await?;
    let mut conn = app.db.snapshot().await?;
    let mut cases = Cases::default();
    for (credit, found) in [(1.0, &mut cases.successes), (0.0, &mut cases.failures)] {
        let alike = Vec::from_iter(tested.iter().filter(|pair| pair.credit == credit));
        for pair in Vec::from_iter(spread(&alike, CASES_OF_A_KIND)) {
            let left = store::images::by_name(&mut conn, study.id, &pair.images[0]).await?;
            let right = store::images::by_name(&mut conn, study.id, &pair.images[1]).await?;
            // An image may have been deleted since.
            let Some((left, right)) = left.zip(right) else {
                continue;
            };
            let task = store::tasks::find(
                &mut conn,
                study.id,
                Question::Prominence,
                &Subject::pair(left.id, right.id),
            )
            .await?;
            let results =
                task_results::load(&mut conn, study, task.map(|task| task.id).as_slice()).await?;
            found.extend(results.into_iter().map(|task| Case {
                predicted: pair.predicted.clone(),
                task,
            }));
        }
    }
    Ok(cases)
}
