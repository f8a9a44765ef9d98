//! HTTP. Invariant: a handler parses, calls a service and renders, and holds no state of its own.

mod api;
pub mod assets;
pub mod charts;
pub mod crowd;
pub mod deadline;
mod errors;
pub mod format;
mod hints;
pub mod lead;
mod monitoring;
pub mod routing;
mod server;
mod traffic;

pub use server::Server;

/// Every route that the server has.
pub fn endpoints() -> Vec<routing::Endpoint> {
    [
        crowd::endpoints(),
        monitoring::endpoints(),
        api::endpoints(),
        lead::endpoints(),
    ]
    .into_iter()
    .flatten()
    .collect()
}
