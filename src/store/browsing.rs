//! Tasks and answers a page at a time, for people to look at.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::sql::{from_row, select, sql};
use super::types::json_columns;
use super::{Conn, Result};
use crate::domain::ids::{AttributeId, StudyId, TaskId, WorkerId};
use crate::domain::image::Image;
use crate::domain::paging::{Page, Paging};
use crate::domain::question::Question;
use crate::domain::task::Purpose;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct TaskResult {
    pub id: TaskId,
    pub question: Question,
    /// From left to right, or a category's montage.
    #[schema(value_type = Vec<Picture>)]
    pub images: Pictures,
    pub attributes: Vec<String>,
    pub category: Option<String>,
    /// On a preference task: the description, then its baseline.
    pub sentences: Vec<String>,
    pub options: Vec<String>,
    pub judges: i32,
    /// The counted answers, most chosen first.
    #[schema(value_type = Vec<RankedAnswer>)]
    pub ranking: Ranking,
    /// Set on a gold or practice task.
    pub purpose: Option<Purpose>,
    pub accepted: Vec<String>,
    pub explanation: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Picture {
    pub name: String,
    pub url: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RankedAnswer {
    pub answer: String,
    pub votes: i64,
    /// Tied answers share a rank.
    pub rank: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pictures(pub Vec<Picture>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ranking(pub Vec<RankedAnswer>);

json_columns!(Pictures, Ranking);
from_row!(TaskResult {
    id,
    question,
    images,
    attributes,
    category,
    sentences,
    options,
    judges,
    ranking,
    purpose,
    accepted,
    explanation
});

/// In order. `attribute` keeps those that are about it.
pub async fn task_ids(
    conn: &mut Conn,
    study: StudyId,
    question: Question,
    attribute: Option<AttributeId>,
) -> Result<Vec<TaskId>> {
    sql(
        "SELECT ARRAY(SELECT id FROM tasks WHERE study_id = $1 AND question = $2
                        AND ($3 IS NULL OR $3 IN (attribute_id, second_attribute_id)) ORDER BY id)",
    )
    .bind(study)
    .bind(question)
    .bind(attribute)
    .one(conn)
    .await
}

/// In the order given.
pub async fn results(conn: &mut Conn, tasks: &[TaskId]) -> Result<Vec<TaskResult>> {
    sql("SELECT t.id, t.question, t.category, t.options, t.judges,
                e.purpose, coalesce(e.accepted, '{}') AS accepted, coalesce(e.explanation, '') AS explanation,
                (SELECT coalesce(jsonb_agg(jsonb_build_object('name', name, 'url', replace($2, '*', display))), '[]')
                 FROM ((SELECT name, display FROM images WHERE id IN (t.left_image, t.right_image)
                        ORDER BY CASE WHEN t.detail->>'swapped' = 'true' THEN -id ELSE id END)
                       UNION ALL
                       (SELECT name, display FROM images WHERE study_id = t.study_id AND category = t.category
                        AND NOT withdrawn ORDER BY display, id LIMIT 3)) shown) AS images,
                ARRAY(SELECT name FROM attributes WHERE id IN (t.attribute_id, t.second_attribute_id) ORDER BY id)
                    AS attributes,
                array_remove(ARRAY[t.detail->>'description', t.detail->>'baseline'], NULL) AS sentences,
                (SELECT coalesce(jsonb_agg(r ORDER BY rank, answer), '[]') FROM ranking(t.id) r) AS ranking
         FROM unnest($1) WITH ORDINALITY AS asked (task, n)
         JOIN tasks t ON t.id = asked.task LEFT JOIN examples e ON e.task_id = t.id ORDER BY n")
    .bind(tasks).bind(crate::domain::image::url("*")).all(conn).await
}

/// A worker's last word on a task that they were shown, or an imported answer.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct GivenAnswer {
    pub task_id: TaskId,
    /// In the task's own orientation.
    pub value: String,
    /// `work`, or the kind of check.
    pub role: String,
    pub counted: bool,
    pub elapsed_ms: Option<i32>,
    pub created_at: DateTime<Utc>,
}

from_row!(GivenAnswer {
    task_id,
    value,
    role,
    counted,
    elapsed_ms,
    created_at
});

/// Newest first.
pub async fn answers_of(conn: &mut Conn, worker: WorkerId) -> Result<Vec<GivenAnswer>> {
    sql("SELECT task_id, value, role, elapsed_ms, created_at,
                EXISTS (SELECT FROM places WHERE task_id = a.task_id AND answer_id = a.id) AS counted
         FROM answers a WHERE worker_id = $1 AND NOT EXISTS (
             SELECT FROM answers later
             WHERE (later.assignment_id, later.position) = (a.assignment_id, a.position) AND later.seq > a.seq)
         ORDER BY id DESC")
    .bind(worker).all(conn).await
}

pub async fn images(
    conn: &mut Conn,
    study: StudyId,
    name_contains: &str,
    paging: Paging,
) -> Result<Page<Image>> {
    let total = sql(
        "SELECT count(*) FROM images WHERE study_id = $1 AND strpos(lower(name), lower($2)) > 0",
    )
    .bind(study)
    .bind(name_contains)
    .one(conn)
    .await?;
    let images = select::<Image>(
        "FROM images WHERE study_id = $1 AND strpos(lower(name), lower($2)) > 0
                      ORDER BY id OFFSET $3 LIMIT $4",
    )
    .bind(study)
    .bind(name_contains)
    .bind(paging.offset())
    .bind(paging.limit())
    .all(conn)
    .await?;
    Ok(Page::new(images, total, paging))
}

impl TaskResult {
    pub fn votes(&self) -> i64 {
        self.ranking.0.iter().map(|entry| entry.votes).sum()
    }

    pub fn winners(&self) -> Vec<String> {
        self.ranking
            .0
            .iter()
            .filter(|entry| entry.rank == 1)
            .map(|entry| entry.answer.clone())
            .collect()
    }
}

/// The questions that have a task, in their usual order.
pub async fn questions(conn: &mut Conn, study: StudyId) -> Result<Vec<Question>> {
    sql(
        "SELECT asked FROM unnest($2) WITH ORDINALITY AS q (asked, n)
         WHERE EXISTS (SELECT FROM tasks WHERE study_id = $1 AND question = asked) ORDER BY n",
    )
    .bind(study)
    .bind(Question::ALL)
    .all(conn)
    .await
}
