//! Offering "no difference" and "other". Invariant: no study has one of them and an attribute of its name.

use domain::extra_option::ExtraOption;
use domain::ids::StudyId;
use domain::study::Study;
use domain::vocabulary::Vocabulary;
use store::Conn;

use crate::{Error, InField, Result};

/// On the pairs that nobody has seen. It takes the collection lock.
pub(super) async fn offer(tx: &mut Conn, study: StudyId, extras: &[ExtraOption]) -> Result<()> {
    let vocabulary = store::attributes::vocabulary(tx, study).await?;
    for name in vocabulary
        .0
        .iter()
        .flat_map(|attribute| [&attribute.name, &attribute.label])
    {
        check_attribute_name(extras, name).in_field("extra_options")?;
    }
    store::collection::lock(tx, study).await?;
    store::tasks::reword_unseen(tx, study, &vocabulary.options(extras)).await?;
    Ok(())
}

/// Those that the study offers, or that a pair still has from a time when it did.
pub(crate) async fn in_use(
    conn: &mut Conn,
    study: &Study,
    vocabulary: &Vocabulary,
) -> Result<Vec<ExtraOption>> {
    let mut used = Vec::new();
    for extra in vocabulary.possible_extra_options() {
        if study.settings.extra_options.contains(&extra)
            || store::tasks::any_offers(conn, study.id, extra.as_str()).await?
        {
            used.push(extra);
        }
    }
    Ok(used)
}

pub(crate) fn check_attribute_name(extras: &[ExtraOption], name: &str) -> Result<()> {
    match extras.iter().find(|extra| extra.is_called(name)) {
        None => Ok(()),
        Some(extra) => Err(Error::conflict(format!(
            "The attribute {name:?} could not be told from the extra option {:?}. Give the attribute another name.",
            extra.as_str()
        ))),
    }
}
