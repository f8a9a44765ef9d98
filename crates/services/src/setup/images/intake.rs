//! Turning image files into stored originals and display copies.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use blobs::{BlobKind, Staging};
use domain::image::NewImage;
use domain::{image, text};
use formats::limits::{LARGEST_IMAGE, MIB};
use rayon::prelude::*;
use serde::Serialize;
use utoipa::ToSchema;
use vision::picture;
use walkdir::WalkDir;

use crate::{App, Error, OnProgress, Result, blocking};

/// Includes unreadable formats, so that such files are reported rather than ignored.
const IMAGE_EXTENSIONS: [&str; 12] = [
    "jpg", "jpeg", "jfif", "png", "webp", "gif", "bmp", "tif", "tiff", "heic", "heif", "avif",
];

#[derive(Debug, Default)]
pub struct Intake {
    /// In name order.
    pub images: Vec<NewImage>,
    pub skipped: Vec<Skipped>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Skipped {
    pub name: String,
    pub reason: String,
}

/// An image that looks exactly like an earlier one. Both are kept, since files may name either.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Duplicate {
    pub name: String,
    pub same_as: String,
}

impl Intake {
    /// Compares display copies, among the new images and with the study's.
    pub fn duplicates(&self, existing: &[image::Image]) -> Vec<Duplicate> {
        let known = existing
            .iter()
            .rev()
            .map(|image| (&image.display, &image.name));
        let mut first: HashMap<_, _> = known.collect();
        let duplicates = self.images.iter().filter_map(|image| {
            let same_as = *first.entry(&image.display).or_insert(&image.name);
            (*same_as != image.name).then(|| Duplicate {
                name: image.name.clone(),
                same_as: same_as.clone(),
            })
        });
        duplicates.collect()
    }

    pub(super) fn record(&mut self, outcomes: Vec<std::result::Result<NewImage, Skipped>>) {
        for outcome in outcomes {
            match outcome {
                Ok(image) => self.images.push(image),
                Err(skipped) => self.skipped.push(skipped),
            }
        }
    }
}

/// Stores every image below a folder, on all cores.
pub async fn store_folder(app: &App, folder: &Path, on_progress: OnProgress) -> Result<Intake> {
    let (blobs, folder) = (app.blobs.clone(), folder.to_owned());
    blocking(move || {
        let mut intake = Intake::default();
        let files = image_files(&folder, &mut intake.skipped)?;
        let (staging, done) = (Staging::begin(&blobs)?, AtomicUsize::new(0));
        let outcomes = files.par_iter().map(|(name, path)| {
            let outcome = match fs::File::open(path).and_then(read_image) {
                Ok(bytes) => store_file(&staging, name, &bytes),
                Err(error) => Ok(Err(Skipped {
                    name: name.clone(),
                    reason: error.to_string(),
                })),
            };
            on_progress(done.fetch_add(1, Ordering::Relaxed) + 1, files.len());
            outcome
        });
        intake.record(outcomes.collect::<Result<_>>()?);
        staging.commit()?;
        Ok(intake)
    })
    .await
}

/// Stores one image file, which messages call `file`.
pub async fn store_one(app: &App, path: &Path, file: &str) -> Result<NewImage> {
    let (blobs, path, file) = (app.blobs.clone(), path.to_owned(), file.to_owned());
    blocking(move || {
        let bytes = fs::File::open(&path).and_then(read_image);
        let bytes = bytes.map_err(|error| Error::file(Path::new(&file), error))?;
        let staging = Staging::begin(&blobs)?;
        let image =
            store_file(&staging, "image", &bytes)?.map_err(|Skipped { reason, .. }| {
                Error::invalid(format!(
                    "{file} cannot be used: {}. Give a whole JPEG, PNG or WebP file.",
                    reason.trim_end_matches('.')
                ))
            })?;
        staging.commit()?;
        Ok(image)
    })
    .await
}

/// Stages one image, or says why it is skipped. The outer error is the store's. It blocks.
pub fn store_file(
    staging: &Staging,
    name: &str,
    bytes: &[u8],
) -> Result<std::result::Result<NewImage, Skipped>> {
    let name = image::normal_name(name);
    if !image::stays_inside(&name) {
        let reason = "its name leads outside its folder; give it a plain one".into();
        return Ok(Err(Skipped { name, reason }));
    }
    let checked = text::required_line("its name", &name, 500).map_err(|problem| problem.0);
    let picture =
        match checked.and_then(|_| picture::decode(bytes).map_err(|error| error.to_string())) {
            Ok(picture) => picture,
            Err(reason) => return Ok(Err(Skipped { name, reason })),
        };
    Ok(Ok(NewImage {
        name,
        original: staging.put(BlobKind::Originals, bytes)?,
        display: staging.put(BlobKind::Display, &picture::display_copy(&picture))?,
        width: picture.width() as i32,
        height: picture.height() as i32,
    }))
}

pub(super) fn read_image(file: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if file.take(LARGEST_IMAGE + 1).read_to_end(&mut bytes)? as u64 > LARGEST_IMAGE {
        return Err(io::Error::other(format!(
            "it is larger than {} MiB",
            LARGEST_IMAGE / MIB
        )));
    }
    Ok(bytes)
}

fn image_files(folder: &Path, skipped: &mut Vec<Skipped>) -> Result<Vec<(String, PathBuf)>> {
    fs::read_dir(folder).map_err(|error| Error::file(folder, error))?;
    let name_of = |path: &Path| {
        path.strip_prefix(folder)
            .unwrap_or(path)
            .to_string_lossy()
            .into_owned()
    };

    let mut files = Vec::new();
    for entry in WalkDir::new(folder)
        .follow_links(true)
        .into_iter()
        .filter_entry(|entry| {
            entry.depth() == 0 || !is_hidden(&entry.file_name().to_string_lossy())
        })
    {
        match entry {
            Ok(entry) if entry.file_type().is_file() && has_image_extension(entry.path()) => {
                files.push((name_of(entry.path()), entry.into_path()));
            }
            Ok(_) => {}
            Err(error) => skipped.push(Skipped {
                name: name_of(error.path().unwrap_or(folder)),
                reason: error.to_string(),
            }),
        }
    }
    files.sort();
    Ok(files)
}

/// Whether a file or folder of this name is the system's and not the user's.
pub(super) fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name == "__MACOSX"
}

pub(super) fn has_image_extension(path: &Path) -> bool {
    path.extension().is_some_and(|found| {
        IMAGE_EXTENSIONS
            .iter()
            .any(|known| found.eq_ignore_ascii_case(known))
    })
}
