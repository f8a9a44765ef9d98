//! What workers have told the lead: reported images, and feedback.

use domain::study::Study;
use serde_json::json;
pub use store::assignments::Feedback;
pub use store::image_reports::ImageReport;

use crate::{Actor, App, Error, Result, audit};

/// A report stays open until it is dismissed or its image is withdrawn.
pub async fn open(app: &App, study: &Study) -> Result<Vec<ImageReport>> {
    Ok(store::image_reports::open(&mut app.db.connect().await?, study.id).await?)
}

pub async fn dismiss(app: &App, actor: &Actor, study: &Study, report: i64) -> Result<()> {
    let mut tx = app.db.begin().await?;
    if store::image_reports::resolve(&mut tx, study.id, report).await? == 0 {
        return Err(Error::not_found(format!(
            "The study has no report {report}. List its reports for their numbers."
        )));
    }
    audit::record(
        &mut tx,
        actor,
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
