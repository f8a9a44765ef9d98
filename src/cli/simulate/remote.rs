//! The workers' routes over HTTP.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use reqwest::{Client, RequestBuilder, Response, StatusCode, header};
use serde_json::Value;
use services::{Error, Result, blocking};
use simulation::crowd::Appearance;
use tokio::sync::{Mutex, OnceCell};
use url::{Host, Url};
use vision::picture;

use super::{Route, WorkerApi};

const TRIES: u32 = 5;
const TIME_LIMIT: Duration = Duration::from_secs(60);

pub struct RemoteApi {
    http: Client,
    origin: String,
    key: String,
    /// All workers see an image alike, so it is fetched and read once.
    appearances: Mutex<HashMap<String, Arc<OnceCell<Appearance>>>>,
}

impl RemoteApi {
    pub fn new(link: &Url) -> Result<Self> {
        let key = link
            .path()
            .strip_prefix("/w/")
            .filter(|_| matches!(link.scheme(), "http" | "https"));
        let key = key.ok_or_else(|| {
            Error::invalid(format!(
                "{link} is not an entry link. Give the one that `prominent link NAME` prints, such as http://127.0.0.1:8080/w/KEY."
            ))
        })?;
        let mut http = outbound::client_builder()
            .timeout(TIME_LIMIT)
            .redirect(reqwest::redirect::Policy::none());
        if is_loopback(link) {
            http = http.no_proxy();
        }
        if link.scheme() == "http" {
            // A machine without root certificates can still speak plain HTTP.
            http = http.tls_certs_only([]);
        }
        Ok(Self {
            http: http
                .build()
                .map_err(|error| Error::internal(error.to_string()))?,
            origin: link.origin().ascii_serialization(),
            key: key.trim_end_matches('/').to_owned(),
            appearances: Mutex::default(),
        })
    }

    /// Answers and the steps around them are safe to repeat, so a busy server is simply asked again.
    async fn send(&self, request: impl Fn() -> RequestBuilder) -> Result<Response> {
        for attempt in 1..=TRIES {
            let mut pause = Duration::from_millis(50 << attempt);
            match request().send().await {
                Ok(response) if response.status().is_success() => return Ok(response),
                Ok(response) if attempt == TRIES || !is_busy(response.status()) => {
                    return Err(self.refusal(response).await);
                }
                Ok(response) => pause = retry_after(&response).unwrap_or(pause),
                Err(_) if attempt == TRIES => break,
                Err(_) => {}
            }
            tokio::time::sleep(pause).await;
        }
        Err(self.unreachable())
    }

    async fn refusal(&self, response: Response) -> Error {
        let status = response.status();
        let problem = response.json::<Value>().await.unwrap_or_default();
        let advice = match status {
            StatusCode::TOO_MANY_REQUESTS => "Serve with --no-rate-limit for a simulation.",
            _ => "The simulated crowd needs a direct link, as `prominent link NAME` prints it.",
        };
        let detail = problem["detail"]
            .as_str()
            .map_or(String::new(), |detail| format!(" {detail}"));
        Error::invalid(format!(
            "{} answered {status}.{detail} {advice}",
            self.origin
        ))
    }

    fn unreachable(&self) -> Error {
        Error::unavailable(format!(
            "{} does not answer as Prominent would. Check that `prominent serve` runs there.",
            self.origin
        ))
    }
}

impl WorkerApi for RemoteApi {
    async fn call(&self, route: Route, token: &str, body: Value) -> Result<Value> {
        let path = match route {
            Route::Start => &format!("{}/assignments", self.key),
            Route::Current => "assignment",
            Route::Consent => "consent",
            Route::Practice => "practice",
            Route::Answer => "answers",
            Route::Finish => "finish",
        };
        let url = format!("{}/api/v1/crowd/{path}", self.origin);
        let request = || match route {
            Route::Start => self.http.post(&url).json(&body),
            Route::Current => self.http.get(&url).bearer_auth(token),
            _ => self.http.post(&url).bearer_auth(token).json(&body),
        };
        self.send(request)
            .await?
            .json()
            .await
            .map_err(|_| self.unreachable())
    }

    async fn appearance(&self, image_url: &str) -> Result<Appearance> {
        let url = format!("{}/{}", self.origin, image_url.trim_start_matches('/'));
        let cell = self
            .appearances
            .lock()
            .await
            .entry(url.clone())
            .or_default()
            .clone();
        let fetch = async || {
            let bytes = self
                .send(|| self.http.get(&url))
                .await?
                .bytes()
                .await
                .map_err(|_| self.unreachable())?;
            let unreadable = format!("The image {url} cannot be read");
            blocking(move || match picture::decode(&bytes) {
                Ok(image) => Ok(Appearance::of_pixels(&image)),
                Err(problem) => Err(Error::invalid(format!("{unreadable}: {problem}."))),
            })
            .await
        };
        cell.get_or_try_init(fetch).await.cloned()
    }
}

fn is_busy(status: StatusCode) -> bool {
    matches!(
        status,
        StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE
    )
}

fn retry_after(response: &Response) -> Option<Duration> {
    let seconds = response
        .headers()
        .get(header::RETRY_AFTER)?
        .to_str()
        .ok()?
        .parse()
        .ok()?;
    Some(Duration::from_secs(seconds).min(TIME_LIMIT))
}

fn is_loopback(link: &Url) -> bool {
    match link.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}
