//! What a lead can change about how a study is run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::pay::Pay;
use crate::question::Question;
use crate::{Invalid, text, word_enum};

/// Stored as JSON. A missing field takes its default, so a new setting needs no migration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// What one image shows, such as "shoe".
    pub noun: String,
    /// Judges for tasks added from now on, where that differs from the question's usual number.
    pub judges: BTreeMap<Question, i32>,
    /// Tasks in one assignment, before checks are added.
    pub batch: i32,
    pub lease_seconds: i32,
    pub max_tasks_per_worker: Option<i32>,
    /// Empty when no consent is asked.
    pub consent: String,
    pub instructions: String,
    pub comprehension: Vec<ComprehensionQuestion>,
    pub ask_feedback: bool,
    /// Checks added to each batch.
    pub attention_checks: i32,
    pub gold_tasks: i32,
    pub repeats: i32,
    pub early_stopping: Option<StopRule>,
    /// The share of tasks that get every judge even under early stopping.
    pub full_share: f64,
    pub pay: Pay,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ComprehensionQuestion {
    pub prompt: String,
    pub options: Vec<String>,
    /// The right one of `options`.
    pub answer: String,
}

word_enum! {
    StopRule {
        /// The judges still to come could not catch the leader.
        Decided,
        #[serde(rename = "lead-of-two")]
        #[strum(serialize = "lead-of-two")]
        LeadOfTwo,
    }
}

pub const COMPREHENSION_TRIES: i32 = 2;

impl Default for Settings {
    fn default() -> Self {
        Self {
            noun: "image".into(),
            judges: BTreeMap::new(),
            batch: 20,
            lease_seconds: 30 * 60,
            max_tasks_per_worker: None,
            consent: String::new(),
            instructions: String::new(),
            comprehension: Vec::new(),
            ask_feedback: true,
            attention_checks: 0,
            gold_tasks: 1,
            repeats: 0,
            early_stopping: None,
            full_share: 0.2,
            pay: Pay::default(),
        }
    }
}

impl Settings {
    pub fn judges_for(&self, question: Question) -> i32 {
        self.judges
            .get(&question)
            .copied()
            .unwrap_or(question.spec().usual_judges)
    }

    pub fn check(&self) -> Result<(), Invalid> {
        text::required_line("The noun", &self.noun, 40)?;
        text::within("The consent text", &self.consent, 20_000)?;
        text::within("The instruction text", &self.instructions, 20_000)?;
        for judges in self.judges.values() {
            between("judges", *judges, 1, 1_000)?;
        }
        between("batch", self.batch, 1, 1_000)?;
        between("lease (in seconds)", self.lease_seconds, 1, 7 * 86_400)?;
        between(
            "tasks per worker",
            self.max_tasks_per_worker.unwrap_or(1),
            1,
            i32::MAX,
        )?;
        between("attention checks", self.attention_checks, 0, 20)?;
        between("gold tasks", self.gold_tasks, 0, 20)?;
        between("repeats", self.repeats, 0, 20)?;
        between("full share", self.full_share, 0.01, 1.0)?;
        self.pay.check()?;
        self.comprehension
            .iter()
            .try_for_each(ComprehensionQuestion::check)
    }
}

impl ComprehensionQuestion {
    fn check(&self) -> Result<(), Invalid> {
        let prompt = text::required_line("A comprehension prompt", &self.prompt, 500)?;
        if self.options.len() < 2 || !self.options.contains(&self.answer) {
            return Err(Invalid(format!(
                "The comprehension question {prompt:?} needs two or more options, and an answer that is one of them"
            )));
        }
        Ok(())
    }
}

pub fn between<T: PartialOrd + std::fmt::Display>(
    setting: &str,
    value: T,
    low: T,
    high: T,
) -> Result<(), Invalid> {
    if low <= value && value <= high {
        return Ok(());
    }
    Err(Invalid(format!(
        "The setting \"{setting}\" is {value}; choose a value from {low} to {high}"
    )))
}
