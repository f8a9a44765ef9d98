use std::net::{IpAddr, SocketAddr, TcpListener};
use std::num::{NonZeroU16, NonZeroU32};

use ipnet::IpNet;
use serde_json::json;
use services::accounts::leads;
use services::config::{DEFAULT_BIND, IdleLeases, MTURK_ORIGINS, ServerConfig};
use services::recruiting::links;
use services::{Error, Result};
use url::Url;

use super::Context;
use crate::web::Server;

#[derive(clap::Args)]
pub struct Args {
    /// The address to listen on
    #[arg(long, default_value = DEFAULT_BIND, value_name = "ADDR")]
    bind: String,
    /// The address that people reach the server by, such as https://crowd.example.org
    #[arg(long, env = "PROMINENT_PUBLIC_URL", value_name = "URL", value_parser = origin)]
    public_url: Option<String>,
    /// An origin that HITs may be submitted to (turkSubmitTo); repeat it for several
    #[arg(long = "mturk-origin", env = "PROMINENT_MTURK_ORIGINS", value_name = "URL", value_delimiter = ',',
          value_parser = origin, default_values = MTURK_ORIGINS)]
    mturk_origins: Vec<String>,
    /// A proxy whose X-Forwarded-For is believed, as an address or a network; repeat it for several
    #[arg(long = "trusted-proxy", env = "PROMINENT_TRUSTED_PROXIES", value_name = "CIDR", value_delimiter = ',', value_parser = network)]
    trusted_proxies: Vec<IpNet>,
    /// Requests a second from one address, with ten seconds' worth at once
    #[arg(
        long,
        env = "PROMINENT_RATE_LIMIT",
        value_name = "N",
        default_value = "300"
    )]
    rate_limit: NonZeroU32,
    /// Requests in progress at once, past which the answer is 503
    #[arg(
        long,
        env = "PROMINENT_MAX_REQUESTS",
        value_name = "N",
        default_value = "4096"
    )]
    max_requests: NonZeroU16,
    /// Batches with no answer yet that one link may have out
    #[arg(
        long,
        env = "PROMINENT_IDLE_LEASES",
        value_name = "N",
        default_value = "150"
    )]
    idle_leases: NonZeroU32,
    /// How long a batch with no answer stays leased
    #[arg(
        long,
        env = "PROMINENT_IDLE_SECONDS",
        value_name = "N",
        default_value = "180"
    )]
    idle_seconds: NonZeroU16,
    /// Leave training and other long work to `prominent runner`
    #[arg(long)]
    no_jobs: bool,
    /// Lift every abuse cap, for load tests
    #[arg(long)]
    no_rate_limit: bool,
}

pub async fn run(args: Args, context: &Context) -> Result<()> {
    let (server, url) = prepare(args, context).await?;
    let sign_in = leads::first_link(context.app().await?)
        .await?
        .map(|link| link.url);
    context.report(
        &json!({ "url": url, "sign_in": sign_in }),
        || match &sign_in {
            Some(link) => format!(
                "Prominent is serving at {url}\nSign in with this link, which works once: {link}"
            ),
            None => format!("Prominent is serving at {url}"),
        },
    )?;
    server.run().await
}

/// A server that holds its port and is ready to run, with its public address. Its job runner
/// starts now, and ends with the command.
pub async fn prepare(args: Args, context: &Context) -> Result<(Server, String)> {
    let listener = TcpListener::bind(&args.bind).map_err(|error| {
        Error::invalid(format!("Cannot listen on {}: {error}. Choose another address with --bind, such as 127.0.0.1:8081.", args.bind))
    })?;
    let public_url = args.public_url.unwrap_or(local_url(listener.local_addr()?));
    let app = context.app().await?;
    links::set_public_url(app, &public_url).await?;
    if !args.no_jobs {
        tokio::spawn(crate::jobs::serve(app.clone()));
    }
    let is_capped = !args.no_rate_limit;
    let mut app = app.clone();
    app.idle_leases = is_capped.then(|| IdleLeases {
        per_link: args.idle_leases.get(),
        seconds: args.idle_seconds.get().into(),
    });
    let config = ServerConfig {
        public_url: public_url.clone(),
        mturk_origins: args.mturk_origins,
        rate_limit: is_capped.then_some(args.rate_limit),
        max_requests: args.max_requests.get().into(),
        trusted_proxies: args.trusted_proxies,
    };
    Ok((Server::new(app, listener, config)?, public_url))
}

fn local_url(address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        format!("http://127.0.0.1:{}", address.port())
    } else {
        format!("http://{address}")
    }
}

fn network(text: &str) -> std::result::Result<IpNet, &'static str> {
    text.parse()
        .or_else(|_| text.parse::<IpAddr>().map(IpNet::from))
        .map_err(|_| "give an address or a network, such as 127.0.0.1 or 10.0.0.0/8")
}

fn origin(text: &str) -> std::result::Result<String, String> {
    match Url::parse(text) {
        Ok(url)
            if matches!(url.scheme(), "http" | "https")
                && url.path() == "/"
                && url.query().is_none() =>
        {
            Ok(url.origin().ascii_serialization())
        }
        _ => Err("give a scheme and a host with no path, such as https://crowd.example.org".into()),
    }
}
