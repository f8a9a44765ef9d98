//! The service error as `application/problem+json`.

use actix_web::error::{InternalError, JsonPayloadError};
use actix_web::http::{StatusCode, header};
use actix_web::web::{JsonConfig, QueryConfig};
use actix_web::{HttpRequest, HttpResponse, ResponseError};
use serde::Serialize;
use utoipa::ToSchema;

use crate::services::Error;

const MAX_JSON_BYTES: usize = 256 * 1024;

#[derive(Debug, Serialize, ToSchema)]
pub struct Problem {
    pub title: &'static str,
    pub status: u16,
    pub detail: String,
}

impl Problem {
    pub fn new(status: StatusCode, detail: String) -> Self {
        Self {
            title: status.canonical_reason().unwrap_or("Error"),
            status: status.as_u16(),
            detail,
        }
    }

    /// What a visitor may be told. Internals go to the log.
    pub fn of(error: &Error) -> Self {
        let detail = match error {
            Error::Unavailable(cause) => {
                tracing::warn!("{cause}");
                "The server is busy or restarting. Try again in a moment.".into()
            }
            Error::Internal(cause) => {
                tracing::error!("{cause}");
                "Something went wrong on the server. Its log has the details.".into()
            }
            _ => error.to_string(),
        };
        Self::new(error.status_code(), detail)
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

impl ResponseError for Error {
    fn status_code(&self) -> StatusCode {
        match self {
            Self::Invalid(_) => StatusCode::UNPROCESSABLE_ENTITY,
            Self::Unauthenticated(_) => StatusCode::UNAUTHORIZED,
            Self::Forbidden(_) => StatusCode::FORBIDDEN,
            Self::NotFound(_) => StatusCode::NOT_FOUND,
            Self::Conflict(_) => StatusCode::CONFLICT,
            Self::Throttled(_) => StatusCode::TOO_MANY_REQUESTS,
            Self::Unavailable(_) => StatusCode::SERVICE_UNAVAILABLE,
            Self::Internal(_) => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }

    fn error_response(&self) -> HttpResponse {
        Problem::of(self).response()
    }
}

impl From<askama::Error> for Error {
    fn from(error: askama::Error) -> Self {
        Self::Internal(error.to_string())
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
        Error::Invalid(format!("The address's query does not fit: {error}.")).into()
    })
}

pub async fn no_such_route(request: HttpRequest) -> HttpResponse {
    let error =
        Error::NotFound("There is nothing at this address. Check it for a typing mistake.".into());
    if request.path().starts_with("/api/") {
        error.error_response()
    } else {
        super::crowd::error_page(&error)
    }
}
