//! Carries out a plan, some thousands of answers at a time.

use std::collections::{HashMap, HashSet};

use domain::ids::{ImageId, TaskId, WorkerId};
use domain::question::{Options, Question};
use domain::task::NewTask;
use domain::text::counted;
use domain::worker::Source;
use store::bulk::{Bulk, FreePlaces, NewAnswer};

use super::parsed::{Entry, ParsedAnswers};
use super::plan::{Plan, PlannedTask};
use crate::Result;
use crate::datasets::import::{Changes, Import, KnownNames};

const TASKS_AT_ONCE: usize = 5_000;

pub(super) struct PlanWriter<'a> {
    pub known: &'a KnownNames,
    pub question: Question,
    pub request: &'a Import,
    pub parsed: &'a ParsedAnswers,
    pub plan: &'a Plan,
}

impl PlanWriter<'_> {
    pub fn run(&self, bulk: &mut Bulk, changes: &mut Changes) -> Result<()> {
        let (workers, excluded) = self.store_workers(bulk, changes)?;
        let stored = self.plan.tasks.iter().filter_map(|task| task.stored);
        let blank = stored.filter(|task| task.blank).map(|task| task.id);
        let taken = bulk.clear_places(&Vec::from_iter(blank))?;
        let withdrawn = self.known.images.iter().filter(|image| image.withdrawn);
        let withdrawn: HashSet<ImageId> = withdrawn.map(|image| image.id).collect();

        let (mut free, mut uncounted) = (0, 0);
        for tasks in self.plan.tasks.chunks(TASKS_AT_ONCE) {
            let new = tasks.iter().filter(|task| task.stored.is_none());
            let new = Vec::from_iter(new.map(|task| self.new_task(task, &withdrawn)));
            changes.new_tasks += new.len();
            let mut new = bulk.add_tasks(&new)?.into_iter().zip(&new);

            let (mut answers, mut free_places, mut unsettled) =
                (Vec::new(), Vec::new(), Vec::new());
            for task in tasks {
                let (id, places): (TaskId, _) = match task.stored {
                    Some(old) => (
                        old.id,
                        (old.blank && !taken.contains(&old.id)).then_some(old.judges),
                    ),
                    None => {
                        let (id, task) = new.next().expect("an id for each new task");
                        (id, Some(if task.withdrawn { 0 } else { task.judges }))
                    }
                };
                let mut answered = 0;
                for entry in self.answers(task) {
                    let worker = workers[&entry.worker];
                    let counts = !excluded.contains(&worker);
                    answered += i32::from(counts);
                    uncounted += usize::from(!counts);
                    answers.push(NewAnswer {
                        task: id,
                        worker,
                        value: self.parsed.value(entry),
                        slot: (counts && places.is_some()).then_some(answered),
                    });
                }
                match places {
                    Some(places) => {
                        free += (places - answered).max(0) as usize;
                        free_places.push(FreePlaces {
                            task: id,
                            answered,
                            total: places,
                        });
                    }
                    None => unsettled.push(id),
                }
            }
            bulk.add_answers(&answers, &free_places)?;
            free += bulk.settle(&unsettled)?;
        }
        changes.note(
            uncounted,
            "answer",
            "came from excluded workers, and will count only if they are restored",
        );
        changes.note(
            free,
            "place",
            "on these tasks can still be filled by workers",
        );
        Ok(())
    }

    fn answers(&self, task: &PlannedTask) -> &[Entry] {
        &self.plan.answers[task.answers()]
    }

    fn new_task(&self, task: &PlannedTask, withdrawn: &HashSet<ImageId>) -> NewTask {
        let (answers, vocabulary) = (self.answers(task), &self.known.vocabulary);
        let (subject, spec) = (self.parsed.subject(answers[0].task), self.question.spec());
        let mut options = self.question.kind().options(
            &subject,
            vocabulary,
            &self.known.study.settings.extra_options,
        );
        let mut judges = self.known.study.settings.judges_for(self.question);
        if spec.options == Options::Vocabulary {
            let is_chosen = |name: &str| answers.iter().any(|a| self.parsed.value(a) == name);
            // A retired attribute, or an extra option that is offered no longer, is an option where it was chosen.
            let offered = self
                .known
                .options
                .iter()
                .filter(|name| options.contains(name) || is_chosen(name));
            options = offered.cloned().collect();
        }
        if !spec.file.wants_all_judges {
            judges = judges.min(answers.len() as i32);
        }
        let is_withdrawn = subject
            .images(false)
            .iter()
            .any(|id| withdrawn.contains(id))
            || subject.attributes(vocabulary).any(|a| a.retired);
        NewTask {
            subject,
            options,
            judges: self.request.judges.unwrap_or(judges),
            withdrawn: is_withdrawn,
        }
    }

    /// The id of each worker that the file mentions, and the study's excluded workers.
    fn store_workers(
        &self,
        bulk: &mut Bulk,
        changes: &mut Changes,
    ) -> Result<(HashMap<u32, WorkerId>, HashSet<WorkerId>)> {
        let stated = self.request.source;
        let mentioned = || (0..).zip(&self.parsed.workers).filter(|(_, w)| w.in_file);
        let existing = Vec::from_iter(mentioned().filter_map(|(_, worker)| worker.stored));
        if let Some(source) = stated {
            let corrected = bulk.set_source(&existing, source)?;
            changes.notes.extend((corrected > 0).then(|| {
                let workers = counted(corrected, "worker");
                format!("The source is now {source} for all answers of {workers} imported earlier.")
            }));
        }
        let excluded = bulk.excluded_workers()?;

        let new = || mentioned().map(|(_, w)| w).filter(|w| w.stored.is_none());
        if stated.is_none() && new().any(|worker| worker.source.is_none()) {
            changes.notes.push(
                "The answers are taken to be people's. If they are simulated or a model's, import the file again and state that source.".into(),
            );
        }
        let new = new().map(|w| {
            (
                w.name.as_str(),
                stated.or(w.source).unwrap_or(Source::Human),
            )
        });
        let added = bulk.add_workers(&Vec::from_iter(new))?;
        changes.new_workers = added.len();
        let ids = mentioned().map(|(n, w)| (n, w.stored.unwrap_or_else(|| added[&w.name])));
        Ok((ids.collect(), excluded))
    }
}
