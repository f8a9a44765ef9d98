//! Resizing a study's work.

use domain::question::Question;
use domain::settings;
use domain::study::Study;
use domain::text::counted;
use serde::{Deserialize, Serialize};
use serde_json::json;
use store::removal::Among;
use utoipa::ToSchema;

use super::removal::Tally;
use super::{Confirmation, Removal, begin};
use crate::{Actor, App, InField, Result, audit};

#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Cut {
    #[serde(default)]
    pub question: Question,
    /// How many of the question's tasks are to be left.
    #[serde(default)]
    pub keep: usize,
}

/// Removes tasks that nobody has answered or holds, the newest first. Gold and practice stay.
pub async fn remove(
    app: &App,
    actor: &Actor,
    study: &Study,
    cut: Cut,
    confirmation: &Confirmation,
) -> Result<Removal> {
    let (mut tx, study) = begin(app, study).await?;
    let all = store::removal::task_uses(&mut tx, study.id, Among::Question(cut.question)).await?;
    let free = all
        .iter()
        .rev()
        .filter(|task| !task.is_taken() && !task.gold);
    let going = Vec::from_iter(free.take(all.len().saturating_sub(cut.keep)).copied());
    let left = all.len() - going.len();
    let before = counted(all.len(), &format!("{} task", cut.question));
    let mut tally = Tally::new(format!("Going from {before} to {left}"));
    tally.delete_tasks(&mut tx, &going).await?;
    if left > cut.keep {
        tally.notes.push(format!(
            "That leaves more than {}, the number you asked for: the rest have answers, are held by a worker, or are gold or practice.",
            cut.keep
        ));
    }
    tally
        .conclude(
            tx,
            confirmation,
            (actor, study.id, "tasks.remove"),
            json!(cut),
        )
        .await
}

#[derive(Clone, Copy, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct JudgesWanted {
    #[serde(default)]
    pub question: Question,
    pub judges: i32,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct JudgesSet {
    pub question: Question,
    pub judges: i32,
    /// The question's tasks.
    pub tasks: usize,
    pub changed: i64,
    /// Those that keep more judges, because more have answered or hold them.
    pub above: i64,
    /// The same in a sentence or two.
    pub summary: String,
}

/// On the tasks that exist. No counted answer and no lease loses its place.
pub async fn set_judges(
    app: &App,
    actor: &Actor,
    study: &Study,
    wanted: JudgesWanted,
) -> Result<JudgesSet> {
    let JudgesWanted { question, judges } = wanted;
    settings::check_judges(judges).in_field("judges")?;
    let (mut tx, study) = begin(app, study).await?;
    let all = store::removal::task_uses(&mut tx, study.id, Among::Question(question)).await?;
    let ids = Vec::from_iter(all.iter().map(|task| task.id));
    let (changed, above) = store::tasks::set_judges(&mut tx, &ids, judges).await?;
    if changed > 0 {
        let detail = json!({ "question": question, "judges": judges, "tasks": changed });
        audit::record(&mut tx, actor, study.id, "tasks.judges", detail).await?;
    }
    tx.commit().await?;
    let (all, exact) = (
        counted(ids.len(), &format!("{question} task")),
        ids.len() as i64 - above,
    );
    let mut summary = format!("The number of judges is now {judges} on {exact} of {all}.");
    if above > 0 {
        summary += " The others keep the larger number who have answered or hold them.";
    }
    let usual = study.settings.judges_for(question);
    if judges != usual {
        summary += &format!(" Tasks that you add later get the study's own number, {usual}.");
    }
    Ok(JudgesSet {
        question,
        judges,
        tasks: ids.len(),
        changed,
        above,
        summary,
    })
}
