//! The page on which a lead words the questions.

use askama::Template;
use domain::extra_option::ExtraOption;
use domain::question::{Question, prompt};
use domain::settings::Settings;
use services::Result;
use services::results::browsing;
use services::setup::prompts::{self, PromptVersion};

use super::Frame;
use crate::web::format;
use crate::web::routing::{Access, Html};

#[derive(Template)]
#[template(path = "lead/question.html")]
struct QuestionPage {
    frame: Frame,
    settings: Settings,
    /// The paper's question, and those that the study has tasks for.
    asked: Vec<Question>,
    others: Vec<Question>,
    versions: Vec<PromptVersion>,
}

impl QuestionPage {
    /// With its placeholders.
    fn prompt(&self, question: &Question) -> &str {
        self.settings
            .prompts
            .get(question)
            .map_or(question.spec().prompt, String::as_str)
    }

    fn hint(&self, question: &Question) -> String {
        let mut parts = Vec::new();
        if self.settings.prompts.contains_key(question) {
            parts.push(format!(
                "Empty it for the usual one: {}",
                question.spec().prompt
            ));
        }
        if question.names_attribute() {
            parts.push(format!(
                "Keep {} where the attribute goes.",
                prompt::ATTRIBUTE
            ));
        }
        parts.join(" ")
    }
}

pub async fn page(at: Access, frame: Frame) -> Result<Html> {
    let with_tasks = browsing::questions(&at.app, &at.study).await?;
    let is_asked =
        |question: &Question| *question == Question::default() || with_tasks.contains(question);
    let (asked, others) = Question::ALL.iter().copied().partition(is_asked);
    let versions = prompts::versions(&at.app, &at.study).await?;
    Html::of(QuestionPage {
        frame,
        settings: at.study.settings,
        asked,
        others,
        versions,
    })
}
