//! Reviewing, excluding and erasing workers, and reading what they report.

pub mod erasure;
pub mod exclusion;
pub mod image_reports;
pub mod quality;
pub mod review;
