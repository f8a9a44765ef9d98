//! Setting a study up: its images, vocabulary, tasks, gold and practice.

pub mod cloning;
pub mod gold;
pub mod images;
pub mod sampling;
pub mod studies;
pub mod vocabulary;
pub mod wording;
