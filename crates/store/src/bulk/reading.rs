//! What the study holds already. Tasks and answers are handed over a row at a time.

use diesel::dsl::case_when;
use domain::ids::{TaskId, WorkerId};
use domain::showing::Role;
use domain::task::Task;
use domain::worker::IMPORT_PLATFORM;

use super::{Bulk, wait};
use crate::prelude::*;
use crate::schema::{answers, tasks, workers};
use crate::tasks::TaskRow;

#[derive(Queryable)]
pub struct StoredWorker {
    pub id: WorkerId,
    pub pseudonym: String,
    /// What an earlier file called them.
    pub imported_as: Option<String>,
    pub erased: bool,
}

impl Bulk {
    pub fn workers(&mut self) -> Result<Vec<StoredWorker>> {
        let imported_as = case_when(workers::platform.eq(IMPORT_PLATFORM), workers::external_id);
        let query = workers::table
            .filter(workers::study_id.eq(self.study))
            .order(workers::id)
            .select((
                workers::id,
                workers::pseudonym,
                imported_as,
                workers::erased_at.is_not_null(),
            ));
        Ok(wait(query.load(&mut self.tx))?)
    }

    pub fn has_pairs(&mut self) -> Result<bool> {
        Ok(wait(crate::imports::has_pairs_and_categories(
            &mut self.tx,
            self.study,
        ))?
        .0)
    }

    pub fn each_task(&mut self, mut visit: impl FnMut(Task)) -> Result<()> {
        let query = tasks::table
            .filter(tasks::study_id.eq(self.study))
            .filter(tasks::question.eq(self.question))
            .select(TaskRow::as_select());
        let rows = wait(query.load_stream(&mut self.tx))?;
        wait(each_row(rows, |row: TaskRow| visit(row.into())))
    }

    /// Every answer that was ever given to the question, counted or not. Checks are left out.
    pub fn each_answer(&mut self, mut visit: impl FnMut(TaskId, WorkerId, &str)) -> Result<()> {
        let query = answers::table
            .inner_join(tasks::table)
            .filter(tasks::study_id.eq(self.study))
            .filter(tasks::question.eq(self.question))
            .filter(answers::role.eq(Role::Work))
            .select((answers::task_id, answers::worker_id, answers::value));
        let rows = wait(query.load_stream::<(TaskId, WorkerId, String)>(&mut self.tx))?;
        wait(each_row(rows, |(task, worker, value)| {
            visit(task, worker, &value)
        }))
    }
}
