//! Bringing files into a study.
//!
//! Invariant: an import is all or nothing, and repeating it adds nothing. A dry run is the same
//! work, rolled back.

mod answer_plan;
mod answer_rows;
mod answers;
mod image_labels;
mod known;
mod numbers;
mod pairs;

use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use super::{Actor, App, Error, Result, blocking};
use crate::domain::dataset::FileKind;
use crate::domain::settings;
use crate::domain::study::Study;
use crate::domain::worker::Source;
use crate::formats::{Layout, Table};
use crate::store;
use known::Known;

#[derive(Clone, Debug)]
pub struct Import {
    pub kind: FileKind,
    /// What messages call the file.
    pub file: String,
    pub bytes: std::sync::Arc<Vec<u8>>,
    /// What produced the answers. By default, what the file says, and else people.
    pub source: Option<Source>,
    /// How many judges the tasks that the import adds should have in all.
    pub judges: Option<i32>,
    pub dry_run: bool,
}

/// What an import understood and did, or in a dry run would do.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Imported {
    pub kind: FileKind,
    pub file: String,
    pub dry_run: bool,
    #[serde(flatten)]
    pub changes: Changes,
    pub layout: Layout,
}

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct Changes {
    pub rows: usize,
    pub added: usize,
    /// Rows that gave an image another value than it had.
    pub changed: usize,
    /// Rows that the study had already.
    pub unchanged: usize,
    pub new_tasks: usize,
    pub new_workers: usize,
    /// What the person importing should know, a sentence each.
    pub notes: Vec<String>,
}

impl Import {
    pub fn new(kind: FileKind, file: impl Into<String>, bytes: Vec<u8>) -> Self {
        Self {
            kind,
            file: file.into(),
            bytes: bytes.into(),
            source: None,
            judges: None,
            dry_run: false,
        }
    }

    /// Opens the file and hands it to `read`, away from the threads that serve requests.
    async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Table) -> Result<T> + Send + 'static,
    ) -> Result<(T, Layout)> {
        let Self {
            kind, file, bytes, ..
        } = self.clone();
        blocking(move || {
            let table = Table::open(&file, &bytes, kind.columns())?;
            Ok((read(&table)?, table.layout()))
        })
        .await
    }
}

pub async fn import(app: &App, actor: &Actor, study: &Study, request: &Import) -> Result<Imported> {
    check(request)?;
    let mut tx = app.db.begin().await?;
    let study = store::studies::lock(&mut tx, study.id).await?;
    let known = Known::load(&mut tx, study).await?;
    let study = known.study.id;
    let (mut changes, layout) = match (request.kind.question(), request.kind) {
        (Some(question), _) => answers::import(&mut tx, known, question, request).await?,
        (_, FileKind::Pairs) => pairs::import(&mut tx, known, request).await?,
        (_, FileKind::Features) => numbers::features(&mut tx, known, request).await?,
        (_, FileKind::Scores) => numbers::scores(&mut tx, known, request).await?,
        _ => image_labels::import(&mut tx, known, request).await?,
    };
    changes.unchanged = changes.rows - changes.added - changes.changed;
    if changes.rows == 0 {
        changes
            .notes
            .push("The file has no rows below its header.".into());
    }
    let Import {
        kind,
        file,
        source,
        dry_run,
        ..
    } = request.clone();
    if !dry_run {
        let detail = json!({ "kind": kind, "file": file, "source": source, "added": changes.added, "changed": changes.changed });
        actor.did(&mut tx, study, "import", detail).await?;
        tx.commit().await?;
    }
    Ok(Imported {
        kind,
        file,
        dry_run,
        changes,
        layout,
    })
}

fn check(request: &Import) -> Result<()> {
    let (kind, has_answers) = (request.kind, request.kind.question().is_some());
    if request.source.is_some() && !has_answers {
        return Err(Error::Invalid(format!(
            "A {kind} file holds no answers, so it has no source. Leave the source out."
        )));
    }
    if request.judges.is_some() && !has_answers && kind != FileKind::Pairs {
        return Err(Error::Invalid(format!(
            "A {kind} file adds no tasks. Leave the judges out."
        )));
    }
    Ok(settings::between(
        "judges",
        request.judges.unwrap_or(1),
        1,
        1_000,
    )?)
}
