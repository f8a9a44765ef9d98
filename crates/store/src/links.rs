//! The addresses that workers are given.

use chrono::{DateTime, Utc};
use domain::ids::{LinkId, StudyId};
use domain::link::{Link, Platform};
use domain::panel::Panel;
use domain::question::Question;
use serde_json::json;

use crate::prelude::*;
use crate::schema::links;

#[derive(Queryable, Selectable)]
#[diesel(table_name = links)]
struct LinkRow {
    id: LinkId,
    study_id: StudyId,
    key: String,
    platform: Platform,
    question: Option<Question>,
    panel: Panel,
    invitee: Option<String>,
    revoked_at: Option<DateTime<Utc>>,
}

impl From<LinkRow> for Link {
    fn from(row: LinkRow) -> Self {
        Self {
            id: row.id,
            study_id: row.study_id,
            key: row.key,
            platform: row.platform,
            question: row.question,
            panel: row.panel,
            invitee: row.invitee,
            revoked: row.revoked_at.is_some(),
        }
    }
}

pub async fn list(conn: &mut Conn, study: StudyId) -> Result<Vec<Link>> {
    let query = links::table
        .filter(links::study_id.eq(study))
        .order(links::id)
        .select(LinkRow::as_select());
    Ok(from_rows(query.load(conn).await?))
}

pub async fn insert(
    conn: &mut Conn,
    study: StudyId,
    platform: Platform,
    question: Option<Question>,
    invitee: Option<&str>,
) -> Result<Link> {
    let insertion = insert_into(links::table)
        .values((
            links::study_id.eq(study),
            links::platform.eq(platform),
            links::question.eq(question),
            links::invitee.eq(invitee),
        ))
        .returning(LinkRow::as_returning());
    Ok(insertion.get_result(conn).await?.into())
}

/// A newer release's fields stay.
pub async fn set_panel(conn: &mut Conn, id: LinkId, panel: &Panel) -> Result<usize> {
    Ok(diesel::update(links::table.find(id))
        .set(links::panel.eq(links::panel.concat(json!(panel))))
        .execute(conn)
        .await?)
}

pub async fn revoke(conn: &mut Conn, study: StudyId, key: &str) -> Result<Option<Link>> {
    let revoked_at = functions::coalesce(links::revoked_at, functions::transaction_timestamp());
    let update = diesel::update(links::table)
        .filter(links::study_id.eq(study))
        .filter(links::key.eq(key))
        .set(links::revoked_at.eq(revoked_at.nullable()))
        .returning(LinkRow::as_returning());
    Ok(update.get_result(conn).await.optional()?.map(Into::into))
}

pub async fn by_key(conn: &mut Conn, key: &str) -> Result<Option<Link>> {
    let query = links::table
        .filter(links::key.eq(key))
        .select(LinkRow::as_select());
    Ok(query.get_result(conn).await.optional()?.map(Into::into))
}

pub async fn get(conn: &mut Conn, id: LinkId) -> Result<Link> {
    let query = links::table.find(id).select(LinkRow::as_select());
    Ok(query.get_result(conn).await?.into())
}
