//! What a row of each kind of answer file says.

use std::collections::BTreeSet;

use unicode_normalization::UnicodeNormalization;

use crate::domain::dataset::{BASIS_COLUMN, SOURCE_COLUMN};
use crate::domain::preference::{Basis, CANDIDATES, Descriptions};
use crate::domain::question::{Question, SIDES, YES_NO, dominance_option};
use crate::domain::task::Subject;
use crate::domain::text;
use crate::domain::vocabulary::Attribute;
use crate::domain::worker::Source;
use crate::formats::{Names, Row, Table};
use crate::services::import::Known;

const LONGEST_TEXT: usize = 2_000;

pub(super) struct AnswerReader<'a> {
    known: &'a Known,
    question: Question,
    answers: Names<&'static str>,
    categories: Names<&'a str>,
    sources: Option<(usize, Names<Source>)>,
    bases: Option<(usize, Names<Basis>)>,
}

impl<'a> AnswerReader<'a> {
    pub fn new(known: &'a Known, question: Question, table: &Table) -> Self {
        let (words, synonyms): (&[&str], &[(&str, &str)]) = match question {
            Question::Comparison => (&SIDES, &[("equal", "same"), ("similar", "same")]),
            Question::Preference => (&CANDIDATES, &[]),
            _ => (
                &YES_NO,
                &[("true", "yes"), ("1", "yes"), ("false", "no"), ("0", "no")],
            ),
        };
        let mut answers = Names::new(
            "an answer to this question",
            words.iter().map(|&word| (word, word)),
        );
        synonyms
            .iter()
            .for_each(|(synonym, word)| answers.also(synonym, word));
        let categories: BTreeSet<&str> = known
            .images
            .iter()
            .filter_map(|image| image.category.as_deref())
            .collect();
        let sources = Names::new(
            "a source of labels",
            Source::ALL.iter().map(|&source| (source.as_str(), source)),
        );
        let bases = Names::new(
            "a describer",
            Basis::ALL.iter().map(|&basis| (basis.as_str(), basis)),
        );
        Self {
            known,
            question,
            answers,
            categories: Names::new(
                "one of the imported categories",
                categories.into_iter().map(|name| (name, name)),
            ),
            sources: table
                .optional_column(SOURCE_COLUMN)
                .map(|position| (position, sources)),
            bases: table
                .optional_column(BASIS_COLUMN)
                .map(|position| (position, bases)),
        }
    }

    /// The row's task, and its answer as that task stores it.
    pub fn read(&self, row: &Row) -> Result<(Subject, String), String> {
        let answer = || row.find("answer", &self.answers);
        let pair = || {
            self.known
                .pair(row)
                .map(|(left, right)| Subject::pair(left, right))
        };
        Ok(match self.question {
            Question::Prominence => (pair()?, self.attribute(row, "attribute")?.name.clone()),
            Question::Discovery => (pair()?, typed(row, "text")?),
            Question::Comparison => {
                let ((left, right), attribute) =
                    (self.known.pair(row)?, self.attribute(row, "attribute")?);
                let stored = if left < right {
                    answer()?
                } else {
                    self.question.mirrored(answer()?)
                };
                (
                    Subject::pair(left, right).about(attribute.id),
                    stored.to_owned(),
                )
            }
            Question::Presence => {
                let image = Subject::image(row.find("image", &self.known.image_names)?);
                (
                    image.about(self.attribute(row, "attribute")?.id),
                    answer()?.to_owned(),
                )
            }
            Question::Dominance => {
                let category = row.find("category", &self.categories)?;
                let (first, second) = (
                    self.attribute(row, "first")?.id,
                    self.attribute(row, "second")?.id,
                );
                let chosen = self.attribute(row, "attribute")?;
                if first == second || ![first, second].contains(&chosen.id) {
                    return Err(
                        "first and second must be two attributes, and the attribute one of them."
                            .into(),
                    );
                }
                (
                    Subject::category(category, first, second),
                    dominance_option(&chosen.name, answer()? == "yes"),
                )
            }
            Question::Preference => {
                let (left, right) = self.known.pair(row)?;
                let sentences = [typed(row, "description")?, typed(row, "baseline")?];
                let basis = optional(row, &self.bases)?.unwrap_or(Basis::Model);
                (
                    Descriptions::subject(left, right, sentences, basis),
                    answer()?.to_owned(),
                )
            }
        })
    }

    /// What the row says produced it.
    pub fn source(&self, row: &Row) -> Result<Option<Source>, String> {
        optional(row, &self.sources)
    }

    fn attribute(&self, row: &Row, column: &str) -> Result<&'a Attribute, String> {
        Ok(&self.known.vocabulary.0[row.find(column, &self.known.attribute_names)?])
    }
}

fn typed(row: &Row, column: &str) -> Result<String, String> {
    let typed: String = row.text(column)?.nfc().collect();
    text::within(&format!("the {column}"), &typed, LONGEST_TEXT).map_err(|problem| problem.0)?;
    Ok(typed)
}

fn optional<T: Copy + PartialEq>(
    row: &Row,
    column: &Option<(usize, Names<T>)>,
) -> Result<Option<T>, String> {
    let filled = column
        .as_ref()
        .filter(|(position, _)| !row.at(*position).is_empty());
    filled
        .map(|(position, names)| names.find(row.at(*position)))
        .transpose()
}
