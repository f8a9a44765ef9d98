//! Files in and out.

use actix_web::body::BoxBody;
use askama::Template;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::domain::dataset::FileKind;
use crate::domain::worker::Source;
use crate::services::import::{self, Import, Imported};
use crate::services::{Result, export};
use crate::web::lead::StudyReport;
use crate::web::routing::{Access, Download, Json, Query, Uploads};

#[derive(Deserialize, IntoParams)]
pub struct ImportOptions {
    #[param(inline)]
    kind: FileKind,
    /// What produced the answers. By default, what the file says, and else people.
    #[param(inline)]
    source: Option<Source>,
    /// How many judges the tasks that the import adds should have in all.
    judges: Option<i32>,
    /// Say what would happen, and change nothing.
    #[serde(default)]
    dry_run: bool,
}

pub async fn import(
    at: Access,
    Query(options): Query<ImportOptions>,
    uploads: Uploads,
) -> Result<Json<Imported>> {
    let ImportOptions {
        kind,
        source,
        judges,
        dry_run,
    } = options;
    let (name, bytes) = uploads.only_file().await?;
    import::import(
        &at.app,
        &at.actor,
        &at.study,
        &Import {
            source,
            judges,
            dry_run,
            ..Import::new(kind, name, bytes)
        },
    )
    .await
    .map(Json)
}

pub async fn export(at: Access) -> Result<Download> {
    let body = BoxBody::new(export::archive(&at.app, &at.study).await?);
    Ok(Download {
        name: format!("{}.zip", at.study.name),
        content_type: "application/zip",
        body,
    })
}

pub async fn report(at: Access) -> Result<Download> {
    let body = BoxBody::new(StudyReport::load(&at).await?.render()?);
    Ok(Download {
        name: format!("{}-report.html", at.study.name),
        content_type: "text/html; charset=utf-8",
        body,
    })
}
