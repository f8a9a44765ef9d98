//! Counting large studies' figures before a lead comes to look.

use std::collections::HashMap;
use std::time::Instant;

use domain::ids::StudyId;
use domain::study::Study;

use crate::results::agreement::Positions;
use crate::results::answer_matrix::AnswerMatrix;
use crate::results::browsing;
use crate::results::progress::Activity;
use crate::setup::studies::Places;
use crate::stats_cache::{UNVIEWED_SECONDS, prepare};
use crate::workers::quality::Records;
use crate::{App, Result, stats_cache};

/// For each study: how many changes it had when it was last looked at, and when that was.
#[derive(Default)]
pub struct CacheWarmer(HashMap<StudyId, (i64, Instant)>);

impl CacheWarmer {
    /// Cheap unless a study has changed, or has gone unchecked for long.
    pub async fn run(&mut self, app: &App) -> Result<()> {
        let studies = store::stats_cache::changes(&mut app.db.connect().await?).await?;
        for (id, changes) in studies {
            let is_known = |(seen, at): &(i64, Instant)| {
                *seen == changes && at.elapsed().as_secs_f64() < UNVIEWED_SECONDS
            };
            if !self.0.get(&id).is_some_and(is_known) {
                let study = store::studies::get(&mut app.db.connect().await?, id).await?;
                let prepared = prepare_all(app, &study).await;
                self.0.insert(id, (changes, Instant::now()));
                prepared?;
            }
        }
        Ok(())
    }
}

async fn prepare_all(app: &App, study: &Study) -> Result<()> {
    if !stats_cache::is_large(app, study).await? {
        return Ok(());
    }
    prepare::<Places>(app, study, ()).await?;
    prepare::<Activity>(app, study, ()).await?;
    for question in browsing::questions(app, study).await? {
        prepare::<AnswerMatrix>(app, study, question).await?;
        prepare::<Positions>(app, study, question).await?;
    }
    prepare::<Records>(app, study, ()).await
}
