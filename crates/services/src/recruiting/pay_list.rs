//! Who did how much, for paying a panel that has no API.

use domain::link::Platform;
use domain::money;
use domain::study::Study;
use formats::writer::{Cell, CsvWriter};
pub use store::credits::WorkDone;

use crate::{App, Result};

const COLUMNS: [&str; 12] = [
    "platform",
    "worker",
    "source",
    "finished_batches",
    "no_work_visits",
    "answers",
    "seconds",
    "amount",
    "currency",
    "codes",
    "credit",
    "excluded",
];

/// Excluded workers are listed like the others: leaving out data is no ground to refuse pay.
pub async fn list(app: &App, study: &Study) -> Result<Vec<WorkDone>> {
    Ok(store::credits::work_done(&mut app.db.connect().await?, study.id).await?)
}

/// The amount is the study's reward for each finished batch, or once for someone who found no work.
pub fn csv(study: &Study, list: &[WorkDone]) -> Result<Vec<u8>> {
    let pay = &study.settings.pay;
    let mut writer = CsvWriter::new(Vec::new(), &COLUMNS)?;
    for work in list {
        let amount = match work.platform.parse() {
            // These platforms pay by themselves, so an amount here would be paid a second time.
            Ok(Platform::Mturk | Platform::Prolific) => String::new(),
            _ => money::decimal(
                pay.batch_cents * work.finished_batches.max(work.no_work_visits.min(1)),
            ),
        };
        let cells = [
            &work.platform as &dyn ToString,
            &work.worker,
            &work.source,
            &work.finished_batches,
            &work.no_work_visits,
            &work.answers,
            &work.seconds,
            &amount,
            &pay.currency,
            &work.codes.join(" "),
            &work.credit.clone().unwrap_or_default(),
            &work.excluded,
        ]
        .map(ToString::to_string);
        writer.row(cells.iter().map(|text| Cell::Text(text)))?;
    }
    Ok(writer.finish()?.0)
}
