use crate::domain::account::{Lead, LeadName};
use crate::domain::ids::LeadId;
use crate::store::sql::{from_row, returning, select, sql};
use crate::store::{Conn, Result};

from_row!(Lead {
    id,
    name,
    administrator,
    has_password
});

/// `None` when the name is taken.
pub async fn insert(conn: &mut Conn, name: &LeadName, administrator: bool) -> Result<Option<Lead>> {
    returning::<Lead>(
        "INSERT INTO leads (name, administrator) VALUES ($1, $2) ON CONFLICT (name) DO NOTHING",
    )
    .bind(name.as_str())
    .bind(administrator)
    .optional(conn)
    .await
}

/// Oldest first.
pub async fn list(conn: &mut Conn) -> Result<Vec<Lead>> {
    select::<Lead>("FROM leads ORDER BY id").all(conn).await
}

pub async fn by_name(conn: &mut Conn, name: &LeadName) -> Result<Option<Lead>> {
    select::<Lead>("FROM leads WHERE name = $1")
        .bind(name.as_str())
        .optional(conn)
        .await
}

/// Keeps the password as it is until the transaction ends.
pub async fn lock_password_hash(conn: &mut Conn, id: LeadId) -> Result<Option<String>> {
    sql("SELECT password_hash FROM leads WHERE id = $1 FOR NO KEY UPDATE")
        .bind(id)
        .one(conn)
        .await
}

pub async fn set_password_hash(conn: &mut Conn, id: LeadId, hash: Option<&str>) -> Result<usize> {
    sql("UPDATE leads SET password_hash = $2 WHERE id = $1")
        .bind(id)
        .bind(hash)
        .execute(conn)
        .await
}
