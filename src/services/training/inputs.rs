//! Gathers what a run's rankers read about images: features, and imported scores.

use std::collections::HashMap;

use ndarray::Array2;
use rayon::prelude::*;

use super::Setup;
use crate::blobs::Shelf;
use crate::domain::image::Image;
use crate::domain::study::Study;
use crate::domain::text::counted;
use crate::domain::vocabulary::Attribute;
use crate::learning::{Inputs, Route};
use crate::services::jobs::Watch;
use crate::services::{App, Error, Result, vocabulary};
use crate::store;
use crate::vision::{self, FeatureKind};

/// For images of the study.
pub async fn of_images(
    app: &App,
    study: &Study,
    setup: &Setup,
    kinds: &[FeatureKind],
    images: &[Image],
    watch: &Watch,
) -> Result<Inputs> {
    let mut inputs = Inputs {
        images: images.len(),
        ..Inputs::default()
    };
    for &kind in kinds {
        inputs.features.push(if kind == FeatureKind::Imported {
            imported_features(app, images).await?
        } else {
            let (blobs, images) = (app.blobs.clone(), images.to_vec());
            let count = images.len();
            let file = move |row: usize| {
                Ok((
                    images[row].name.clone(),
                    blobs.get(Shelf::Originals, &images[row].original)?,
                ))
            };
            computed_features(kind, count, file, watch).await?
        });
    }
    if takes(setup, Route::Imported) {
        inputs.imported_scores = Some(complete_scores(app, study, setup, images).await?);
    }
    Ok(inputs)
}

/// For image files, given with their names, that are not in the study.
pub async fn of_files(
    _app: &App,
    setup: &Setup,
    kinds: &[FeatureKind],
    files: Vec<(String, Vec<u8>)>,
    watch: &Watch,
) -> Result<Inputs> {
    if kinds.contains(&FeatureKind::Imported) || takes(setup, Route::Imported) {
        return Err(Error::Invalid(
            "This model reads imported numbers, so it cannot score an image from outside the study. \
             Add the image and import its numbers, or train with `--features gist --ranker svm`."
                .into(),
        ));
    }
    let mut inputs = Inputs {
        images: files.len(),
        ..Inputs::default()
    };
    for &kind in kinds {
        let files = files.clone();
        inputs.features.push(
            computed_features(kind, files.len(), move |row| Ok(files[row].clone()), watch).await?,
        );
    }
    Ok(inputs)
}

fn takes(setup: &Setup, route: Route) -> bool {
    setup.routes.iter().any(|choice| choice.ranker == route)
}

/// The kinds of features that every one of these images has already.
pub async fn features_at_hand(app: &App, images: &[Image]) -> Result<Vec<FeatureKind>> {
    Ok(Vec::from_iter(
        imported_features(app, images)
            .await
            .ok()
            .map(|_| FeatureKind::Imported),
    ))
}

async fn computed_features(
    kind: FeatureKind,
    count: usize,
    file: impl Fn(usize) -> Result<(String, Vec<u8>)> + Send + Sync + 'static,
    watch: &Watch,
) -> Result<Array2<f32>> {
    let describe = match kind {
        FeatureKind::Gist => vision::gist_and_colour,
        FeatureKind::Colour => vision::colour::describe,
        _ => {
            return Err(Error::Invalid(format!(
                "{kind} features cannot be computed; use gist."
            )));
        }
    };
    watch
        .compute(format!("Computing {kind} features"), move |meter| {
            let row = |row| {
                let (name, bytes) = file(row)?;
                let picture = vision::picture::decode(&bytes)
                    .map_err(|cause| Error::Invalid(format!("{name}: {cause}")))?;
                meter.each(count).finish()?;
                Ok(describe(&picture))
            };
            matrix((0..count).into_par_iter().map(row).collect::<Result<_>>()?)
        })
        .await
}

async fn imported_features(app: &App, images: &[Image]) -> Result<Array2<f32>> {
    let ids: Vec<_> = images.iter().map(|image| image.id).collect();
    let stored = store::labels::imported_features(&mut app.db.connect().await?, &ids).await?;
    let stored: HashMap<_, _> = stored.into_iter().collect();
    let row = |image: &Image| match stored.get(&image.id) {
        Some(vector) => Ok(vector.iter().map(|&value| value as f32).collect()),
        None => Err(Error::Invalid(format!(
            "The image {:?} has no imported features. Import them.",
            image.name
        ))),
    };
    matrix(images.iter().map(row).collect::<Result<_>>()?)
}

fn matrix(rows: Vec<Vec<f32>>) -> Result<Array2<f32>> {
    Array2::from_shape_vec(
        (rows.len(), rows.first().map_or(0, Vec::len)),
        rows.concat(),
    )
    .map_err(|_| Error::Invalid("The images' features differ in length. Import them again.".into()))
}

/// A row for each image and a column for each attribute, with NaN where nothing was imported.
pub async fn imported_scores(
    app: &App,
    attributes: &[Attribute],
    images: &[Image],
) -> Result<Array2<f32>> {
    let ids: Vec<_> = images.iter().map(|image| image.id).collect();
    let stored = store::labels::imported_scores(&mut app.db.connect().await?, &ids).await?;
    let stored: HashMap<_, _> = stored
        .into_iter()
        .map(|(image, attribute, score)| ((image, attribute), score))
        .collect();
    Ok(Array2::from_shape_fn(
        (images.len(), attributes.len()),
        |(row, m)| {
            stored
                .get(&(ids[row], attributes[m].id))
                .map_or(f32::NAN, |&score| score as f32)
        },
    ))
}

/// As [`imported_scores`], but every attribute on the imported route must have them all.
async fn complete_scores(
    app: &App,
    study: &Study,
    setup: &Setup,
    images: &[Image],
) -> Result<Array2<f32>> {
    let vocabulary = vocabulary::get(app, study).await?;
    let attributes = setup
        .routes
        .iter()
        .map(|choice| vocabulary.find(&choice.attribute).cloned());
    let scores = imported_scores(
        app,
        &attributes.collect::<std::result::Result<Vec<_>, _>>()?,
        images,
    )
    .await?;
    for (choice, column) in setup.routes.iter().zip(scores.columns()) {
        let mut lacking = images
            .iter()
            .zip(column)
            .filter(|(_, score)| !score.is_finite());
        if let Some((first, _)) = lacking.next().filter(|_| choice.ranker == Route::Imported) {
            return Err(Error::Invalid(format!(
                "No score for {:?} was imported for {}, such as {:?}. Add them with \
                 `prominent import NAME scores FILE`, or train with another ranker.",
                choice.attribute,
                counted(1 + lacking.count(), "image"),
                first.name
            )));
        }
    }
    Ok(scores)
}
