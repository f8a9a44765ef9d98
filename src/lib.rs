//! Prominent is used through its command line, HTTP API and files.
//!
//! This library exists for the binary, its tests and its benchmarks. It is no API: anything in it
//! may change in any release.

#![doc(hidden)]
// Proving that a job's future is `Send` goes through every layer below it.
#![recursion_limit = "256"]

pub mod cli;
pub mod jobs;
pub mod web;

fn render(template: &impl askama::Template) -> services::Result<String> {
    template
        .render()
        .map_err(|error| services::Error::internal(error.to_string()))
}
