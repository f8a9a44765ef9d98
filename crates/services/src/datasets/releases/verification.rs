//! Checks that a release's folder is unchanged.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use domain::study::Study;
use domain::text::counted;
use serde::Serialize;

use crate::datasets::export::Manifest;
use crate::datasets::export::folder::{CHECKSUMS, MANIFEST, checksum, files_below};
use crate::{App, Error, Result, blocking};

const PROBLEMS_SHOWN: usize = 20;

#[derive(Clone, Debug, Serialize)]
pub struct Verified {
    pub study: String,
    pub release: String,
    /// The manifest's checksum, to compare with the published one.
    pub checksum: String,
    pub files: usize,
    /// Files in the folder that are no part of the release.
    pub others: Vec<String>,
}

/// Checks a folder against its own checksums. It needs no database, and it blocks.
pub fn verify(folder: &Path) -> Result<Verified> {
    let refuse = |why: &str| Error::invalid(format!("{} {why}", folder.display()));
    let bytes = fs::read(folder.join(MANIFEST)).unwrap_or_default();
    let manifest = serde_json::from_slice::<Manifest>(&bytes).ok();
    let Some((manifest, release)) =
        manifest.and_then(|m| m.release.clone().map(|release| (m, release)))
    else {
        return Err(refuse(
            "has no release's manifest.json. Give the folder that holds a release.",
        ));
    };
    let own_checksum = blobs::hash(&bytes);
    let list = fs::read_to_string(folder.join(CHECKSUMS)).unwrap_or_default();
    let mut problems = Vec::new();
    if !list
        .lines()
        .any(|line| line == format!("{own_checksum}  {MANIFEST}"))
    {
        problems.push(format!("{MANIFEST} does not match {CHECKSUMS}"));
    }
    // Only files that the folder really has are opened, whatever its manifest names.
    let mut expected: BTreeMap<_, _> = manifest.files.iter().collect();
    let mut others = Vec::new();
    for name in files_below(folder).filter(|name| name != MANIFEST && name != CHECKSUMS) {
        match expected.remove(&name) {
            None => others.push(name),
            Some(file) if checksum(&folder.join(&name)).is_ok_and(|sum| sum == file.sha256) => {}
            Some(_) => problems.push(format!("{name} has changed")),
        }
    }
    problems.extend(expected.keys().map(|name| format!("{name} is missing")));
    if !problems.is_empty() {
        return Err(refuse(&format!(
            "is not the release {:?} as it was made. Get it again. It has {}:\n  {}",
            release.name,
            counted(problems.len(), "problem"),
            problems[..problems.len().min(PROBLEMS_SHOWN)].join("\n  ")
        )));
    }
    Ok(Verified {
        study: manifest.study,
        release: release.name,
        checksum: own_checksum,
        files: manifest.files.len(),
        others,
    })
}

/// Also checks it against the study's record, which someone who edits the folder cannot change.
pub async fn verify_for_study(app: &App, study: &Study, folder: &Path) -> Result<Verified> {
    let path = folder.to_owned();
    let verified = blocking(move || verify(&path)).await?;
    if super::find(app, study, &verified.release).await?.checksum != verified.checksum {
        return Err(Error::invalid(format!(
            "{} matches its own checksums, but is not the study's release {:?}. Build that again.",
            folder.display(),
            verified.release
        )));
    }
    Ok(verified)
}
