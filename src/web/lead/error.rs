//! The leads' error page.

use actix_web::HttpResponse;
use actix_web::body::MessageBody;
use actix_web::dev::ServiceResponse;
use actix_web::http::header::ContentType;
use askama::Template;
use serde_json::Value;

use super::Frame;

#[derive(Template)]
#[template(path = "lead/error.html")]
struct ErrorPage<'a> {
    frame: Frame,
    detail: &'a str,
}

/// Starts from the JSON problem, so that a page never tells more than the API does.
pub fn error_page(response: ServiceResponse) -> ServiceResponse {
    let (request, response) = response.into_parts();
    let status = response.status();
    let problem: Value =
        serde_json::from_slice(&response.into_body().try_into_bytes().unwrap_or_default())
            .unwrap_or_default();
    let title = match status.as_u16() {
        403 => "Not with your role",
        404 => "Not found",
        _ => "That did not work",
    };
    let page = ErrorPage {
        frame: Frame::of(&request).titled(title),
        detail: problem["detail"].as_str().unwrap_or_default(),
    };
    let response = HttpResponse::build(status)
        .content_type(ContentType::html())
        .body(page.to_string());
    ServiceResponse::new(request, response)
}
