//! A simulated crowd about as noisy as the paper's, with some workers who do not try.
//!
//! Invariant: a worker answers from what a person would be shown, and from nothing else. They
//! cannot tell a gold task or a repeat from work.

mod judgement;
mod perception;
#[cfg(test)]
mod tests;

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use serde::Serialize;

use self::judgement::Judge;
pub use self::perception::Appearance;

/// The shares of the crowd who misbehave in each way. The rest are honest.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mix {
    pub random_clickers: f64,
    pub straight_liners: f64,
    pub drop_outs: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Behaviour {
    Honest,
    RandomClicker,
    /// Always presses the same key.
    StraightLiner,
    /// Works honestly, then leaves in the middle of the first batch.
    DropOut,
}

/// A task as it appears on the screen.
#[derive(Clone, Debug)]
pub struct Shown<'a> {
    /// The kind of question, as the workers' API names it.
    pub question: &'a str,
    pub prompt: &'a str,
    pub images: Vec<&'a Appearance>,
    /// The options' labels in the order shown. Empty when the answer is typed.
    pub options: Vec<&'a str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    /// A position among the options.
    Chose(usize),
    Typed(String),
}

#[derive(Clone, Debug)]
pub struct Worker {
    pub behaviour: Behaviour,
    judge: Judge,
    /// The median time for an answer.
    pace_ms: f64,
    favourite_key: usize,
    rng: ChaCha8Rng,
}

/// `size` workers in a shuffled order, with each of `mix`'s shares rounded to whole workers.
pub fn recruit(size: usize, mix: Mix, seed: u64) -> Vec<Worker> {
    use Behaviour::*;
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let (mut behaviours, mut share_so_far) = (Vec::new(), 0.0);
    for (behaviour, share) in [
        (RandomClicker, mix.random_clickers),
        (StraightLiner, mix.straight_liners),
        (DropOut, mix.drop_outs),
    ] {
        share_so_far += share;
        behaviours.resize((share_so_far * size as f64).round() as usize, behaviour);
    }
    behaviours.resize(size, Honest);
    behaviours.shuffle(&mut rng);
    behaviours
        .into_iter()
        .map(|behaviour| Worker::new(behaviour, rng.random()))
        .collect()
}

/// How often an honest worker's finger slips.
const SLIP: f64 = 0.02;

impl Worker {
    fn new(behaviour: Behaviour, seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        // Half of those who do not try take their time, so speed alone cannot find them.
        let hurried = !behaviour.tries() && rng.random();
        let pace_ms = if hurried { 300.0 } else { 3200.0 } * spread(&mut rng, 0.35);
        Self {
            behaviour,
            judge: Judge::new(rng.random()),
            pace_ms,
            favourite_key: rng.random_range(0..3),
            rng,
        }
    }

    pub fn answer(&mut self, shown: &Shown) -> Reply {
        let options = shown.options.len();
        if options == 0 {
            return Reply::Typed(match self.behaviour {
                Behaviour::RandomClicker => {
                    (0..5).map(|_| self.rng.random_range('a'..='z')).collect()
                }
                Behaviour::StraightLiner => "good".to_owned(),
                Behaviour::Honest | Behaviour::DropOut => self.judge.describe(shown, &mut self.rng),
            });
        }
        let considered = match self.behaviour {
            Behaviour::RandomClicker => None,
            Behaviour::StraightLiner => Some(self.favourite_key % options),
            _ if self.rng.random_bool(SLIP) => None,
            Behaviour::Honest | Behaviour::DropOut => self.judge.choose(shown, &mut self.rng),
        };
        Reply::Chose(considered.unwrap_or_else(|| self.rng.random_range(0..options)))
    }

    /// How long the next answer takes.
    pub fn elapsed_ms(&mut self) -> u32 {
        (self.pace_ms * spread(&mut self.rng, 0.45)) as u32
    }

    /// How many of a batch's tasks this worker answers.
    pub fn stamina(&mut self, batch: usize) -> usize {
        match self.behaviour {
            Behaviour::DropOut => self.rng.random_range(0..batch.max(1)),
            _ => batch,
        }
    }
}

impl Behaviour {
    /// Whether the worker looks at the images.
    pub fn tries(self) -> bool {
        matches!(self, Self::Honest | Self::DropOut)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Honest => "honest",
            Self::RandomClicker => "random-clicker",
            Self::StraightLiner => "straight-liner",
            Self::DropOut => "drop-out",
        }
    }
}

/// A log-normal factor with a median of 1.
fn spread(rng: &mut ChaCha8Rng, sigma: f64) -> f64 {
    (sigma * rng.sample::<f64, _>(StandardNormal)).exp()
}
