//! MTurk's reviews of assignments, and the answers that they take out of the data.

use std::collections::HashMap;

use postgres::Row;
use serde::Serialize;
use serde_json::json;

use super::Bulk;
use crate::domain::ids::{ImageId, TaskId};
use crate::domain::mturk::Status;
use crate::store::Result;

#[derive(Serialize)]
pub struct Review {
    pub key: String,
    pub status: Status,
    pub answers: Vec<i64>,
}

/// An assignment that was done on our own page.
pub struct Hosted {
    pub assignment: String,
    pub worker: String,
    /// The completion code, once it was given out.
    pub code: Option<String>,
    pub answers: Vec<i64>,
}

/// By worker and pair: each attribute, with the answer's id where it was imported.
pub type Votes = HashMap<(String, (ImageId, ImageId)), Vec<(String, Option<i64>)>>;

impl Bulk {
    pub fn mturk_reviews(&mut self, keys: &[String]) -> Result<Vec<Review>> {
        let rows = self.client.query(
            "SELECT key, status, answers FROM mturk_reviews WHERE study_id = $1 AND key = ANY ($2)",
            &[&self.study.0, &keys],
        )?;
        let review = |row: &Row| Review {
            key: row.get(0),
            status: row
                .get::<_, &str>(1)
                .parse()
                .expect("a constraint checks the status"),
            answers: row.get(2),
        };
        Ok(rows.iter().map(review).collect())
    }

    pub fn put_mturk_reviews(&mut self, reviews: &[&Review]) -> Result<()> {
        for chunk in reviews.chunks(10_000) {
            self.client.execute(
                "INSERT INTO mturk_reviews (study_id, key, status, answers)
                 SELECT $1, * FROM jsonb_to_recordset($2::text::jsonb) AS new (key text, status text, answers bigint[])
                 ON CONFLICT (study_id, key) DO UPDATE SET status = excluded.status, answers = excluded.answers",
                &[&self.study.0, &json!(chunk).to_string()],
            )?;
        }
        Ok(())
    }

    /// Marks the answers that only rejected assignments gave, and unmarks the rest. Returns each
    /// answer that changed, its task, and whether it is now rejected. The caller settles those tasks.
    pub fn apply_mturk_reviews(&mut self) -> Result<Vec<(i64, TaskId, bool)>> {
        let rows = self.client.query(
            "WITH verdict AS (
                 SELECT answer_id, bool_and(status = 'rejected') AS rejected
                 FROM mturk_reviews, unnest(answers) AS answer_id WHERE study_id = $1 GROUP BY answer_id
             ), marked AS (
                 INSERT INTO rejected_answers SELECT a.id FROM verdict JOIN answers a ON a.id = answer_id WHERE rejected
                 ON CONFLICT DO NOTHING RETURNING answer_id, true AS rejected
             ), cleared AS (
                 DELETE FROM rejected_answers r USING verdict v WHERE r.answer_id = v.answer_id AND NOT v.rejected
                 RETURNING r.answer_id, false AS rejected)
             SELECT a.id, a.task_id, changed.rejected
             FROM (TABLE marked UNION ALL TABLE cleared) changed JOIN answers a ON a.id = changed.answer_id",
            &[&self.study.0],
        )?;
        Ok(rows
            .iter()
            .map(|row| (row.get(0), TaskId(row.get(1)), row.get(2)))
            .collect())
    }

    pub fn hosted_assignments(&mut self, workers: &[&str]) -> Result<Vec<Hosted>> {
        let rows = self.client.query(
            "SELECT s.external_id, w.external_id, CASE WHEN s.finished_at IS NOT NULL THEN s.code END,
                    ARRAY(SELECT id FROM answers WHERE assignment_id = s.id AND role = 'work')
             FROM workers w JOIN assignments s ON s.worker_id = w.id
             WHERE w.study_id = $1 AND w.platform = 'mturk' AND w.external_id = ANY ($2)
               AND s.external_id IS NOT NULL",
            &[&self.study.0, &workers],
        )?;
        let hosted = |row: &Row| Hosted {
            assignment: row.get(0),
            worker: row.get(1),
            code: row.get(2),
            answers: row.get(3),
        };
        Ok(rows.iter().map(hosted).collect())
    }

    /// Of those who came through an MTurk link before any file named them, by their id.
    pub fn mturk_pseudonyms(&mut self) -> Result<HashMap<String, String>> {
        let rows = self.client.query(
            "SELECT external_id, pseudonym FROM workers w WHERE study_id = $1 AND platform = 'mturk'
               AND NOT EXISTS (SELECT FROM workers WHERE study_id = $1 AND platform = 'import'
                                 AND external_id = w.external_id)",
            &[&self.study.0],
        )?;
        Ok(rows.iter().map(|row| (row.get(0), row.get(1))).collect())
    }

    /// All that these workers have voted, counted or not.
    pub fn mturk_votes(&mut self, workers: &[&str]) -> Result<Votes> {
        let rows = self.client.query(
            "SELECT w.external_id, t.left_image, t.right_image, a.value, CASE WHEN a.assignment_id IS NULL THEN a.id END
             FROM workers w JOIN answers a ON a.worker_id = w.id JOIN tasks t ON t.id = a.task_id
             WHERE w.study_id = $1 AND w.platform IN ('mturk', 'import') AND w.external_id = ANY ($2)
               AND t.question = 'prominence' AND a.role = 'work'",
            &[&self.study.0, &workers],
        )?;
        let mut votes = Votes::new();
        for row in rows {
            let pair = (ImageId(row.get(1)), ImageId(row.get(2)));
            votes
                .entry((row.get(0), pair))
                .or_default()
                .push((row.get(3), row.get(4)));
        }
        Ok(votes)
    }
}
