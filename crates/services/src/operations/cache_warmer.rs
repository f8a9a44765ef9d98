//! Fills the statistics cache of large studies before a lead opens a dashboard.

use std::collections::HashMap;
use std::time::Instant;

use domain::ids::StudyId;
use domain::study::Study;

use crate::results::agreement::Positions;
use crate::results::answer_matrix::AnswerMatrix;
use crate::results::browsing;
use crate::results::extra_options::ExtraShares;
use crate::results::progress::Activity;
use crate::setup::studies::Places;
use crate::stats_cache::{UNVIEWED_SECONDS, warm};
use crate::workers::quality::Records;
use crate::{App, Result, stats_cache};

/// For each study: its count of changes at the last check, and the time of that check.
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
                let warmed = warm_all(app, &study).await;
                self.0.insert(id, (changes, Instant::now()));
                warmed?;
            }
        }
        Ok(())
    }
}

async fn warm_all(app: &App, study: &Study) -> Result<()> {
    if !stats_cache::is_large(app, study).await? {
        return Ok(());
    }
    warm::<Places>(app, study, ()).await?;
    warm::<Activity>(app, study, ()).await?;
    for question in browsing::questions(app, study).await? {
        warm::<AnswerMatrix>(app, study, question).await?;
        warm::<Positions>(app, study, question).await?;
    }
    if !study.settings.extra_options.is_empty() {
        warm::<ExtraShares>(app, study, ()).await?;
    }
    warm::<Records>(app, study, ()).await
}
