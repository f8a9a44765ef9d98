//! The attributes' words as directions in SigLIP's space, for the `names` ranker.

use std::sync::Arc;

use domain::settings::Settings;
use domain::study::Study;
use learning::rankers::names;
use learning::rankers::names::NOUNS;
use ndarray::Array2;

use super::{OnStage, series, stacked};
use crate::{App, Result, compute};

pub struct Directions {
    /// One row an attribute.
    pub rows: Array2<f32>,
    /// What the images were taken to show, where the study does not say.
    pub guessed_noun: Option<&'static str>,
}

/// `embeddings` are the `siglip` features of the study's images. They serve only to guess the noun.
pub async fn directions(
    app: &App,
    study: &Study,
    attributes: &[String],
    embeddings: &Array2<f32>,
    on_stage: OnStage<'_>,
) -> Result<Directions> {
    let mut guessed_noun = None;
    if study.settings.noun == Settings::default().noun {
        let captions = embed(app, &NOUNS.map(names::caption), on_stage).await?;
        guessed_noun = Some(names::likeliest_noun(embeddings, &captions));
    }
    let noun = guessed_noun.unwrap_or(&study.settings.noun);
    let sentences = embed(app, &names::sentences(attributes, noun), on_stage).await?;
    Ok(Directions {
        rows: names::directions(&sentences),
        guessed_noun,
    })
}

async fn embed(app: &App, sentences: &[String], on_stage: OnStage<'_>) -> Result<Array2<f32>> {
    let series = series("siglip-text");
    let contents: Vec<_> = sentences
        .iter()
        .map(|sentence| blobs::hash(sentence.as_bytes()))
        .collect();
    let mut known = store::features::get(&mut app.db.connect().await?, &series, &contents).await?;
    let missing: Vec<usize> = (0..contents.len())
        .filter(|&i| !known.contains_key(&contents[i]))
        .collect();
    if !missing.is_empty() {
        let tower = Arc::new(app.networks.text(on_stage).await?);
        let progress = on_stage("Reading words");
        for (done, &i) in missing.iter().enumerate() {
            let (tower, sentence) = (tower.clone(), sentences[i].clone());
            let vector = [compute(move || Ok(tower.embed(&sentence))).await?];
            store::features::put(
                &mut app.db.connect().await?,
                &series,
                &contents[i..=i],
                &vector,
            )
            .await?;
            known.extend(vector.map(|vector| (contents[i].clone(), vector)));
            progress(done + 1, missing.len());
        }
    }
    stacked(contents.iter().map(|content| known.get(content)))
}
