//! Results of HITs that framed our own page. Their answers are here already, so the file adds only
//! MTurk's verdicts, and shows where the two sides disagree.

use std::collections::HashMap;

use domain::mturk::Status;
use domain::text::counted;
use formats::FileError;
use formats::mturk::Results;
use store::bulk::Bulk;

use super::{Entry, Reviews, workers};
use crate::Result;

const MOST_LISTED: usize = 10;

/// The column of completion codes, if the file has the fields that our page submits.
pub(super) fn code_column(results: &Results) -> Option<usize> {
    results
        .column("Answer.outcome")
        .and(results.column("Answer.code"))
}

pub(super) fn reconcile(
    bulk: &mut Bulk,
    results: &Results,
    code: usize,
    reviews: &mut Reviews,
    notes: &mut Vec<String>,
) -> Result<Vec<Entry>> {
    let mut ours: HashMap<_, Vec<_>> = HashMap::new();
    let hosted = bulk.hosted_assignments(&workers(results))?;
    for work in &hosted {
        ours.entry((&work.assignment, &work.worker))
            .or_default()
            .push(work);
    }
    let (mut entries, mut unknown, mut wrong_code) = (Vec::new(), Vec::new(), Vec::new());
    for assignment in &results.assignments {
        let found = ours
            .get(&(&assignment.id, &assignment.worker))
            .map_or(&[][..], Vec::as_slice);
        let label = || format!("{} by {}", assignment.id, assignment.worker);
        if found.is_empty() {
            unknown.push(label());
        } else if !found
            .iter()
            .any(|work| work.code.as_deref() == Some(assignment.field(code)))
        {
            wrong_code.push(label());
        }
        reviews.link(
            assignment,
            found.iter().flat_map(|work| work.answers.clone()),
        );
        entries.push(Entry {
            answers: reviews.answers(assignment).to_vec(),
            left_out: found.is_empty() || assignment.status == Status::Rejected,
        });
    }
    if unknown.len() == entries.len() {
        let reason = "these HITs framed Prominent's page, but this study has none of their assignments. \
                      Import the file into the study that they were made for.";
        return Err(FileError::whole(&results.file, reason).into());
    }
    notes.push(
        "These HITs framed this study's page, so the file adds only which of them were rejected."
            .into(),
    );
    for (labels, problem) in [
        (unknown, "that this study never saw"),
        (
            wrong_code,
            "with a code that this study did not give for it",
        ),
    ] {
        notes.extend((!labels.is_empty()).then(|| {
            let more = if labels.len() > MOST_LISTED {
                " and more"
            } else {
                ""
            };
            let listed = labels[..labels.len().min(MOST_LISTED)].join(", ");
            format!(
                "MTurk has {} {problem}: {listed}{more}.",
                counted(labels.len(), "assignment")
            )
        }));
    }
    Ok(entries)
}
