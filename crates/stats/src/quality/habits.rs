//! Impossible speed, and always the same position or word.

use std::collections::BTreeMap;

use statrs::distribution::{Binomial, DiscreteCDF};

use super::forecast::Forecast;
use super::{Answered, Flag, Question, Signal};
use crate::Votes;

const FEWEST_ANSWERS: usize = 10;
/// A habit must close this much of the gap between the expected share and all answers...
const HABIT: f64 = 0.8;
/// ...and be this unlikely by luck.
const LUCK: f64 = 1e-4;

/// A few quick answers are easy tasks, so most of them must be too quick.
pub(super) fn speed(answers: &[Answered], questions: &[Question]) -> Option<Flag> {
    let timed = answers
        .iter()
        .filter_map(|a| Some((a.elapsed_ms?, questions[a.question].fastest_ms)));
    let minimums: Vec<u32> = timed
        .clone()
        .filter(|(took, minimum)| took < minimum)
        .map(|t| t.1)
        .collect();
    let (fast, timed) = (minimums.len(), timed.count());
    let seconds = f64::from(minimums.into_iter().max()?) / 1000.0;
    (timed >= FEWEST_ANSWERS && 2 * fast > timed).then(|| Flag {
        signal: Signal::Speed,
        evidence: format!(
            "Gave {fast} of {timed} answers in under {seconds} s, too fast to look and choose."
        ),
    })
}

pub(super) fn same_position(answers: &[Answered], questions: &[Question]) -> Option<Flag> {
    let by_question = |question: usize| {
        let placed = answers
            .iter()
            .filter(|a| a.question == question && a.position.is_some());
        let (position, times) =
            Counts::of(placed.clone().filter_map(|a| a.position)).most_common()?;
        // Where a word keeps its place, the word's own test knows how often it is due.
        let moved = times
            > Counts::of(placed.clone().map(|a| a.option))
                .most_common()?
                .1;
        let all = placed.count();
        (moved && is_habit(times, all, 0.5)).then(|| Flag {
            signal: Signal::SamePosition,
            evidence: format!(
                "Chose the option in position {} on {times} of {all} {} tasks, whatever stood there.",
                position + 1, questions[question].name
            ),
        })
    };
    (0..questions.len()).find_map(by_question)
}

/// A word that the other judges of the same tasks also favour is no habit.
pub(super) fn same_word(
    votes: &[Votes],
    questions: &[Question],
    workers: usize,
) -> Vec<Option<Flag>> {
    let (mut flags, trust) = (vec![None; workers], vec![1.0; workers]);
    for (votes, question) in votes.iter().zip(questions) {
        let mut counts = vec![Counts::default(); workers];
        for vote in votes.all() {
            counts[vote.worker as usize].add(vote.option as usize);
        }
        let favourites = Vec::from_iter(counts.iter().map(Counts::most_common));
        let mut due = vec![0.0; workers];
        Forecast::fit(votes, &trust).visit(|vote, chance| {
            let worker = vote.worker as usize;
            due[worker] += favourites[worker].map_or(0.0, |(word, _)| chance(word));
        });
        for (worker, favourite) in favourites.into_iter().enumerate() {
            let (all, due) = (counts[worker].all(), due[worker]);
            if let Some((word, times)) = favourite.filter(|f| is_habit(f.1, all, due / all as f64))
            {
                let (word, name) = (&question.labels[word], question.name);
                let evidence = format!(
                    "Answered “{word}” on {times} of {all} {name} tasks, where the other judges' answers suggest about {due:.0}."
                );
                flags[worker] = Some(Flag {
                    signal: Signal::SameWord,
                    evidence,
                });
            }
        }
    }
    flags
}

fn is_habit(times: usize, all: usize, expected_share: f64) -> bool {
    let luck =
        || Binomial::new(expected_share, all as u64).map_or(1.0, |law| law.sf(times as u64 - 1));
    all >= FEWEST_ANSWERS
        && times as f64 / all as f64 >= expected_share + HABIT * (1.0 - expected_share)
        && luck() < LUCK
}

/// How often each value came.
#[derive(Clone, Default)]
struct Counts(BTreeMap<u32, u32>);

impl Counts {
    fn of(values: impl Iterator<Item = usize>) -> Self {
        let mut tally = Self::default();
        values.for_each(|value| tally.add(value));
        tally
    }

    fn add(&mut self, value: usize) {
        *self.0.entry(value as u32).or_insert(0) += 1;
    }

    fn all(&self) -> usize {
        self.0.values().sum::<u32>() as usize
    }

    /// The value, and how often it came.
    fn most_common(&self) -> Option<(usize, usize)> {
        let (&value, &times) = self.0.iter().max_by_key(|&(_, times)| times)?;
        Some((value as usize, times as usize))
    }
}
