//! How tasks are put before one worker: sides, option order, and the checks among them.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, RngExt};
use serde::Serialize;

use crate::ids::{TaskId, WorkerId};
use crate::question::Layout;
use crate::task::{GoldTask, Task};
use crate::vocabulary::Vocabulary;
use crate::{seed, word_enum};

/// A task as one worker is shown it.
#[derive(Clone, Debug, Serialize)]
pub struct Showing {
    pub position: i32,
    pub task_id: TaskId,
    pub role: Role,
    pub swapped: bool,
    /// Option ids in the order shown.
    pub options: Vec<String>,
    /// The stored value of each option, where any differs from its id.
    pub meanings: Option<Vec<String>>,
    /// The stored values that pass, on a gold task or an attention check.
    pub accepted: Option<Vec<String>>,
}

word_enum! {
    /// Only work can count. The others are checks.
    Role { Work, Gold, Repeat, Attention }
}

/// What goes into one assignment.
pub struct Batch<'a> {
    pub worker: WorkerId,
    pub vocabulary: &'a Vocabulary,
    pub work: &'a [Task],
    pub gold: &'a [GoldTask],
    /// Tasks from the worker's earlier batches to ask again, with whether they were flipped then.
    pub earlier: &'a [(Task, bool)],
    pub repeats: usize,
    pub attention_checks: usize,
}

impl Batch<'_> {
    pub fn arrange(&self, rng: &mut impl Rng) -> Vec<Showing> {
        let show = |task: &Task, role, flipped| {
            Showing::new(task, self.vocabulary, self.worker, role, flipped)
        };
        let work: Vec<(&Task, bool)> = self.work.iter().map(|task| (task, rng.random())).collect();
        let mut shown: Vec<Showing> = work
            .iter()
            .map(|&(task, flipped)| show(task, Role::Work, flipped))
            .collect();

        for gold_task in self.gold {
            let accepted = Some(gold_task.accepted.clone());
            shown.push(Showing {
                accepted,
                ..show(&gold_task.task, Role::Gold, rng.random())
            });
        }
        for (task, flipped) in self.earlier {
            shown.push(show(task, Role::Repeat, !flipped));
        }
        for _ in 0..self.attention_checks {
            let Some(task) = self.work.choose(rng) else {
                break;
            };
            let Some(asked_for) = task.options.choose(rng) else {
                break;
            };
            let accepted = Some(vec![asked_for.clone()]);
            shown.push(Showing {
                accepted,
                ..show(task, Role::Attention, false)
            });
        }
        shown.shuffle(rng);
        // Judges of a comparison should not have to switch attribute at every step.
        let attribute_of = |showing: &Showing| {
            let tasks = self
                .work
                .iter()
                .chain(self.gold.iter().map(|gold_task| &gold_task.task));
            let mut tasks = tasks.chain(self.earlier.iter().map(|(task, _)| task));
            tasks
                .find(|task| task.id == showing.task_id)
                .and_then(|task| task.subject.attribute)
        };
        shown.sort_by_cached_key(attribute_of);

        // With too little earlier work, the batch's first tasks come again near its end.
        let missing = self.repeats.saturating_sub(self.earlier.len());
        let firsts = shown
            .iter()
            .filter(|s| s.role == Role::Work && !s.options.is_empty());
        let again: Vec<Showing> = firsts
            .take(missing.min(self.work.len() / 4))
            .filter_map(|first| work.iter().find(|(task, _)| task.id == first.task_id))
            .map(|&(task, flipped)| show(task, Role::Repeat, !flipped))
            .collect();
        for repeat in again {
            shown.insert(
                rng.random_range(shown.len() - self.work.len() / 4..=shown.len()),
                repeat,
            );
        }

        for (position, showing) in shown.iter_mut().enumerate() {
            showing.position = position as i32;
        }
        shown
    }
}

impl Showing {
    pub fn new(
        task: &Task,
        vocabulary: &Vocabulary,
        worker: WorkerId,
        role: Role,
        flipped: bool,
    ) -> Self {
        let Layout {
            swapped,
            mut options,
        } = task.question.kind().layout(task, flipped);
        if task.question.spec().shuffles_options {
            // By the worker alone, so that each word keeps its key from task to task. Extra options come last.
            options.sort_by_cached_key(|(id, _)| {
                (
                    vocabulary.extra_option(id),
                    seed::digest(worker.0 as u64, id),
                )
            });
        }
        let (options, meanings): (Vec<_>, Vec<_>) = options.into_iter().unzip();
        Self {
            position: 0,
            task_id: task.id,
            role,
            swapped,
            meanings: (meanings != options).then_some(meanings),
            options,
            accepted: None,
        }
    }

    /// Whether this is the flipped one of its task's two layouts.
    pub fn is_flipped(&self, task: &Task) -> bool {
        let usual = task.question.kind().layout(task, false);
        // An option that has been renamed since is not there under its new id.
        let keeps_its_meaning = |(id, stored): &(String, String)| {
            self.meaning(id).is_none_or(|meaning| meaning == stored)
        };
        self.swapped != usual.swapped || !usual.options.iter().all(keeps_its_meaning)
    }

    /// The stored value of an option.
    pub fn meaning(&self, id: &str) -> Option<&String> {
        let position = self.options.iter().position(|option| option == id)?;
        self.meanings
            .as_ref()
            .unwrap_or(&self.options)
            .get(position)
    }

    /// The ids, as shown, of the options that pass.
    pub fn accepted_options(&self) -> Vec<String> {
        let meanings = self.meanings.as_ref().unwrap_or(&self.options);
        let passes = |meaning| {
            self.accepted
                .as_ref()
                .is_some_and(|all| all.contains(meaning))
        };
        let options = self.options.iter().zip(meanings);
        options
            .filter(|(_, meaning)| passes(meaning))
            .map(|(id, _)| id.clone())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ids::ImageId;
    use crate::question::{Question, SIDES};
    use crate::task::Subject;

    fn task(id: i64, question: Question, options: &[&str]) -> Task {
        Task {
            id: TaskId(id),
            question,
            subject: Subject::pair(ImageId(id), ImageId(id + 100)),
            montage: Vec::new(),
            options: options.iter().map(|&option| option.into()).collect(),
            judges: 7,
            stop_rule: None,
            withdrawn: false,
        }
    }

    #[test]
    fn a_swapped_comparison_keeps_its_buttons_and_mirrors_their_meaning() {
        let shown = Showing::new(
            &task(1, Question::Comparison, &SIDES),
            &Vocabulary::default(),
            WorkerId(1),
            Role::Work,
            true,
        );
        assert_eq!(shown.options, SIDES);
        assert_eq!(shown.meanings.unwrap(), ["right", "same", "left"]);
    }

    #[test]
    fn a_repeat_comes_later_with_the_sides_swapped() {
        let work: Vec<Task> = (0..12)
            .map(|id| task(id, Question::Prominence, &["a", "b"]))
            .collect();
        let batch = Batch {
            vocabulary: &Vocabulary::default(),
            worker: WorkerId(1),
            work: &work,
            gold: &[],
            earlier: &[],
            repeats: 2,
            attention_checks: 1,
        };
        for seed in 0..50 {
            let shown = batch.arrange(&mut seed::rng(seed, "test"));
            assert_eq!(shown.len(), 15);
            for repeat in shown.iter().filter(|s| s.role == Role::Repeat) {
                let first = shown
                    .iter()
                    .find(|s| s.role == Role::Work && s.task_id == repeat.task_id)
                    .unwrap();
                assert!(first.position + 3 < repeat.position);
                assert_ne!(first.swapped, repeat.swapped);
            }
        }
    }
}
