//! Every query. Invariant: no SQL is written outside this folder and `migrations/`, and no value
//! is ever formatted into a statement.

pub mod accounts;
pub mod activity;
pub mod answers;
pub mod applications;
pub mod assignments;
pub mod attributes;
pub mod audit;
pub mod backup;
pub mod ballots;
pub mod browsing;
pub mod bulk;
pub mod cloning;
pub mod collection;
pub mod conduct;
pub mod credits;
mod db;
pub mod erasure;
pub mod examples;
pub mod exports;
pub mod features;
pub mod figures;
pub mod files;
pub mod images;
pub mod imports;
pub mod invariants;
pub mod jobs;
pub mod labels;
pub mod links;
mod liveness;
pub mod migrations;
pub mod payments;
pub mod places;
pub mod recruitments;
pub mod releases;
pub mod reports;
pub mod showings;
pub mod site;
pub mod sql;
pub mod studies;
pub mod suitability;
mod target;
pub mod tasks;
pub mod types;
pub mod workers;

pub use db::{Conn, Db, STALL_LIMIT, StoreError};

pub type Result<T> = std::result::Result<T, StoreError>;
