//! WhittleSearch: finding an image by saying how it differs from others.
//!
//! Invariant: an image that satisfies more constraints always comes first. Prominence orders images
//! only within an equal count.

pub mod experiment;
mod ranking;
mod summary;
mod user;

pub use ranking::{Catalogue, Constraint, Hit, Ordering, Query, Results, Ties};
pub use summary::{Ranks, Round};

/// Results on one page, as in the paper.
pub const PAGE: usize = 16;
