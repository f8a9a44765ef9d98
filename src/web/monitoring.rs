//! The routes that an operator's tools read: health, readiness and Prometheus metrics.

use std::net::IpAddr;

use actix_web::http::header;
use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse};
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use services::{App, Error, Result};

use super::routing::{Endpoint, Gate};
use super::traffic::{Traffic, client_address};

/// A request belongs to the first area whose path matches.
const AREAS: [(&str, &str); 6] = [
    ("/api/v1/crowd/answers", "answers"),
    ("/api/v1/crowd/", "crowd"),
    ("/w/", "crowd"),
    ("/i/", "images"),
    ("/api/", "api"),
    ("/studies/", "pages"),
];

type Area = [(&'static str, &'static str); 1];

pub(super) struct Metrics {
    requests: Family<[(&'static str, String); 2], Counter>,
    seconds: Family<Area, Histogram, fn() -> Histogram>,
}

impl Metrics {
    pub fn new() -> Self {
        Self {
            requests: Family::default(),
            seconds: Family::new_with_constructor(|| {
                Histogram::new(exponential_buckets(0.001, 2.0, 15))
            }),
        }
    }

    pub fn observe(&self, path: &str, status: u16, seconds: f64) {
        let area = AREAS
            .iter()
            .find(|(start, _)| path.starts_with(start))
            .map_or("other", |(_, area)| area);
        self.requests
            .get_or_create(&[("area", area.to_owned()), ("status", status.to_string())])
            .inc();
        self.seconds
            .get_or_create(&[("area", area)])
            .observe(seconds);
    }
}

pub(super) fn endpoints() -> Vec<Endpoint> {
    vec![
        Endpoint::new("GET /healthz", Gate::Crowd, health),
        Endpoint::new("GET /readyz", Gate::Crowd, readiness),
        Endpoint::new("GET /metrics", Gate::Crowd, metrics),
    ]
}

async fn health(app: Data<App>) -> Result<HttpResponse> {
    app.check_database().await?;
    Ok(HttpResponse::Ok().content_type("text/plain").body("ok\n"))
}

async fn readiness(app: Data<App>) -> Result<HttpResponse> {
    app.check_storage().await?;
    health(app).await
}

async fn metrics(
    app: Data<App>,
    traffic: Data<Traffic>,
    request: HttpRequest,
) -> Result<HttpResponse> {
    let was_forwarded = [header::X_FORWARDED_FOR, header::FORWARDED]
        .iter()
        .any(|name| request.headers().contains_key(name));
    if was_forwarded || !client_address(&request, &traffic.config).is_some_and(is_private) {
        return Err(Error::forbidden(
            "Metrics are for private networks. Ask the server directly, and not through a proxy.",
        ));
    }
    let mut registry = Registry::with_prefix("prominent");
    registry.register(
        "requests",
        "Requests answered",
        traffic.metrics.requests.clone(),
    );
    registry.register(
        "request_seconds",
        "Time to answer",
        traffic.metrics.seconds.clone(),
    );
    let (in_use, waiting) = app.database_demand();
    for (name, help, value) in [
        (
            "requests_in_progress",
            "Requests being answered",
            traffic.in_progress(),
        ),
        (
            "database_connections_in_use",
            "Pooled connections at work",
            in_use,
        ),
        (
            "database_waiters",
            "Callers waiting for a connection",
            waiting,
        ),
    ] {
        registry.register(name, help, ConstGauge::new(value as i64));
    }
    let mut text = String::new();
    encode(&mut text, &registry).map_err(|error| Error::internal(error.to_string()))?;
    Ok(HttpResponse::Ok()
        .content_type("application/openmetrics-text; version=1.0.0; charset=utf-8")
        .body(text))
}

fn is_private(address: IpAddr) -> bool {
    address.is_loopback()
        || match address {
            IpAddr::V4(address) => address.is_private(),
            IpAddr::V6(address) => address.is_unique_local(),
        }
}
