//! Adding workers, tasks, answers and places.

use std::collections::{HashMap, HashSet};

use domain::ids::{TaskId, WorkerId};
use domain::image::Image;
use domain::task::NewTask;
use domain::worker::{IMPORT_PLATFORM, Source};
use sql_types::{Array, BigInt, Integer, Nullable, Text};

use super::{Bulk, wait};
use crate::StoreError;
use crate::prelude::*;
use crate::schema::{places, workers};

pub struct NewAnswer<'a> {
    pub task: TaskId,
    pub worker: WorkerId,
    pub value: &'a str,
    /// Its place, on a task that has none yet. Any other task is settled afterwards.
    pub slot: Option<i32>,
}

/// A task gets free places after its answered ones, up to `total`.
pub struct FreePlaces {
    pub task: TaskId,
    pub answered: i32,
    pub total: i32,
}

impl Bulk {
    pub fn add_workers(&mut self, new: &[(&str, Source)]) -> Result<HashMap<String, WorkerId>> {
        let mut added = HashMap::new();
        for chunk in new.chunks(ROWS_AT_ONCE) {
            let rows = Vec::from_iter(chunk.iter().map(|&(name, source)| {
                (
                    workers::study_id.eq(self.study),
                    workers::platform.eq(IMPORT_PLATFORM),
                    workers::external_id.eq(name),
                    workers::source.eq(source),
                )
            }));
            let insertion = insert_into(workers::table)
                .values(rows)
                .returning((workers::external_id, workers::id));
            added.extend(wait(insertion.load::<(String, WorkerId)>(&mut self.tx))?);
        }
        Ok(added)
    }

    /// Only imported workers change. Returns how many did.
    pub fn set_source(&mut self, ids: &[WorkerId], source: Source) -> Result<usize> {
        let update = diesel::update(workers::table)
            .filter(workers::id.eq_any(ids))
            .filter(workers::platform.eq(IMPORT_PLATFORM))
            .filter(workers::source.ne(source))
            .set(workers::source.eq(source));
        Ok(wait(update.execute(&mut self.tx))?)
    }

    pub fn excluded_workers(&mut self) -> Result<HashSet<WorkerId>> {
        let query = workers::table
            .filter(workers::study_id.eq(self.study))
            .filter(workers::excluded_at.is_not_null())
            .select(workers::id);
        Ok(HashSet::from_iter(wait(query.load(&mut self.tx))?))
    }

    /// Takes away the free places of tasks that had no answer, so that they can be written as new.
    /// Returns those of them on which a worker has got a place meanwhile.
    pub fn clear_places(&mut self, unanswered: &[TaskId]) -> Result<HashSet<TaskId>> {
        self.lock_collection_for(unanswered)?;
        let theirs = || places::table.filter(places::task_id.eq_any(unanswered));
        wait(
            diesel::delete(theirs())
                .filter(places::worker_id.is_null())
                .execute(&mut self.tx),
        )?;
        let taken = theirs().select(places::task_id);
        Ok(HashSet::from_iter(wait(taken.load(&mut self.tx))?))
    }

    /// The study must have none of them. They get no places here.
    pub fn add_tasks(&mut self, tasks: &[NewTask]) -> Result<Vec<TaskId>> {
        let ids = wait(crate::tasks::insert(
            &mut self.tx,
            self.study,
            self.question,
            tasks,
        ))?;
        if ids.len() < tasks.len() {
            return Err(StoreError::Duplicate("tasks_are_stored_once".into()));
        }
        Ok(ids)
    }

    pub fn add_answers(&mut self, answers: &[NewAnswer], free: &[FreePlaces]) -> Result<()> {
        let insertion = sql_query(include_str!("sql/insert_answers.sql"))
            .bind::<BigInt, _>(self.study)
            .bind::<Text, _>(self.question)
            .bind::<Array<BigInt>, _>(Vec::from_iter(answers.iter().map(|answer| answer.task)))
            .bind::<Array<BigInt>, _>(Vec::from_iter(answers.iter().map(|answer| answer.worker)))
            .bind::<Array<Text>, _>(Vec::from_iter(answers.iter().map(|answer| answer.value)))
            .bind::<Array<Nullable<Integer>>, _>(Vec::from_iter(
                answers.iter().map(|answer| answer.slot),
            ))
            .bind::<Array<BigInt>, _>(Vec::from_iter(free.iter().map(|places| places.task)))
            .bind::<Array<Integer>, _>(Vec::from_iter(free.iter().map(|places| places.answered)))
            .bind::<Array<Integer>, _>(Vec::from_iter(free.iter().map(|places| places.total)));
        wait(insertion.execute(&mut self.tx))?;
        self.answers += answers.len();
        Ok(())
    }

    /// Returns how many of their places are free afterwards.
    pub fn settle(&mut self, tasks: &[TaskId]) -> Result<usize> {
        self.lock_collection_for(tasks)?;
        wait(crate::places::settle(&mut self.tx, tasks))?;
        let free = places::table
            .filter(places::task_id.eq_any(tasks))
            .filter(places::worker_id.is_null());
        Ok(wait(free.count().get_result::<i64>(&mut self.tx))? as usize)
    }

    /// Stores each image's fold, group and category.
    pub fn update_images(&mut self, images: &[Image]) -> Result<usize> {
        wait(crate::imports::update_images(
            &mut self.tx,
            self.study,
            images,
        ))
    }

    /// An import that only adds tasks never keeps the crowd waiting.
    fn lock_collection_for(&mut self, stored: &[TaskId]) -> Result<()> {
        if stored.is_empty() {
            return Ok(());
        }
        wait(crate::collection::lock(&mut self.tx, self.study))
    }
}
