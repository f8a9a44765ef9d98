//! MTurk's files.
//!
//! Invariant: a batch results table and the API's JSON read as the same assignments, with fields
//! under the table's column names.

mod listing;
pub mod request;
mod results;

pub use results::{Assignment, Results};
