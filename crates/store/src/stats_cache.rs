//! Cached statistics for large studies' dashboards, in the table `figures`.

use chrono::{DateTime, Utc};
use domain::ids::StudyId;
use domain::study::StudyState;

use crate::prelude::*;
use crate::schema::{assignments, figures, links, studies, workers};

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Queryable)]
pub struct Cached {
    pub as_of: DateTime<Utc>,
    read_at: DateTime<Utc>,
    /// What computing it took.
    pub seconds: f64,
    /// A lead has changed the study since.
    pub outdated: bool,
    pub packed: Vec<u8>,
}

impl Cached {
    pub fn age_seconds(&self) -> f64 {
        (self.read_at - self.as_of).as_seconds_f64()
    }
}

/// What a snapshot sees of a study.
#[derive(Clone, Copy)]
pub struct Snapshot {
    pub as_of: DateTime<Utc>,
    changes: i64,
    erased_workers: i64,
}

#[derive(Insertable, AsChangeset)]
#[diesel(table_name = figures)]
struct NewEntry<'a> {
    study_id: StudyId,
    name: &'a str,
    release: &'a str,
    changes: i64,
    as_of: DateTime<Utc>,
    seconds: f64,
    packed: &'a [u8],
}

pub async fn snapshot(conn: &mut Conn, study: StudyId) -> Result<Snapshot> {
    let (as_of, changes) = diesel::select((
        functions::transaction_timestamp(),
        functions::counted_changes(study),
    ))
    .get_result(conn)
    .await?;
    Ok(Snapshot {
        as_of,
        changes,
        erased_workers: erased_workers(conn, study).await?,
    })
}

async fn erased_workers(conn: &mut Conn, study: StudyId) -> Result<i64> {
    Ok(workers::table
        .filter(workers::study_id.eq(study))
        .filter(workers::erased_at.is_not_null())
        .count()
        .get_result(conn)
        .await?)
}

pub async fn get(conn: &mut Conn, study: StudyId, name: &str) -> Result<Option<Cached>> {
    let query = figures::table
        .find((study, name))
        .filter(figures::release.eq(VERSION))
        .select((
            figures::as_of,
            functions::transaction_timestamp(),
            figures::seconds,
            figures::changes.ne(functions::counted_changes(study)),
            figures::packed,
        ));
    Ok(query.get_result(conn).await.optional()?)
}

/// Whether it is there, has the lead's last change, and is either young or from after the crowd's last batch.
pub async fn is_recent(
    conn: &mut Conn,
    study: StudyId,
    name: &str,
    young_seconds: f64,
) -> Result<bool> {
    let current = figures::table
        .find((study, name))
        .filter(figures::release.eq(VERSION))
        .filter(figures::changes.eq(functions::counted_changes(study)))
        .select((figures::as_of, functions::transaction_timestamp()))
        .get_result::<(DateTime<Utc>, DateTime<Utc>)>(conn)
        .await;
    let Some((as_of, read_at)) = current.optional()? else {
        return Ok(false);
    };
    if (read_at - as_of).as_seconds_f64() < young_seconds {
        return Ok(true);
    }
    let is_open_later = assignments::finished_at
        .is_null()
        .and(assignments::expires_at.gt(as_of));
    let later_batches = assignments::table
        .inner_join(links::table)
        .filter(links::study_id.eq(study))
        .filter(assignments::finished_at.gt(as_of).or(is_open_later));
    Ok(diesel::select(not(exists(later_batches)))
        .get_result(conn)
        .await?)
}

/// Not if a worker has been erased since or may be just now, or another server has cached a later count.
pub async fn put(
    conn: &mut Conn,
    study: StudyId,
    name: &str,
    seen: Snapshot,
    seconds: f64,
    packed: &[u8],
) -> Result<()> {
    conn.begin().await?;
    if crate::collection::share(conn, study).await?
        && erased_workers(conn, study).await? == seen.erased_workers
    {
        let entry = NewEntry {
            study_id: study,
            name,
            release: VERSION,
            changes: seen.changes,
            as_of: seen.as_of,
            seconds,
            packed,
        };
        let upsert = insert_into(figures::table)
            .values(&entry)
            .on_conflict((figures::study_id, figures::name))
            .do_update()
            .set(&entry);
        upsert_where(upsert, figures::as_of.le(seen.as_of))
            .execute(conn)
            .await?;
    }
    conn.commit().await
}

/// For an erasure. Its collection lock keeps a count in flight from being cached.
pub async fn forget(conn: &mut Conn, study: StudyId) -> Result<usize> {
    Ok(diesel::delete(figures::table)
        .filter(figures::study_id.eq(study))
        .execute(conn)
        .await?)
}

#[derive(QueryableByName)]
struct Places {
    #[diesel(sql_type = sql_types::BigInt)]
    places: i64,
}

pub async fn has_places(conn: &mut Conn, study: StudyId, at_least: i64) -> Result<bool> {
    let query = sql_query(include_str!("sql/count_places.sql"))
        .bind::<sql_types::BigInt, _>(study)
        .bind::<sql_types::BigInt, _>(at_least);
    Ok(query.get_result::<Places>(conn).await?.places >= at_least)
}

/// Each study that is not archived, with the number of changes that bear on its statistics.
pub async fn changes(conn: &mut Conn) -> Result<Vec<(StudyId, i64)>> {
    Ok(studies::table
        .filter(studies::state.ne(StudyState::Archived))
        .select((studies::id, functions::counted_changes(studies::id)))
        .load(conn)
        .await?)
}
