//! Changing a study's attributes without changing what earlier answers meant.
//!
//! A task keeps the options that it was first shown with. Once
//! there are answers, a change that could still affect their reading must be confirmed.

use domain::hint::Hint;
use domain::question::Question;
use domain::study::Study;
use domain::text;
use domain::text::counted;
use domain::vocabulary::{Attribute, MAX_ATTRIBUTES, NewAttribute, Vocabulary};
use serde::Deserialize;
use serde_json::json;
use store::Conn;
use utoipa::ToSchema;

use super::{extra_options, images};
use crate::{Actor, App, Error, InField, Result, audit};

const MAX_EXAMPLES: usize = 6;

/// Fields left out stay as they are.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Rewording {
    pub label: Option<String>,
    pub help: Option<String>,
    /// Names of the study's images.
    pub examples: Option<Vec<String>>,
    /// The lead's word that the attribute still means what it meant to earlier judges.
    pub same_meaning: bool,
}

pub async fn get(app: &App, study: &Study) -> Result<Vocabulary> {
    Ok(store::attributes::vocabulary(&mut app.db.connect().await?, study.id).await?)
}

/// `new_version` confirms that votes will exist under two vocabularies.
pub async fn add(
    app: &App,
    actor: &Actor,
    study: &Study,
    new: &[NewAttribute],
    new_version: bool,
) -> Result<Vocabulary> {
    let mut tx = app.db.begin().await?;
    let study = &store::studies::lock(&mut tx, study.id).await?;
    insert(&mut tx, study, new).await.in_field("list")?;
    let vocabulary = offer_from_now_on(&mut tx, study, new_version).await?;
    let names: Vec<&str> = new
        .iter()
        .map(|attribute| attribute.name.as_str())
        .collect();
    audit::record(
        &mut tx,
        actor,
        study.id,
        "attribute.add",
        json!({ "names": names }),
    )
    .await?;
    tx.commit().await?;
    Ok(vocabulary)
}

pub(crate) async fn insert(tx: &mut Conn, study: &Study, new: &[NewAttribute]) -> Result<()> {
    let existing = store::attributes::vocabulary(tx, study.id).await?;
    if existing.0.len() + new.len() > MAX_ATTRIBUTES {
        return Err(Error::invalid(format!(
            "A study can have {MAX_ATTRIBUTES} attributes. Give fewer."
        )));
    }
    let mut taken: Vec<String> = existing
        .0
        .iter()
        .flat_map(|a| [&a.name, &a.label])
        .map(|n| text::folded(n))
        .collect();
    let extras = extra_options::in_use(tx, study, &existing).await?;
    let mut checked = Vec::new();
    for attribute in new {
        let attribute = NewAttribute::parse(&attribute.name, &attribute.help)?;
        if taken.contains(&text::folded(&attribute.name)) {
            return Err(Error::conflict(format!(
                "The study has the attribute {:?} already. Choose another name, or restore it if it is retired.",
                attribute.name
            )));
        }
        extra_options::check_attribute_name(&extras, &attribute.name)?;
        taken.push(text::folded(&attribute.name));
        checked.push(attribute);
    }
    store::attributes::insert(tx, study.id, &checked).await?;
    Ok(())
}

pub async fn set_retired(
    app: &App,
    actor: &Actor,
    study: &Study,
    name: &str,
    retired: bool,
    new_version: bool,
) -> Result<Vocabulary> {
    let mut tx = app.db.begin().await?;
    let study = &store::studies::lock(&mut tx, study.id).await?;
    let before = store::attributes::vocabulary(&mut tx, study.id).await?;
    let attribute = before.find(name)?;
    if attribute.retired == retired {
        return Ok(before);
    }
    store::attributes::update(
        &mut tx,
        &Attribute {
            retired,
            ..attribute.clone()
        },
    )
    .await?;
    let vocabulary = offer_from_now_on(&mut tx, study, new_version).await?;
    store::tasks::refresh(&mut tx, study.id).await?;
    let action = if retired {
        "attribute.retire"
    } else {
        "attribute.restore"
    };
    audit::record(
        &mut tx,
        actor,
        study.id,
        action,
        json!({ "name": attribute.name }),
    )
    .await?;
    tx.commit().await?;
    Ok(vocabulary)
}

/// Takes the collection lock.
async fn offer_from_now_on(tx: &mut Conn, study: &Study, new_version: bool) -> Result<Vocabulary> {
    store::collection::lock(tx, study.id).await?;
    let vocabulary = store::attributes::vocabulary(tx, study.id).await?;
    let options = vocabulary.options(&study.settings.extra_options);
    let reworded = store::tasks::reword_unseen(tx, study.id, &options).await?;
    if reworded > 0 && vocabulary.active().count() < 2 {
        return Err(Error::conflict(
            "The study's pairs need two or more attributes to choose from. Add another first.",
        ));
    }
    let votes = store::answers::count_given(tx, study.id, &Question::offering_vocabulary()).await?;
    if votes > 0 && !new_version {
        return Err(Error::conflict(format!(
            "The study has {}, each a choice among the present attributes. Pairs that were shown keep those \
             options and the others would get the new ones, so their votes would not compare directly. \
             Confirm that this is a new version of the vocabulary, or start another study.",
            counted(votes, "vote")
        )).with_hint(Hint::ConfirmNewVersion).in_field("new_version"));
    }
    Ok(vocabulary)
}

pub async fn reword(
    app: &App,
    actor: &Actor,
    study: &Study,
    name: &str,
    change: &Rewording,
) -> Result<Vocabulary> {
    let mut tx = app.db.begin().await?;
    let study = &store::studies::lock(&mut tx, study.id).await?;
    let vocabulary = store::attributes::vocabulary(&mut tx, study.id).await?;
    let before = vocabulary.find(name)?;
    let mut after = before.clone();
    if let Some(label) = &change.label {
        after.label =
            text::required_line("The attribute's label", label, 60).in_field("change.label")?;
        let extras = extra_options::in_use(&mut tx, study, &vocabulary).await?;
        extra_options::check_attribute_name(&extras, &after.label).in_field("change.label")?;
    }
    if let Some(help) = &change.help {
        after.help = text::line("The attribute's help", help, 200).in_field("change.help")?;
    }
    if let Some(names) = &change.examples {
        if names.len() > MAX_EXAMPLES {
            return Err(Error::invalid(format!(
                "An attribute can have {MAX_EXAMPLES} example images. Give fewer."
            ))
            .in_field("change.examples"));
        }
        after.examples.clear();
        for name in names {
            after.examples.push(
                images::find(&mut tx, study, name)
                    .await
                    .in_field("change.examples")?
                    .display,
            );
        }
    }
    if (&after.label, &after.help, &after.examples)
        == (&before.label, &before.help, &before.examples)
    {
        return Ok(vocabulary);
    }
    if vocabulary.0.iter().any(|other| {
        other.id != after.id && text::folded(&other.label) == text::folded(&after.label)
    }) {
        return Err(Error::conflict(format!(
            "Another attribute has the label {:?}. Choose one that workers can tell apart.",
            after.label
        ))
        .in_field("change.label"));
    }

    let answers = store::attributes::answers_involving(&mut tx, study.id, before).await?;
    if answers > 0 && !change.same_meaning {
        return Err(Error::conflict(format!(
            "The present wording of {:?} stands behind {}. If the new wording means the same, confirm that. \
             If not, retire the attribute and add a new one.",
            before.name,
            counted(answers, "answer")
        )).with_hint(Hint::ConfirmSameMeaning).in_field("change.same_meaning"));
    }
    store::attributes::update(&mut tx, &after).await?;
    let detail = json!({ "before": before, "after": after, "earlier_answers": answers });
    audit::record(&mut tx, actor, study.id, "attribute.reword", detail).await?;
    let vocabulary = store::attributes::vocabulary(&mut tx, study.id).await?;
    tx.commit().await?;
    Ok(vocabulary)
}
