//! What every file of queries needs.

pub(crate) use diesel::dsl::{count, count_star, exists, not, now};
pub(crate) use diesel::expression_methods::*;
pub(crate) use diesel::upsert::excluded;
pub(crate) use diesel::{
    AsChangeset, Insertable, IntoSql, JoinOnDsl, OptionalExtension, QueryDsl, Queryable,
    QueryableByName, Selectable, SelectableHelper, insert_into, sql_query, sql_types,
};
pub(crate) use diesel_async::{RunQueryDsl, SimpleAsyncConnection};
use futures_util::{Stream, TryStreamExt};

pub(crate) use crate::{Conn, Result, functions};

/// Declares the row that a domain type is read from, each field from the column of its name.
/// The domain types know no tables, so they cannot derive this themselves.
macro_rules! row {
    ($row:ident in $table:ident => $type:ident { $($field:ident: $field_type:ty),+ $(,)? }) => {
        #[derive(Queryable, Selectable)]
        #[diesel(table_name = $table)]
        pub(crate) struct $row {
            $($field: $field_type),+
        }

        impl From<$row> for $type {
            fn from(row: $row) -> Self {
                Self { $($field: row.$field),+ }
            }
        }
    };
}
pub(crate) use row;

pub(crate) fn from_rows<R, T: From<R>>(rows: Vec<R>) -> Vec<T> {
    rows.into_iter().map(T::from).collect()
}

/// Hands the rows over one at a time, for results too large to hold.
pub(crate) async fn each_row<R>(
    rows: impl Stream<Item = diesel::QueryResult<R>>,
    mut visit: impl FnMut(R),
) -> Result<()> {
    let mut rows = std::pin::pin!(rows);
    while let Some(row) = rows.try_next().await? {
        visit(row);
    }
    Ok(())
}

/// For an insert of up to 13 columns, since a statement takes at most 65,535 values.
pub(crate) const ROWS_AT_ONCE: usize = 5_000;

/// Adds the `WHERE` of an `ON CONFLICT DO UPDATE`. Importing its trait would make every `filter` ambiguous.
pub(crate) fn upsert_where<U: diesel::query_dsl::methods::FilterDsl<P>, P>(
    upsert: U,
    condition: P,
) -> U::Output {
    upsert.filter(condition)
}
