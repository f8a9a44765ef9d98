//! The words that workers typed, as candidates for a vocabulary.

use domain::question::Question;
use domain::study::Study;
use serde::Serialize;
use stats::words;
use stats::words::Candidate;

use crate::{App, Result, blocking};

#[derive(Clone, Debug, Serialize)]
pub struct Word {
    #[serde(flatten)]
    pub candidate: Candidate,
    /// Of all the counted answers.
    pub share: f64,
    /// An attribute in use already says this.
    pub in_vocabulary: bool,
}

/// The most mentioned first.
pub async fn words(app: &App, study: &Study) -> Result<Vec<Word>> {
    let mut conn = app.db.connect().await?;
    let answers = store::answers::counted(&mut conn, study.id, Question::Discovery).await?;
    let vocabulary = store::attributes::vocabulary(&mut conn, study.id).await?;
    drop(conn);
    let noun = study.settings.noun.clone();
    blocking(move || {
        let known = Vec::from_iter(
            vocabulary
                .active()
                .map(|attribute| words::gist_of(&attribute.name)),
        );
        let typed = Vec::from_iter(
            answers
                .iter()
                .map(|answer| (answer.worker_id, answer.value.as_str())),
        );
        let word = |candidate: Candidate| Word {
            share: candidate.mentions as f64 / typed.len() as f64,
            in_vocabulary: candidate
                .variants
                .iter()
                .any(|form| known.contains(&words::gist_of(form))),
            candidate,
        };
        Ok(words::candidates(&typed, &noun)
            .into_iter()
            .map(word)
            .collect())
    })
    .await
}
