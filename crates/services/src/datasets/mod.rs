//! Files in and out: imports, exports and frozen releases.

pub mod export;
pub mod import;
pub mod releases;
