//! The kinds of question. All that differs between them while they are being asked is here.

use super::preference::CANDIDATES;
use super::task::Subject;
use super::vocabulary::{Attribute, Vocabulary};
use super::word_enum;

word_enum! {
    Question {
        /// Which difference between two images is the most noticeable.
        Prominence = "prominence",
        /// Which of two images has more of an attribute.
        Comparison = "comparison",
        /// Whether one image has an attribute.
        Presence = "presence",
        /// Which of having or lacking two attributes pops out in a category.
        Dominance = "dominance",
        /// The first difference that comes to mind, typed.
        Discovery = "discovery",
        /// Which of two descriptions of a pair is the more natural.
        Preference = "preference",
    }
}

/// The stored answers to a comparison, in their natural order.
pub const SIDES: [&str; 3] = ["left", "same", "right"];
pub const YES_NO: [&str; 2] = ["yes", "no"];

/// The stored answer that an attribute's presence, or its absence, pops out.
pub fn dominance_option(attribute: &str, present: bool) -> String {
    format!("{}:{attribute}", if present { "has" } else { "lacks" })
}

pub fn parse_dominance_option(option: &str) -> Option<(&str, bool)> {
    let (verb, attribute) = option.split_once(':')?;
    Some((attribute, verb == "has"))
}

impl Question {
    /// As in the paper.
    pub fn usual_judges(self) -> i32 {
        match self {
            Self::Prominence | Self::Preference => 7,
            Self::Comparison | Self::Presence => 5,
            Self::Dominance => 6,
            Self::Discovery => 3,
        }
    }

    /// The answers that a new task allows. None means that the answer is typed.
    pub fn options(self, subject: &Subject, vocabulary: &Vocabulary) -> Vec<String> {
        match self {
            Self::Prominence => vocabulary.active_names(),
            Self::Comparison => SIDES.map(String::from).into(),
            Self::Presence => YES_NO.map(String::from).into(),
            Self::Dominance => subject
                .attributes(vocabulary)
                .flat_map(|a| [true, false].map(|present| dominance_option(&a.name, present)))
                .collect(),
            Self::Discovery => Vec::new(),
            Self::Preference => CANDIDATES.map(String::from).into(),
        }
    }

    /// Options with a natural order keep it.
    pub fn shuffles_options(self) -> bool {
        matches!(self, Self::Prominence | Self::Dominance)
    }

    /// What an answer becomes when the two images change sides. Doing it twice gives it back.
    pub fn mirrored(self, answer: &str) -> &str {
        match (self, answer) {
            (Self::Comparison, "left") => "right",
            (Self::Comparison, "right") => "left",
            _ => answer,
        }
    }

    pub fn prompt(self, subject: &Subject, vocabulary: &Vocabulary, noun: &str) -> String {
        let attribute = subject
            .attributes(vocabulary)
            .next()
            .map_or("", |a| &a.label);
        match self {
            Self::Prominence => "Which difference do you notice first?".into(),
            Self::Comparison => format!("Which {noun} is more “{attribute}”?"),
            Self::Presence => format!("Does “{attribute}” describe this {noun}?"),
            Self::Dominance => "Looking at these as a group, what pops out most?".into(),
            Self::Discovery => "What is the first difference that comes to mind?".into(),
            Self::Preference => "Which description fits better?".into(),
        }
    }

    /// The line under the prompt.
    pub fn hint(self, subject: &Subject, vocabulary: &Vocabulary) -> String {
        match self {
            Self::Prominence => "Go by your first impression.".into(),
            Self::Comparison | Self::Presence => subject
                .attributes(vocabulary)
                .next()
                .map(|a| a.help.clone())
                .unwrap_or_default(),
            Self::Dominance => "Something that they have, or something that they lack.".into(),
            Self::Discovery => "A word or a short phrase.".into(),
            Self::Preference => "Choose the more natural and appropriate one.".into(),
        }
    }

    /// An option's label and help line.
    pub fn option_text(self, option: &str, vocabulary: &Vocabulary) -> (String, String) {
        let about = |name: &str, word: &dyn Fn(&Attribute) -> String| match vocabulary.find(name) {
            Ok(attribute) => (word(attribute), attribute.help.clone()),
            Err(_) => (name.to_owned(), String::new()),
        };
        match (self, parse_dominance_option(option)) {
            (Self::Prominence, _) => about(option, &|a| a.label.clone()),
            (Self::Dominance, Some((name, true))) => about(name, &|a| a.label.clone()),
            (Self::Dominance, Some((name, false))) => about(name, &|a| format!("not {}", a.label)),
            _ if option == "same" => ("about the same".into(), String::new()),
            _ => (option.to_owned(), String::new()),
        }
    }
}
