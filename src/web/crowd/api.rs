//! The JSON routes that the worker's page, and any other client, uses.

use std::future::{Ready, ready};

use actix_web::body::BoxBody;
use actix_web::dev::Payload;
use actix_web::http::header;
use actix_web::web::{Bytes, Data, Json, Path};
use actix_web::{FromRequest, HttpRequest, HttpResponse, Responder};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::config::ServerConfig;
use crate::domain::link::EntryQuery;
use crate::services::crowd::views::{AssignmentView, Receipt};
use crate::services::crowd::{self, Answer, ConsentReply, PracticeReply, Report};
use crate::services::{App, Error, Result};

/// The assignment's token, from `Authorization: Bearer`.
pub struct Token(String);

impl FromRequest for Token {
    type Error = Error;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let value = request
            .headers()
            .get(header::AUTHORIZATION)
            .and_then(|value| value.to_str().ok());
        ready(match value.and_then(|value| value.split_once(' ')) {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => {
                Ok(Self(token.trim().to_owned()))
            }
            _ => Err(Error::Unauthenticated(
                "Send the assignment's token as `Authorization: Bearer TOKEN`.".into(),
            )),
        })
    }
}

impl Responder for AssignmentView {
    type Body = BoxBody;

    fn respond_to(self, _: &HttpRequest) -> HttpResponse {
        let mut json = serde_json::to_vec(&self).expect("a view is plain data");
        // A body with room to spare is copied into its connection's buffer, which then stays that large.
        json.shrink_to_fit();
        HttpResponse::Ok()
            .content_type(header::ContentType::json())
            .body(json)
    }
}

pub async fn start(
    app: Data<App>,
    config: Data<ServerConfig>,
    key: Path<String>,
    query: Json<EntryQuery>,
) -> Result<AssignmentView> {
    crowd::start(&app, &key, &query, &config.mturk_origins).await
}

pub async fn current(app: Data<App>, token: Token) -> Result<AssignmentView> {
    crowd::current(&app, &token.0).await
}

pub async fn consent(
    app: Data<App>,
    token: Token,
    reply: Json<ConsentReply>,
) -> Result<AssignmentView> {
    crowd::consent(&app, &token.0, &reply).await
}

pub async fn practise(
    app: Data<App>,
    token: Token,
    reply: Json<PracticeReply>,
) -> Result<AssignmentView> {
    crowd::practise(&app, &token.0, &reply).await
}

pub async fn answer(app: Data<App>, token: Token, answer: Json<Answer>) -> Result<Json<Value>> {
    crowd::answer(&app, &token.0, &answer).await?;
    Ok(Json(json!({ "saved": true })))
}

pub async fn report(app: Data<App>, token: Token, report: Json<Report>) -> Result<AssignmentView> {
    crowd::report(&app, &token.0, &report).await
}

#[derive(Default, Deserialize)]
struct Parting {
    feedback: Option<String>,
}

/// The body is optional.
pub async fn finish(app: Data<App>, token: Token, body: Bytes) -> Result<Json<Receipt>> {
    let parting: Option<Parting> = match body.trim_ascii() {
        [] => None,
        json => serde_json::from_slice(json).map_err(|error| {
            Error::Invalid(format!("Send no body, or {{\"feedback\": TEXT}}: {error}."))
        })?,
    };
    let feedback = parting
        .and_then(|parting| parting.feedback)
        .unwrap_or_default();
    crowd::finish(&app, &token.0, &feedback).await.map(Json)
}
