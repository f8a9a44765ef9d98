use std::net::TcpListener;
use std::time::Duration;

use actix_web::middleware::DefaultHeaders;
use actix_web::web::{self, Data};
use actix_web::{HttpResponse, HttpServer};

use super::errors;
use super::routing::{self, Endpoint, Gate};
use crate::config::ServerConfig;
use crate::services::{self, App, Result};

const SWEEP_EVERY: Duration = Duration::from_secs(1);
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
        let sweeper = tokio::spawn(sweep_leases(self.1));
        let served = self.0.await;
        sweeper.abort();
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

/// Arriving workers end old leases too. This covers the quiet times, when a late answer may wait.
async fn sweep_leases(app: App) {
    loop {
        tokio::time::sleep(SWEEP_EVERY).await;
        if let Err(error) = services::crowd::release_expired(&app).await {
            tracing::warn!("{error}");
        }
    }
}
