//! Workers' reports of broken or offensive images.

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use super::sql::{from_row, sql};
use super::{Conn, Result};
use crate::domain::assignment::{Assignment, ReportReason};
use crate::domain::ids::{ImageId, StudyId};
use crate::domain::showing::Showing;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ImageReport {
    pub id: i64,
    pub at: DateTime<Utc>,
    pub worker: String,
    pub reason: ReportReason,
    /// The image that the worker pointed to, or else all those of the task.
    pub images: Vec<String>,
}

from_row!(ImageReport {
    id,
    at,
    worker,
    reason,
    images
});

pub async fn insert(
    conn: &mut Conn,
    assignment: &Assignment,
    showing: &Showing,
    image: Option<ImageId>,
    reason: ReportReason,
) -> Result<usize> {
    sql(
        "INSERT INTO reports (assignment_id, position, task_id, worker_id, image_id, reason)
         VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING",
    )
    .bind(assignment.id)
    .bind(showing.position)
    .bind(showing.task_id)
    .bind(assignment.worker_id)
    .bind(image)
    .bind(reason)
    .execute(conn)
    .await
}

pub async fn open(conn: &mut Conn, study: StudyId) -> Result<Vec<ImageReport>> {
    sql("SELECT r.id, r.created_at AS at, w.external_id AS worker, r.reason,
                ARRAY(SELECT name FROM images
                      WHERE id IN (coalesce(r.image_id, t.left_image), coalesce(r.image_id, t.right_image))
                      ORDER BY id) AS images
         FROM reports r JOIN workers w ON w.id = r.worker_id JOIN tasks t ON t.id = r.task_id
         WHERE w.study_id = $1 AND r.resolved_at IS NULL ORDER BY r.id")
    .bind(study).all(conn).await
}

pub async fn resolve(conn: &mut Conn, study: StudyId, id: i64) -> Result<usize> {
    sql(
        "UPDATE reports r SET resolved_at = coalesce(resolved_at, now()) FROM workers w
         WHERE w.id = r.worker_id AND w.study_id = $1 AND r.id = $2",
    )
    .bind(study)
    .bind(id)
    .execute(conn)
    .await
}

pub async fn resolve_for_image(conn: &mut Conn, image: ImageId) -> Result<usize> {
    sql("UPDATE reports r SET resolved_at = now() FROM tasks t
         WHERE t.id = r.task_id AND r.resolved_at IS NULL
           AND $1 IN (coalesce(r.image_id, t.left_image), coalesce(r.image_id, t.right_image))")
    .bind(image)
    .execute(conn)
    .await
}
