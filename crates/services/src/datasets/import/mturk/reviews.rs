//! Each assignment's stored review status, so that files can be imported in any order.

use std::collections::{BTreeSet, HashMap, HashSet};

use domain::mturk::Status;
use domain::text::counted;
use formats::mturk::{Assignment, Results};
use sha2::{Digest, Sha256};
use store::bulk::Bulk;
use store::bulk::mturk::Review;

use crate::Result;

pub(super) struct Reviews(HashMap<String, Review>);

impl Reviews {
    /// Gives each assignment the latest status that this file or an earlier one has for it.
    pub fn merge(bulk: &mut Bulk, results: &mut Results, notes: &mut Vec<String>) -> Result<Self> {
        let keys: Vec<String> = results.assignments.iter().map(key).collect();
        let stored = bulk.mturk_reviews(&keys)?;
        let mut reviews: HashMap<_, _> = stored.into_iter().map(|r| (r.key.clone(), r)).collect();
        for (key, assignment) in keys.iter().zip(&results.assignments) {
            let review = reviews.entry(key.clone()).or_insert_with(|| Review {
                key: key.clone(),
                status: assignment.status,
                answers: Vec::new(),
            });
            review.status = review.status.max(assignment.status);
        }
        let mut overturned = 0;
        for (key, assignment) in keys.iter().zip(&mut results.assignments) {
            let latest = reviews[key].status;
            overturned +=
                usize::from(assignment.status == Status::Rejected && latest == Status::Approved);
            assignment.status = latest;
        }
        notes.extend((overturned > 0).then(|| {
            format!(
                "Still counted: {} rejected here and approved elsewhere, since MTurk never takes an approval back. \
                 Exclude a worker to take their answers out.",
                counted(overturned, "assignment")
            )
        }));
        Ok(Self(reviews))
    }

    pub fn link(&mut self, assignment: &Assignment, answers: impl IntoIterator<Item = i64>) {
        let review = self.0.get_mut(&key(assignment));
        let linked = &mut review
            .expect("each of the file's assignments was merged")
            .answers;
        linked.extend(answers);
        linked.sort_unstable();
        linked.dedup();
    }

    pub fn answers(&self, assignment: &Assignment) -> &[i64] {
        &self.0[&key(assignment)].answers
    }

    /// Returns the answers that stop counting, or count again.
    pub fn apply(&self, bulk: &mut Bulk, notes: &mut Vec<String>) -> Result<HashSet<i64>> {
        bulk.put_mturk_reviews(&Vec::from_iter(self.0.values()))?;
        let changed = bulk.apply_mturk_reviews()?;
        let tasks: BTreeSet<_> = changed.iter().map(|change| change.task).collect();
        bulk.settle(&Vec::from_iter(tasks))?;
        for (rejected, note) in [
            (
                true,
                "Taken out of the data, because the work has since been rejected",
            ),
            (false, "Put back, because the work is no longer rejected"),
        ] {
            let count = changed
                .iter()
                .filter(|change| change.rejected == rejected)
                .count();
            notes.extend((count > 0).then(|| format!("{note}: {}.", counted(count, "answer"))));
        }
        Ok(changed.into_iter().map(|change| change.id).collect())
    }
}

fn key(assignment: &Assignment) -> String {
    hex::encode(Sha256::digest(format!(
        "{}\n{}",
        assignment.id, assignment.worker
    )))
}
