//! Recent tries at a password that have not succeeded.

use crate::store::sql::{from_row, sql};
use crate::store::{Conn, Result};

pub struct Attempts {
    pub on_name: i64,
    pub from_address: i64,
    pub on_name_from_address: i64,
}

from_row!(Attempts {
    on_name,
    from_address,
    on_name_from_address
});

/// Makes tries take turns until the transaction ends, so that a burst cannot slip past the count.
pub async fn lock_and_count(
    conn: &mut Conn,
    name: &str,
    address: &str,
    minutes: i32,
) -> Result<Attempts> {
    conn.run("LOCK TABLE sign_in_attempts IN EXCLUSIVE MODE")
        .await?;
    sql("DELETE FROM sign_in_attempts WHERE at < now() - make_interval(mins => $1)")
        .bind(minutes)
        .execute(conn)
        .await?;
    sql("SELECT count(*) FILTER (WHERE name = $1) AS on_name, count(*) FILTER (WHERE address = $2) AS from_address,
                count(*) FILTER (WHERE name = $1 AND address = $2) AS on_name_from_address
         FROM sign_in_attempts")
    .bind(name).bind(address).one(conn).await
}

pub async fn insert(conn: &mut Conn, name: &str, address: &str) -> Result<usize> {
    sql("INSERT INTO sign_in_attempts (name, address) VALUES ($1, $2)")
        .bind(name)
        .bind(address)
        .execute(conn)
        .await
}

/// From one address, or from all.
pub async fn forget(conn: &mut Conn, name: &str, address: Option<&str>) -> Result<usize> {
    sql("DELETE FROM sign_in_attempts WHERE name = $1 AND address = coalesce($2, address)")
        .bind(name)
        .bind(address)
        .execute(conn)
        .await
}
