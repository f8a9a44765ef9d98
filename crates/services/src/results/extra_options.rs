//! How often judges choose "no difference" or "other".

use domain::extra_option::ExtraOption;
use domain::question::Question;
use domain::study::Study;
use serde::{Deserialize, Serialize};
use store::Conn;

use crate::stats_cache::Statistic;
use crate::{App, Result, stats_cache};

/// From this share of "other" on, the lead is told. It is what one of ten attributes gets on average.
const TELLING_SHARE: f64 = 0.1;
/// With fewer votes, a share says little.
const FEWEST_VOTES: i64 = 30;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExtraShare {
    pub option: ExtraOption,
    pub votes: i64,
    /// The counted votes on pairs that offer it.
    pub offered: i64,
    /// Of those. Null while there are none.
    pub share: Option<f64>,
}

impl ExtraShare {
    /// A sentence for the lead, where the share calls for one.
    pub fn warning(&self) -> Option<String> {
        let share = self.share.filter(|&share| share >= TELLING_SHARE)?;
        (self.option == ExtraOption::Other && self.offered >= FEWEST_VOTES).then(|| {
            format!(
                "Judges chose “other” in {:.1}% of the votes that offered it, so the vocabulary may lack what they notice. \
                 The discovery question finds their words.",
                100.0 * share
            )
        })
    }
}

/// None unless the study offers an extra option now.
pub async fn shares(app: &App, study: &Study) -> Result<Vec<ExtraShare>> {
    if study.settings.extra_options.is_empty() {
        return Ok(Vec::new());
    }
    Ok(stats_cache::get::<ExtraShares>(app, study, ()).await?.0)
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ExtraShares(pub Vec<ExtraShare>);

impl Statistic for ExtraShares {
    const NAME: &str = "extra options";
    type Key = ();

    async fn compute(snapshot: &mut Conn, study: &Study, (): ()) -> Result<Self> {
        let vocabulary = store::attributes::vocabulary(snapshot, study.id).await?;
        let mut shares = Vec::new();
        for option in crate::setup::extra_options::in_use(snapshot, study, &vocabulary).await? {
            let (votes, offered) = store::answers::count_for_option(
                snapshot,
                study.id,
                Question::Prominence,
                option.as_str(),
            )
            .await?;
            shares.push(ExtraShare {
                option,
                votes,
                offered,
                share: (offered > 0).then(|| votes as f64 / offered as f64),
            });
        }
        Ok(Self(shares))
    }
}
