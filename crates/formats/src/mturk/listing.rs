//! What `aws mturk list-assignments-for-hit` prints: one response, or several end to end or in a list.

use domain::mturk::Status;
use domain::text::required_line;
use serde::Deserialize;
use serde_json::Value;

use super::results::{all_or_problems, statuses};
use super::{Assignment, Results};
use crate::{FileError, Layout, Names};

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Page {
    assignments: Vec<Listed>,
    next_token: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Listed {
    assignment_id: String,
    worker_id: String,
    #[serde(rename = "HITId", default)]
    hit_id: String,
    assignment_status: String,
    /// A `QuestionFormAnswers` document.
    answer: Option<String>,
}

pub(super) fn read(file: &str, text: &str) -> Result<Results, FileError> {
    let pages = pages(text).map_err(|error| {
        let reason = format!(
            "this is not the JSON that `aws mturk list-assignments-for-hit` prints: {error}. \
             Save that command's whole output."
        );
        FileError::whole(file, reason)
    })?;
    let (mut columns, statuses) = (Vec::new(), statuses());
    let (mut rest, mut row) = (text, 1);
    let listed = pages.iter().flat_map(|page| &page.assignments);
    let assignments = listed.map(|listed| {
        // The parser keeps no positions, so messages point at the line with the assignment's id.
        if let Some((passed, after)) = rest.split_once(&format!("\"{}\"", listed.assignment_id)) {
            (rest, row) = (after, row + passed.matches('\n').count());
        }
        (row, listed.read(row, &statuses, &mut columns))
    });
    let assignments = all_or_problems(file, assignments)?;
    Ok(Results {
        file: file.to_owned(),
        columns,
        assignments,
        unfinished_listings: unfinished(&pages),
        layout: Layout {
            form: "JSON".into(),
            ..Layout::default()
        },
    })
}

fn pages(text: &str) -> serde_json::Result<Vec<Page>> {
    let mut pages = Vec::new();
    for document in serde_json::Deserializer::from_str(text).into_iter() {
        match document? {
            // `--query Assignments` leaves only the list.
            Value::Array(items) if items.iter().all(|item| item.get("WorkerId").is_some()) => pages
                .push(Page {
                    assignments: serde_json::from_value(items.into())?,
                    next_token: None,
                }),
            Value::Array(items) => pages.extend(serde_json::from_value::<Vec<Page>>(items.into())?),
            page => pages.push(serde_json::from_value(page)?),
        }
    }
    Ok(pages)
}

/// A page with a `NextToken` should be followed by more of its HIT, or by an empty page.
fn unfinished(pages: &[Page]) -> Vec<String> {
    let hit = |page: &Page| Some(page.assignments.first()?.hit_id.clone());
    let continued = |index: usize| {
        let next = pages.get(index + 1).map(hit);
        next.is_some_and(|next| next.is_none() || next == hit(&pages[index]))
    };
    (0..pages.len())
        .filter(|&index| pages[index].next_token.is_some() && !continued(index))
        .filter_map(|index| hit(&pages[index]))
        .collect()
}

impl Listed {
    fn read(
        &self,
        row: usize,
        statuses: &Names<Status>,
        columns: &mut Vec<String>,
    ) -> Result<Assignment, String> {
        let name = |what, name| required_line(what, name, 200).map_err(|problem| problem.0);
        let mut assignment = Assignment {
            row,
            id: name("the AssignmentId", &self.assignment_id)?,
            worker: name("the WorkerId", &self.worker_id)?,
            status: statuses.find(&self.assignment_status)?,
            fields: Vec::new(),
        };
        let xml = self.answer.as_deref().unwrap_or_default().trim();
        if xml.is_empty() {
            return Ok(assignment);
        }
        let document = roxmltree::Document::parse(xml).map_err(|error| {
            format!(
                "the Answer of assignment {} is not XML ({error}). List it again, and leave the text as it comes.",
                assignment.id
            )
        })?;
        for answer in document.descendants().filter(|n| n.has_tag_name("Answer")) {
            let texts = |tag: &'static str| {
                let nodes = answer.children().filter(move |node| node.has_tag_name(tag));
                nodes.map(|node| node.text().unwrap_or_default().trim())
            };
            let name = texts("QuestionIdentifier").next().unwrap_or_default();
            for value in texts("FreeText").chain(texts("SelectionIdentifier")) {
                assignment.set(columns, &format!("Answer.{name}"), value);
            }
        }
        Ok(assignment)
    }
}
