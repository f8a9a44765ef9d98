//! Where the server last said that it can be reached.

use crate::prelude::*;
use crate::schema::site;

pub async fn public_url(conn: &mut Conn) -> Result<Option<String>> {
    Ok(site::table
        .select(site::public_url)
        .get_result(conn)
        .await
        .optional()?)
}

pub async fn set_public_url(conn: &mut Conn, url: &str) -> Result<usize> {
    Ok(insert_into(site::table)
        .values(site::public_url.eq(url))
        .on_conflict(site::only_row)
        .do_update()
        .set(site::public_url.eq(url))
        .execute(conn)
        .await?)
}
