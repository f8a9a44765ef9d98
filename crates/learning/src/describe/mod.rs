//! Puts differences into words, and measures how good those words are.
//!
//! Invariant: nothing is said that is too small to see, and swapping the two images changes only
//! the directions.

pub mod overlap;
pub mod preference;
pub mod referring;
mod sentence;
mod statement;
mod wording;

pub use sentence::Language;
pub use statement::{Direction, Statement, VISIBLE_GAP, is_visible, most_prominent};
pub use wording::Wording;
