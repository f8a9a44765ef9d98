//! Plain SQL through diesel, prepared once per connection.
//!
//! `diesel::sql_query` prepares its statement anew on every call and wants each column's SQL type
//! spelled out. Here the Rust types decide: see [`super::types`].

use std::borrow::Cow;

use diesel::QueryResult;
use diesel::pg::Pg;
use diesel::query_builder::{AstPass, Query, QueryFragment, QueryId};
use diesel::sql_types::Untyped;
use diesel_async::AsyncConnectionCore;
use futures_util::TryStreamExt;

use super::types::{Bound, Column, Param, Row, Wire};
use super::{Conn, Result, StoreError};

/// A statement with `$1`, `$2`, … for the values that [`Sql::bind`] gives in order.
pub fn sql(text: impl Into<Cow<'static, str>>) -> Sql {
    Sql {
        text: text.into(),
        values: Vec::new(),
    }
}

/// `SELECT` with the columns of `T`, and then `from`.
///
/// No statement may return `*`: it would fail as soon as a newer release added a column.
pub fn select<T: Named>(from: &str) -> Sql {
    sql(format!("SELECT {} {from}", T::COLUMNS))
}

/// The statement, and then `RETURNING` with the columns of `T`.
pub fn returning<T: Named>(statement: &str) -> Sql {
    sql(format!("{statement} RETURNING {}", T::COLUMNS))
}

#[must_use]
pub struct Sql {
    text: Cow<'static, str>,
    values: Vec<Bound>,
}

impl Sql {
    pub fn bind<P: Param>(mut self, value: P) -> Self {
        self.values.push(Wire::bound(value.to_wire()));
        self
    }

    /// Returns the number of rows changed.
    pub async fn execute(self, conn: &mut Conn) -> Result<usize> {
        conn.statement(|raw| Box::pin(async { Ok(raw.execute_returning_count(self).await?) }))
            .await
    }

    pub async fn all<T: FromRow + Send>(self, conn: &mut Conn) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.stream(conn, |row| rows.push(row)).await?;
        Ok(rows)
    }

    pub async fn optional<T: FromRow + Send>(self, conn: &mut Conn) -> Result<Option<T>> {
        Ok(self.all(conn).await?.into_iter().next())
    }

    pub async fn one<T: FromRow + Send>(self, conn: &mut Conn) -> Result<T> {
        self.optional(conn)
            .await?
            .ok_or_else(|| StoreError::Failed("a query found no row".into()))
    }

    /// Streams the rows, for results too large to hold.
    pub async fn stream<T: FromRow>(
        self,
        conn: &mut Conn,
        mut visit: impl FnMut(T) + Send,
    ) -> Result<()> {
        self.each(conn, &mut |row| T::from_row(row).map(&mut visit))
            .await
    }

    /// Not generic, so that it is compiled once.
    async fn each(
        self,
        conn: &mut Conn,
        visit: &mut (dyn FnMut(&Row) -> Result<()> + Send),
    ) -> Result<()> {
        conn.statement(|raw| {
            Box::pin(async {
                let mut rows = raw.load(self).await?;
                while let Some(row) = rows.try_next().await? {
                    visit(&row)?;
                }
                Ok(())
            })
        })
        .await
    }
}

impl QueryFragment<Pg> for Sql {
    fn walk_ast<'b>(&'b self, mut pass: AstPass<'_, 'b, Pg>) -> QueryResult<()> {
        pass.push_sql(&self.text);
        self.values
            .iter()
            .try_for_each(|value| value.walk_ast(pass.reborrow()))
    }
}

impl QueryId for Sql {
    type QueryId = ();
    const HAS_STATIC_QUERY_ID: bool = false;
}

impl Query for Sql {
    type SqlType = Untyped;
}

/// A tuple takes columns by position; a struct takes them by name, through [`from_row`].
pub trait FromRow: Sized {
    fn from_row(row: &Row) -> Result<Self>;
}

/// A struct whose fields are read from the columns of their names.
pub trait Named {
    const COLUMNS: &str;
}

pub fn column<T: Column>(row: &Row, name: &str) -> Result<T> {
    let index = diesel::row::RowIndex::idx(row, name);
    column_at(
        row,
        index.ok_or_else(|| StoreError::Failed(format!("no column {name}")))?,
    )
}

pub fn column_at<T: Column>(row: &Row, index: usize) -> Result<T> {
    Wire::read(row, index)
        .and_then(T::from_wire)
        .map_err(|error| StoreError::Failed(format!("column {}: {error}", index + 1)))
}

/// `from_row!(Link { id, key })` fills each field from the column of its name.
macro_rules! from_row {
    ($type:ty { $($field:ident),+ $(,)? }) => {
        impl $crate::store::sql::Named for $type {
            const COLUMNS: &str = stringify!($($field),+);
        }

        impl $crate::store::sql::FromRow for $type {
            fn from_row(row: &$crate::store::types::Row) -> $crate::store::Result<Self> {
                Ok(Self { $($field: $crate::store::sql::column(row, stringify!($field))?),+ })
            }
        }
    };
}
pub(crate) use from_row;

impl<T: Column> FromRow for T {
    fn from_row(row: &Row) -> Result<Self> {
        column_at(row, 0)
    }
}

macro_rules! tuple_rows {
    ($(($($type:ident $index:literal),+))+) => {$(
        impl<$($type: Column),+> FromRow for ($($type,)+) {
            fn from_row(row: &Row) -> Result<Self> {
                Ok(($(column_at::<$type>(row, $index)?,)+))
            }
        }
    )+};
}

tuple_rows! {
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
}
