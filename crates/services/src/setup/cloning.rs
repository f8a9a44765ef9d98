//! Starting a study from another's set-up.

use domain::account::{Lead, Role};
use domain::study::Study;
use serde_json::json;

use super::studies::{self, NewStudy};
use crate::{Actor, App, Result, audit};

/// Copies the images with their folds, the vocabulary, the settings, gold and practice, and if
/// asked the tasks. Workers, answers, links, models and members stay behind. With no `owner`, it is the administrators'.
pub async fn clone(
    app: &App,
    actor: &Actor,
    owner: Option<&Lead>,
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
    let (mut tx, study) = studies::begin_creating(app, actor, &new, &[]).await?;
    if let Some(owner) = owner {
        store::accounts::members::set(&mut tx, study.id, owner.id, Role::Owner).await?;
    }

    store::studies::lock(&mut tx, original.id).await?;
    store::cloning::copy(&mut tx, original.id, study.id, with_tasks).await?;
    let options = store::attributes::vocabulary(&mut tx, study.id)
        .await?
        .options(&study.settings.extra_options);
    store::tasks::apply_stop_rule(&mut tx, study.id, &study.settings, None).await?;
    store::tasks::reword_unseen(&mut tx, study.id, &options).await?;

    for changed in [original, &study] {
        audit::record(
            &mut tx,
            actor,
            changed.id,
            "study.clone",
            json!({ "from": original.name, "to": study.name, "tasks": with_tasks }),
        )
        .await?;
    }
    tx.commit().await?;
    Ok(study)
}
