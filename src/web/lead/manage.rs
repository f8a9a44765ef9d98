//! Managing a study: its members, its clones and its audit log.

use askama::Template;
use domain::account::{Invitation, Member, Role};
use domain::paging::{Page, Paging};
use domain::study::{Study, StudyState};
use serde_json::Value;
use services::accounts::{invitations, members};
use services::audit::AuditEntry;
use services::{Result, audit};

use super::Frame;
use crate::web::format;
use crate::web::routing::{Access, Html, Query};

#[derive(Template)]
#[template(path = "lead/manage.html")]
struct ManagePage {
    frame: Frame,
    study: Study,
    log: Page<AuditEntry>,
}

pub async fn page(at: Access, frame: Frame, Query(paging): Query<Paging>) -> Result<Html> {
    let log = audit::page(&at.app, &at.study, paging.or_limit(30)).await?;
    Html::of(ManagePage {
        frame,
        study: at.study,
        log,
    })
}

/// An entry's detail as `name: value, …`, without what is empty.
fn in_words(detail: &Value) -> String {
    let filled = |text: &String| !text.is_empty();
    match detail {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items
            .iter()
            .map(in_words)
            .filter(filled)
            .collect::<Vec<_>>()
            .join(", "),
        Value::Object(fields) => {
            let field = |(name, value): (&String, _)| {
                Some(format!(
                    "{}: {}",
                    name.replace('_', " "),
                    Some(in_words(value)).filter(filled)?
                ))
            };
            fields
                .iter()
                .filter_map(field)
                .collect::<Vec<_>>()
                .join("; ")
        }
        other => other.to_string(),
    }
}

#[derive(Template)]
#[template(path = "lead/people.html")]
struct PeoplePage {
    frame: Frame,
    members: Vec<Member>,
    invitations: Vec<Invitation>,
}

pub async fn people(at: Access, frame: Frame) -> Result<Html> {
    let invitations = if frame.owns() {
        invitations::list(&at.app, &at.study).await?
    } else {
        Vec::new()
    };
    Html::of(PeoplePage {
        frame,
        members: members::list(&at.app, &at.study).await?,
        invitations,
    })
}
