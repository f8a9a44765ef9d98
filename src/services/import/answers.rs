//! Answers that were collected elsewhere. Each counts, even past its task's judges.

use std::collections::{BTreeSet, HashMap};

use super::answer_plan::{Mentioned, Plan, Planner, Stored};
use super::answer_rows::AnswerReader;
use super::{Changes, Import, Known};
use crate::domain::dataset::{BASIS_COLUMN, SOURCE_COLUMN};
use crate::domain::ids::{TaskId, WorkerId};
use crate::domain::question::Question;
use crate::domain::study::Study;
use crate::domain::task::NewTask;
use crate::domain::text::{counted, folded};
use crate::domain::worker::Source;
use crate::formats::Layout;
use crate::services::Result;
use crate::store::imports::NewAnswer;
use crate::store::{self, Conn};

pub(super) async fn import(
    tx: &mut Conn,
    known: Known,
    question: Question,
    request: &Import,
) -> Result<(Changes, Layout)> {
    let study = known.study.clone();
    let stored = Stored {
        tasks: store::tasks::list(tx, study.id, question).await?,
        workers: store::workers::list(tx, study.id).await?,
        answers: store::imports::given_answers(tx, study.id, question).await?,
    };
    let judges = request.judges;
    let read = request.read(move |table| {
        let (reader, mut planner) = (
            AnswerReader::new(&known, question, table),
            Planner::new(&stored),
        );
        let rows = table.read(|row| planner.add(&reader, row))?.len();
        Ok((
            rows,
            new_tasks(&planner.plan, &known, question, judges),
            planner.plan,
        ))
    });
    let ((rows, tasks, plan), mut layout) = read.await?;
    layout
        .ignored_columns
        .retain(|name| ![SOURCE_COLUMN, BASIS_COLUMN].contains(&folded(name).as_str()));

    let mut changes = Changes {
        rows,
        added: plan.answers.len(),
        new_tasks: tasks.len(),
        ..Changes::default()
    };
    let workers = store_workers(tx, &study, &plan.workers, request.source, &mut changes).await?;
    // The study is locked and none of these exists, so each gets an id, in this order.
    let mut added = store::tasks::insert(tx, study.id, question, &tasks)
        .await?
        .into_iter();
    let tasks: Vec<TaskId> = plan
        .tasks
        .iter()
        .filter_map(|(_, id)| id.or_else(|| added.next()))
        .collect();

    let is_excluded = |worker: usize| {
        plan.workers[worker]
            .stored
            .as_ref()
            .is_some_and(|w| w.excluded_at.is_some())
    };
    let excluded = plan
        .answers
        .iter()
        .filter(|(_, worker, _)| is_excluded(*worker))
        .count();
    let answer = |(task, worker, value): (usize, usize, String)| NewAnswer {
        task: tasks[task],
        worker: workers[worker],
        value,
    };
    let answers: Vec<NewAnswer> = plan.answers.into_iter().map(answer).collect();
    store::imports::insert_answers(tx, &answers).await?;

    let mut touched: BTreeSet<TaskId> = answers.iter().map(|answer| answer.task).collect();
    touched.extend(store::tasks::refresh_withdrawn(tx, study.id).await?);
    let touched = Vec::from_iter(touched);
    store::places::settle(tx, &touched).await?;
    let free = store::imports::free_places(tx, &touched).await? as usize;

    for (count, noun, note) in [
        (
            plan.repeated,
            "row",
            "only repeated an earlier one, and a worker counts once on a task",
        ),
        (
            excluded,
            "answer",
            "came from excluded workers, and will count only if they are restored",
        ),
        (
            free,
            "place",
            "on these tasks can still be filled by workers",
        ),
    ] {
        changes
            .notes
            .extend((count > 0).then(|| format!("{} {note}.", counted(count, noun))));
    }
    Ok((changes, layout))
}

/// A pair is not done until it has its votes. Other questions ask workers for nothing more than the
/// file gives, unless `judges` says so: rankers learn well from one comparison a pair.
fn new_tasks(plan: &Plan, known: &Known, question: Question, judges: Option<i32>) -> Vec<NewTask> {
    let mut answers = vec![Vec::new(); plan.tasks.len()];
    for (task, _, value) in &plan.answers {
        answers[*task].push(value);
    }
    let usual = known.study.settings.judges_for(question);
    let new = plan
        .tasks
        .iter()
        .zip(answers)
        .filter(|((_, id), _)| id.is_none());
    new.map(|((subject, _), answers)| {
        let mut options = question.options(subject, &known.vocabulary);
        if question == Question::Prominence {
            let retired = known
                .vocabulary
                .0
                .iter()
                .filter(|a| a.retired && answers.contains(&&a.name));
            options.extend(retired.map(|attribute| attribute.name.clone()));
        }
        let default = if question == Question::Prominence {
            usual
        } else {
            usual.min(answers.len() as i32)
        };
        NewTask {
            subject: subject.clone(),
            options,
            judges: judges.unwrap_or(default),
        }
    })
    .collect()
}

/// Returns the id of each worker that the file mentions.
async fn store_workers(
    tx: &mut Conn,
    study: &Study,
    mentioned: &[Mentioned],
    stated: Option<Source>,
    changes: &mut Changes,
) -> Result<Vec<WorkerId>> {
    let existing: Vec<WorkerId> = mentioned
        .iter()
        .filter_map(|worker| Some(worker.stored.as_ref()?.id))
        .collect();
    if let Some(source) = stated {
        let corrected = store::imports::set_source(tx, &existing, source).await?;
        let note = || {
            format!(
                "The source is now {source} for all answers of {} imported earlier.",
                counted(corrected, "worker")
            )
        };
        changes.notes.extend((corrected > 0).then(note));
    }
    store::imports::hold_workers(tx, &existing).await?;

    let new = || mentioned.iter().filter(|worker| worker.stored.is_none());
    if stated.is_none() && new().any(|worker| worker.source.is_none()) {
        changes.notes.push(
            "The answers are taken to be people's. If they are simulated or a model's, import the file again and state that source.".into(),
        );
    }
    let new: Vec<_> = new()
        .map(|worker| {
            (
                worker.name.clone(),
                stated.or(worker.source).unwrap_or(Source::Human),
            )
        })
        .collect();
    let added: HashMap<String, WorkerId> = store::imports::add_workers(tx, study.id, &new)
        .await?
        .into_iter()
        .collect();
    changes.new_workers = added.len();
    Ok(mentioned
        .iter()
        .map(|worker| {
            worker
                .stored
                .as_ref()
                .map_or_else(|| added[&worker.name], |w| w.id)
        })
        .collect())
}
