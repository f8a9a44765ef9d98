//! Checks on workers, with the gold and practice tasks picked by eye.

use askama::Template;

use super::Frame;
use super::pairs::TaskList;
use crate::domain::paging::Paging;
use crate::domain::settings::Settings;
use crate::domain::task::Purpose;
use crate::services::Result;
use crate::services::browsing::{self, TaskFilter, TaskResult};
use crate::web::routing::{Access, Html, Query};

#[derive(Template)]
#[template(path = "lead/checks.html")]
struct ChecksPage {
    frame: Frame,
    settings: Settings,
    chosen: Vec<TaskResult>,
    list: TaskList,
}

pub async fn page(
    at: Access,
    frame: Frame,
    Query(filter): Query<TaskFilter>,
    Query(paging): Query<Paging>,
) -> Result<Html> {
    let mut chosen = browsing::examples(&at.app, &at.study, Purpose::Gold).await?;
    chosen.extend(browsing::examples(&at.app, &at.study, Purpose::Practice).await?);
    let list = TaskList::load(&at, filter, paging.or_limit(12)).await?;
    Html::of(ChecksPage {
        frame,
        settings: at.study.settings,
        chosen,
        list,
    })
}
