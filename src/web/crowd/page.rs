//! The worker's page.

use actix_web::HttpResponse;
use actix_web::http::{StatusCode, header};
use actix_web::web::{Data, Path, Query};
use askama::Template;
use domain::link::EntryQuery;
use services::config::ServerConfig;
use services::crowd::{Mode, WorkerPage};
use services::{App, Error, Result, crowd};

use crate::web::errors::Problem;

#[derive(Template)]
#[template(path = "crowd/work.html")]
struct WorkTemplate {
    page: WorkerPage,
    mode_json: String,
}

#[derive(Template)]
#[template(path = "crowd/error.html")]
struct ErrorTemplate<'a> {
    detail: &'a str,
}

pub async fn entry(
    app: Data<App>,
    config: Data<ServerConfig>,
    key: Path<String>,
    query: Query<EntryQuery>,
) -> HttpResponse {
    render(
        crowd::entry_page(&app, &key, &query, &config.mturk_origins).await,
        &config.mturk_origins,
    )
}

pub async fn preview(app: Data<App>, key: Path<String>) -> HttpResponse {
    render(crowd::preview_page(&app, &key).await, &[])
}

pub fn error_page(error: &Error) -> HttpResponse {
    let problem = Problem::of(error);
    match (ErrorTemplate {
        detail: &problem.detail,
    })
    .render()
    {
        Ok(body) => html(problem.status(), body, &[]),
        Err(_) => problem.response(),
    }
}

fn render(page: Result<WorkerPage>, submit_origins: &[String]) -> HttpResponse {
    let body = page.and_then(|page| {
        let mode_json = serde_json::json!(page.mode).to_string();
        let revoked = matches!(page.mode, Mode::Work { revoked: true, .. });
        Ok((
            if revoked {
                StatusCode::GONE
            } else {
                StatusCode::OK
            },
            crate::render(&WorkTemplate { page, mode_json })?,
        ))
    });
    body.map_or_else(
        |error| error_page(&error),
        |(status, body)| html(status, body, submit_origins),
    )
}

/// No header restricts framing: platforms frame the page from hosts that they do not list.
fn html(status: StatusCode, body: String, submit_origins: &[String]) -> HttpResponse {
    // Browsers apply form-action to redirects too, and MTurk answers a submit with one.
    let policy = format!(
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; \
         base-uri 'none'; form-action 'self' https://*.mturk.com {}",
        submit_origins.join(" ")
    );
    HttpResponse::build(status)
        .content_type("text/html; charset=utf-8")
        .insert_header((header::CONTENT_SECURITY_POLICY, policy))
        .insert_header((header::REFERRER_POLICY, "strict-origin"))
        .body(body)
}
