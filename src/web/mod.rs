//! HTTP. Invariant: a handler parses, calls a service and renders, and holds no state of its own.

pub mod assets;
pub mod crowd;
pub mod errors;
mod server;

pub use server::Server;
