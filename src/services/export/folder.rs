//! An export's files are drafted in a hidden folder, and move into place only once all are whole.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde_json::Value;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::manifest::{self, ExportedFile, Manifest};
use crate::formats::writer::{Cell, CsvWriter};
use crate::services::{Error, Result};

pub(super) const MANIFEST: &str = "manifest.json";
/// Scripts may rely on these being there. Other tables are written only when they have rows.
const ALWAYS_WRITTEN: [&str; 2] = ["votes.csv", "ground_truth.csv"];

pub(super) struct Draft {
    folder: PathBuf,
    hidden: TempDir,
    rows: BTreeMap<String, usize>,
}

/// A table being written. It keeps its first error for [`Draft::close`], as rows come in a stream.
pub(super) struct Sheet {
    name: String,
    writer: io::Result<CsvWriter<File>>,
}

impl Sheet {
    pub fn row<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) {
        if let Ok(Err(error)) = self.writer.as_mut().map(|writer| writer.row(cells)) {
            self.writer = Err(error);
        }
    }
}

impl Draft {
    pub fn begin(folder: &Path) -> Result<Self> {
        let hidden =
            fs::create_dir_all(folder).and_then(|()| TempDir::with_prefix_in(".draft-", folder));
        let hidden = hidden.map_err(|error| Error::file(folder, error))?;
        Ok(Self {
            folder: folder.to_owned(),
            hidden,
            rows: BTreeMap::new(),
        })
    }

    pub fn sheet(&self, stem: &str, columns: &[impl AsRef<str>]) -> Sheet {
        let name = format!("{stem}.csv");
        let writer = File::create(self.hidden.path().join(&name))
            .and_then(|file| CsvWriter::new(file, columns));
        Sheet { name, writer }
    }

    pub fn close(&mut self, Sheet { name, writer }: Sheet) -> Result<()> {
        let (_, rows) = writer
            .and_then(CsvWriter::finish)
            .map_err(|error| self.failed(error))?;
        if rows > 0 || ALWAYS_WRITTEN.contains(&name.as_str()) {
            self.rows.insert(name, rows);
        }
        Ok(())
    }

    pub fn lines(&mut self, name: &str, lines: &[String]) -> Result<()> {
        let text: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
        fs::write(self.hidden.path().join(name), text).map_err(|error| self.failed(error))?;
        self.rows.insert(name.to_owned(), lines.len());
        Ok(())
    }

    /// It blocks. The manifest moves last, so its checksums never vouch for an unfinished export.
    pub fn publish(self, mut manifest: Manifest) -> Result<Manifest> {
        let earlier = self.earlier_export();
        let names = || self.rows.keys().map(String::as_str).chain([MANIFEST]);
        let is_foreign =
            |name: &&str| self.folder.join(name).exists() && !earlier.iter().any(|own| own == name);
        if let Some(name) = names().find(is_foreign) {
            return Err(Error::Conflict(format!(
                "{} exists and is not from an export, so nothing was written. Choose another folder, or move it away.",
                self.folder.join(name).display()
            )));
        }
        let mut move_in = || -> io::Result<()> {
            let drafted = |name: &str| self.hidden.path().join(name);
            for (name, &rows) in &self.rows {
                manifest.files.insert(
                    name.clone(),
                    ExportedFile {
                        rows,
                        sha256: checksum(&drafted(name))?,
                    },
                );
            }
            fs::write(
                drafted(MANIFEST),
                serde_json::to_string_pretty(&manifest)? + "\n",
            )?;
            names().try_for_each(|name| File::open(drafted(name))?.sync_data())?;
            for stale in earlier
                .iter()
                .filter(|own| names().all(|name| name != *own))
            {
                fs::remove_file(self.folder.join(stale))?;
            }
            names().try_for_each(|name| fs::rename(drafted(name), self.folder.join(name)))
        };
        move_in().map_err(|error| self.failed(error))?;
        Ok(manifest)
    }

    /// The folder's files that its manifest lists. A name in a manifest is never used as a path.
    fn earlier_export(&self) -> Vec<String> {
        let text = fs::read(self.folder.join(MANIFEST)).unwrap_or_default();
        let earlier: Value = serde_json::from_slice(&text).unwrap_or_default();
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        let listed = |name: &String| name == MANIFEST || earlier["files"].get(name).is_some();
        names
            .filter(|name| earlier["format"] == manifest::FORMAT && listed(name))
            .collect()
    }

    fn failed(&self, error: io::Error) -> Error {
        Error::file(&self.folder, error)
    }
}

fn checksum(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher, mut buffer) = (File::open(path)?, Sha256::new(), vec![0; 1 << 16]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hex::encode(hasher.finalize())),
            read => hasher.update(&buffer[..read]),
        }
    }
}
