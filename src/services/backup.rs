//! Everything in one zip file: `manifest.json`, `tables/NAME.copy` and `blobs/…`.
//!
//! A backup is restored into the schema that it was made from, and then migrated as any database is.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read};
use std::path::Path;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::{App, Error, Result, blocking};
use crate::blobs;
use crate::config::Config;
use crate::domain::image::stays_inside;
use crate::domain::text::counted;
use crate::store::backup::Transfer;
use crate::store::{StoreError, migrations};

const FORMAT: &str = "prominent-backup";
const VERSION: u32 = 1;
const MANIFEST: &str = "manifest.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contents {
    pub format: String,
    pub version: u32,
    pub created_at: DateTime<Utc>,
    pub migrations: Vec<String>,
    pub studies: i64,
    /// Counted or not.
    pub answers: i64,
    pub files: usize,
}

/// An earlier backup at `path` is replaced once the new one is whole. Any other file is kept.
pub async fn write(app: &App, path: &Path, allow_missing: bool) -> Result<Contents> {
    let (app, path) = (app.clone(), path.to_owned());
    blocking(move || {
        if path.exists() && open(&path).is_err() {
            return Err(Error::Conflict(format!(
                "{} exists and is not a backup, so nothing was written. Give the name of a new file.",
                path.display()
            )));
        }
        let failed = |error: io::Error| Error::file(&path, error);
        let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        let draft = NamedTempFile::new_in(folder).map_err(failed)?;
        let contents = pack(&app, draft.as_file(), allow_missing, &failed)?;
        draft.as_file().sync_all().map_err(failed)?;
        draft.persist(&path).map_err(|error| failed(error.into()))?;
        File::open(folder).and_then(|folder| folder.sync_all()).map_err(failed)?;
        Ok(contents)
    })
    .await
}

fn pack(
    app: &App,
    file: &File,
    allow_missing: bool,
    failed: &dyn Fn(io::Error) -> Error,
) -> Result<Contents> {
    let mut zip = ZipWriter::new(BufWriter::new(file));
    let begin = |zip: &mut ZipWriter<_>, name: &str, method, level| {
        let options = SimpleFileOptions::DEFAULT
            .compression_method(method)
            .compression_level(level);
        zip.start_file(name, options.large_file(true))
            .map_err(|error| failed(error.into()))
    };
    let mut transfer = Transfer::outward(&app.db)?;
    let ((studies, answers), migrations) = (transfer.counts()?, transfer.migrations()?);
    let created_at = Utc::now();
    for table in transfer.tables()? {
        begin(
            &mut zip,
            &entry_of(&table.name),
            CompressionMethod::Deflated,
            Some(1),
        )?;
        transfer.copy_out(&table, &mut zip)?.map_err(failed)?;
    }
    let named = transfer.named_files()?;
    drop(transfer);
    // A file is stored before the row that names it, so listing afterwards misses none.
    let keys = app.blobs.storage.list(blobs::ROOT)?;
    let stored: HashSet<&str> = keys.iter().flat_map(|key| key.split('/')).collect();
    let missing = named
        .iter()
        .filter(|name| !stored.contains(name.as_str()))
        .count();
    if missing > 0 && !allow_missing {
        return Err(Error::Conflict(format!(
            "The backup would lack {} that the database names, so nothing was written. Check --data-dir and --object-store; \
 `prominent check` lists them. If they are lost, add --allow-missing.",
            counted(missing, "file")
        )));
    }
    for key in &keys {
        begin(&mut zip, key, CompressionMethod::Stored, None)?;
        io::copy(&mut app.blobs.storage.reader(key)?, &mut zip).map_err(failed)?;
    }
    let contents = Contents {
        format: FORMAT.into(),
        version: VERSION,
        created_at,
        migrations,
        studies,
        answers,
        files: keys.len(),
    };
    begin(&mut zip, MANIFEST, CompressionMethod::Stored, None)?;
    serde_json::to_writer_pretty(&mut zip, &contents).map_err(|error| failed(error.into()))?;
    let buffered = zip.finish().map_err(|error| failed(error.into()))?;
    buffered
        .into_inner()
        .map_err(|error| failed(error.into_error()))?;
    Ok(contents)
}

/// The database is filled in one transaction, after the files.
pub async fn restore(config: Config, path: &Path) -> Result<Contents> {
    let path = path.to_owned();
    let (mut archive, contents) = open(&path)?;
    let (app, cluster) = App::open_as_it_is(config).await?;
    blocking(move || {
        let _running = cluster;
        let damaged = |entry: &str, cause: &dyn std::fmt::Display| {
            Error::Invalid(format!(
                "{} is damaged at {entry} ({cause}), so nothing was restored. Copy it again, or use another backup.",
                path.display()
            ))
        };
        migrations::apply(&app.db, |version| contents.migrations.iter().any(|had| had == version))?;
        let mut transfer = Transfer::inward(&app.db)?;
        if transfer.is_in_use()? || transfer.migrations()? != contents.migrations {
            return Err(Error::Conflict(
                "This installation is in use, and a restore never overwrites. Give a new --data-dir, or an empty database in DATABASE_URL.".into(),
            ));
        }
        let mut files = 0;
        for index in 0..archive.len() {
            let mut entry = archive.by_index(index).map_err(|error| damaged("its index", &error))?;
            let key = String::from_utf8_lossy(entry.name_raw()).into_owned();
            if entry.is_file() && key.starts_with(&format!("{}/", blobs::ROOT)) && stays_inside(&key) {
                app.blobs.storage.put(&key, &mut entry).map_err(|error| match error.kind() {
                    io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof => damaged(&key, &error),
                    _ => error.into(),
                })?;
                files += 1;
            }
        }
        if files != contents.files {
            return Err(damaged(blobs::ROOT, &format!("it has {files} of {} files", contents.files)));
        }
        let tables = transfer.tables()?;
        let undo = transfer.clear(&tables)?;
        for table in &tables {
            let name = entry_of(&table.name);
            let mut rows = archive.by_name(&name).map_err(|error| damaged(&name, &error))?;
            match transfer.copy_in(table, &mut rows) {
Err(StoreError::Failed(cause)) => return Err(damaged(&name, &cause)),
copied => copied?.map_err(|error| damaged(&name, &error))?,
};
        }
        transfer.commit(&undo)?;
        migrations::run(&app.db)?;
        Ok(contents)
    })
    .await
}

fn entry_of(table: &str) -> String {
    format!("tables/{table}.copy")
}

fn open(path: &Path) -> Result<(ZipArchive<BufReader<File>>, Contents)> {
    let refuse = |why: &str| Error::Invalid(format!("{} {why}", path.display()));
    let foreign = || refuse("is not a whole backup. Give a file that `prominent backup` wrote.");
    let newer = || refuse("is from a newer Prominent. Upgrade Prominent, and restore it then.");
    let file = File::open(path).map_err(|error| Error::file(path, error))?;
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(|_| foreign())?;
    let entry = archive.by_name(MANIFEST).map_err(|_| foreign())?;
    let manifest: serde_json::Value =
        serde_json::from_reader(entry.take(1 << 20)).map_err(|_| foreign())?;
    if manifest["format"] != FORMAT {
        return Err(foreign());
    }
    if manifest["version"].as_u64() > Some(VERSION.into()) {
        return Err(newer());
    }
    let contents: Contents = serde_json::from_value(manifest).map_err(|_| foreign())?;
    match migrations::first_unknown(contents.migrations.iter().cloned())? {
        Some(_) => Err(newer()),
        None => Ok((archive, contents)),
    }
}
