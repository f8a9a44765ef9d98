//! Operating an installation: backups, checks, cache warming and the demo.

pub mod backup;
pub mod cache_warmer;
pub mod check;
pub mod demo;
