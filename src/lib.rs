//! Prominent is used through its command line, HTTP API and files.
//!
//! This library exists for the binary, its tests and its benchmarks. It is no API: anything in it
//! may change in any release.

#![doc(hidden)]

pub mod blobs;
pub mod cli;
pub mod cluster;
pub mod config;
pub mod describe;
pub mod domain;
pub mod formats;
pub mod jobs;
pub mod learning;
pub mod outbound;
pub mod platforms;
pub mod search;
pub mod services;
pub mod simulation;
pub mod stats;
pub mod store;
pub mod vision;
pub mod web;
