use std::net::TcpListener;
use std::time::Duration;

use actix_web::middleware::DefaultHeaders;
use actix_web::web::{self, Data};
use actix_web::{HttpResponse, HttpServer};

use super::errors;
use super::routing::{self, Endpoint, Gate};
use crate::config::ServerConfig;
use crate::services::{self, App, Result};

const DRAIN_SECONDS: u64 = 5;

pub struct Server(actix_web::dev::Server, App);

impl Server {
    pub fn new(app: App, listener: TcpListener, config: ServerConfig) -> Result<Self> {
        let (shared_app, config) = (Data::new(app.clone()), Data::new(config));
        let server = HttpServer::new(move || {
            actix_web::App::new()
                .app_data(shared_app.clone())
                .app_data(config.clone())
                .app_data(errors::json_config())
                .app_data(errors::query_config())
                .wrap(
                    DefaultHeaders::new()
                        .add(("X-Content-Type-Options", "nosniff"))
                        .add(("Cache-Control", "no-store")),
                )
                .configure(|config| routing::register(config, super::endpoints()))
                .default_service(web::to(errors::no_such_route))
        });
        Ok(Self(
            server
                .shutdown_timeout(DRAIN_SECONDS)
                .listen(listener)?
                .run(),
            app,
        ))
    }

    /// Serves until a signal asks it to stop.
    pub async fn run(self) -> Result<()> {
        let app = &self.1;
        let upkeep = async {
            tokio::join!(
                // Arriving workers end old leases too. This covers the quiet times, when a late answer may wait.
                every_second(async || services::crowd::release_expired(app).await.map(drop)),
                every_second(async || services::prolific::poll(app).await),
                every_second(async || services::platforms::grant_credits(app).await),
            )
        };
        let served = tokio::select! {
            served = self.0 => served,
            _ = upkeep => Ok(()),
        };
        Ok(served?)
    }
}

pub(super) fn endpoints() -> Vec<Endpoint> {
    vec![Endpoint::new("GET /healthz", Gate::Crowd, health)]
}

async fn health(app: Data<App>) -> Result<HttpResponse> {
    app.check_database().await?;
    Ok(HttpResponse::Ok().content_type("text/plain").body("ok\n"))
}

async fn every_second(chore: impl AsyncFn() -> Result<()>) {
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        if let Err(error) = chore().await {
            tracing::warn!("{error}");
        }
    }
}
