//! Writing a backup: one snapshot of the tables, and the files that it names.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use chrono::Utc;
use domain::hint::Hint;
use domain::text::counted;
use store::backup::Transfer;
use store::files::{FileRole, NamedFile};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{Contents, FORMAT, MANIFEST, VERSION, entry_of, open_any};
use crate::stored_files::FileCheck;
use crate::{App, Error, Result, stored_files};

/// An earlier backup at `path` is replaced once the new one is whole. Any other file is kept.
pub async fn write(app: &App, path: &Path, allow_missing: bool) -> Result<Contents> {
    let (own, path) = (app.clone(), path.to_owned());
    app.blocking_on_db(move || {
        if path.exists() && open_any(&path)?.is_none() {
            return Err(Error::conflict(format!(
                "{} exists and is not a backup, so nothing was written. Give the name of a new file.",
                path.display()
            )));
        }
        let failed = |error| Error::file(&path, error);
        let folder = path.parent().unwrap_or(Path::new(""));
        let (draft, file) = own.drafts().file_in(folder).map_err(failed)?;
        let zip = ZipWriter::new(BufWriter::new(&file));
        let contents = BackupWriter { app: &own, path: &path, zip, files: 0 }.pack(allow_missing)?;
        file.sync_all().and_then(|()| draft.rename(&path)).map_err(failed)?;
        Ok(contents)
    })
    .await
}

struct BackupWriter<'a> {
    app: &'a App,
    /// For messages.
    path: &'a Path,
    zip: ZipWriter<BufWriter<&'a File>>,
    files: usize,
}

impl BackupWriter<'_> {
    fn pack(mut self, allow_missing: bool) -> Result<Contents> {
        let path = self.path;
        let mut transfer = Transfer::outward(&self.app.db)?;
        let ((studies, answers), migrations) = (transfer.counts()?, transfer.migrations()?);
        let created_at = Utc::now();
        for table in transfer.tables()? {
            self.begin(&entry_of(&table.name), CompressionMethod::Deflated, Some(1))?;
            let copied = transfer.copy_out(&table, &mut self.zip)?;
            copied.map_err(|error| Error::file(path, error))?;
        }
        let named = transfer.named_files()?;
        drop(transfer);

        let flaws = self.add_files(&named)?;
        if !flaws.is_empty() && !allow_missing {
            return Err(Error::conflict(format!(
                "The backup would lack {} that the database names, so nothing was written. {}{}",
                counted(flaws.len(), "file"),
                stored_files::REMEDY,
                stored_files::listed(&flaws)
            ))
            .with_hint(Hint::AllowMissingFiles));
        } else if !flaws.is_empty() {
            tracing::warn!(
                "The backup lacks {}:{}",
                counted(flaws.len(), "file"),
                stored_files::listed(&flaws)
            );
        }
        let contents = Contents {
            format: FORMAT.into(),
            version: VERSION,
            created_at,
            migrations,
            studies,
            answers,
            files: self.files,
        };
        self.begin(MANIFEST, CompressionMethod::Stored, None)?;
        let finish = || {
            serde_json::to_writer_pretty(&mut self.zip, &contents)?;
            self.zip.finish()?.flush()
        };
        finish().map_err(|error| Error::file(path, error))?;
        Ok(contents)
    }

    /// Checks each file against its checksum. Returns what is wrong with those that fail.
    fn add_files(&mut self, named: &[NamedFile]) -> Result<Vec<String>> {
        let (storage, mut flaws) = (&self.app.blobs.storage, Vec::new());
        // Studies share the files of the images that they have in common.
        let mut seen = HashSet::new();
        for file in named
            .iter()
            .filter(|file| seen.insert((file.role, &file.hash, &file.folder)))
        {
            match stored_files::read(self.app, file)? {
                FileCheck::Blob(key, bytes) => self.add(&key, &mut &bytes[..])?,
                FileCheck::Flaw(flaw) => flaws.push(flaw),
                FileCheck::Release => {}
            }
            // What is left of a damaged release is still worth keeping.
            if file.role == FileRole::Release {
                for key in storage.list(&blobs::release_folder(&file.folder))? {
                    self.add(&key, &mut storage.reader(&key)?)?;
                }
            }
        }
        Ok(flaws)
    }

    fn add(&mut self, key: &str, content: &mut dyn io::Read) -> Result<()> {
        self.begin(key, CompressionMethod::Stored, None)?;
        io::copy(content, &mut self.zip).map_err(|error| Error::file(self.path, error))?;
        self.files += 1;
        Ok(())
    }

    fn begin(&mut self, name: &str, method: CompressionMethod, level: Option<i64>) -> Result<()> {
        let options = SimpleFileOptions::DEFAULT
            .compression_method(method)
            .compression_level(level);
        let begun = self.zip.start_file(name, options.large_file(true));
        begun.map_err(|error| Error::file(self.path, error.into()))
    }
}
