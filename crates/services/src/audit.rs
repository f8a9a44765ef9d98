//! Who changed what.

use domain::ids::StudyId;
use domain::paging::{Page, Paging};
use domain::study::Study;
use serde_json::Value;
use store::Conn;
pub use store::audit::AuditEntry;

use crate::{App, Result};

/// Who is making a change, as the audit log names them.
#[derive(Clone, Debug)]
pub struct Actor(pub String);

impl Actor {
    pub fn command_line() -> Self {
        Self("command line".into())
    }
}

/// Call it inside the transaction that makes the change.
pub async fn record(
    tx: &mut Conn,
    actor: &Actor,
    study: impl Into<Option<StudyId>>,
    action: &str,
    detail: Value,
) -> Result<()> {
    store::audit::insert(tx, study.into(), &actor.0, action, detail).await?;
    Ok(())
}

/// With no study, what belongs to none, such as accounts and deleted studies.
pub async fn log(app: &App, study: Option<&Study>) -> Result<Vec<AuditEntry>> {
    Ok(store::audit::list(&mut app.db.connect().await?, study.map(|study| study.id)).await?)
}

/// Newest first.
pub async fn page(app: &App, study: &Study, paging: Paging) -> Result<Page<AuditEntry>> {
    Ok(store::audit::page(&mut app.db.snapshot().await?, study.id, paging).await?)
}
