//! Setting a study up: its images, vocabulary, tasks, gold and practice.

pub mod cloning;
pub(crate) mod extra_options;
pub mod gold;
pub mod images;
pub mod prompts;
pub mod sampling;
pub mod studies;
pub mod vocabulary;
pub mod wording;
