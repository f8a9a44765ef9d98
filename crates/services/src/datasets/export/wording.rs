//! What workers were asked and could choose among, as the manifest gives it.

use std::collections::BTreeMap;

use domain::question::{Options, Question};
use domain::study::Study;
use serde::{Deserialize, Serialize};
use store::Conn;
use store::exports::AnsweredTask;

use crate::Result;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct QuestionWording {
    /// What the next worker would be asked.
    pub prompt: String,
    /// Those that the exported answers were given to.
    pub prompt_versions: Vec<PromptUse>,
    pub option_sets: Vec<OptionSetUse>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PromptUse {
    pub version: i32,
    pub prompt: String,
    pub answers: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OptionSetUse {
    /// From 1.
    pub number: usize,
    /// Empty where the answer is typed.
    pub options: Vec<String>,
    pub tasks: usize,
}

/// Counts one question's wordings and lists of options while its tasks are written.
pub(super) struct WordingTally {
    question: Question,
    present: String,
    prompts: BTreeMap<i32, PromptUse>,
    option_sets: Vec<OptionSetUse>,
}

impl WordingTally {
    pub async fn begin(conn: &mut Conn, study: &Study, question: Question) -> Result<Self> {
        let prompts = store::exports::prompts(conn, study.id, question).await?;
        let unused = |(version, prompt)| {
            (
                version,
                PromptUse {
                    version,
                    prompt,
                    answers: 0,
                },
            )
        };
        Ok(Self {
            question,
            present: study.settings.prompt(question),
            prompts: prompts.into_iter().map(unused).collect(),
            option_sets: Vec::new(),
        })
    }

    /// Returns the number of the task's list of options.
    pub fn add(&mut self, task: &AnsweredTask) -> usize {
        for version in task.prompt_versions.iter().flatten() {
            self.prompts
                .entry(*version)
                .and_modify(|used| used.answers += 1);
        }
        let options = match self.question.spec().options {
            Options::PerTask(names) => names.iter().map(|&name| name.into()).collect(),
            _ => task.options.clone(),
        };
        let known = self
            .option_sets
            .iter()
            .position(|set| set.options == options);
        let position = known.unwrap_or_else(|| {
            let number = self.option_sets.len() + 1;
            self.option_sets.push(OptionSetUse {
                number,
                options,
                tasks: 0,
            });
            number - 1
        });
        self.option_sets[position].tasks += 1;
        position + 1
    }

    pub fn prompt(&self, version: i32) -> &str {
        &self.prompts[&version].prompt
    }

    /// `None` for a question that the study does not ask.
    pub fn finish(self) -> Option<QuestionWording> {
        (!self.option_sets.is_empty()).then(|| QuestionWording {
            prompt: self.present,
            prompt_versions: self
                .prompts
                .into_values()
                .filter(|used| used.answers > 0)
                .collect(),
            option_sets: self.option_sets,
        })
    }
}
