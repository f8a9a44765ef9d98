//! Middleware for every request: the limits on rate and load, the metrics and the log.

use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU32;
use std::time::Instant;

use actix_web::body::{BoxBody, MessageBody};
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::header::{self, HeaderValue};
use actix_web::http::{ConnectionType, StatusCode};
use actix_web::middleware::Next;
use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse};
use governor::{DefaultDirectRateLimiter, DefaultKeyedRateLimiter, Quota, RateLimiter};
use ipnet::IpNet;
use services::config::ServerConfig;
use tokio::sync::Semaphore;

use super::deadline;
use super::errors::Problem;
use super::monitoring::Metrics;

/// An address may use this many seconds' worth of its rate at once.
const BURST_SECONDS: NonZeroU32 = NonZeroU32::new(10).unwrap();

pub(super) struct Traffic {
    pub metrics: Metrics,
    pub config: ServerConfig,
    rates: Option<DefaultKeyedRateLimiter<IpAddr>>,
    permits: Semaphore,
    /// Anyone can send the header, so they must not be able to fill the log.
    proxy_warnings: DefaultDirectRateLimiter,
}

impl Traffic {
    pub fn new(config: ServerConfig) -> Self {
        let quota = |rate: NonZeroU32| {
            Quota::per_second(rate).allow_burst(rate.saturating_mul(BURST_SECONDS))
        };
        Self {
            metrics: Metrics::new(),
            rates: config
                .rate_limit
                .map(|rate| RateLimiter::keyed(quota(rate))),
            permits: Semaphore::new(config.max_requests),
            proxy_warnings: RateLimiter::direct(Quota::per_hour(NonZeroU32::MIN)),
            config,
        }
    }

    pub fn in_progress(&self) -> usize {
        self.config.max_requests - self.permits.available_permits()
    }

    pub fn forget_quiet_addresses(&self) {
        self.rates.iter().for_each(RateLimiter::retain_recent);
    }

    fn warn_of_untrusted_proxy(&self, request: &HttpRequest) {
        let Some(peer) = request.peer_addr().map(|peer| peer.ip().to_canonical()) else {
            return;
        };
        let names = [
            header::X_FORWARDED_FOR,
            header::FORWARDED,
            header::X_FORWARDED_PROTO,
        ];
        if let Some(name) = names
            .iter()
            .find(|name| request.headers().contains_key(*name))
            && !self
                .config
                .trusted_proxies
                .iter()
                .any(|proxy| proxy.contains(&peer))
            && self.proxy_warnings.check().is_ok()
        {
            tracing::warn!(
                "{peer} sent the header {name} but is no trusted proxy, so everyone behind it shares one address's \
                 limits. If it is your proxy, serve with --trusted-proxy {peer}."
            );
        }
    }

    fn is_rate_limited(&self, request: &HttpRequest) -> bool {
        // A page of pairs has dozens of images, and their addresses cannot be guessed.
        let rates = self
            .rates
            .as_ref()
            .filter(|_| !request.path().starts_with("/i/"));
        let limited = rates.zip(client_address(request, &self.config));
        limited.is_some_and(|(rates, address)| rates.check_key(&rate_limit_key(address)).is_err())
    }
}

pub(super) async fn pass(
    traffic: Data<Traffic>,
    mut request: ServiceRequest,
    next: Next<impl MessageBody + 'static>,
) -> actix_web::Result<ServiceResponse<BoxBody>> {
    let started = Instant::now();
    let late = (!request.method().is_safe()).then(|| deadline::impose(&mut request));
    traffic.warn_of_untrusted_proxy(request.request());
    let permit = traffic.permits.try_acquire();
    let mut response = if traffic.is_rate_limited(request.request()) {
        let detail = "This address is sending too many requests. Try again in a moment.";
        request.into_response(refusal(StatusCode::TOO_MANY_REQUESTS, detail))
    } else if permit.is_err() && request.path() != "/metrics" {
        let detail = "The server is busy. Try again in a moment.";
        request.into_response(refusal(StatusCode::SERVICE_UNAVAILABLE, detail))
    } else {
        next.call(request).await?.map_into_boxed_body()
    };
    if late.is_some_and(|late| late.get()) {
        let detail = "The request's body stopped coming, or came too slowly. Check your connection, and send it again.";
        let mut timeout = refusal(StatusCode::REQUEST_TIMEOUT, detail);
        timeout
            .head_mut()
            .set_connection_type(ConnectionType::Close);
        response = response.into_response(timeout);
    }
    if [
        StatusCode::TOO_MANY_REQUESTS,
        StatusCode::SERVICE_UNAVAILABLE,
    ]
    .contains(&response.status())
    {
        response
            .headers_mut()
            .insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
    }
    let (asked, status, seconds) = (
        response.request(),
        response.status().as_u16(),
        started.elapsed().as_secs_f64(),
    );
    traffic.metrics.observe(asked.path(), status, seconds);
    // The route's pattern, since a path can hold a link's key.
    tracing::info!(method = %asked.method(), route = asked.match_pattern(), status, seconds, "request");
    Ok(response)
}

fn refusal(status: StatusCode, detail: &str) -> HttpResponse {
    let mut response = Problem::new(status, detail.into()).response();
    // A worker's page in a sandboxed frame must be able to read it.
    response.headers_mut().insert(
        header::ACCESS_CONTROL_ALLOW_ORIGIN,
        HeaderValue::from_static("*"),
    );
    response
}

pub(super) fn client_address(request: &HttpRequest, config: &ServerConfig) -> Option<IpAddr> {
    let lines = request.headers().get_all(header::X_FORWARDED_FOR);
    let forwarded = lines.flat_map(|line| line.to_str().unwrap_or("?").split(','));
    Some(origin(
        request.peer_addr()?.ip(),
        &Vec::from_iter(forwarded),
        &config.trusted_proxies,
    ))
}

/// Each proxy appends its peer, so the list is read from the right while a trusted proxy wrote it.
fn origin(peer: IpAddr, forwarded: &[&str], trusted: &[IpNet]) -> IpAddr {
    let mut address = peer.to_canonical();
    for hop in forwarded.iter().rev() {
        match hop.trim().parse::<IpAddr>() {
            Ok(earlier) if trusted.iter().any(|proxy| proxy.contains(&address)) => {
                address = earlier.to_canonical()
            }
            _ => break,
        }
    }
    address
}

/// One IPv6 subscriber has a whole /64.
fn rate_limit_key(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        IpAddr::V4(_) => address,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_trusted_proxy_wrote_is_believed() {
        let trusted = ["10.0.0.0/8".parse().unwrap()];
        let from = |peer: &str, forwarded: &[&str]| {
            origin(peer.parse().unwrap(), forwarded, &trusted).to_string()
        };
        assert_eq!(from("192.0.2.1", &["198.51.100.7"]), "192.0.2.1");
        assert_eq!(
            from("10.0.0.1", &["203.0.113.9", " 198.51.100.7", " 10.0.0.2"]),
            "198.51.100.7"
        );
        assert_eq!(from("::ffff:10.0.0.1", &["198.51.100.7"]), "198.51.100.7");
        assert_eq!(from("10.0.0.1", &["198.51.100.7", "unknown"]), "10.0.0.1");
    }
}
