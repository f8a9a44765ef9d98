//! Training models and using them: predictions, search, descriptions and their experiments.
//!
//! Invariant: an uploaded photo is never stored. Only its attribute scores come back, as a
//! reference that stands wherever an image's name can.

pub mod describing;
pub mod examples;
pub mod experiments;
pub mod features;
mod gallery;
mod loaded;
pub mod predict;
pub mod preferences;
pub mod search;
pub mod stn_patches;
pub mod stored;
pub mod training;

pub use gallery::Gallery;
pub use loaded::{LoadedModel, Photo, Uploaded};
