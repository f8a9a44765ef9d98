//! The page for checks on workers, where a lead picks gold and practice tasks.

use askama::Template;
use domain::paging::Paging;
use domain::settings::Settings;
use domain::task::Purpose;
use services::Result;
use services::results::browsing;
use services::results::browsing::{TaskFilter, TaskResult};

use super::Frame;
use super::pairs::TaskList;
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
    let mut chosen = browsing::gold_tasks(&at.app, &at.study, Purpose::Gold).await?;
    chosen.extend(browsing::gold_tasks(&at.app, &at.study, Purpose::Practice).await?);
    let list = TaskList::load(&at, filter, paging.or_limit(12)).await?;
    Html::of(ChecksPage {
        frame,
        settings: at.study.settings,
        chosen,
        list,
    })
}
