//! The service error as `application/problem+json`.

use std::fmt;

use actix_web::error::{InternalError, JsonPayloadError};
use actix_web::http::{StatusCode, header};
use actix_web::web::{JsonConfig, QueryConfig};
use actix_web::{HttpRequest, HttpResponse, ResponseError};
use serde::Serialize;
use services::{Error, ErrorKind};
use utoipa::ToSchema;

use super::hints::with_hint;

const MAX_JSON_BYTES: usize = 256 * 1024;

#[derive(Debug, Serialize, ToSchema)]
pub struct Problem {
    pub title: &'static str,
    pub status: u16,
    pub detail: String,
    /// The field of the request that it is about, with dots between nested names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
}

impl Problem {
    pub fn new(status: StatusCode, detail: String) -> Self {
        Self {
            title: status.canonical_reason().unwrap_or("Error"),
            status: status.as_u16(),
            detail,
            field: None,
        }
    }

    /// What a visitor may be told. Internals go to the log.
    pub fn of(error: &Error) -> Self {
        let detail = match error.kind {
            ErrorKind::Unavailable => {
                tracing::warn!("{error}");
                "The server is busy or restarting. Try again in a moment.".into()
            }
            ErrorKind::Internal => {
                tracing::error!("{error}");
                "Something went wrong on the server. Its log has the details.".into()
            }
            _ => with_hint(&error.message, error.hint),
        };
        Self {
            field: error.field.clone(),
            ..Self::new(status_of(error), detail)
        }
    }

    pub fn status(&self) -> StatusCode {
        StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }

    pub fn response(&self) -> HttpResponse {
        let mut response = HttpResponse::build(self.status());
        if self.status() == StatusCode::UNAUTHORIZED {
            response.insert_header((header::WWW_AUTHENTICATE, "Bearer"));
        }
        response.content_type("application/problem+json").json(self)
    }
}

/// The service error, in the form that actix-web can answer with.
#[derive(Debug)]
pub struct HttpError(pub Error);

impl From<Error> for HttpError {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl fmt::Display for HttpError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl ResponseError for HttpError {
    fn status_code(&self) -> StatusCode {
        status_of(&self.0)
    }

    fn error_response(&self) -> HttpResponse {
        Problem::of(&self.0).response()
    }
}

fn status_of(error: &Error) -> StatusCode {
    match error.kind {
        ErrorKind::Invalid => StatusCode::UNPROCESSABLE_ENTITY,
        ErrorKind::Unauthenticated => StatusCode::UNAUTHORIZED,
        ErrorKind::Forbidden => StatusCode::FORBIDDEN,
        ErrorKind::NotFound => StatusCode::NOT_FOUND,
        ErrorKind::Conflict => StatusCode::CONFLICT,
        ErrorKind::Throttled => StatusCode::TOO_MANY_REQUESTS,
        ErrorKind::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        ErrorKind::Internal => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

pub fn json_config() -> JsonConfig {
    JsonConfig::default()
        .limit(MAX_JSON_BYTES)
        .content_type_required(false)
        .error_handler(|error, _| {
            let problem = match &error {
                JsonPayloadError::Deserialize(cause) if cause.is_data() => Problem::new(
                    StatusCode::UNPROCESSABLE_ENTITY,
                    format!("The request's JSON does not fit: {cause}."),
                ),
                _ => Problem::new(
                    error.status_code(),
                    format!("Send a JSON object of at most {MAX_JSON_BYTES} bytes. {error}"),
                ),
            };
            InternalError::from_response(error, problem.response()).into()
        })
}

pub fn query_config() -> QueryConfig {
    QueryConfig::default().error_handler(|error, _| {
        HttpError(Error::invalid(format!(
            "The address's query does not fit: {error}."
        )))
        .into()
    })
}

pub async fn no_such_route(request: HttpRequest) -> HttpResponse {
    let error =
        Error::not_found("There is nothing at this address. Check it for a typing mistake.");
    if request.path().starts_with("/api/") {
        Problem::of(&error).response()
    } else {
        super::crowd::error_page(&error)
    }
}
