//! Adding workers, tasks, answers and places.

use std::collections::{HashMap, HashSet};

use postgres::types::Type;

use super::Bulk;
use super::copy::Rows;
use crate::domain::ids::{TaskId, WorkerId};
use crate::domain::image::Image;
use crate::domain::task::NewTask;
use crate::domain::worker::{IMPORT_PLATFORM, Source};
use crate::store::imports::UPDATE_IMAGES;
use crate::store::{Result, collection};

pub struct NewAnswer<'a> {
    pub task: TaskId,
    pub worker: WorkerId,
    pub value: &'a str,
    /// Its place, on a task that has none yet. Any other task is settled afterwards.
    pub slot: Option<i32>,
}

/// The free places that a task gets after its answered ones.
pub struct Seating {
    pub task: TaskId,
    pub answered: i32,
    pub places: i32,
}

impl Bulk {
    pub fn add_workers(&mut self, workers: &[(&str, Source)]) -> Result<HashMap<String, WorkerId>> {
        let (names, sources): (Vec<&str>, Vec<&str>) = workers
            .iter()
            .map(|(name, source)| (*name, source.as_str()))
            .unzip();
        let added = self.client.query(
            "INSERT INTO workers (study_id, platform, external_id, source)
             SELECT $1, $2, * FROM unnest($3::text[], $4::text[]) RETURNING external_id, id",
            &[&self.study.0, &IMPORT_PLATFORM, &names, &sources],
        )?;
        Ok((added.iter().map(|row| (row.get(0), WorkerId(row.get(1))))).collect())
    }

    /// Only imported workers change. Returns how many did.
    pub fn set_source(&mut self, workers: &[WorkerId], source: Source) -> Result<usize> {
        let ids = Vec::from_iter(workers.iter().map(|id| id.0));
        let changed = self.client.execute(
            "UPDATE workers SET source = $2 WHERE id = ANY ($1) AND platform = $3 AND source <> $2",
            &[&ids, &source.as_str(), &IMPORT_PLATFORM],
        )?;
        Ok(changed as usize)
    }

    pub fn excluded_workers(&mut self) -> Result<HashSet<WorkerId>> {
        let excluded = self.client.query(
            "SELECT id FROM workers WHERE study_id = $1 AND excluded_at IS NOT NULL",
            &[&self.study.0],
        )?;
        Ok(excluded.iter().map(|row| WorkerId(row.get(0))).collect())
    }

    /// Takes away the free places of tasks that had no answer, so that they can be written as new.
    /// Returns those of them on which a worker has got a place meanwhile.
    pub fn clear_places(&mut self, unanswered: &[TaskId]) -> Result<HashSet<TaskId>> {
        self.lock_collection_for(unanswered)?;
        let unanswered = numbers(unanswered);
        self.client.execute(
            "DELETE FROM places WHERE task_id = ANY ($1) AND worker_id IS NULL",
            &[&unanswered],
        )?;
        let taken = self.client.query(
            "SELECT task_id FROM places WHERE task_id = ANY ($1) AND worker_id IS NOT NULL",
            &[&unanswered],
        )?;
        Ok(taken.iter().map(|row| TaskId(row.get(0))).collect())
    }

    /// Each comes with whether it is withdrawn. They get no places here.
    pub fn add_tasks(&mut self, tasks: &[(NewTask, bool)]) -> Result<Vec<TaskId>> {
        let (study, question) = (self.study.0, self.question.as_str());
        let ids = self.reserve("tasks", tasks.len())?;
        let mut copy = self.copy(
            "COPY tasks (id, study_id, left_image, right_image, attribute_id, second_attribute_id,
                         question, category, detail, options, judges, withdrawn) FROM STDIN BINARY",
            &[
                &[const { Type::INT8 }; 6][..],
                &[
                    Type::TEXT,
                    Type::TEXT,
                    Type::BYTEA,
                    Type::TEXT_ARRAY,
                    Type::INT4,
                    Type::BOOL,
                ],
            ]
            .concat(),
        )?;
        for (id, (task, withdrawn)) in ids.iter().zip(tasks) {
            let subject = &task.subject;
            // On the wire, jsonb is its version and then its text.
            let detail = (subject.detail.as_ref()).map(|json| format!("\u{1}{json}").into_bytes());
            copy.write(&[
                id,
                &study,
                &subject.left.map(|id| id.0),
                &subject.right.map(|id| id.0),
                &subject.attribute.map(|id| id.0),
                &subject.second_attribute.map(|id| id.0),
                &question,
                &subject.category,
                &detail,
                &task.options,
                &task.judges,
                withdrawn,
            ])?;
        }
        copy.finish()?;
        Ok(ids.into_iter().map(TaskId).collect())
    }

    pub fn add_answers(&mut self, answers: &[NewAnswer], seatings: &[Seating]) -> Result<()> {
        let ids = self.reserve("answers", answers.len())?;
        let mut copy = self.copy(
            "COPY answers (id, task_id, worker_id, value) FROM STDIN BINARY",
            &[Type::INT8, Type::INT8, Type::INT8, Type::TEXT],
        )?;
        for (id, answer) in ids.iter().zip(answers) {
            copy.write(&[id, &answer.task.0, &answer.worker.0, &answer.value])?;
        }
        copy.finish()?;
        self.answers += answers.len();

        let (study, question) = (self.study.0, self.question.as_str());
        let mut copy = self.copy(
            "COPY places (study_id, task_id, worker_id, answer_id, slot, question, value, started) FROM STDIN BINARY",
            &[&[const { Type::INT8 }; 4][..], &[Type::INT4, Type::TEXT, Type::TEXT, Type::BOOL]].concat(),
        )?;
        for (id, answer) in ids.iter().zip(answers) {
            if let Some(slot) = &answer.slot {
                let (task, worker) = (&answer.task.0, &answer.worker.0);
                copy.write(&[
                    &study,
                    task,
                    worker,
                    id,
                    slot,
                    &question,
                    &answer.value,
                    &true,
                ])?;
            }
        }
        for Seating {
            task,
            answered,
            places,
        } in seatings
        {
            let (nobody, started) = (None::<i64>, *answered > 0);
            for slot in answered + 1..=*places {
                copy.write(&[
                    &study,
                    &task.0,
                    &nobody,
                    &nobody,
                    &slot,
                    &question,
                    &None::<&str>,
                    &started,
                ])?;
            }
        }
        copy.finish()?;
        Ok(())
    }

    /// Returns how many of their places are free afterwards.
    pub fn settle(&mut self, tasks: &[TaskId]) -> Result<usize> {
        self.lock_collection_for(tasks)?;
        let tasks = numbers(tasks);
        self.client.execute("SELECT settle($1)", &[&tasks])?;
        let free = self.client.query_one(
            "SELECT count(*) FROM places WHERE task_id = ANY ($1) AND worker_id IS NULL",
            &[&tasks],
        )?;
        Ok(free.get::<_, i64>(0) as usize)
    }

    /// Stores each image's fold, group and category.
    pub fn update_images(&mut self, images: &[Image]) -> Result<()> {
        self.client.execute(
            UPDATE_IMAGES,
            &[
                &Vec::from_iter(images.iter().map(|image| image.id.0)),
                &Vec::from_iter(images.iter().map(|image| image.fold)),
                &Vec::from_iter(images.iter().map(|image| &image.group_name)),
                &Vec::from_iter(images.iter().map(|image| &image.category)),
            ],
        )?;
        Ok(())
    }

    /// An import that only adds tasks never keeps the crowd waiting.
    fn lock_collection_for(&mut self, stored: &[TaskId]) -> Result<()> {
        if !stored.is_empty() {
            self.client.execute(collection::LOCK, &[&self.study.0])?;
        }
        Ok(())
    }

    /// `COPY` returns no ids, so they are drawn beforehand.
    fn reserve(&mut self, table: &str, count: usize) -> Result<Vec<i64>> {
        let ids = self.client.query_one(
            "SELECT ARRAY(SELECT nextval((SELECT pg_get_serial_sequence($1, 'id')::regclass))
                          FROM generate_series(1, $2::int))",
            &[&table, &(count as i32)],
        )?;
        Ok(ids.get(0))
    }

    fn copy(&mut self, statement: &str, types: &[Type]) -> Result<Rows<'_>> {
        Rows::begin(&mut self.client, statement, types)
    }
}

fn numbers(tasks: &[TaskId]) -> Vec<i64> {
    tasks.iter().map(|id| id.0).collect()
}
