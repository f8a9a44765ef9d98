//! Prominent is used through its command line, HTTP API and files.
//!
//! This library exists for the binary, its tests and its benchmarks. It is no API: anything in it
//! may change in any release.

#[doc(hidden)]
pub mod formats;

#[doc(hidden)]
pub mod simulation;
#[doc(hidden)]
pub mod stats;
#[doc(hidden)]
pub mod vision;

#[doc(hidden)]
pub mod learning;
