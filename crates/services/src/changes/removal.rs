//! What a change destroys, in numbers, and the lead's word that it may.

use std::collections::BTreeMap;

use domain::ids::StudyId;
use domain::text::{counted, listed};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use store::Conn;
use store::removal::TaskUse;
use utoipa::{IntoParams, ToSchema};

use crate::{Actor, Error, Result, audit};

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
pub struct Confirmation {
    /// Say what would go, and change nothing.
    #[serde(default)]
    pub dry_run: bool,
    /// The `fingerprint` of a dry run. The change is refused if it would now do anything else.
    pub seen: Option<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Removal {
    pub dry_run: bool,
    /// The numbers, in a sentence.
    pub summary: String,
    /// Such as `answers` and `tasks`.
    pub removed: BTreeMap<String, i64>,
    /// What gets its earlier value back.
    pub restored: BTreeMap<String, i64>,
    /// What else the lead should know, a sentence each.
    pub notes: Vec<String>,
    pub fingerprint: String,
}

/// Counts what a change does while it is made. A dry run is the same work, rolled back.
pub(super) struct Tally {
    /// Begins the summary, as in "Deleting the image".
    doing: String,
    removed: Vec<(&'static str, i64)>,
    restored: Vec<(&'static str, i64)>,
    pub notes: Vec<String>,
}

impl Tally {
    pub fn new(doing: String) -> Self {
        Self {
            doing,
            removed: Vec::new(),
            restored: Vec::new(),
            notes: Vec::new(),
        }
    }

    pub fn removes(&mut self, count: impl TryInto<i64>, noun: &'static str) {
        add(&mut self.removed, count, noun);
    }

    pub fn restores(&mut self, count: impl TryInto<i64>, noun: &'static str) {
        add(&mut self.restored, count, noun);
    }

    /// "`lead`: 3 tasks.", unless there are none.
    pub fn note(&mut self, lead: &str, count: usize, noun: &str) {
        self.notes
            .extend((count > 0).then(|| format!("{lead}: {}.", counted(count, noun))));
    }

    /// The caller has checked that nobody has answered or holds them.
    pub async fn delete_tasks(&mut self, tx: &mut Conn, tasks: &[TaskUse]) -> Result<()> {
        let reports =
            store::removal::delete_tasks(tx, &Vec::from_iter(tasks.iter().map(|task| task.id)))
                .await?;
        self.removes(tasks.len(), "task");
        self.removes(reports, "image report");
        self.note(
            "Among those tasks are gold or practice",
            tasks.iter().filter(|task| task.gold).count(),
            "task",
        );
        Ok(())
    }

    /// Refuses if the lead confirmed other numbers.
    pub fn confirmed(self, confirmation: &Confirmation) -> Result<Removal> {
        let planned = self.summary(["removes", "restores"]);
        let fingerprint =
            blobs::hash(json!([planned, self.notes]).to_string().as_bytes())[..16].to_owned();
        if confirmation
            .seen
            .as_ref()
            .is_some_and(|seen| *seen != fingerprint)
        {
            return Err(Error::conflict(format!(
                "The study has changed since you looked, so nothing was done. {planned} Ask again to go ahead."
            )));
        }
        let by_name = |counts: &[(&str, i64)]| {
            counts
                .iter()
                .map(|&(noun, count)| (format!("{}s", noun.replace(' ', "_")), count))
                .collect()
        };
        Ok(Removal {
            dry_run: confirmation.dry_run,
            summary: if confirmation.dry_run {
                planned
            } else {
                self.summary(["removed", "restored"])
            },
            removed: by_name(&self.removed),
            restored: by_name(&self.restored),
            notes: self.notes,
            fingerprint,
        })
    }

    /// Logs the change and commits it, unless it is a dry run.
    pub async fn conclude(
        self,
        mut tx: Conn,
        confirmation: &Confirmation,
        (actor, study, action): (&Actor, StudyId, &str),
        detail: Value,
    ) -> Result<Removal> {
        let removal = self.confirmed(confirmation)?;
        if removal.dry_run {
            tx.roll_back().await?;
        } else {
            store::stats_cache::forget(&mut tx, study).await?;
            audit::record(&mut tx, actor, study, action, removal.logged(detail)).await?;
            tx.commit().await?;
        }
        Ok(removal)
    }

    fn summary(&self, [removes, restores]: [&str; 2]) -> String {
        let clause = |verb: &str, counts: &[(&str, i64)]| {
            let some = counts.iter().filter(|(_, count)| *count > 0);
            let parts = Vec::from_iter(some.map(|&(noun, count)| counted(count, noun)));
            (!parts.is_empty()).then(|| format!("{verb} {}", listed(&parts)))
        };
        let clauses = Vec::from_iter(
            clause(removes, &self.removed)
                .into_iter()
                .chain(clause(restores, &self.restored)),
        );
        match clauses.is_empty() {
            true => format!("{} {removes} nothing.", self.doing),
            false => format!("{} {}.", self.doing, clauses.join(", and ")),
        }
    }
}

impl Removal {
    /// A log entry's detail, with the numbers added.
    pub(super) fn logged(&self, mut detail: Value) -> Value {
        for (name, counts) in [("removed", &self.removed), ("restored", &self.restored)] {
            for (what, count) in counts.iter().filter(|(_, count)| **count > 0) {
                detail[name][what] = json!(count);
            }
        }
        detail
    }
}

fn add(counts: &mut Vec<(&'static str, i64)>, count: impl TryInto<i64>, noun: &'static str) {
    let count = count.try_into().unwrap_or(i64::MAX);
    match counts.iter_mut().find(|(known, _)| *known == noun) {
        Some((_, sum)) => *sum += count,
        None => counts.push((noun, count)),
    }
}

/// Why these tasks cannot change, to follow "it is in", or `None` if they can.
pub(super) fn in_use(tasks: &[TaskUse]) -> Option<String> {
    let answered = tasks.iter().filter(|task| task.answered).count();
    let held = tasks
        .iter()
        .filter(|task| task.held && !task.answered)
        .count();
    let parts = [
        (answered, "with answers"),
        (held, "that a worker holds right now"),
    ];
    let parts = parts.iter().filter(|(count, _)| *count > 0);
    let parts =
        Vec::from_iter(parts.map(|(count, state)| format!("{} {state}", counted(*count, "task"))));
    (!parts.is_empty()).then(|| listed(&parts))
}
