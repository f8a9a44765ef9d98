//! Taking back the answers, workers and tasks that a change added.

use std::collections::BTreeSet;

use domain::dataset::FileKind;
use domain::hint::Hint;
use domain::ids::TaskId;
use domain::study::Study;
use store::Conn;
use store::removal::{Among, TaskUse};
use store::undo::{Change, reverting};

use super::is_sampling;
use crate::changes::removal::{Tally, in_use};
use crate::{Error, Result};

/// `all` is every change of the study.
pub(super) async fn take_back(
    tx: &mut Conn,
    study: &Study,
    change: &Change,
    all: &[Change],
    keep_answered: bool,
    tally: &mut Tally,
) -> Result<()> {
    let answered = reverting::delete_imported_answers(tx, study.id, change.answers).await?;
    tally.removes(answered.len(), "answer");
    tally.removes(
        reverting::delete_idle_workers(tx, study.id).await?,
        "worker",
    );
    let mut answered = BTreeSet::from_iter(answered);

    let mut added = store::removal::task_uses(tx, study.id, Among::Added(change.tasks)).await?;
    if let Some(used) = in_use(&added).filter(|_| adds_only_tasks(change) && !keep_answered) {
        let message = format!(
            "It cannot be undone whole, since among its tasks are {used}. Nothing was removed. Keep those, and take back only the rest."
        );
        return Err(Error::conflict(message)
            .with_hint(Hint::KeepAnsweredTasks)
            .in_field("keep_answered"));
    }
    added.extend(left_behind(tx, study, all, &answered).await?);
    let (taken, unused): (Vec<TaskUse>, Vec<TaskUse>) =
        added.iter().partition(|task| task.is_taken());
    let (gold, going): (Vec<TaskUse>, Vec<TaskUse>) = unused.iter().partition(|task| task.gold);
    tally.delete_tasks(tx, &going).await?;
    for task in &going {
        answered.remove(&task.id);
    }
    store::places::settle(tx, &Vec::from_iter(answered)).await?;
    store::tasks::set_judges(tx, &Vec::from_iter(gold.iter().map(|task| task.id)), 0).await?;
    tally.note(
        "Kept, since they have other answers or a worker holds them",
        taken.len(),
        "task",
    );
    tally.note("Kept only as gold or practice", gold.len(), "task");
    Ok(())
}

fn adds_only_tasks(change: &Change) -> bool {
    is_sampling(change) || change.detail["kind"] == FileKind::Pairs.as_str()
}

/// Those of these tasks that an undone change added, and had to leave for the answers that have just gone.
async fn left_behind(
    tx: &mut Conn,
    study: &Study,
    all: &[Change],
    among: &BTreeSet<TaskId>,
) -> Result<Vec<TaskUse>> {
    let mut left = Vec::new();
    for undone in all.iter().filter(|change| change.undone_at.is_some()) {
        left.extend(store::removal::task_uses(tx, study.id, Among::Added(undone.tasks)).await?);
    }
    left.retain(|task| among.contains(&task.id) && !task.is_taken());
    Ok(left)
}
