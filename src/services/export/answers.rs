//! Each question's answers.

use std::collections::HashMap;

use super::QuestionCounts;
use super::folder::Draft;
use super::roster::Roster;
use super::sheet::Sheet;
use super::truth::Truth;
use crate::domain::dataset::{ADDED_COLUMNS, BASIS_COLUMN, FileKind};
use crate::domain::ids::{AttributeId, WorkerId};
use crate::domain::preference::Descriptions;
use crate::domain::question::{Question, parse_dominance_option};
use crate::formats::writer::{Cell, Kind};
use crate::services::Result;
use crate::store::exports::AnsweredTask;
use crate::store::{self, Conn};

/// Returns the counts, and who answered.
pub(super) async fn write(
    conn: &mut Conn,
    draft: &mut Draft,
    roster: &Roster,
    question: Question,
    mut truth: Option<&mut Truth<'_>>,
) -> Result<(QuestionCounts, Vec<WorkerId>)> {
    let kind = FileKind::of(question);
    let names = kind.columns().iter().chain(&ADDED_COLUMNS);
    let names = names.filter(|&&name| name != BASIS_COLUMN || question == Question::Preference);
    let column = |&name: &&str| match name {
        "elapsed_ms" | "task" => Kind::Integer.named(name),
        _ => Kind::Text.named(name),
    };
    let mut sheet = draft.sheet(kind.as_str(), names.map(column).collect());
    if question == Question::Prominence {
        sheet = sheet.always();
    }

    let (mut counts, mut number) = (QuestionCounts::default(), 0);
    let mut answers_by_worker: HashMap<WorkerId, usize> = HashMap::new();
    store::exports::tasks(conn, roster.study.id, question, |task| {
        number += 1;
        write_task(&mut sheet, roster, question, number, &task);
        if let Some(truth) = &mut truth {
            truth.add(number, &task);
        }
        counts.tasks += usize::from(!task.workers.is_empty());
        for &worker in &task.workers {
            *answers_by_worker.entry(worker).or_default() += 1;
        }
    })
    .await?;
    draft.close(sheet)?;
    for (worker, answers) in &answers_by_worker {
        counts.workers += 1;
        counts.answers += answers;
        *counts.sources.entry(roster.workers[worker].1).or_default() += answers;
    }
    Ok((counts, answers_by_worker.into_keys().collect()))
}

fn write_task(
    sheet: &mut Sheet,
    roster: &Roster,
    question: Question,
    number: i64,
    task: &AnsweredTask,
) {
    let subject = &task.subject;
    let descriptions = Descriptions::of(subject);
    // A preference's sentences say "left" and "right", so its images stand as they were shown.
    let turned = descriptions
        .as_ref()
        .is_some_and(|sentences| sentences.swapped);
    let (mut left, mut right) = (roster.name(subject.left), roster.name(subject.right));
    if turned {
        (left, right) = (right, left);
    }
    let name = |id: Option<AttributeId>| {
        id.and_then(|id| roster.vocabulary.get(id))
            .map_or("", |a| &a.name)
    };
    let (attribute, second) = (name(subject.attribute), name(subject.second_attribute));
    let split = roster
        .split_of(subject)
        .map_or(Cell::Empty, |split| Cell::Text(split.as_str()));

    let mut cells = Vec::with_capacity(12);
    for (n, (worker, value)) in task.workers.iter().zip(&task.values).enumerate() {
        let (worker, source) = &roster.workers[worker];
        let own: &[&str] = match (question, &descriptions) {
            (_, Some(d)) => &[
                left,
                right,
                worker,
                &d.description,
                &d.baseline,
                value,
                d.basis.as_str(),
            ],
            (Question::Comparison, _) => &[left, right, worker, attribute, value],
            (Question::Presence, _) => &[left, worker, attribute, value],
            (Question::Dominance, _) => {
                let (chosen, present) = parse_dominance_option(value).unwrap_or_default();
                let category = subject.category.as_deref().unwrap_or_default();
                &[
                    category,
                    attribute,
                    second,
                    worker,
                    chosen,
                    Cell::word(present),
                ]
            }
            _ => &[left, right, worker, value],
        };
        cells.clear();
        cells.extend(own.iter().map(|&text| Cell::Text(text)));
        cells.extend([
            Cell::Text(source.as_str()),
            task.swapped[n].map_or(Cell::Empty, |swapped| {
                Cell::Text(Cell::word(swapped != turned))
            }),
            task.elapsed_ms[n].map_or(Cell::Empty, |ms| Cell::Integer(ms.into())),
            Cell::Integer(number),
            split,
        ]);
        sheet.row(&cells);
    }
}
