use serde::{Deserialize, Serialize};

use super::{Options, Prepared, prepare};
use crate::domain::study::Study;
use crate::learning::Model;
use crate::services::jobs::{Job, Watch};
use crate::services::models::{self, Card};
use crate::services::{App, Result};

/// Trains a model on all of a study's labels.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Train(pub Options);

impl Job for Train {
    const KIND: &'static str = "train";
    type Output = Card;

    async fn run(self, app: &App, study: &Study, watch: &Watch) -> Result<Card> {
        let Prepared {
            images,
            labels,
            inputs,
            recipe,
            setup,
            ..
        } = prepare(app, study, &self.0, watch).await?;
        let model = watch
            .compute("Training", move |meter| {
                Model::fit(&labels, &inputs, &recipe, meter)
            })
            .await?;
        models::save(
            app,
            model,
            setup,
            images.into_iter().map(|image| image.name).collect(),
        )
        .await
    }
}
