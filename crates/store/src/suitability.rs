//! Whether the database that `DATABASE_URL` names can be used at all.

use tokio_postgres::{Client, SimpleQueryMessage};

use crate::error::with_causes;
use crate::{Db, Result, StoreError};

/// Each round can miss a pooler by chance, while other clients keep it busy.
const POOLER_ROUNDS: usize = 4;

/// It prepares no statement and takes no lock, since a pooler would pass those on to strangers.
pub async fn check(db: &Db) -> Result<()> {
    let target = &db.target;
    let refused = |error| StoreError::Unavailable(with_causes(&error));
    let first = target
        .in_time(target.connect_bare())
        .await?
        .map_err(refused)?;
    let second = target
        .in_time(target.connect_bare())
        .await?
        .map_err(refused)?;
    target.in_time(check_encoding(&first)).await??;
    target.in_time(check_sessions(&first, &second)).await?
}

async fn check_encoding(client: &Client) -> Result<()> {
    match ask(client, "SHOW server_encoding").await?.as_str() {
        "UTF8" => Ok(()),
        other => Err(StoreError::Unsuitable(format!(
            "The database's encoding is {other}, and Prominent needs UTF-8 to keep every name and answer. \
             Make one with `createdb --encoding UTF8 --locale C --template template0 NAME`, and put that in DATABASE_URL. \
             To take existing studies along, run `pg_dump OLD | psql NAME` first."
        ))),
    }
}

/// Behind a transaction pooler, two clients share a server process, or one client changes its own.
async fn check_sessions(first: &Client, second: &Client) -> Result<()> {
    const PROCESS: &str = "SELECT pg_backend_pid()";
    let own = ask(first, PROCESS).await?;
    for _ in 0..POOLER_ROUNDS {
        if ask(first, PROCESS).await? != own || ask(second, PROCESS).await? == own {
            return Err(StoreError::Unsuitable(
                "DATABASE_URL leads to a transaction pooler, such as PgBouncer, which does not keep the prepared \
                 statements and locks that Prominent needs. Give PostgreSQL's own address, or set the pooler to session mode."
                    .into(),
            ));
        }
    }
    Ok(())
}

async fn ask(client: &Client, query: &str) -> Result<String> {
    let reply = client.simple_query(query).await?;
    let value = reply.iter().find_map(|message| match message {
        SimpleQueryMessage::Row(row) => row.get(0),
        _ => None,
    });
    Ok(value.unwrap_or_default().to_owned())
}
