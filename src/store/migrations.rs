//! Bringing a database up to this release. The list of applied migrations is its format version.
//!
//! Invariant: a released migration never changes, and a new one leaves in place all that the
//! release before it uses, since a server of that release may still be running.

use std::time::{Duration, Instant};

use diesel::Connection;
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

/// An export or a backup in progress keeps an upgrade waiting.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const PAUSE: Duration = Duration::from_millis(250);

/// With every lock held from the start, a migration cannot deadlock with a running server. Giving
/// up within PostgreSQL's deadlock timeout means that it is never the server's request that fails.
/// Workers' transactions begin with `assignments`, so that lock lets them drain.
const LOCK_EVERYTHING: &str = "
    SET LOCAL statement_timeout = '500ms';
    DO $$
    DECLARE
        relation regclass;
    BEGIN
        FOR relation IN
            SELECT oid FROM pg_class
            WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r' AND pg_has_role(relowner, 'USAGE')
            ORDER BY relname <> 'assignments', relname
        LOOP
            EXECUTE format('LOCK TABLE %s', relation);
        END LOOP;
    END $$;
    SET LOCAL statement_timeout = 0";

/// It blocks. Processes that start together take turns.
pub fn run(db: &Db) -> Result<()> {
    apply(db, |_| true)
}

/// Applies the missing migrations whose versions are `wanted`, all or none. It blocks.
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
    let started = Instant::now();
    while !pending.is_empty() {
        let attempt = conn.transaction(|conn| {
            conn.batch_execute(LOCK_EVERYTHING)?;
            conn.run_migrations(&pending).map(drop).map_err(failed)
        });
        match attempt {
            Err(StoreError::Unavailable(_)) if conn.batch_execute("SELECT").is_ok() => {
                if started.elapsed() > LONGEST_WAIT {
                    return Err(StoreError::Unavailable(
                        "its upgrade waits for other work on it, such as an import or a backup"
                            .into(),
                    ));
                }
                std::thread::sleep(PAUSE);
            }
            done => return done,
        }
    }
    Ok(())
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
