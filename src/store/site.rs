use super::sql::sql;
use super::{Conn, Result};

pub async fn public_url(conn: &mut Conn) -> Result<Option<String>> {
    sql("SELECT public_url FROM site").optional(conn).await
}

pub async fn set_public_url(conn: &mut Conn, url: &str) -> Result<usize> {
    sql("INSERT INTO site (public_url) VALUES ($1) ON CONFLICT (only_row) DO UPDATE SET public_url = $1")
    .bind(url).execute(conn).await
}
