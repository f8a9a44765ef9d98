//! Images that arrive over HTTP, loose or in zip archives.

use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::Path;

use rayon::prelude::*;
use zip::ZipArchive;

use super::intake::{has_image_extension, is_hidden};
use super::{Intake, Skipped, store_file};
use crate::blobs::Blobs;
use crate::domain::image;
use crate::services::{App, Error, Result, blocking};

const LARGEST_IMAGE: u64 = 100 << 20;
const LARGEST_UNPACKED: u128 = 50 << 30;
/// How much is read before it is decoded, which bounds the memory that an upload takes.
const CHUNK_BYTES: usize = 32 << 20;

/// A file as it was sent. Its name is only ever a label, never a path to write to.
pub struct Upload {
    pub name: String,
    pub file: tempfile::NamedTempFile,
}

pub async fn store_uploads(app: &App, uploads: Vec<Upload>) -> Result<Intake> {
    let blobs = app.blobs.clone();
    blocking(move || {
        let mut queue = Queue {
            blobs,
            waiting: Vec::new(),
            waiting_bytes: 0,
            intake: Intake::default(),
        };
        for Upload { name, mut file } in uploads {
            file.rewind()?;
            if Path::new(&name)
                .extension()
                .is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
            {
                queue.add_archive(&name, file.as_file())?;
            } else if !name.split('/').any(is_hidden) {
                queue.add(name, file)?;
            }
        }
        queue.store_waiting()?;
        queue.intake.images.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(queue.intake)
    })
    .await
}

struct Queue {
    blobs: Blobs,
    waiting: Vec<(String, Vec<u8>)>,
    waiting_bytes: usize,
    intake: Intake,
}

impl Queue {
    fn add_archive(&mut self, name: &str, file: &File) -> Result<()> {
        let unusable = |why: String| {
            Error::Invalid(format!(
                "{name} cannot be used: {why}. Make the zip again, or upload its images."
            ))
        };
        let mut archive =
            ZipArchive::new(BufReader::new(file)).map_err(|error| unusable(error.to_string()))?;
        if archive
            .decompressed_size()
            .is_some_and(|size| size > LARGEST_UNPACKED)
        {
            return Err(unusable(format!(
                "it unpacks to more than {} GiB",
                LARGEST_UNPACKED >> 30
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
                Ok(entry) => self.add(name, entry)?,
                Err(error) => self.skip(name, error.to_string()),
            }
        }
        Ok(())
    }

    fn add(&mut self, name: String, file: impl Read) -> Result<()> {
        let mut bytes = Vec::new();
        match file.take(LARGEST_IMAGE + 1).read_to_end(&mut bytes) {
            Err(error) => self.skip(name, error.to_string()),
            Ok(size) if size as u64 > LARGEST_IMAGE => self.skip(
                name,
                format!("it is larger than {} MiB", LARGEST_IMAGE >> 20),
            ),
            Ok(size) => {
                self.waiting.push((name, bytes));
                self.waiting_bytes += size;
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
            .map(|(name, bytes)| store_file(&self.blobs, &name, &bytes));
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
