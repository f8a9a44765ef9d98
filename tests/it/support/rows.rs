//! What a test's own query can return: one value a row, or a tuple.

use tokio_postgres::Row;
use tokio_postgres::types::FromSqlOwned;

pub trait FromRow {
    fn from_row(row: &Row) -> Self;
}

macro_rules! values {
    ($($type:ty),+) => {$(
        impl FromRow for $type {
            fn from_row(row: &Row) -> Self {
                row.get(0)
            }
        }
    )+};
}

values!(bool, i32, i64, f64, String, Vec<u8>);

impl<A: FromSqlOwned, B: FromSqlOwned> FromRow for (A, B) {
    fn from_row(row: &Row) -> Self {
        (row.get(0), row.get(1))
    }
}

impl<A: FromSqlOwned, B: FromSqlOwned, C: FromSqlOwned> FromRow for (A, B, C) {
    fn from_row(row: &Row) -> Self {
        (row.get(0), row.get(1), row.get(2))
    }
}
