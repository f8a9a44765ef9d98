//! How an honest simulated worker answers each kind of question.

use std::collections::HashMap;

use domain::extra_option::ExtraOption;
use domain::seed;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Exp1, StandardNormal};

use super::perception::{Appearance, Sense};
use super::{Shown, spread};
use crate::shoes::ATTRIBUTES;

/// An attribute comes to mind in proportion to this power of its difference. It sets the noise.
const SHARPNESS: i32 = 2;
/// How far workers differ in their liking for a word, as a log-normal sigma.
const TASTE: f64 = 0.3;
/// How often a worker reacts to the same images just as before.
const STEADINESS: f64 = 0.75;
/// The noise in judging a strength, and the difference that passes for "the same".
const BLUR: f64 = 0.35;
const ALIKE: f64 = 0.3;

#[derive(Clone, Debug)]
pub(super) struct Judge {
    seed: u64,
    /// With this worker's own taste in the appeal.
    senses: HashMap<String, Sense>,
}

impl Judge {
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            senses: HashMap::new(),
        }
    }

    /// The chosen option's position. None for a task that makes no sense to this worker.
    pub fn choose(&mut self, shown: &Shown, rng: &mut ChaCha8Rng) -> Option<usize> {
        let mut steady = self.mood(shown);
        let rng = if rng.random_bool(STEADINESS) {
            &mut steady
        } else {
            rng
        };
        let position = |word: &str| shown.options.iter().position(|label| label.ends_with(word));
        let quoted = shown
            .prompt
            .split_once('“')
            .and_then(|(_, rest)| Some(rest.rsplit_once('”')?.0));
        // A prompt that quotes one of the options is an attention check, and says what to choose.
        if let Some(asked_for) = shown
            .options
            .iter()
            .position(|&label| Some(label) == quoted)
        {
            return Some(asked_for);
        }
        let blur = BLUR * rng.sample::<f64, _>(StandardNormal);
        match (shown.question, &shown.images[..]) {
            ("prominence", &[left, right]) => pick(
                shown
                    .options
                    .iter()
                    .map(|word| self.salience(word, left, right)),
                rng,
            ),
            ("comparison", &[left, right]) => {
                // The same misjudgement must favour the same image on either side.
                let blur = if left.fingerprint() < right.fingerprint() {
                    blur
                } else {
                    -blur
                };
                position(match self.difference(quoted?, left, right) + blur {
                    more if more > ALIKE => "left",
                    more if more < -ALIKE => "right",
                    _ => "same",
                })
            }
            ("presence", &[image]) => {
                position(if image.strength(self.sense(quoted?)) + blur > 0.0 {
                    "yes"
                } else {
                    "no"
                })
            }
            ("dominance", group) => pick(
                shown.options.iter().map(|label| self.pop(label, group)),
                rng,
            ),
            ("preference", &[left, right]) => pick(
                shown
                    .options
                    .iter()
                    .map(|text| self.aptness(text, left, right)),
                rng,
            ),
            _ => None,
        }
    }

    /// The first difference in the paper's words, put in one of the ways that people put it.
    pub fn describe(&mut self, shown: &Shown, rng: &mut ChaCha8Rng) -> String {
        let first = match shown.images[..] {
            [left, right] => pick(
                ATTRIBUTES
                    .iter()
                    .map(|word| self.salience(word, left, right)),
                rng,
            ),
            _ => None,
        };
        let word = ATTRIBUTES[first.unwrap_or(0)];
        match rng.random_range(0..10) {
            0 => word.to_uppercase(),
            1 => format!("one is more {word}."),
            2 => format!("less {word}"),
            3 if word.ends_with('y') => format!("{}ier", word.trim_end_matches('y')),
            3 if word == "tall" => "taller".to_owned(),
            4 if word.len() > 6 => format!("{}{}", &word[..3], &word[4..]),
            _ => word.to_owned(),
        }
    }

    /// The same for this worker whenever these images come up, on whichever sides.
    fn mood(&self, shown: &Shown) -> ChaCha8Rng {
        let images = shown.images.iter().map(|look| look.fingerprint());
        seed::rng(images.fold(self.seed, u64::wrapping_add), shown.prompt)
    }

    fn sense(&mut self, word: &str) -> &Sense {
        self.senses.entry(word.to_owned()).or_insert_with(|| {
            let mut sense = Sense::of(word);
            sense.appeal *= spread(&mut seed::rng(self.seed, &sense.gist), TASTE);
            sense
        })
    }

    fn difference(&mut self, word: &str, left: &Appearance, right: &Appearance) -> f64 {
        let sense = self.sense(word);
        left.strength(sense) - right.strength(sense)
    }

    fn salience(&mut self, word: &str, left: &Appearance, right: &Appearance) -> f64 {
        // An extra option weighs as a barely visible difference, so it wins where none is larger.
        if ExtraOption::ALL.iter().any(|extra| extra.label() == word) {
            return (2.0 * ALIKE).powi(SHARPNESS);
        }
        self.difference(word, left, right).abs().powi(SHARPNESS) * self.sense(word).appeal
    }

    /// How much having an attribute, or with "not", lacking it, stands out in a group of images.
    fn pop(&mut self, label: &str, group: &[&Appearance]) -> f64 {
        let (word, sign) = label
            .strip_prefix("not ")
            .map_or((label, 1.0), |word| (word, -0.6));
        let sense = self.sense(word);
        let total: f64 = group.iter().map(|look| look.strength(sense)).sum();
        sense.appeal
            * (2.0 * sign * total / group.len().max(1) as f64)
                .min(50.0)
                .exp()
    }

    /// A description is as good as the differences that it names are salient.
    fn aptness(&mut self, text: &str, left: &Appearance, right: &Appearance) -> f64 {
        let claim = text.rsplit_once(" than ").map_or(text, |(claim, _)| claim);
        let verb = [" is ", " has "]
            .iter()
            .filter_map(|verb| claim.find(verb))
            .min();
        let clauses = claim[verb.unwrap_or(0)..]
            .split(',')
            .flat_map(|part| part.split(" and "));
        clauses
            .filter(|clause| !clause.trim().is_empty())
            .map(|clause| self.salience(clause, left, right))
            .sum()
    }
}

/// Draws a position in proportion to its weight, as the winner of a race of exponential clocks.
fn pick(weights: impl Iterator<Item = f64>, rng: &mut ChaCha8Rng) -> Option<usize> {
    let times = weights.map(|weight| rng.sample::<f64, _>(Exp1) / (weight + 1e-12));
    times
        .enumerate()
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(position, _)| position)
}
