//! Imports and downloads.

use askama::Template;

use super::Frame;
use crate::domain::dataset::FileKind;
use crate::services::Result;
use crate::services::releases::{self, Release};
use crate::services::studies::{self, Overview};
use crate::web::format;
use crate::web::routing::{Access, Html};

#[derive(Template)]
#[template(path = "lead/data.html")]
struct DataPage {
    frame: Frame,
    overview: Overview,
    releases: Vec<Release>,
}

pub async fn page(at: Access, frame: Frame) -> Result<Html> {
    Html::of(DataPage {
        frame,
        releases: releases::list(&at.app, &at.study).await?,
        overview: studies::overview(&at.app, &at.study).await?,
    })
}
