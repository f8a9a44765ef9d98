//! How tasks are put before one worker: sides, option order, and the checks among them.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, RngExt};
use serde::Serialize;

use super::ids::{TaskId, WorkerId};
use super::preference::{Descriptions, POSITIONS};
use super::task::{Example, Task};
use super::{seed, word_enum};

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
    Role { Work = "work", Gold = "gold", Repeat = "repeat", Attention = "attention" }
}

/// What goes into one assignment.
pub struct Batch<'a> {
    pub worker: WorkerId,
    pub work: &'a [Task],
    pub gold: &'a [Example],
    /// Tasks from the worker's earlier batches to ask again, with how they were shown then.
    pub earlier: &'a [(Task, bool)],
    pub repeats: usize,
    pub attention_checks: usize,
}

impl Batch<'_> {
    pub fn arrange(&self, rng: &mut impl Rng) -> Vec<Showing> {
        let show = |task: &Task, role, swapped| Showing::new(task, self.worker, role, swapped);
        let work: Vec<(&Task, bool)> = self.work.iter().map(|task| (task, rng.random())).collect();
        let mut shown: Vec<Showing> = work
            .iter()
            .map(|&(task, swapped)| show(task, Role::Work, swapped))
            .collect();

        for example in self.gold {
            let accepted = Some(example.accepted.clone());
            shown.push(Showing {
                accepted,
                ..show(&example.task, Role::Gold, rng.random())
            });
        }
        for (task, swapped) in self.earlier {
            shown.push(show(task, Role::Repeat, !swapped));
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
                .chain(self.gold.iter().map(|example| &example.task));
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
            .map(|&(task, swapped)| show(task, Role::Repeat, !swapped))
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
    pub fn new(task: &Task, worker: WorkerId, role: Role, swapped: bool) -> Self {
        let mut options = task.options.clone();
        if let Some(descriptions) = Descriptions::of(&task.subject) {
            // Sentences say "left" and "right", so it is they that change places, not the images.
            options.rotate_left(swapped.into());
            return Self {
                position: 0,
                task_id: task.id,
                role,
                swapped: descriptions.swapped,
                options: POSITIONS.map(String::from).into(),
                meanings: Some(options),
                accepted: None,
            };
        }
        let swapped = swapped && task.subject.right.is_some();
        if task.question.shuffles_options() {
            // By the worker alone, so that each word keeps its key from task to task.
            options.sort_by_cached_key(|option| seed::digest(worker.0 as u64, option));
        }
        let mirrored = || {
            options
                .iter()
                .map(|o| task.question.mirrored(o).to_owned())
                .collect()
        };
        let meanings = swapped
            .then(mirrored)
            .filter(|meanings| *meanings != options);
        Self {
            position: 0,
            task_id: task.id,
            role,
            swapped,
            options,
            meanings,
            accepted: None,
        }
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
    use crate::domain::ids::ImageId;
    use crate::domain::question::{Question, SIDES};
    use crate::domain::task::Subject;

    fn task(id: i64, question: Question, options: &[&str]) -> Task {
        Task {
            id: TaskId(id),
            question,
            subject: Subject::pair(ImageId(id), ImageId(id + 100)),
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
