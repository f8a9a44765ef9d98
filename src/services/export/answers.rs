//! Each question's answers, and the ground truth that the votes give.

use std::collections::HashSet;

use super::QuestionCounts;
use super::folder::{Draft, Sheet};
use crate::domain::dataset::{BASIS_COLUMN, FileKind, SOURCE_COLUMN};
use crate::domain::preference::Descriptions;
use crate::domain::question::{Question, parse_dominance_option};
use crate::domain::study::Study;
use crate::domain::vocabulary::Vocabulary;
use crate::formats::writer::Cell;
use crate::services::Result;
use crate::stats::ranking;
use crate::store::exports::ExportedAnswer;
use crate::store::{self, Conn};

const ADDED_COLUMNS: [&str; 3] = [SOURCE_COLUMN, "shown_swapped", "elapsed_ms"];
const GROUND_TRUTH_COLUMNS: [&str; 5] = ["left", "right", "attribute", "votes", "rank"];

pub(super) async fn write(
    conn: &mut Conn,
    draft: &mut Draft,
    study: &Study,
    vocabulary: &Vocabulary,
    question: Question,
) -> Result<QuestionCounts> {
    let kind = FileKind::of(question);
    let basis: &[&str] = if question == Question::Preference {
        &[BASIS_COLUMN]
    } else {
        &[]
    };
    let mut sheet = draft.sheet(
        kind.as_str(),
        &[kind.columns(), basis, &ADDED_COLUMNS].concat(),
    );
    let mut truth = (question == Question::Prominence)
        .then(|| draft.sheet("ground_truth", &GROUND_TRUTH_COLUMNS));
    let (mut counts, mut workers) = (QuestionCounts::default(), HashSet::new());
    let mut task: Vec<ExportedAnswer> = Vec::new();
    let mut finish_task = |task: &[ExportedAnswer]| {
        if let Some(sheet) = &mut truth {
            write_ground_truth(sheet, vocabulary, task);
        }
    };

    store::exports::answers(conn, study.id, question, |answer| {
        write_answer(&mut sheet, question, &answer);
        counts.answers += 1;
        *counts.sources.entry(answer.source).or_default() += 1;
        workers.insert(answer.pseudonym.clone());
        if task
            .last()
            .is_none_or(|last| last.task_id != answer.task_id)
        {
            finish_task(&std::mem::take(&mut task));
            counts.tasks += 1;
        }
        task.push(answer);
    })
    .await?;
    finish_task(&task);
    truth
        .into_iter()
        .chain([sheet])
        .try_for_each(|sheet| draft.close(sheet))?;
    Ok(QuestionCounts {
        workers: workers.len(),
        ..counts
    })
}

fn write_answer(sheet: &mut Sheet, question: Question, answer: &ExportedAnswer) {
    let (left, right, attribute) = (
        text(&answer.left_image),
        text(&answer.right_image),
        text(&answer.attribute),
    );
    let (worker, value) = (answer.pseudonym.as_str(), answer.value.as_str());
    let descriptions = answer.detail.as_ref().and_then(Descriptions::from_detail);
    let own: &[&str] = match (question, &descriptions) {
        // The sentences say "left" and "right", so the images stand as they were shown.
        (
            _,
            Some(Descriptions {
                description,
                baseline,
                basis,
                swapped,
            }),
        ) => {
            let (left, right) = if *swapped {
                (right, left)
            } else {
                (left, right)
            };
            &[
                left,
                right,
                worker,
                description,
                baseline,
                value,
                basis.as_str(),
            ]
        }
        (Question::Comparison, _) => &[left, right, worker, attribute, value],
        (Question::Presence, _) => &[left, worker, attribute, value],
        (Question::Dominance, _) => {
            let (chosen, present) = parse_dominance_option(value).unwrap_or_default();
            let (category, second) = (text(&answer.category), text(&answer.second_attribute));
            &[
                category,
                attribute,
                second,
                worker,
                chosen,
                if present { "yes" } else { "no" },
            ]
        }
        _ => &[left, right, worker, value],
    };
    let as_written = descriptions
        .as_ref()
        .is_some_and(|descriptions| descriptions.swapped);
    let added = [
        Cell::Text(answer.source.as_str()),
        Cell::Text(answer.swapped.map_or(
            "",
            |swapped| if swapped == as_written { "no" } else { "yes" },
        )),
        answer
            .elapsed_ms
            .map_or(Cell::Text(""), |ms| Cell::Integer(ms.into())),
    ];
    sheet.row(own.iter().copied().map(Cell::Text).chain(added));
}

fn write_ground_truth(sheet: &mut Sheet, vocabulary: &Vocabulary, votes: &[ExportedAnswer]) {
    let position = |vote: &ExportedAnswer| {
        vocabulary
            .0
            .iter()
            .position(|attribute| attribute.name == vote.value)
    };
    for ranked in ranking::rank(votes.iter().filter_map(position)) {
        sheet.row([
            Cell::Text(text(&votes[0].left_image)),
            Cell::Text(text(&votes[0].right_image)),
            Cell::Text(&vocabulary.0[ranked.option].name),
            Cell::Integer(ranked.votes as i64),
            Cell::Integer(ranked.rank as i64),
        ]);
    }
}

fn text(value: &Option<String>) -> &str {
    value.as_deref().unwrap_or_default()
}
