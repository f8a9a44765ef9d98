//! Leads' roles in studies.

use domain::account::{Lead, Member, Role};
use domain::ids::{LeadId, StudyId};
use domain::study::Study;

use super::leads::LeadRow;
use crate::prelude::*;
use crate::schema::{leads, members, roles, studies};
use crate::studies::StudyRow;

/// A study, and one lead's role in it.
#[derive(Clone, Debug)]
pub struct Membership {
    pub study: Study,
    pub role: Role,
}

/// The lead's studies, newest first, or just the one of this name.
pub async fn of_lead(conn: &mut Conn, lead: &Lead, name: Option<&str>) -> Result<Vec<Membership>> {
    let mut query = studies::table
        .inner_join(roles::view.on(roles::study_id.eq(studies::id)))
        .filter(roles::lead_id.eq(lead.id))
        .order(studies::id.desc())
        .select((StudyRow::as_select(), roles::role))
        .into_boxed();
    if let Some(name) = name {
        query = query.filter(studies::name.eq(name));
    }
    let rows: Vec<(StudyRow, Role)> = query.load(conn).await?;
    Ok(rows
        .into_iter()
        .map(|(study, role)| Membership {
            study: study.into(),
            role,
        })
        .collect())
}

pub async fn list(conn: &mut Conn, study: StudyId) -> Result<Vec<Member>> {
    let rows: Vec<(LeadRow, Role)> = leads::table
        .inner_join(roles::view.on(roles::lead_id.eq(leads::id)))
        .filter(roles::study_id.eq(study))
        .order(leads::name)
        .select((LeadRow::as_select(), roles::role))
        .load(conn)
        .await?;
    let member = |(lead, role): (LeadRow, Role)| {
        let lead = Lead::from(lead);
        Member {
            id: lead.id,
            name: lead.name,
            role,
            administrator: lead.administrator,
        }
    };
    Ok(rows.into_iter().map(member).collect())
}

pub async fn set(conn: &mut Conn, study: StudyId, lead: LeadId, role: Role) -> Result<usize> {
    Ok(insert_into(members::table)
        .values((
            members::study_id.eq(study),
            members::lead_id.eq(lead),
            members::role.eq(role),
        ))
        .on_conflict((members::study_id, members::lead_id))
        .do_update()
        .set(members::role.eq(role))
        .execute(conn)
        .await?)
}

pub async fn remove(conn: &mut Conn, study: StudyId, lead: LeadId) -> Result<usize> {
    Ok(diesel::delete(members::table.find((study, lead)))
        .execute(conn)
        .await?)
}
