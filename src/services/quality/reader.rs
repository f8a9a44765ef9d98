//! Turning stored answers into options by number.

use std::collections::HashMap;

use crate::domain::ids::TaskId;
use crate::domain::question::Question;
use crate::domain::study::Study;
use crate::domain::vocabulary::Vocabulary;
use crate::services::ballots::option_labels;
use crate::services::{Result, blocking};
use crate::stats::quality::{self, Answered};
use crate::stats::words;
use crate::store::ballots::Form;
use crate::store::conduct::Work;
use crate::store::{self, Conn};

pub(super) struct Reader {
    /// In order, each with its index in `forms`.
    tasks: Vec<(TaskId, usize)>,
    /// A question's index, and the option that each answer is.
    forms: Vec<(usize, HashMap<String, usize>)>,
}

impl Reader {
    pub async fn load(
        snapshot: &mut Conn,
        study: &Study,
    ) -> Result<(Self, Vec<quality::Question>)> {
        let vocabulary = store::attributes::vocabulary(snapshot, study.id).await?;
        let all_forms = store::ballots::forms(snapshot, study.id, Question::ALL).await?;
        let texts = store::conduct::typed_texts(snapshot, study.id).await?;
        let noun = study.settings.noun.clone();
        blocking(move || Ok(Self::new(&vocabulary, &all_forms, &texts, &noun))).await
    }

    fn new(
        vocabulary: &Vocabulary,
        all_forms: &[Form],
        texts: &[String],
        noun: &str,
    ) -> (Self, Vec<quality::Question>) {
        let (mut tasks, mut forms, mut questions) = (Vec::new(), Vec::new(), Vec::new());
        for (index, &question) in Question::ALL.iter().enumerate() {
            let own = || all_forms.iter().filter(|form| form.question == question);
            let (typed, labels) = match question {
                Question::Discovery => typed_options(texts, noun),
                Question::Prominence => {
                    let is_offered = |name: &String| own().any(|form| form.options.contains(name));
                    let offered = vocabulary
                        .0
                        .iter()
                        .filter(|a| !a.retired || is_offered(&a.name));
                    (
                        HashMap::new(),
                        offered.map(|attribute| attribute.name.clone()).collect(),
                    )
                }
                _ => (HashMap::new(), option_labels(question, vocabulary)),
            };
            for form in own() {
                tasks.extend(form.tasks.iter().map(|&task| (task, forms.len())));
                let names = if question == Question::Prominence {
                    &labels
                } else {
                    &form.options
                };
                forms.push((
                    index,
                    names
                        .iter()
                        .cloned()
                        .zip(0..)
                        .chain(typed.clone())
                        .collect(),
                ));
            }
            questions.push(quality::Question {
                name: question.as_str(),
                labels,
                typed: question == Question::Discovery,
                fastest_ms: fastest_ms(question),
            });
        }
        tasks.sort_unstable();
        (Self { tasks, forms }, questions)
    }

    pub fn answers(&self, work: &Work) -> Vec<Answered> {
        let answered = |(n, task): (usize, &TaskId)| {
            let at = self.tasks.binary_search_by_key(task, |&(id, _)| id).ok()?;
            let (question, options) = &self.forms[self.tasks[at].1];
            Some(Answered {
                question: *question,
                task: at as u32,
                option: *options.get(&work.answers[n])?,
                position: work.option_places[n].map(|place| place as usize),
                elapsed_ms: work.elapsed_ms[n].map(|ms| ms as u32),
            })
        };
        work.tasks.iter().enumerate().filter_map(answered).collect()
    }
}

/// Seeing something and pressing one of two keys takes a person about 0.4 s at best, and each
/// doubling of the options adds to that. These limits lie below what a practised worker reaches.
fn fastest_ms(question: Question) -> u32 {
    match question {
        Question::Comparison | Question::Presence => 350,
        _ => 600,
    }
}

/// Each text's option, and the options' labels.
fn typed_options(texts: &[String], noun: &str) -> (HashMap<String, usize>, Vec<String>) {
    let (options, mut labels) =
        words::as_options(&Vec::from_iter(texts.iter().map(String::as_str)), noun);
    let wordless = labels.len();
    labels.push("(no word)".into());
    let options = options.into_iter().map(|option| option.unwrap_or(wordless));
    (texts.iter().cloned().zip(options).collect(), labels)
}
