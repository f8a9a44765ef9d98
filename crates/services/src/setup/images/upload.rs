//! Images that arrive over HTTP, loose or in zip archives.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use blobs::{Blobs, Draft, Staging};
use domain::image;
use formats::limits;
use formats::limits::LARGEST_ARCHIVE;
use rayon::prelude::*;
use zip::ZipArchive;

use super::intake::{has_image_extension, is_hidden, read_image};
use super::{Intake, Skipped, store_file};
use crate::{App, Error, Result, blocking};

/// How much is read before it is decoded, which bounds the memory that an upload takes.
const CHUNK_BYTES: usize = 32 << 20;

/// A file as it was sent. Its name is only ever a label, never a path to write to.
pub struct Upload {
    pub name: String,
    pub draft: Draft,
}

pub async fn store_uploads(app: &App, uploads: Vec<Upload>) -> Result<Intake> {
    let blobs = app.blobs.clone();
    blocking(move || {
        let mut queue = Queue::new(&blobs)?;
        for Upload { name, draft } in uploads {
            let file = File::open(draft.path())?;
            if Path::new(&name)
                .extension()
                .is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
            {
                queue.add_archive(&name, &file)?;
            } else if !name.split('/').any(is_hidden) {
                queue.add(name, file)?;
            }
        }
        queue.finish()
    })
    .await
}

/// Stores every image in a zip archive.
pub async fn store_archive(app: &App, path: &Path) -> Result<Intake> {
    let (blobs, path) = (app.blobs.clone(), path.to_owned());
    blocking(move || {
        let mut queue = Queue::new(&blobs)?;
        let file = File::open(&path).map_err(|error| Error::file(&path, error))?;
        queue.add_archive(&path.display().to_string(), &file)?;
        queue.finish()
    })
    .await
}

struct Queue {
    staging: Staging,
    waiting: Vec<(String, Vec<u8>)>,
    waiting_bytes: usize,
    intake: Intake,
}

impl Queue {
    fn new(blobs: &Blobs) -> Result<Self> {
        Ok(Self {
            staging: Staging::begin(blobs)?,
            waiting: Vec::new(),
            waiting_bytes: 0,
            intake: Intake::default(),
        })
    }

    fn finish(mut self) -> Result<Intake> {
        self.store_waiting()?;
        self.staging.commit()?;
        self.intake.images.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(self.intake)
    }

    fn add_archive(&mut self, name: &str, file: &File) -> Result<()> {
        let unusable = |why: String| {
            Error::invalid(format!(
                "{name} cannot be used: {why}. Make the zip again, or give its images loose."
            ))
        };
        let mut archive =
            ZipArchive::new(BufReader::new(file)).map_err(|error| unusable(error.to_string()))?;
        let limit = limits::unpacked(file.metadata()?.len(), LARGEST_ARCHIVE);
        let sizes = (0..archive.len())
            .map(|index| archive.by_index_raw(index).map_or(0, |entry| entry.size()));
        if sizes.fold(0, u64::saturating_add) > limit {
            return Err(Error::invalid(format!(
                "{name} cannot be used: {}",
                limits::unpacks_too_far(limit)
            )));
        }
        let names = archive
            .file_names()
            .enumerate()
            .filter_map(|(index, name)| Some((index, image::normal_name(&name.ok()?))));
        let images: Vec<(usize, String)> = names
            .filter(|(_, name)| {
                has_image_extension(Path::new(name)) && !name.split('/').any(is_hidden)
            })
            .collect();
        if images.is_empty() {
            return Err(unusable("it holds no JPEG, PNG or WebP file".into()));
        }
        let wrapper = wrapping_folder(&images).len();
        for (index, name) in images {
            let name = name[wrapper..].to_owned();
            match archive.by_index(index) {
                // The limit was checked against its stated size, so no more than that is read.
                Ok(entry) => {
                    let size = entry.size();
                    self.add(name, entry.take(size))?
                }
                Err(error) => self.skip(name, error.to_string()),
            }
        }
        Ok(())
    }

    fn add(&mut self, name: String, file: impl Read) -> Result<()> {
        match read_image(file) {
            Err(error) => self.skip(name, error.to_string()),
            Ok(bytes) => {
                self.waiting_bytes += bytes.len();
                self.waiting.push((name, bytes));
            }
        }
        if self.waiting_bytes >= CHUNK_BYTES {
            self.store_waiting()
        } else {
            Ok(())
        }
    }

    fn skip(&mut self, name: String, reason: String) {
        self.intake.skipped.push(Skipped { name, reason });
    }

    fn store_waiting(&mut self) -> Result<()> {
        let stored = self
            .waiting
            .par_drain(..)
            .map(|(name, bytes)| store_file(&self.staging, &name, &bytes));
        self.intake.record(stored.collect::<Result<_>>()?);
        self.waiting_bytes = 0;
        Ok(())
    }
}

/// Zipping a folder puts its name before every file's. Without it, names match those that the
/// same folder gives on the command line.
fn wrapping_folder(images: &[(usize, String)]) -> &str {
    let first = &images[0].1;
    let folder = &first[..first.find('/').map_or(0, |slash| slash + 1)];
    if images.iter().all(|(_, name)| name.starts_with(folder)) {
        folder
    } else {
        ""
    }
}
