//! The steps of a history in which the lead changes their mind. The model says which must be refused.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

use super::model::Pair;
use super::sequential::{History, IMAGES};

#[derive(Clone, Copy, Debug)]
enum Step {
    Sample,
    Undo,
    RemoveTasks,
    SetJudges,
    RenameAttribute,
    AddOrDeleteAttribute,
    ReplaceImage,
    DeleteImage,
    Reword,
    RenameStudy,
    CloneAndDelete,
}

const WEIGHTS: [(Step, u32); 11] = [
    (Step::Sample, 4),
    (Step::Undo, 6),
    (Step::RemoveTasks, 3),
    (Step::SetJudges, 4),
    (Step::RenameAttribute, 2),
    (Step::AddOrDeleteAttribute, 2),
    (Step::ReplaceImage, 2),
    (Step::DeleteImage, 2),
    (Step::Reword, 2),
    (Step::RenameStudy, 1),
    (Step::CloneAndDelete, 1),
];

/// An import or a sampling.
pub struct Change {
    id: i64,
    adds_only_tasks: bool,
    /// Those that it added and that are still there. Until it has ended, those that were there before.
    tasks: BTreeSet<Pair>,
    /// By the model's clock.
    answers: RangeInclusive<usize>,
    is_undone: bool,
}

impl History {
    pub fn begin_change(&self, adds_only_tasks: bool) -> Change {
        let (tasks, first) = (
            self.model.tasks.keys().copied().collect(),
            self.model.clock + 1,
        );
        Change {
            id: 0,
            adds_only_tasks,
            tasks,
            answers: first..=first,
            is_undone: false,
        }
    }

    pub fn end_change(&mut self, begun: Change, id: i64) {
        let tasks = self
            .model
            .tasks
            .keys()
            .filter(|pair| !begun.tasks.contains(pair))
            .copied()
            .collect();
        self.changes.push(Change {
            id,
            tasks,
            answers: *begun.answers.start()..=self.model.clock,
            ..begun
        });
    }

    pub async fn reconsider(&mut self) {
        let step = WEIGHTS
            .choose_weighted(&mut self.rng, |entry| entry.1)
            .unwrap()
            .0;
        println!("  {step:?}");
        self.serial += 1;
        match step {
            Step::Sample => self.sample().await,
            Step::Undo if self.changes.is_empty() => {}
            Step::Undo => self.undo().await,
            Step::RemoveTasks => self.remove_tasks().await,
            Step::SetJudges => {
                let judges = self.rng.random_range(1..=7);
                self.study
                    .change("PUT /tasks/judges", json!({ "judges": judges }))
                    .await;
                self.model.set_judges(judges);
            }
            Step::RenameAttribute => self.study.rename_tall().await,
            Step::AddOrDeleteAttribute => self.add_or_delete_attribute().await,
            Step::ReplaceImage | Step::DeleteImage => {
                self.change_image(matches!(step, Step::DeleteImage)).await
            }
            Step::Reword => {
                let extras = &["no-difference", "other"][..self.rng.random_range(0..=2)];
                let change = json!({ "prompts": { "prominence": format!("Wording {}?", self.serial) }, "extra_options": extras });
                self.study.change("PATCH /settings", change).await;
            }
            Step::RenameStudy => {
                self.study.change("PUT /name", json!({ "name": "t" })).await;
                self.study
                    .lead
                    .ok("PUT /studies/t/name", json!({ "name": "s" }))
                    .await;
            }
            Step::CloneAndDelete => self.study.clone_and_delete("copy").await,
        }
    }

    async fn sample(&mut self) {
        let all = (0..IMAGES).flat_map(|right| (0..right).map(move |left| (left, right)));
        let shown = all.filter(|(left, right)| {
            [left, right]
                .iter()
                .all(|image| !self.model.withdrawn.contains(image))
        });
        let count = shown
            .filter(|pair| !self.model.tasks.contains_key(pair))
            .count()
            .min(2);
        if count > 0 {
            let (change, request) = (
                self.begin_change(true),
                json!({ "question": "prominence", "count": count }),
            );
            let id = self.study.change("POST /tasks", request).await["undo"]
                .as_i64()
                .unwrap();
            for pair in self.study.pairs(None).await {
                self.model.add_task(pair, self.judges);
            }
            self.end_change(change, id);
            assert_eq!(self.changes.last().unwrap().tasks.len(), count);
            self.learn_stop_rules().await;
        }
    }

    /// Mostly a recent change, since the old ones are undone or answered.
    async fn undo(&mut self) {
        let at = self
            .changes
            .len()
            .saturating_sub(self.rng.random_range(1..=4));
        let (change, keep) = (&self.changes[at], self.rng.random::<bool>());
        let is_answered =
            change.adds_only_tasks && change.tasks.iter().any(|&pair| self.model.is_taken(pair));
        let made = self
            .study
            .attempt(
                &format!("POST /undo/{}", change.id),
                json!({ "keep_answered": keep }),
            )
            .await;
        assert_eq!(made, !change.is_undone && (keep || !is_answered));
        if !made {
            return;
        }
        let mut going = change.tasks.clone();
        let left_behind = self
            .changes
            .iter()
            .filter(|other| other.is_undone)
            .flat_map(|other| &other.tasks);
        let answered = self.model.remove_answers(&change.answers);
        going.extend(left_behind.filter(|pair| answered.contains(pair)));
        going.retain(|&pair| !self.model.is_taken(pair));
        self.changes[at].is_undone = true;
        self.forget_tasks(&going).await;
        let is_idle = |name: &String| {
            name.starts_with("file")
                && !self.model.excluded.contains(name)
                && !self
                    .model
                    .tasks
                    .values()
                    .any(|task| task.has_answer_of(name))
        };
        self.known.retain(|name| !is_idle(name));
    }

    async fn remove_tasks(&mut self) {
        let all = self.study.pairs(None).await;
        let keep = self.rng.random_range(0..=all.len());
        let free = all.iter().rev().filter(|&&pair| !self.model.is_taken(pair));
        let going = BTreeSet::from_iter(free.take(all.len() - keep).copied());
        let removal = self
            .study
            .change("POST /tasks/removal", json!({ "keep": keep }))
            .await;
        assert_eq!(removal["removed"]["tasks"], going.len());
        self.forget_tasks(&going).await;
    }

    async fn add_or_delete_attribute(&mut self) {
        if !self
            .study
            .attempt(
                "POST /attributes",
                json!({ "list": "spare", "new_version": true }),
            )
            .await
        {
            let is_seen = |&pair: &Pair| {
                self.model.is_held(pair)
                    || self.model.tasks[&pair]
                        .log
                        .iter()
                        .any(|answer| answer.batch.is_some())
            };
            let is_needed = self.study.pairs(Some("spare")).await.iter().any(is_seen);
            assert_eq!(
                self.study
                    .attempt("POST /attributes/deletion", json!({ "name": "spare" }))
                    .await,
                !is_needed
            );
            assert!(is_needed || self.study.pairs(Some("spare")).await.is_empty());
        }
    }

    async fn change_image(&mut self, delete: bool) {
        let image = self.rng.random_range(0..IMAGES);
        let showing = BTreeSet::from_iter(
            self.model
                .tasks
                .keys()
                .copied()
                .filter(|pair| pair.0 == image || pair.1 == image),
        );
        let made = match delete {
            true => self.study.delete_image(image, self.serial).await,
            false => self.study.replace_image(image, self.serial).await,
        };
        assert_eq!(made, !showing.iter().any(|&pair| self.model.is_taken(pair)));
        if made && delete {
            self.model.withdrawn.remove(&image);
            self.forget_tasks(&showing).await;
        } else if made {
            self.forget_showings(&showing).await;
        }
    }

    async fn forget_tasks(&mut self, pairs: &BTreeSet<Pair>) {
        self.forget_showings(pairs).await;
        self.model.tasks.retain(|pair, _| !pairs.contains(pair));
        for change in &mut self.changes {
            change.tasks.retain(|pair| !pairs.contains(pair));
        }
    }

    /// A late answer to one of them is refused.
    async fn forget_showings(&mut self, pairs: &BTreeSet<Pair>) {
        for pair in pairs {
            self.model.tasks.get_mut(pair).unwrap().reported_by.clear();
        }
        for batch in self.batches.values_mut() {
            let tasks = batch.worker.tasks().into_iter();
            let (gone, left): (Vec<Value>, Vec<Value>) =
                tasks.partition(|task| pairs.contains(&self.study.pair_of(task)));
            for task in &gone {
                assert_eq!(batch.worker.answer(task, "shiny", 0).await, 404);
            }
            batch.worker.assignment["tasks"] = left.into();
            batch.done.retain(|pair| !pairs.contains(pair));
        }
        self.batches
            .retain(|_, batch| !batch.worker.tasks().is_empty());
    }
}
