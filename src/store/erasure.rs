//! Removing what is stored about one worker. All of it runs in one transaction, in this order,
//! under the collection lock.

use super::sql::sql;
use super::{Conn, Result};
use crate::domain::ids::{StudyId, WorkerId};
use crate::domain::worker::Worker;

/// Ends the worker's assignments and leaves only a pseudonym. Their tasks must then be settled.
pub async fn anonymise(conn: &mut Conn, worker: WorkerId) -> Result<()> {
    for statement in [
        "UPDATE submissions s SET participant = w.pseudonym FROM workers w
         WHERE w.id = $1 AND w.platform = 'prolific' AND (s.study_id, s.participant) = (w.study_id, w.external_id)",
        "UPDATE platform_calls c
         SET detail = replace(c.detail::text, to_jsonb(w.external_id)::text, to_jsonb(w.pseudonym)::text)::jsonb
         FROM workers w WHERE w.id = $1 AND c.study_id = w.study_id
             AND jsonb_path_exists(c.detail, '$.** ? (@ == $id)', jsonb_build_object('id', w.external_id))",
        "UPDATE links l SET invitee = w.pseudonym, revoked_at = coalesce(l.revoked_at, now()) FROM workers w
         WHERE w.id = $1 AND l.invitee IS NOT NULL AND l.id IN (SELECT link_id FROM assignments WHERE worker_id = $1)",
        // Consent and practice lock an assignment and then its worker, so this keeps to their order.
        "SELECT FROM assignments WHERE worker_id = $1 ORDER BY id FOR UPDATE",
        "UPDATE workers SET external_id = pseudonym, erased_at = now(), practised_at = NULL, failed_tries = 0,
                            excluded_at = now(), exclusion_reason = 'erased on request' WHERE id = $1",
        "UPDATE assignments SET external_id = NULL
         WHERE worker_id = $1 AND link_id NOT IN (SELECT link_id FROM recruitments)",
        // A Prolific submission's id stays, or the ledger could not be matched to the work.
        "UPDATE assignments SET return_url = NULL, feedback = NULL, credit_due_at = NULL,
                                token = DEFAULT, code = DEFAULT WHERE worker_id = $1",
        "DELETE FROM consents WHERE worker_id = $1",
        "DELETE FROM reports WHERE worker_id = $1",
        "UPDATE audit_log SET detail = jsonb_build_object('worker', w.pseudonym) FROM workers w
         WHERE w.id = $1 AND audit_log.study_id = w.study_id AND detail->>'worker' = w.pseudonym",
    ] {
        sql(statement).bind(worker).execute(conn).await?;
    }
    Ok(())
}

/// Once they hold no place. Returns how many there were, checks and replaced answers included.
pub async fn delete_answers(conn: &mut Conn, worker: WorkerId) -> Result<usize> {
    let deletion = sql("DELETE FROM answers WHERE worker_id = $1");
    deletion.bind(worker).execute(conn).await
}

pub async fn any_erased(conn: &mut Conn, workers: &[WorkerId]) -> Result<bool> {
    sql("SELECT EXISTS (SELECT FROM workers WHERE id = ANY ($1) AND erased_at IS NOT NULL)")
        .bind(workers)
        .one(conn)
        .await
}

/// The other studies that have a worker of the same platform and id.
pub async fn other_studies(
    conn: &mut Conn,
    study: StudyId,
    worker: &Worker,
) -> Result<Vec<String>> {
    sql(
        "SELECT s.name FROM studies s JOIN workers w ON w.study_id = s.id
         WHERE s.id <> $1 AND w.platform = $2 AND w.external_id = $3 ORDER BY s.name",
    )
    .bind(study)
    .bind(&worker.platform)
    .bind(&worker.external_id)
    .all(conn)
    .await
}
