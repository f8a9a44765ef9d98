//! Writing a study out as a dataset.
//!
//! Invariant: every file comes from one snapshot, holds counted answers only, names workers by
//! pseudonym, and imports again.

mod answers;
mod folder;
mod manifest;
mod tables;

use std::fs::File;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};

use zip::write::SimpleFileOptions;

use super::{App, Error, Result, blocking};
use crate::domain::question::Question;
use crate::domain::study::Study;
use crate::store;
use folder::Draft;
pub use manifest::{ExportedFile, Manifest, QuestionCounts};

/// A new folder for each export, so that none replaces another.
pub fn default_folder(study: &Study) -> PathBuf {
    Path::new("exports").join(format!(
        "{}-{}",
        study.name,
        chrono::Utc::now().format("%Y%m%d-%H%M%S")
    ))
}

/// Writes the dataset straight into `folder`. An earlier export there is replaced; other files stay.
pub async fn export(app: &App, study: &Study, folder: &Path) -> Result<Manifest> {
    let mut draft = Draft::begin(folder)?;
    let mut snapshot = app.db.snapshot().await?;
    let study = store::studies::get(&mut snapshot, study.id).await?;
    let vocabulary = store::attributes::vocabulary(&mut snapshot, study.id).await?;
    let images = store::images::list(&mut snapshot, study.id).await?;

    tables::about_images(&mut draft, &images)?;
    tables::attributes(&mut draft, &vocabulary)?;
    tables::pairs(&mut snapshot, &mut draft, &study).await?;
    tables::numbers(&mut snapshot, &mut draft, &study, &vocabulary).await?;
    let mut manifest = Manifest::new(&study, &vocabulary, images.len());
    for &question in Question::ALL {
        let counts =
            answers::write(&mut snapshot, &mut draft, &study, &vocabulary, question).await?;
        if counts.answers > 0 {
            manifest.questions.insert(question, counts);
        }
    }
    snapshot.commit().await?;
    blocking(move || draft.publish(manifest)).await
}

/// The same files as one zip archive, for a download.
pub async fn archive(app: &App, study: &Study) -> Result<Vec<u8>> {
    let scratch = tempfile::tempdir_in(&app.data_dir)?;
    let manifest = export(app, study, scratch.path()).await?;
    blocking(move || {
        let failed = |error: zip::result::ZipError| Error::Internal(error.to_string());
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for name in manifest
            .files
            .keys()
            .map(String::as_str)
            .chain([folder::MANIFEST])
        {
            zip.start_file(name, SimpleFileOptions::default())
                .map_err(failed)?;
            io::copy(&mut File::open(scratch.path().join(name))?, &mut zip)?;
        }
        Ok(zip.finish().map_err(failed)?.into_inner())
    })
    .await
}
