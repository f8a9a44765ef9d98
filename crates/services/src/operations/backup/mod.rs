//! Everything in one zip file: `manifest.json`, `tables/NAME.copy` and `blobs/…`.
//!
//! A backup is restored into the schema that it was made from, and then migrated as any database is.

mod restoring;
mod writing;

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use chrono::{DateTime, Utc};
pub use restoring::restore;
use serde::{Deserialize, Serialize};
use store::migrations;
pub use writing::write;
use zip::ZipArchive;

use crate::{Error, Result};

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

type Archive = ZipArchive<BufReader<File>>;

fn entry_of(table: &str) -> String {
    format!("tables/{table}.copy")
}

/// The archive and its manifest, if the file is a backup of any release.
fn open_any(path: &Path) -> Result<Option<(Archive, serde_json::Value)>> {
    let file = File::open(path).map_err(|error| Error::file(path, error))?;
    let read = || {
        let mut archive = ZipArchive::new(BufReader::new(file)).ok()?;
        let entry = archive.by_name(MANIFEST).ok()?;
        let manifest: serde_json::Value = serde_json::from_reader(entry.take(1 << 20)).ok()?;
        (manifest["format"] == FORMAT).then_some((archive, manifest))
    };
    Ok(read())
}

fn open(path: &Path) -> Result<(Archive, Contents)> {
    let refuse = |why: &str| Error::invalid(format!("{} {why}", path.display()));
    let foreign = || refuse("is not a whole backup. Give one as Prominent wrote it.");
    let newer = || refuse("is from a newer Prominent. Upgrade Prominent, and restore it then.");
    let (archive, manifest) = open_any(path)?.ok_or_else(foreign)?;
    if manifest["version"].as_u64() > Some(VERSION.into()) {
        return Err(newer());
    }
    let contents: Contents = serde_json::from_value(manifest).map_err(|_| foreign())?;
    match migrations::first_unknown(contents.migrations.iter().cloned())? {
        Some(_) => Err(newer()),
        None => Ok((archive, contents)),
    }
}
