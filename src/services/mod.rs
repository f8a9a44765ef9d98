//! Use cases. Invariant: each change is one transaction, with its audit entry inside it.
//!
//! A service takes a study that its caller is already allowed to use.

pub mod accounts;
pub mod aggregation;
pub mod agreement;
mod app;
pub mod applications;
pub mod audit;
pub mod backup;
mod ballots;
pub mod browsing;
pub mod check;
pub mod crowd;
pub mod dashboards;
pub mod demo;
pub mod discovery;
pub mod erasure;
mod error;
pub mod examples;
pub mod exclusion;
pub mod export;
pub mod features;
pub mod figures;
pub mod founding;
pub mod hits;
pub mod images;
pub mod import;
pub mod jobs;
pub mod links;
pub mod methods;
pub mod models;
pub mod pay_list;
pub mod platforms;
pub mod progress;
pub mod prolific;
pub mod quality;
pub mod releases;
pub mod reports;
pub mod sampling;
pub mod showcase;
mod stored_files;
pub mod studies;
pub mod training;
pub mod vocabulary;
pub mod worker_review;

pub use app::{App, blocking};
pub use audit::Actor;
pub use error::{Error, Result};
pub use jobs::compute;

/// Told how many of how many steps are done. It is called from several threads.
pub type OnProgress = std::sync::Arc<dyn Fn(usize, usize) + Send + Sync>;
