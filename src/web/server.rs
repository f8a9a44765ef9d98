use std::net::TcpListener;
use std::time::Duration;

use actix_web::HttpServer;
use actix_web::middleware::{DefaultHeaders, from_fn};
use actix_web::web::{self, Data};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::socket::{Backlog, listen};
use services::config::ServerConfig;
use services::operations::cache_warmer::CacheWarmer;
use services::recruiting::{platform_calls, prolific};
use services::{App, Result};

use super::traffic::{self, Traffic};
use super::{errors, routing};

const DRAIN_SECONDS: u64 = 5;

/// Longer than a worker takes over a pair.
const KEEP_ALIVE: Duration = Duration::from_secs(30);
/// A longer body, such as a batch, is sent past the buffer that each connection keeps.
const WRITE_BUFFER: usize = 4_096;

pub struct Server(actix_web::dev::Server, App, Data<Traffic>);

impl Server {
    pub fn new(app: App, listener: TcpListener, config: ServerConfig) -> Result<Self> {
        raise_connection_limits(&listener);
        let traffic = Data::new(Traffic::new(config.clone()));
        let (shared_app, shared_traffic, config) =
            (Data::new(app.clone()), traffic.clone(), Data::new(config));
        let server = HttpServer::new(move || {
            actix_web::App::new()
                .app_data(shared_app.clone())
                .app_data(config.clone())
                .app_data(errors::json_config())
                .app_data(errors::query_config())
                .app_data(shared_traffic.clone())
                .wrap(from_fn(traffic::pass))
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
                .keep_alive(KEEP_ALIVE)
                .h1_write_buffer_size(WRITE_BUFFER)
                .tcp_nodelay(true)
                .listen(listener)?
                .run(),
            app,
            traffic,
        ))
    }

    /// Serves until a signal asks it to stop.
    pub async fn run(self) -> Result<()> {
        let (app, traffic) = (&self.1, &self.2);
        let mut cache_warmer = CacheWarmer::default();
        let background = async {
            tokio::join!(
                // Arriving workers end old leases too. This covers the quiet times, when a late answer may wait.
                every_second(async || services::crowd::release_expired(app).await),
                every_second(async || {
                    traffic.forget_quiet_addresses();
                    Ok(())
                }),
                every_second(async || cache_warmer.run(app).await),
                every_second(async || prolific::poll(app).await),
                every_second(async || platform_calls::grant_credits(app).await),
            )
        };
        let served = tokio::select! {
            served = self.0 => served,
            _ = background => Ok(()),
        };
        Ok(served?)
    }
}

/// A crowd arrives all at once, and the usual defaults are 1,024 open files and a queue of 128.
fn raise_connection_limits(listener: &TcpListener) {
    if let Ok((_, most)) = getrlimit(Resource::RLIMIT_NOFILE) {
        // macOS refuses its own "unlimited".
        let _ = setrlimit(Resource::RLIMIT_NOFILE, most.min(65_536), most)
            .or_else(|_| setrlimit(Resource::RLIMIT_NOFILE, most.min(10_240), most));
    }
    let _ = listen(listener, Backlog::MAXCONN);
}

async fn every_second(mut chore: impl AsyncFnMut() -> Result<()>) {
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        if let Err(error) = chore().await {
            tracing::warn!("{error}");
        }
    }
}
