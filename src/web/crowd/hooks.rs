//! Webhooks from platforms, authenticated by signature.

use actix_web::web::{Bytes, Data, Path};
use actix_web::{HttpRequest, HttpResponse};
use services::recruiting::prolific;
use services::recruiting::prolific::Webhook;
use services::{App, Result};

pub async fn prolific(
    app: Data<App>,
    key: Path<String>,
    request: HttpRequest,
    body: Bytes,
) -> Result<HttpResponse> {
    let header = |name| {
        request
            .headers()
            .get(name)
            .and_then(|value| value.to_str().ok())
            .unwrap_or_default()
    };
    let event = Webhook {
        timestamp: header("x-prolific-request-timestamp"),
        signature: header("x-prolific-request-signature"),
        body: &body,
    };
    prolific::webhook(&app, &key, event).await?;
    Ok(HttpResponse::NoContent().finish())
}
