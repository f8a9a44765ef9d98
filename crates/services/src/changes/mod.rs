//! A lead's second thoughts: undoing, resizing, renaming, replacing and deleting.
//!
//! Invariant: nothing here drops an answer that a worker gave on our page, or changes what it was
//! about, short of deleting its whole study. Releases are never touched.

pub mod attributes;
pub mod images;
mod removal;
pub mod study;
pub mod tasks;
pub mod undo;

use domain::study::Study;
pub use removal::{Confirmation, Removal};
use store::Conn;

use crate::{App, Result};

/// A transaction in which neither another lead nor the crowd changes the study, and no lease is overdue.
async fn begin(app: &App, study: &Study) -> Result<(Conn, Study)> {
    let mut tx = app.db.begin().await?;
    let study = store::studies::lock(&mut tx, study.id).await?;
    store::collection::lock(&mut tx, study.id).await?;
    store::places::release_expired(&mut tx, study.id).await?;
    Ok((tx, study))
}

/// For tasks that have just lost their last answer or showing, and so missed the study's later changes.
async fn update_unseen(tx: &mut Conn, study: &Study) -> Result<()> {
    let vocabulary = store::attributes::vocabulary(tx, study.id).await?;
    let options = vocabulary.options(&study.settings.extra_options);
    store::tasks::reword_unseen(tx, study.id, &options).await?;
    store::tasks::refresh(tx, study.id).await?;
    Ok(())
}
