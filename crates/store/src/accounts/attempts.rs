//! Recent tries at a password that have not succeeded.

use crate::prelude::*;
use crate::schema::sign_in_attempts as attempts;

#[derive(Queryable)]
pub struct Attempts {
    pub on_name: i64,
    pub from_address: i64,
    pub on_name_from_address: i64,
}

/// Makes tries take turns until the transaction ends, so that a burst cannot slip past the count.
pub async fn lock_and_count(
    conn: &mut Conn,
    name: &str,
    address: &str,
    minutes: i32,
) -> Result<Attempts> {
    conn.batch_execute("LOCK TABLE sign_in_attempts IN EXCLUSIVE MODE")
        .await?;
    let oldest = functions::seconds_from_now(-60.0 * f64::from(minutes));
    diesel::delete(attempts::table)
        .filter(attempts::at.nullable().lt(oldest))
        .execute(conn)
        .await?;
    let (on_name, from_address) = (attempts::name.eq(name), attempts::address.eq(address));
    let counts = attempts::table.select((
        count(attempts::id).aggregate_filter(on_name),
        count(attempts::id).aggregate_filter(from_address),
        count(attempts::id).aggregate_filter(on_name.and(from_address)),
    ));
    Ok(counts.get_result(conn).await?)
}

pub async fn insert(conn: &mut Conn, name: &str, address: &str) -> Result<usize> {
    let attempt = (attempts::name.eq(name), attempts::address.eq(address));
    Ok(insert_into(attempts::table)
        .values(attempt)
        .execute(conn)
        .await?)
}

/// From one address, or from all.
pub async fn forget(conn: &mut Conn, name: &str, address: Option<&str>) -> Result<usize> {
    let mut deletion = diesel::delete(attempts::table)
        .filter(attempts::name.eq(name))
        .into_boxed();
    if let Some(address) = address {
        deletion = deletion.filter(attempts::address.eq(address));
    }
    Ok(deletion.execute(conn).await?)
}
