//! Filling an unused installation from a backup.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use blobs::Storage;
use domain::hint::Hint;
use domain::image::stays_inside;
use store::backup::Transfer;
use store::{Db, StoreError, backup, migrations};

use super::{Archive, Contents, entry_of, open};
use crate::config::Config;
use crate::{App, Error, Result};

/// The database is filled in one transaction, after the files.
pub async fn restore(config: Config, path: &Path) -> Result<Contents> {
    let (archive, contents) = open(path)?;
    let mut source = Source {
        path: path.to_owned(),
        archive,
        contents,
    };
    let (app, _cluster) = App::open_as_it_is(config).await?;
    let (db, storage) = (app.db.clone(), app.blobs.storage.clone());
    app.blocking_on_db(move || {
        migrate_to(&db, &source.contents.migrations)?;
        let mut transfer = Transfer::inward(&db)?;
        if transfer.is_in_use()? {
            return Err(Error::conflict(
                "This installation is in use, and a restore never overwrites. Give a new data folder, or an empty database in DATABASE_URL.").with_hint(Hint::ChooseDataFolder));
        }
        storage.drafts.remove_abandoned();
        source.store_files(&storage)?;
        if transfer.migrations()? == source.contents.migrations {
            source.fill(transfer)?;
        } else {
            let filled = source.fill_newer(&db, transfer);
            filled.and(backup::drop_staging(&db).map_err(Into::into))?;
        }
        migrations::run(&db)?;
        Ok(source.contents)
    })
    .await
}

fn migrate_to(db: &Db, versions: &[String]) -> Result<()> {
    Ok(migrations::apply(db, |version| {
        versions.iter().any(|wanted| wanted == version)
    })?)
}

struct Source {
    path: PathBuf,
    archive: Archive,
    contents: Contents,
}

impl Source {
    fn store_files(&mut self, storage: &Storage) -> Result<()> {
        let (path, mut files) = (&self.path, 0);
        for index in 0..self.archive.len() {
            let entry = self.archive.by_index(index);
            let mut entry = entry.map_err(|error| damaged(path, "its index", error))?;
            let key = String::from_utf8_lossy(entry.name_raw()).into_owned();
            if entry.is_file()
                && key.starts_with(&format!("{}/", blobs::ROOT))
                && stays_inside(&key)
            {
                storage
                    .put(&key, &mut entry)
                    .map_err(|error| match error.kind() {
                        io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof => {
                            damaged(path, &key, error)
                        }
                        _ => error.into(),
                    })?;
                files += 1;
            }
        }
        if files != self.contents.files {
            return Err(damaged(
                path,
                blobs::ROOT,
                format!("it has {files} of {} files", self.contents.files),
            ));
        }
        Ok(())
    }

    /// For a database of the backup's own version.
    fn fill(&mut self, mut transfer: Transfer) -> Result<()> {
        let (path, tables) = (&self.path, transfer.tables()?);
        let undo = transfer.clear(&tables)?;
        for table in &tables {
            let name = entry_of(&table.name);
            let mut rows = self.archive.by_name(&name).map_err(|_| {
                Error::invalid(format!(
                    "The database has a table {} that {} lacks, so nothing was restored. \
                     Give Prominent a database of its own; if this is one, the backup is damaged.",
                    table.name,
                    path.display()
                ))
            })?;
            match transfer.copy_in(table, &mut rows) {
                Err(StoreError::Failed(cause)) => return Err(damaged(path, &name, cause)),
                copied => copied?.map_err(|error| damaged(path, &name, error))?,
            };
        }
        Ok(transfer.commit(&undo)?)
    }

    /// For a database that a newer release has already opened, as a container does when it starts.
    fn fill_newer(&mut self, db: &Db, mut transfer: Transfer) -> Result<()> {
        let staging = backup::open_staging(db)?;
        migrate_to(&staging, &self.contents.migrations)?;
        self.fill(Transfer::inward(&staging)?)?;
        migrate_to(&staging, &transfer.migrations()?)?;

        let tables = Transfer::outward(&staging)?.tables()?;
        let undo = transfer.clear(&tables)?;
        tables
            .iter()
            .try_for_each(|table| transfer.copy_staged(table))?;
        Ok(transfer.commit(&undo)?)
    }
}

fn damaged(backup: &Path, entry: &str, cause: impl Display) -> Error {
    Error::invalid(format!(
        "{} is damaged at {entry} ({cause}), so nothing was restored. Copy it again, or use another backup.",
        backup.display()
    ))
}
