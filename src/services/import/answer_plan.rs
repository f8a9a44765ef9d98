//! Works out which of a file's answers, tasks and workers are new to a study.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::answer_rows::AnswerReader;
use crate::domain::ids::{TaskId, WorkerId};
use crate::domain::task::{Subject, Task};
use crate::domain::worker::{IMPORT_PLATFORM, Source, Worker};
use crate::formats::Row;

/// What the study holds for one question.
pub(super) struct Stored {
    pub tasks: Vec<Task>,
    pub workers: Vec<Worker>,
    pub answers: Vec<(TaskId, WorkerId, String)>,
}

#[derive(Default)]
pub(super) struct Plan {
    /// The tasks and workers that the file mentions, in its order, with their ids where they exist.
    pub tasks: Vec<(Subject, Option<TaskId>)>,
    pub workers: Vec<Mentioned>,
    /// New answers, by position in `tasks` and in `workers`.
    pub answers: Vec<(usize, usize, String)>,
    /// Rows that say again what an earlier row said.
    pub repeated: usize,
}

pub(super) struct Mentioned {
    pub name: String,
    pub stored: Option<Worker>,
    pub source: Option<Source>,
}

pub(super) struct Planner<'a> {
    stored_tasks: HashMap<Subject, &'a Task>,
    stored_workers: HashMap<&'a str, &'a Worker>,
    /// With the answers that a later one replaced, since an earlier export may hold those.
    stored_answers: HashMap<(TaskId, WorkerId), Vec<&'a str>>,
    tasks: HashMap<Subject, (usize, Option<&'a Task>)>,
    /// By pseudonym where the worker exists, so that their two names are one worker.
    workers: HashMap<String, usize>,
    /// The row and the position in the plan of each new answer.
    answers: HashMap<(usize, usize), (usize, usize)>,
    pub plan: Plan,
}

impl<'a> Planner<'a> {
    pub fn new(stored: &'a Stored) -> Self {
        let imported = stored
            .workers
            .iter()
            .filter(|worker| worker.platform == IMPORT_PLATFORM);
        let by_name = imported.map(|worker| (worker.external_id.as_str(), worker));
        let by_pseudonym = stored
            .workers
            .iter()
            .map(|worker| (worker.pseudonym.as_str(), worker));
        let mut stored_answers: HashMap<_, Vec<&str>> = HashMap::new();
        for (task, worker, value) in &stored.answers {
            stored_answers
                .entry((*task, *worker))
                .or_default()
                .push(value);
        }
        Self {
            stored_tasks: stored
                .tasks
                .iter()
                .map(|task| (identity(&task.subject), task))
                .collect(),
            stored_workers: by_name.chain(by_pseudonym).collect(),
            stored_answers,
            tasks: HashMap::new(),
            workers: HashMap::new(),
            answers: HashMap::new(),
            plan: Plan::default(),
        }
    }

    pub fn add(&mut self, reader: &AnswerReader, row: &Row) -> Result<(), String> {
        let (subject, value) = reader.read(row)?;
        let (worker, stored_worker) = self.worker(row.name("worker")?, reader.source(row)?);
        let (task, stored_task) = self.task(subject);

        let ids = stored_task
            .zip(stored_worker)
            .map(|(task, worker)| (task.id, worker.id));
        if let Some(given) = ids.and_then(|ids| self.stored_answers.get(&ids)) {
            return match given.contains(&value.as_str()) {
                true => Ok(()),
                false => Err("the study has a different answer to this from this worker, and answers are never \
                              replaced. Remove the row, or give it another worker's name."
                    .into()),
            };
        }
        if stored_task
            .is_some_and(|task| !task.options.is_empty() && !task.options.contains(&value))
        {
            return Err(format!(
                "this pair was asked under a vocabulary without {value:?}. Remove the row."
            ));
        }
        match self.answers.entry((task, worker)) {
            Entry::Vacant(vacant) => {
                vacant.insert((row.number(), self.plan.answers.len()));
                self.plan.answers.push((task, worker, value));
            }
            Entry::Occupied(earlier) if self.plan.answers[earlier.get().1].2 == value => {
                self.plan.repeated += 1
            }
            Entry::Occupied(earlier) => {
                return Err(format!(
                    "this worker gave a different answer to this in row {}, and a worker counts once. \
                     Remove one row, or give it another worker's name.",
                    earlier.get().0
                ));
            }
        }
        Ok(())
    }

    fn task(&mut self, subject: Subject) -> (usize, Option<&'a Task>) {
        *self
            .tasks
            .entry(identity(&subject))
            .or_insert_with_key(|identity| {
                let stored = self.stored_tasks.get(identity).copied();
                self.plan.tasks.push((subject, stored.map(|task| task.id)));
                (self.plan.tasks.len() - 1, stored)
            })
    }

    fn worker(&mut self, name: String, source: Option<Source>) -> (usize, Option<&'a Worker>) {
        let stored = self.stored_workers.get(name.as_str()).copied();
        let key = stored.map_or(name, |worker| worker.pseudonym.clone());
        let position = *self.workers.entry(key).or_insert_with_key(|name| {
            self.plan.workers.push(Mentioned {
                name: name.clone(),
                stored: stored.cloned(),
                source,
            });
            self.plan.workers.len() - 1
        });
        (position, stored)
    }
}

/// A file need not say what wrote a description, so the same sentences are the same task.
fn identity(subject: &Subject) -> Subject {
    let mut subject = subject.clone();
    if let Some(detail) = subject
        .detail
        .as_mut()
        .and_then(|detail| detail.as_object_mut())
    {
        detail.remove("basis");
        detail.sort_keys();
    }
    subject
}
