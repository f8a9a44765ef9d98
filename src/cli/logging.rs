//! The log, on standard error.

use std::io::stderr;

use clap::ValueEnum;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{Layer, fmt};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// How much to log: error, warn, info (a line a request) or debug
    #[arg(
        long,
        global = true,
        env = "PROMINENT_LOG_LEVEL",
        value_name = "LEVEL",
        default_value = "warn",
        help_heading = "Global options"
    )]
    log_level: Level,
    /// The form of the log's lines
    #[arg(
        long,
        global = true,
        env = "PROMINENT_LOG_FORMAT",
        value_name = "FORMAT",
        default_value = "text",
        help_heading = "Global options"
    )]
    log_format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Args {
    pub fn start(&self) {
        // Libraries' debug lines can hold addresses and values that are secret.
        let wanted = Targets::new()
            .with_default(self.log_level.min(Level::WARN))
            .with_target("prominent", self.log_level);
        // A full disk must not turn a lost line into a panic.
        let lines = fmt::layer()
            .with_writer(stderr)
            .with_target(false)
            .log_internal_errors(false);
        let lines = match self.log_format {
            Format::Text => lines.boxed(),
            Format::Json => lines.json().flatten_event(true).boxed(),
        };
        tracing_subscriber::registry()
            .with(lines)
            .with(wanted)
            .init();
    }
}
