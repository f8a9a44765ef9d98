//! The rules of counting, and the tasks that break them.

use domain::ids::TaskId;
use sql_types::{BigInt, Text};

use crate::prelude::*;

const BREACHES: &str = include_str!("sql/breaches.sql");

/// One study's tasks that break one rule.
#[derive(QueryableByName)]
pub struct Breach {
    /// Completes "a task with".
    #[diesel(sql_type = Text)]
    pub fault: String,
    #[diesel(sql_type = Text)]
    pub study: String,
    #[diesel(sql_type = BigInt)]
    pub tasks: i64,
    #[diesel(sql_type = BigInt)]
    pub first_task: TaskId,
}

pub fn rule_count() -> usize {
    BREACHES.matches("UNION ALL").count() + 1
}

pub async fn breaches(conn: &mut Conn) -> Result<Vec<Breach>> {
    Ok(sql_query(BREACHES).load(conn).await?)
}
