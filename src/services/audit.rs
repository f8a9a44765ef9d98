//! Who changed what.

use serde_json::Value;

use super::{App, Result};
use crate::domain::ids::StudyId;
use crate::domain::paging::{Page, Paging};
use crate::domain::study::Study;
pub use crate::store::audit::AuditEntry;
use crate::store::{self, Conn};

/// Who is making a change, as the audit log names them.
#[derive(Clone, Debug)]
pub struct Actor(pub String);

impl Actor {
    pub fn command_line() -> Self {
        Self("command line".into())
    }

    /// Call it inside the transaction that makes the change.
    pub async fn did(
        &self,
        conn: &mut Conn,
        study: impl Into<Option<StudyId>>,
        action: &str,
        detail: Value,
    ) -> Result<()> {
        store::audit::insert(conn, study.into(), &self.0, action, detail).await?;
        Ok(())
    }
}

pub async fn log(app: &App, study: &Study) -> Result<Vec<AuditEntry>> {
    Ok(store::audit::list(&mut app.db.connect().await?, study.id).await?)
}

/// Newest first.
pub async fn page(app: &App, study: &Study, paging: Paging) -> Result<Page<AuditEntry>> {
    Ok(store::audit::page(&mut app.db.snapshot().await?, study.id, paging).await?)
}
