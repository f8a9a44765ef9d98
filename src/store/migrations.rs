//! Bringing a database up to this release. The list of applied migrations is its format version.

use diesel::connection::SimpleConnection;
use diesel::migration::MigrationSource;
use diesel::pg::Pg;
use diesel_async::AsyncPgConnection;
use diesel_async::async_connection_wrapper::AsyncConnectionWrapper;
use diesel_migrations::{EmbeddedMigrations, MigrationHarness, embed_migrations};
use tokio::runtime::Builder;

use super::db::with_causes;
use super::{Db, Result, StoreError};

const MIGRATIONS: EmbeddedMigrations = embed_migrations!();

/// It blocks. Processes that start together take turns.
pub fn run(db: &Db) -> Result<()> {
    apply(db, |_| true)
}

/// Applies the missing migrations whose versions are `wanted`. It blocks.
pub fn apply(db: &Db, wanted: impl Fn(&str) -> bool) -> Result<()> {
    let runtime = Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .map_err(failed)?;
    let connected = runtime.block_on(db.target.clone().connect());
    let _inside = runtime.enter();
    let mut conn: AsyncConnectionWrapper<AsyncPgConnection> = connected
        .map_err(|error| StoreError::Unavailable(with_causes(&error)))?
        .into();
    conn.batch_execute("SET client_min_messages = warning; SELECT pg_advisory_lock(hashtext('prominent migrations'))")?;
    let applied = conn.applied_migrations().map_err(failed)?;
    if let Some(newer) = first_unknown(applied.iter().map(ToString::to_string))? {
        return Err(StoreError::Failed(format!(
            "This database has migration {newer}, from a newer Prominent. Upgrade Prominent; the data is untouched."
        )));
    }
    let mut pending = conn.pending_migrations(MIGRATIONS).map_err(failed)?;
    pending.retain(|migration| wanted(&migration.name().version().to_string()));
    conn.run_migrations(&pending).map(drop).map_err(failed)
}

/// The first of these versions that this release does not have.
pub fn first_unknown(mut versions: impl Iterator<Item = String>) -> Result<Option<String>> {
    let known = MigrationSource::<Pg>::migrations(&MIGRATIONS).map_err(failed)?;
    Ok(versions.find(|version| {
        known
            .iter()
            .all(|ours| ours.name().version().to_string() != *version)
    }))
}

fn failed(error: impl std::fmt::Display) -> StoreError {
    StoreError::Failed(error.to_string())
}
