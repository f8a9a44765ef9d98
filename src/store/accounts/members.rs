use crate::domain::account::{Lead, Member, Role};
use crate::domain::ids::{LeadId, StudyId};
use crate::domain::study::Study;
use crate::store::sql::{FromRow, column, from_row, sql};
use crate::store::types::Row;
use crate::store::{Conn, Result};

from_row!(Member {
    id,
    name,
    role,
    administrator
});

/// A study, and one lead's role in it.
#[derive(Clone, Debug)]
pub struct Membership {
    pub study: Study,
    pub role: Role,
}

impl FromRow for Membership {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            study: Study::from_row(row)?,
            role: column(row, "role")?,
        })
    }
}

/// The lead's studies, newest first, or just the one of this name.
pub async fn of_lead(conn: &mut Conn, lead: &Lead, name: Option<&str>) -> Result<Vec<Membership>> {
    sql(
        "SELECT s.id, s.name, s.state, s.folds, s.settings, s.preview_key, s.created_at, r.role
         FROM studies s JOIN roles r ON r.study_id = s.id
         WHERE r.lead_id = $1 AND s.name = coalesce($2, s.name) ORDER BY s.id DESC",
    )
    .bind(lead.id)
    .bind(name)
    .all(conn)
    .await
}

pub async fn list(conn: &mut Conn, study: StudyId) -> Result<Vec<Member>> {
    sql("SELECT l.id, l.name, l.administrator, r.role
         FROM roles r JOIN leads l ON l.id = r.lead_id WHERE r.study_id = $1 ORDER BY l.name")
    .bind(study)
    .all(conn)
    .await
}

pub async fn set(conn: &mut Conn, study: StudyId, lead: LeadId, role: Role) -> Result<usize> {
    sql(
        "INSERT INTO members (study_id, lead_id, role) VALUES ($1, $2, $3)
         ON CONFLICT (study_id, lead_id) DO UPDATE SET role = $3",
    )
    .bind(study)
    .bind(lead)
    .bind(role)
    .execute(conn)
    .await
}

pub async fn remove(conn: &mut Conn, study: StudyId, lead: LeadId) -> Result<usize> {
    sql("DELETE FROM members WHERE study_id = $1 AND lead_id = $2")
        .bind(study)
        .bind(lead)
        .execute(conn)
        .await
}
