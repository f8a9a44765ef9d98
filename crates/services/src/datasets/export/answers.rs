//! Each question's answers.

use std::collections::HashMap;

use domain::dataset::ADDED_COLUMNS;
use domain::ids::WorkerId;
use domain::question::{ExportedAnswer, Options, Question};
use domain::task::Subject;
use formats::writer::{Cell, Kind};
use store::Conn;
use store::exports::AnsweredTask;

use super::QuestionCounts;
use super::folder::Draft;
use super::roster::Roster;
use super::sheet::Sheet;
use super::truth::Truth;
use crate::Result;

/// Returns the counts, and who answered.
pub(super) async fn write(
    conn: &mut Conn,
    draft: &mut Draft,
    roster: &Roster,
    question: Question,
    mut truth: Option<&mut Truth<'_>>,
) -> Result<(QuestionCounts, Vec<WorkerId>)> {
    let file = &question.spec().file;
    let names = file
        .columns
        .iter()
        .copied()
        .chain(file.optional_columns())
        .chain(ADDED_COLUMNS)
        .chain(file.order_column);
    let column = |name: &str| match name {
        "elapsed_ms" | "task" => Kind::Integer.named(name),
        _ => Kind::Text.named(name),
    };
    let mut sheet = draft.sheet(file.name, names.map(column).collect());
    if question == Question::Prominence {
        sheet = sheet.always();
    }

    let (mut counts, mut number) = (QuestionCounts::default(), 0);
    let mut answers_by_worker: HashMap<WorkerId, usize> = HashMap::new();
    store::exports::tasks(conn, roster.study.id, question, |subject, task| {
        number += 1;
        write_task(&mut sheet, roster, question, number, subject, task);
        if let Some(truth) = &mut truth {
            truth.add(number, subject, task);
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
    subject: &Subject,
    task: &AnsweredTask,
) {
    let kind = question.kind();
    let reversed = kind.is_reversed(subject);
    let mut images = [subject.left, subject.right].map(|image| roster.name(image));
    images.rotate_left(reversed.into());
    let attributes = [subject.attribute, subject.second_attribute].map(|id| {
        let attribute = id.and_then(|id| roster.vocabulary.get(id));
        attribute.map_or("", |attribute| &attribute.name)
    });
    let split = roster
        .split_of(subject)
        .map_or(Cell::Empty, |split| Cell::Text(split.as_str()));

    let mut cells = Vec::new();
    for (n, (worker, value)) in task.workers.iter().zip(&task.answers).enumerate() {
        let (worker, source) = &roster.workers[worker];
        let answer = ExportedAnswer {
            subject,
            images,
            attributes,
            worker,
            value,
        };
        cells.clear();
        cells.extend(kind.write_row(&answer).into_iter().map(Cell::Text));
        cells.extend([
            Cell::Text(source.as_str()),
            task.swapped[n].map_or(Cell::Empty, |swapped| {
                Cell::Text(Cell::word(swapped != reversed))
            }),
            task.elapsed_ms[n].map_or(Cell::Empty, |ms| Cell::Integer(ms.into())),
            Cell::Integer(number),
            split,
        ]);
        if kind.spec().file.order_column.is_some() {
            let first = shown_first(kind.spec().options, value, task.positions[n]);
            cells.push(first.map_or(Cell::Empty, Cell::Text));
        }
        sheet.row(&cells);
    }
}

/// Of two options, from the position of the one that was chosen.
fn shown_first(options: Options, chosen: &str, position: Option<i32>) -> Option<&str> {
    match (options, position?) {
        (_, 0) => Some(chosen),
        (Options::Fixed(&[a, b]), _) => Some(if chosen == a { b } else { a }),
        _ => None,
    }
}
