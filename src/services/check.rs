//! Whether what is stored keeps its own rules. It changes nothing, and can run while workers vote.

use std::io::ErrorKind;

use rayon::prelude::*;
use serde::Serialize;

use super::{App, Error, Result, blocking, releases};
use crate::blobs::{self, Shelf};
use crate::domain::text::counted;
use crate::store;
use crate::store::invariants::{RULES, breaches};

const PROBLEMS_SHOWN: usize = 50;

#[derive(Clone, Debug, Serialize)]
pub struct Checked {
    pub rules: usize,
    pub files: usize,
    pub releases: usize,
}

/// The error lists what is wrong.
pub async fn everything(app: &App) -> Result<Checked> {
    let mut problems = Vec::new();
    let mut conn = app.db.snapshot().await?;
    for rule in &RULES {
        for (study, tasks, first) in breaches(&mut conn, rule).await? {
            let tasks = counted(tasks as usize, "task");
            problems.push(format!(
                "study {study:?}: {tasks} with {}, from task {first}",
                rule.breach
            ));
        }
    }
    let (mut files, mut kept) = (Vec::new(), Vec::new());
    for study in store::studies::list(&mut conn).await? {
        let of = |what: String| format!("study {:?}: {what}", study.name);
        for image in store::images::list(&mut conn, study.id).await? {
            files.push((
                of(format!("the image {:?}", image.name)),
                Shelf::Originals,
                image.original,
            ));
            files.push((
                of(format!("the workers' copy of {:?}", image.name)),
                Shelf::Display,
                image.display,
            ));
        }
        for (run, hash) in store::jobs::files(&mut conn, study.id).await? {
            files.push((of(format!("the file of run {run}")), Shelf::Models, hash));
        }
        let all = store::releases::list(&mut conn, study.id)
            .await?
            .into_iter();
        kept.extend(
            all.filter(|release| release.withdrawn_at.is_none())
                .map(|release| (study.name.clone(), release)),
        );
    }
    drop(conn);

    let app = app.clone();
    blocking(move || {
        let flaws = files.par_iter().map(|(what, shelf, hash)| {
            let flaw = match app.blobs.get(*shelf, hash) {
                Ok(bytes) if blobs::hash(&bytes) == *hash => return Ok(None),
                Ok(_) => "has changed",
                Err(error) if error.kind() == ErrorKind::NotFound => "is missing",
                Err(error) => return Err(Error::from(error)),
            };
            Ok(Some(format!("{what} {flaw} ({})", shelf.key(hash)?)))
        });
        problems.extend(flaws.collect::<Result<Vec<_>>>()?.into_iter().flatten());
        for (study, release) in &kept {
            if let Err(error) = releases::check_stored(&app, release) {
                problems.push(format!("study {study:?}: {error}"));
            }
        }
        if problems.is_empty() {
            return Ok(Checked { rules: RULES.len(), files: files.len(), releases: kept.len() });
        }
        Err(Error::Conflict(format!(
            "The check found {}. If files are missing, check --data-dir and --object-store; otherwise restore a backup.\n  {}",
            counted(problems.len(), "problem"),
            problems[..problems.len().min(PROBLEMS_SHOWN)].join("\n  ")
        )))
    })
    .await
}
