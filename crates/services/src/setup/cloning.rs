//! Starting a study from another's set-up.

use domain::account::Lead;
use domain::study::Study;
use serde_json::json;

use super::studies::{self, NewStudy};
use crate::{Actor, App, Result, audit};

/// Copies the images with their folds, the vocabulary, the settings, gold and practice, and if
/// asked the tasks. Workers, answers, links, models and members stay behind.
pub async fn clone(
    app: &App,
    owner: &Lead,
    original: &Study,
    name: &str,
    with_tasks: bool,
) -> Result<Study> {
    let new = NewStudy {
        name: name.to_owned(),
        folds: original.folds,
        settings: original.settings.clone(),
        attributes: Vec::new(),
    };
    let (mut tx, study) = studies::begin_creating_for(app, owner, &new).await?;
    store::studies::lock(&mut tx, original.id).await?;
    store::cloning::copy(&mut tx, original.id, study.id, with_tasks).await?;
    let options = store::attributes::vocabulary(&mut tx, study.id)
        .await?
        .active_names();
    store::tasks::apply_stop_rule(&mut tx, study.id, &study.settings, None).await?;
    store::tasks::reword_unseen(&mut tx, study.id, &options).await?;
    let actor = Actor::from(owner);
    for changed in [original, &study] {
        audit::record(
            &mut tx,
            &actor,
            changed.id,
            "study.clone",
            json!({ "from": original.name, "to": study.name, "tasks": with_tasks }),
        )
        .await?;
    }
    tx.commit().await?;
    Ok(study)
}
