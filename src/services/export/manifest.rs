//! `manifest.json`: what an export holds, and how it was collected.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::domain::question::Question;
use crate::domain::study::Study;
use crate::domain::vocabulary::Vocabulary;
use crate::domain::worker::Source;

pub(super) const FORMAT: &str = "prominent-export";
const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize)]
pub struct Manifest {
    pub format: &'static str,
    pub format_version: u32,
    pub study: String,
    pub exported_at: DateTime<Utc>,
    pub noun: String,
    pub vocabulary: Vec<Word>,
    pub images: usize,
    /// How many. `folds.csv` has each image's.
    pub folds: i32,
    /// The study's number of judges for each question.
    pub judges: BTreeMap<Question, i32>,
    /// The questions that have answers.
    pub questions: BTreeMap<Question, QuestionCounts>,
    pub files: BTreeMap<String, ExportedFile>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Word {
    pub name: String,
    pub label: String,
    pub help: String,
    pub retired: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct QuestionCounts {
    pub tasks: usize,
    pub answers: usize,
    pub workers: usize,
    /// Answers by what produced them.
    pub sources: BTreeMap<Source, usize>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ExportedFile {
    pub rows: usize,
    pub sha256: String,
}

impl Manifest {
    pub(super) fn new(study: &Study, vocabulary: &Vocabulary, images: usize) -> Self {
        let words = vocabulary.0.iter().cloned();
        Self {
            format: FORMAT,
            format_version: FORMAT_VERSION,
            study: study.name.clone(),
            exported_at: Utc::now(),
            noun: study.settings.noun.clone(),
            vocabulary: words
                .map(|a| Word {
                    name: a.name,
                    label: a.label,
                    help: a.help,
                    retired: a.retired,
                })
                .collect(),
            images,
            folds: study.folds,
            judges: Question::ALL
                .iter()
                .map(|&question| (question, study.settings.judges_for(question)))
                .collect(),
            questions: BTreeMap::new(),
            files: BTreeMap::new(),
        }
    }
}
