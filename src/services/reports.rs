//! What workers have told the lead: reported images, and feedback.

use serde_json::json;

use super::{Actor, App, Error, Result};
use crate::domain::study::Study;
use crate::store;
pub use crate::store::assignments::Feedback;
pub use crate::store::reports::ImageReport;

/// A report stays open until it is dismissed or its image is withdrawn.
pub async fn open(app: &App, study: &Study) -> Result<Vec<ImageReport>> {
    Ok(store::reports::open(&mut app.db.connect().await?, study.id).await?)
}

pub async fn dismiss(app: &App, actor: &Actor, study: &Study, report: i64) -> Result<()> {
    let mut tx = app.db.begin().await?;
    if store::reports::resolve(&mut tx, study.id, report).await? == 0 {
        return Err(Error::NotFound(format!(
            "The study has no report {report}. List its reports for their numbers."
        )));
    }
    actor
        .did(
            &mut tx,
            study.id,
            "report.dismiss",
            json!({ "report": report }),
        )
        .await?;
    Ok(tx.commit().await?)
}

pub async fn feedback(app: &App, study: &Study) -> Result<Vec<Feedback>> {
    Ok(store::assignments::feedback(&mut app.db.connect().await?, study.id).await?)
}
