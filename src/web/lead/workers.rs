//! The crowd, and each worker's record.

use askama::Template;
use domain::paging::{Page, Paging};
use serde::Deserialize;
use services::Result;
use services::results::browsing;
use services::results::browsing::AnswerToTask;
use services::workers::image_reports::Feedback;
use services::workers::quality::{PassCount, WorkerReport};
use services::workers::review::Review;
use services::workers::{image_reports, quality, review};

use super::Frame;
use crate::web::charts::{Bars, Chart, Unit};
use crate::web::format;
use crate::web::routing::{Access, Html, Query, Segment};

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Show {
    #[default]
    All,
    Flagged,
    Excluded,
}

#[derive(Deserialize)]
pub struct Filter {
    #[serde(default)]
    show: Show,
}

#[derive(Template)]
#[template(path = "lead/workers.html")]
struct WorkersPage {
    frame: Frame,
    show: Show,
    /// Each filter with its name and its number of workers.
    tabs: [(Show, &'static str, usize); 3],
    workers: Page<WorkerReport>,
    speed: Option<Chart>,
    feedback: Vec<Feedback>,
}

pub async fn list(
    at: Access,
    frame: Frame,
    Query(Filter { show }): Query<Filter>,
    Query(paging): Query<Paging>,
) -> Result<Html> {
    let mut workers = quality::workers(&at.app, &at.study).await?;
    let tabs = [
        (Show::All, "all"),
        (Show::Flagged, "flagged"),
        (Show::Excluded, "excluded"),
    ]
    .map(|(show, name)| {
        (
            show,
            name,
            workers.iter().filter(|worker| show.keeps(worker)).count(),
        )
    });
    let speed = speed(&workers);
    workers.retain(|worker| show.keeps(worker));
    workers.sort_by_key(|report| std::cmp::Reverse(report.work.flags.len()));
    let mut feedback = image_reports::feedback(&at.app, &at.study).await?;
    feedback.sort_by_key(|entry| std::cmp::Reverse(entry.at));
    Html::of(WorkersPage {
        frame,
        show,
        tabs,
        workers: paging.or_limit(25).of(workers),
        speed,
        feedback,
    })
}

impl Show {
    fn keeps(self, report: &WorkerReport) -> bool {
        match self {
            Self::All => true,
            Self::Flagged => !report.work.flags.is_empty(),
            Self::Excluded => report.worker.excluded_at.is_some(),
        }
    }
}

fn speed(workers: &[WorkerReport]) -> Option<Chart> {
    const BANDS: [(&str, u32); 6] = [
        ("under 1 s", 0),
        ("1 to 2 s", 1_000),
        ("2 to 4 s", 2_000),
        ("4 to 8 s", 4_000),
        ("8 to 16 s", 8_000),
        ("16 s or more", 16_000),
    ];
    let mut counts = [0.0; BANDS.len()];
    for median in workers.iter().filter_map(|worker| worker.work.median_ms) {
        counts[BANDS.partition_point(|&(_, from)| from <= median) - 1] += 1.0;
    }
    let bars = Bars::new(
        "Workers by their median time on a task",
        "Median time",
        Unit::Count,
        BANDS.map(|(name, _)| name),
    );
    counts
        .iter()
        .any(|&count| count > 0.0)
        .then(|| bars.series("Workers", counts).draw())
}

fn passed(checks: &PassCount) -> String {
    if checks.taken == 0 {
        "–".into()
    } else {
        format!("{} of {}", checks.passed, checks.taken)
    }
}

fn seconds(ms: &Option<impl Into<f64> + Copy>) -> String {
    format::duration(ms.map(|ms| ms.into() / 1000.0))
}

#[derive(Template)]
#[template(path = "lead/worker.html")]
struct WorkerPage {
    frame: Frame,
    review: Review,
    answers: Page<AnswerToTask>,
}

pub async fn one(
    at: Access,
    frame: Frame,
    Segment(worker): Segment,
    Query(paging): Query<Paging>,
) -> Result<Html> {
    let review = review::review(&at.app, &at.study, &worker).await?;
    let answers = browsing::answers_of(&at.app, &at.study, &worker, paging.or_limit(12)).await?;
    Html::of(WorkerPage {
        frame: frame.titled(format!("Worker {}", review.record.worker.external_id)),
        review,
        answers,
    })
}
