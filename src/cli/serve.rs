use std::net::{SocketAddr, TcpListener};

use serde_json::json;
use url::Url;

use super::Context;
use crate::config::{DEFAULT_BIND, MTURK_ORIGINS, ServerConfig};
use crate::services::accounts::leads;
use crate::services::{Error, Result, links};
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
        Error::Invalid(format!("Cannot listen on {}: {error}. Choose another address with --bind, such as 127.0.0.1:8081.", args.bind))
    })?;
    let public_url = args.public_url.unwrap_or(local_url(listener.local_addr()?));
    let app = context.app().await?;
    links::set_public_url(app, &public_url).await?;
    tokio::spawn(crate::jobs::serve(app.clone()));
    let config = ServerConfig {
        public_url: public_url.clone(),
        mturk_origins: args.mturk_origins,
        rate_limit: !args.no_rate_limit,
    };
    Ok((Server::new(app.clone(), listener, config)?, public_url))
}

fn local_url(address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        format!("http://127.0.0.1:{}", address.port())
    } else {
        format!("http://{address}")
    }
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
