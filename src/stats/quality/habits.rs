//! Impossible speed, and always the same position or word.

use std::collections::BTreeMap;

use statrs::distribution::{Binomial, DiscreteCDF};

use super::forecast::Forecast;
use super::{Answered, Flag, Question, Signal};
use crate::stats::Votes;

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
    let floors: Vec<u32> = timed
        .clone()
        .filter(|(took, floor)| took < floor)
        .map(|t| t.1)
        .collect();
    let (fast, timed) = (floors.len(), timed.count());
    let seconds = f64::from(floors.into_iter().max()?) / 1000.0;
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
        let (position, times) = most_common(placed.clone().filter_map(|a| a.position))?;
        // Where a word keeps its place, the word's own test knows how often it is due.
        let moved = times > most_common(placed.clone().map(|a| a.option))?.1;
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
        let mut chosen = Vec::from_iter(votes.per_worker().into_iter().map(Vec::with_capacity));
        chosen.resize(workers, Vec::new());
        votes
            .all()
            .iter()
            .for_each(|vote| chosen[vote.worker as usize].push(vote.option));
        let favourites: Vec<_> = chosen
            .iter()
            .map(|c| most_common(c.iter().map(|&option| option as usize)))
            .collect();
        let mut due = vec![0.0; workers];
        Forecast::fit(votes, &trust).visit(|vote, chance| {
            let worker = vote.worker as usize;
            due[worker] += favourites[worker].map_or(0.0, |(word, _)| chance(word));
        });
        for (worker, favourite) in favourites.into_iter().enumerate() {
            let (all, due) = (chosen[worker].len(), due[worker]);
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

/// The commonest value, and how often it occurs.
fn most_common(values: impl Iterator<Item = usize>) -> Option<(usize, usize)> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count)
}
