//! Looking after an installation.

pub mod backup;
pub mod cache_warmer;
pub mod check;
pub mod demo;
