//! Bringing a database up to this release. The list of applied migrations is its format version.

use diesel::Connection;
use diesel::connection::SimpleConnection;
use diesel::migration::MigrationSource;
use diesel::pg::Pg;
use diesel_async::AsyncPgConnection;
use diesel_async::async_connection_wrapper::AsyncConnectionWrapper;
use diesel_migrations::{EmbeddedMigrations, MigrationHarness, embed_migrations};

use super::db::with_causes;
use super::{Db, Result, StoreError};

const MIGRATIONS: EmbeddedMigrations = embed_migrations!();

/// It blocks. Processes that start together take turns.
pub fn run(db: &Db) -> Result<()> {
    let failed =
        |error: Box<dyn std::error::Error + Send + Sync>| StoreError::Failed(error.to_string());
    let mut conn = AsyncConnectionWrapper::<AsyncPgConnection>::establish(db.url())
        .map_err(|error| StoreError::Unavailable(with_causes(&error)))?;
    conn.batch_execute("SET client_min_messages = warning; SELECT pg_advisory_lock(hashtext('prominent migrations'))")?;

    let known = MigrationSource::<Pg>::migrations(&MIGRATIONS).map_err(failed)?;
    let applied = conn.applied_migrations().map_err(failed)?;
    if let Some(newer) = applied
        .iter()
        .find(|done| known.iter().all(|ours| ours.name().version() != **done))
    {
        return Err(StoreError::Failed(format!(
            "This database has migration {newer}, from a newer Prominent. Upgrade Prominent; the data is untouched."
        )));
    }
    conn.run_pending_migrations(MIGRATIONS).map_err(failed)?;
    Ok(())
}
