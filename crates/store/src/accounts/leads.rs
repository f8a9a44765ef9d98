//! The people who run studies.

use domain::account::{Lead, LeadName};
use domain::ids::LeadId;

use crate::prelude::*;
use crate::schema::leads;

row!(LeadRow in leads => Lead {
    id: LeadId,
    name: String,
    administrator: bool,
    has_password: bool,
});

/// `None` when the name is taken.
pub async fn insert(conn: &mut Conn, name: &LeadName, administrator: bool) -> Result<Option<Lead>> {
    let insertion = insert_into(leads::table)
        .values((
            leads::name.eq(name.as_str()),
            leads::administrator.eq(administrator),
        ))
        .on_conflict(leads::name)
        .do_nothing()
        .returning(LeadRow::as_returning());
    Ok(insertion.get_result(conn).await.optional()?.map(Into::into))
}

/// Oldest first.
pub async fn list(conn: &mut Conn) -> Result<Vec<Lead>> {
    let query = leads::table.order(leads::id).select(LeadRow::as_select());
    Ok(from_rows(query.load(conn).await?))
}

pub async fn by_name(conn: &mut Conn, name: &LeadName) -> Result<Option<Lead>> {
    let query = leads::table
        .filter(leads::name.eq(name.as_str()))
        .select(LeadRow::as_select());
    Ok(query.get_result(conn).await.optional()?.map(Into::into))
}

/// Keeps the password as it is until the transaction ends.
pub async fn lock_password_hash(conn: &mut Conn, id: LeadId) -> Result<Option<String>> {
    let query = leads::table
        .find(id)
        .select(leads::password_hash)
        .for_no_key_update();
    Ok(query.get_result(conn).await?)
}

pub async fn set_password_hash(conn: &mut Conn, id: LeadId, hash: Option<&str>) -> Result<usize> {
    Ok(diesel::update(leads::table.find(id))
        .set(leads::password_hash.eq(hash))
        .execute(conn)
        .await?)
}
