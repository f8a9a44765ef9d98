//! Use cases. Invariant: each change is one transaction, with its audit entry inside it.
//!
//! A service takes a study that its caller is already allowed to use.

pub mod aggregation;
pub mod agreement;
mod app;
pub mod audit;
mod ballots;
pub mod crowd;
pub mod demo;
pub mod discovery;
mod error;
pub mod examples;
pub mod exclusion;
pub mod export;
pub mod features;
pub mod images;
pub mod import;
pub mod jobs;
pub mod links;
pub mod models;
pub mod quality;
pub mod reports;
pub mod sampling;
pub mod studies;
pub mod training;
pub mod vocabulary;

pub use app::{App, blocking};
pub use audit::Actor;
pub use error::{Error, Result};
pub use jobs::compute;

/// Told how many of how many steps are done. It is called from several threads.
pub type OnProgress = std::sync::Arc<dyn Fn(usize, usize) + Send + Sync>;
