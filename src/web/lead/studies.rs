//! The first page: a lead's studies.

use askama::Template;
use domain::account::Role;
use domain::study::{Study, StudyState};
use services::Result;
use services::accounts::{Membership, members};
use services::setup::studies;
use services::setup::studies::Overview;

use super::{Frame, study_path};
use crate::web::format;
use crate::web::routing::{Caller, Html};

#[derive(Template)]
#[template(path = "lead/studies.html")]
struct StudiesPage {
    frame: Frame,
    has_password: bool,
    current: Vec<Card>,
    archived: Vec<Study>,
}

struct Card {
    overview: Overview,
    role: Role,
    answered: i64,
    places: i64,
}

pub async fn page(caller: Caller, frame: Frame) -> Result<Html> {
    let (mut current, mut archived) = (Vec::new(), Vec::new());
    for Membership { study, role } in members::studies(&caller.app, caller.lead()).await? {
        if study.state == StudyState::Archived {
            archived.push(study);
            continue;
        }
        let overview = studies::overview(&caller.app, &study).await?;
        let answered = overview.progress.iter().map(|row| row.answered).sum();
        let places = overview
            .progress
            .iter()
            .map(|row| row.answered + row.leased + row.free)
            .sum();
        current.push(Card {
            overview,
            role,
            answered,
            places,
        });
    }
    Html::of(StudiesPage {
        frame: frame.titled("Studies"),
        has_password: caller.lead().has_password,
        current,
        archived,
    })
}
