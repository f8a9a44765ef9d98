//! What a trained model is for: search, descriptions, and the experiments that test them.
//!
//! Invariant: an uploaded photo is never stored. Only its attribute scores come back, as a
//! reference that stands wherever an image's name can.

pub mod describing;
pub mod experiments;
mod gallery;
mod lens;
pub mod preferences;
pub mod search;
pub mod wording;

pub use gallery::Gallery;
pub use lens::{Lens, Photo, Uploaded};
