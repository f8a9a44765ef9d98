//! Taking back one import or one sampling.

mod answers;
mod values;

use chrono::{DateTime, Utc};
use domain::hint::Hint;
use domain::ids::ChangeId;
use domain::study::Study;
use domain::text::counted;
use serde::Serialize;
use serde_json::json;
use store::undo::Change;
use utoipa::ToSchema;

use super::removal::Tally;
use super::{Confirmation, Removal, begin};
use crate::{Actor, App, Error, Result};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Undoable {
    pub id: ChangeId,
    pub at: DateTime<Utc>,
    pub actor: String,
    /// Such as "import of votes from pilot.csv".
    pub what: String,
    pub undone_at: Option<DateTime<Utc>>,
}

/// Newest first.
pub async fn list(app: &App, study: &Study) -> Result<Vec<Undoable>> {
    let all = store::undo::list(&mut app.db.connect().await?, study.id).await?;
    let undoable = |change: Change| Undoable {
        what: describe(&change),
        id: change.id,
        at: change.at,
        actor: change.actor,
        undone_at: change.undone_at,
    };
    Ok(all.into_iter().map(undoable).collect())
}

/// A sampling, or an import of pairs, is refused once its tasks have answers, unless those are to be kept.
pub async fn undo(
    app: &App,
    actor: &Actor,
    study: &Study,
    id: ChangeId,
    keep_answered: bool,
    confirmation: &Confirmation,
) -> Result<Removal> {
    let (mut tx, study) = begin(app, study).await?;
    let all = store::undo::list(&mut tx, study.id).await?;
    let Some(change) = all.iter().find(|change| change.id == id) else {
        return Err(
            Error::not_found(format!("The study has no import or sampling {id}."))
                .with_hint(Hint::ListChanges),
        );
    };
    let what = describe(change);
    if let Some(moment) = change.undone_at {
        let moment = moment.format("%Y-%m-%d at %H:%M UTC");
        return Err(Error::conflict(format!(
            "The {what} was undone already, on {moment}. There is nothing more to take back."
        )));
    }
    let mut tally = Tally::new(format!("Undoing the {what}"));
    answers::take_back(&mut tx, &study, change, &all, keep_answered, &mut tally).await?;
    values::put_back(&mut tx, &study, id, &mut tally).await?;
    super::update_unseen(&mut tx, &study).await?;
    tally
        .notes
        .extend(all.iter().filter_map(|later| overlap_note(change, later)));
    let releases = store::releases::list(&mut tx, study.id).await?;
    let later = releases
        .iter()
        .filter(|release| release.created_at > change.at && release.withdrawn_at.is_none());
    tally.note(
        "Made since, and staying as they are",
        later.count(),
        "release",
    );
    let runs = store::jobs::list(&mut tx, study.id).await?;
    let later = runs.iter().filter(|run| run.created_at > change.at);
    tally.note(
        "Made since, and not repeated by this",
        later.count(),
        "model run",
    );
    store::undo::mark_undone(&mut tx, id).await?;
    tally
        .conclude(
            tx,
            confirmation,
            (actor, study.id, "undo"),
            json!({ "undone": id, "what": what }),
        )
        .await
}

fn is_sampling(change: &Change) -> bool {
    change.action == "tasks.sample"
}

fn describe(change: &Change) -> String {
    let text = |field: &str| change.detail[field].as_str().unwrap_or_default();
    match is_sampling(change) {
        true => {
            let count = change.detail["count"].as_i64().unwrap_or(0);
            format!(
                "sampling of {}",
                counted(count, &format!("{} task", text("question")))
            )
        }
        false => format!("import of {} from {}", text("kind"), text("file")),
    }
}

/// A row belongs to the import that first brought it, so one that a later file repeated goes too.
fn overlap_note(change: &Change, later: &Change) -> Option<String> {
    let repeated = later.detail["unchanged"]
        .as_i64()
        .filter(|&rows| rows > 0)?;
    let kinds = [change, later].map(|change| {
        change.detail["kind"]
            .as_str()
            .map(|kind| kind.replace("mturk", "votes"))
    });
    let is_alike = kinds[0] == kinds[1] || is_sampling(change) && later.detail["kind"] == "pairs";
    (later.id > change.id && later.undone_at.is_none() && is_alike).then(|| {
        format!(
            "The later {} had {} that the study had already. Any that came from here go too, so import that file again to keep them.",
            describe(later),
            counted(repeated, "row")
        )
    })
}
