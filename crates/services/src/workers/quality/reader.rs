//! Maps stored answers to option numbers.

use std::collections::HashMap;

use domain::ids::TaskId;
use domain::question::{Options, Question};
use domain::study::Study;
use domain::vocabulary::Vocabulary;
use stats::quality::Answered;
use stats::{quality, words};
use store::Conn;
use store::answer_matrix::TaskGroup;
use store::worker_answers::Work;

use crate::{Result, blocking};

pub(super) struct Reader {
    /// In order, each with its index in `groups`.
    tasks: Vec<(TaskId, usize)>,
    /// A question's index, and the option that each answer is.
    groups: Vec<(usize, HashMap<String, usize>)>,
}

impl Reader {
    pub async fn load(
        snapshot: &mut Conn,
        study: &Study,
    ) -> Result<(Self, Vec<quality::Question>)> {
        let vocabulary = store::attributes::vocabulary(snapshot, study.id).await?;
        let all_groups =
            store::answer_matrix::task_groups(snapshot, study.id, Question::ALL).await?;
        let mut texts = HashMap::new();
        for &question in Question::ALL {
            if question.spec().options == Options::Typed {
                texts.insert(
                    question,
                    store::worker_answers::values(snapshot, study.id, question).await?,
                );
            }
        }
        let noun = study.settings.noun.clone();
        blocking(move || Ok(Self::new(&vocabulary, &all_groups, &texts, &noun))).await
    }

    fn new(
        vocabulary: &Vocabulary,
        all_groups: &[TaskGroup],
        texts: &HashMap<Question, Vec<String>>,
        noun: &str,
    ) -> (Self, Vec<quality::Question>) {
        let (mut tasks, mut groups, mut questions) = (Vec::new(), Vec::new(), Vec::new());
        for (index, &question) in Question::ALL.iter().enumerate() {
            let own = || all_groups.iter().filter(|group| group.question == question);
            let spec = question.spec();
            let (typed, labels) = match spec.options {
                Options::Typed => typed_options(&texts[&question], noun),
                Options::Vocabulary => {
                    let is_offered =
                        |name: &String| own().any(|group| group.options.contains(name));
                    let attributes = vocabulary
                        .0
                        .iter()
                        .filter(|a| !a.retired || is_offered(&a.name));
                    let extras = vocabulary
                        .possible_extra_options()
                        .into_iter()
                        .map(|extra| extra.to_string());
                    let names = attributes.map(|attribute| attribute.name.clone());
                    (
                        HashMap::new(),
                        names.chain(extras.filter(is_offered)).collect(),
                    )
                }
                _ => (HashMap::new(), spec.options.names(vocabulary, &[])),
            };
            for group in own() {
                tasks.extend(group.tasks.iter().map(|&task| (task, groups.len())));
                let names = if spec.options == Options::Vocabulary {
                    &labels
                } else {
                    &group.options
                };
                groups.push((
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
                typed: spec.options == Options::Typed,
                fastest_ms: spec.fastest_ms,
            });
        }
        tasks.sort_unstable();
        (Self { tasks, groups }, questions)
    }

    pub fn answers(&self, work: &Work) -> Vec<Answered> {
        let answered = |(n, task): (usize, &TaskId)| {
            let at = self.tasks.binary_search_by_key(task, |&(id, _)| id).ok()?;
            let (question, options) = &self.groups[self.tasks[at].1];
            Some(Answered {
                question: *question,
                task: at as u32,
                option: *options.get(&work.answers[n])?,
                position: work.positions[n].map(|place| place as usize),
                elapsed_ms: work.elapsed_ms[n].map(|ms| ms as u32),
            })
        };
        work.tasks.iter().enumerate().filter_map(answered).collect()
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
