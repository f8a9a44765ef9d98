//! The pages on which a study is made ready.

use askama::Template;
use serde::Deserialize;

use super::Frame;
use crate::domain::link::Platform;
use crate::domain::paging::{Page, Paging};
use crate::domain::question::Question;
use crate::domain::settings::{Settings, StopRule};
use crate::domain::starters::{STARTERS, Starter};
use crate::domain::study::{Study, StudyState};
use crate::services::Result;
use crate::services::browsing::{self, ListedImage};
use crate::services::discovery::{self, Word};
use crate::services::links::{self, EntryLink};
use crate::services::progress::{self, Progress};
use crate::services::reports::{self, ImageReport};
use crate::services::studies::{self, Overview};
use crate::web::format;
use crate::web::routing::{Access, Html, Query};

#[derive(Deserialize)]
pub struct Search {
    #[serde(default)]
    name: String,
}

#[derive(Template)]
#[template(path = "lead/images.html")]
struct ImagesPage {
    frame: Frame,
    search: String,
    images: Page<ListedImage>,
    reports: Vec<(ImageReport, Vec<ListedImage>)>,
}

pub async fn images(
    at: Access,
    frame: Frame,
    Query(search): Query<Search>,
    Query(paging): Query<Paging>,
) -> Result<Html> {
    let images = browsing::images(&at.app, &at.study, &search.name, paging.or_limit(48)).await?;
    let mut with_images = Vec::new();
    for report in reports::open(&at.app, &at.study)
        .await?
        .into_iter()
        .take(12)
    {
        let images = browsing::named_images(&at.app, &at.study, &report.images).await?;
        with_images.push((report, images));
    }
    Html::of(ImagesPage {
        frame,
        search: search.name,
        images,
        reports: with_images,
    })
}

#[derive(Template)]
#[template(path = "lead/vocabulary.html")]
struct VocabularyPage {
    frame: Frame,
    overview: Overview,
    has_answers: bool,
    starters: [Starter; 2],
    words: Vec<Word>,
}

pub async fn vocabulary(at: Access, frame: Frame) -> Result<Html> {
    let overview = studies::overview(&at.app, &at.study).await?;
    Html::of(VocabularyPage {
        frame,
        has_answers: overview.workers > 0
            && overview
                .progress
                .iter()
                .any(|row| row.question != Question::Discovery),
        overview,
        starters: STARTERS,
        words: discovery::words(&at.app, &at.study).await?,
    })
}

#[derive(Template)]
#[template(path = "lead/tasks.html")]
struct TasksPage {
    frame: Frame,
    overview: Overview,
}

impl TasksPage {
    const QUESTIONS: [(Question, &'static str); 5] = [
        (
            Question::Prominence,
            "Which difference in a pair stands out first? This is what the model learns.",
        ),
        (
            Question::Comparison,
            "Which of two images has more of an attribute? It teaches the model each attribute.",
        ),
        (
            Question::Presence,
            "Does one image have an attribute? For the dominance baseline.",
        ),
        (
            Question::Dominance,
            "What pops out in a category? For the dominance baseline; needs imported categories.",
        ),
        (
            Question::Discovery,
            "Workers type the first difference that comes to mind. It needs no vocabulary, and suggests one.",
        ),
    ];
}

pub async fn tasks(at: Access, frame: Frame) -> Result<Html> {
    Html::of(TasksPage {
        frame,
        overview: studies::overview(&at.app, &at.study).await?,
    })
}

#[derive(Template)]
#[template(path = "lead/instructions.html")]
struct InstructionsPage {
    frame: Frame,
    preview: String,
    settings: Settings,
}

pub async fn instructions(at: Access, frame: Frame) -> Result<Html> {
    Html::of(InstructionsPage {
        frame,
        preview: links::preview_path(&at.study),
        settings: at.study.settings,
    })
}

#[derive(Template)]
#[template(path = "lead/launch.html")]
struct LaunchPage {
    frame: Frame,
    study: Study,
    preview: String,
    progress: Progress,
    links: Vec<EntryLink>,
    local_only: bool,
}

pub async fn launch(at: Access, frame: Frame) -> Result<Html> {
    let public_url = links::public_url(&at.app).await?;
    Html::of(LaunchPage {
        frame,
        preview: links::preview_path(&at.study),
        progress: progress::progress(&at.app, &at.study).await?,
        links: links::list(&at.app, &at.study).await?,
        local_only: ["//127.", "//localhost", "//[::1]"]
            .iter()
            .any(|host| public_url.contains(host)),
        study: at.study,
    })
}
