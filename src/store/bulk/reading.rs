//! What the study holds already. Tasks and answers are handed over a row at a time.

use postgres::Row;
use postgres::fallible_iterator::FallibleIterator;
use postgres::types::ToSql;

use super::Bulk;
use crate::domain::ids::{AttributeId, ImageId, TaskId, WorkerId};
use crate::domain::task::{Subject, Task};
use crate::domain::worker::IMPORT_PLATFORM;
use crate::store::Result;

pub struct StoredWorker {
    pub id: WorkerId,
    pub pseudonym: String,
    /// What an earlier file called them.
    pub imported_as: Option<String>,
    pub erased: bool,
}

impl Bulk {
    pub fn workers(&mut self) -> Result<Vec<StoredWorker>> {
        let rows = self.client.query(
            "SELECT id, pseudonym, CASE WHEN platform = $2 THEN external_id END, erased_at IS NOT NULL
             FROM workers WHERE study_id = $1 ORDER BY id",
            &[&self.study.0, &IMPORT_PLATFORM],
        )?;
        let worker = |row: &Row| StoredWorker {
            id: WorkerId(row.get(0)),
            pseudonym: row.get(1),
            imported_as: row.get(2),
            erased: row.get(3),
        };
        Ok(rows.iter().map(worker).collect())
    }

    pub fn has_pairs(&mut self) -> Result<bool> {
        let query =
            "SELECT EXISTS (SELECT FROM tasks WHERE study_id = $1 AND right_image IS NOT NULL)";
        Ok(self.client.query_one(query, &[&self.study.0])?.get(0))
    }

    pub fn each_task(&mut self, mut visit: impl FnMut(Task)) -> Result<()> {
        let question = self.question;
        let query =
            "SELECT id, left_image, right_image, attribute_id, second_attribute_id, category,
                            detail::text, options, judges, stop_rule, withdrawn
                     FROM tasks WHERE study_id = $1 AND question = $2";
        self.each(query, |row| {
            let id = |column: usize| row.get::<_, Option<i64>>(column);
            let text = |column: usize| row.get::<_, Option<&str>>(column);
            visit(Task {
                id: TaskId(row.get(0)),
                question,
                subject: Subject {
                    left: id(1).map(ImageId),
                    right: id(2).map(ImageId),
                    attribute: id(3).map(AttributeId),
                    second_attribute: id(4).map(AttributeId),
                    category: row.get(5),
                    detail: text(6).and_then(|json| serde_json::from_str(json).ok()),
                },
                options: row.get(7),
                judges: row.get(8),
                stop_rule: text(9).and_then(|rule| rule.parse().ok()),
                withdrawn: row.get(10),
            })
        })
    }

    /// Every answer that was ever given to the question, counted or not. Checks are left out.
    pub fn each_answer(&mut self, mut visit: impl FnMut(TaskId, WorkerId, &str)) -> Result<()> {
        let query =
            "SELECT a.task_id, a.worker_id, a.value FROM answers a JOIN tasks t ON t.id = a.task_id
                     WHERE t.study_id = $1 AND t.question = $2 AND a.role = 'work'";
        self.each(query, |row| {
            visit(TaskId(row.get(0)), WorkerId(row.get(1)), row.get(2))
        })
    }

    fn each(&mut self, query: &str, mut visit: impl FnMut(&Row)) -> Result<()> {
        let values: [&dyn ToSql; 2] = [&self.study.0, &self.question.as_str()];
        let mut rows = self.client.query_raw(query, values)?;
        while let Some(row) = rows.next()? {
            visit(&row);
        }
        Ok(())
    }
}
