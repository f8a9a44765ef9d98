//! Fleiss' kappa and Krippendorff's alpha, each written as a function of sums over tasks.

use serde::Serialize;

use super::bootstrap::{self, Resamples, Unit};
use crate::Tally;
use crate::tally::Split;

/// A chance-corrected coefficient with its 95% interval.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Coefficient {
    pub value: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// What judges who do not look would score: zero, by construction.
    pub chance: f64,
    /// How many tasks it rests on.
    pub tasks: usize,
    /// Why the value or its interval is absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Coefficient {
    /// Whether there is an interval, and it holds `value`.
    pub fn covers(&self, value: f64) -> bool {
        self.low
            .zip(self.high)
            .is_some_and(|(low, high)| (low..=high).contains(&value))
    }
}

/// How the options relate to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scale {
    /// Any two options differ equally.
    Nominal,
    /// The options are in order, and swapping the images reverses it, as in left, same, right.
    /// Each task counts in both orientations, so it does not matter which image was stored first.
    Ordinal,
}

/// Fleiss' kappa over the tasks with `judges` votes, and Krippendorff's alpha over those with two or more.
pub(super) fn kappa_and_alpha(
    tally: &Tally,
    judges: usize,
    scale: Scale,
) -> (Coefficient, Coefficient) {
    let options = tally.options;
    let pairable = || tally.splits.iter().filter(|split| split.votes() > 1);
    let with_disagreement = |counts: &[(usize, usize)]| vec![(options, disagreement(counts))];
    // The two differ in whether chance may pair a vote with itself.
    let nominal = |itself: f64| {
        move |sums: &[f64]| {
            let (all, unlike) = unlike_pairs(&sums[..options]);
            (unlike > 0.0).then(|| 1.0 - (all - itself) * sums[options] / unlike)
        }
    };
    let complete = pairable().filter(|split| split.votes() == judges);
    let mut sample = Sample::new(
        &units(complete, options, scale, with_disagreement),
        options + 1,
    );
    let kappa = sample.estimate(nominal(0.0));
    if scale == Scale::Ordinal {
        let units = units(pairable(), options, scale, |counts| {
            coincidences(counts, options)
        });
        let sample = Sample::new(&units, options + options * options);
        return (kappa, sample.estimate(|sums| ordinal_alpha(sums, options)));
    }
    if pairable().any(|split| split.votes() != judges) {
        sample = Sample::new(
            &units(pairable(), options, scale, with_disagreement),
            options + 1,
        );
    }
    (kappa, sample.estimate(nominal(1.0)))
}

/// The first sums are the options' votes; `extra` adds the terms after them.
fn units<'a>(
    splits: impl Iterator<Item = &'a Split>,
    options: usize,
    scale: Scale,
    extra: impl Fn(&[(usize, usize)]) -> Vec<(usize, f64)>,
) -> Vec<Unit> {
    let terms = |counts: &[(usize, usize)]| {
        let votes = counts.iter().map(|&(option, votes)| (option, votes as f64));
        votes.chain(extra(counts)).collect::<Vec<_>>()
    };
    let unit = |split: &Split| match scale {
        Scale::Nominal => Unit {
            terms: terms(&split.counts),
            tasks: split.tasks,
        },
        Scale::Ordinal => {
            let flip = |&(option, votes): &(usize, usize)| (options - 1 - option, votes);
            let mut both = [
                split.counts.clone(),
                split.counts.iter().rev().map(flip).collect(),
            ];
            both.sort_unstable();
            Unit {
                terms: both.iter().flat_map(|counts| terms(counts)).collect(),
                tasks: split.tasks,
            }
        }
    };
    let mut units: Vec<Unit> = splits.map(unit).collect();
    if scale == Scale::Ordinal {
        // A split and its mirror image must sit together for the resamples to ignore orientation.
        units.sort_by_cached_key(|unit| {
            unit.terms
                .iter()
                .map(|&(slot, term)| (slot, term.to_bits()))
                .collect::<Vec<_>>()
        });
    }
    units
}

/// A task's ordered pairs of unlike votes, weighed so that each vote counts once.
fn disagreement(counts: &[(usize, usize)]) -> f64 {
    let all: usize = counts.iter().map(|&(_, votes)| votes).sum();
    let alike: usize = counts.iter().map(|&(_, votes)| votes * votes).sum();
    (all * all - alike) as f64 / (all - 1) as f64
}

/// All votes, and the ordered pairs of them that differ.
fn unlike_pairs(totals: &[f64]) -> (f64, f64) {
    let all: f64 = totals.iter().sum();
    (
        all,
        all * all - totals.iter().map(|total| total * total).sum::<f64>(),
    )
}

fn coincidences(counts: &[(usize, usize)], options: usize) -> Vec<(usize, f64)> {
    let others = (counts.iter().map(|&(_, votes)| votes).sum::<usize>() - 1) as f64;
    let mut terms = Vec::new();
    for (at, &(a, on_a)) in counts.iter().enumerate() {
        for &(b, on_b) in &counts[at + 1..] {
            terms.push((options + a * options + b, (on_a * on_b) as f64 / others));
        }
    }
    terms
}

fn ordinal_alpha(sums: &[f64], options: usize) -> Option<f64> {
    let (totals, met) = sums.split_at(options);
    let (mut observed, mut expected) = (0.0, 0.0);
    for a in 0..options {
        for b in a + 1..options {
            let ranks_apart = totals[a..=b].iter().sum::<f64>() - (totals[a] + totals[b]) / 2.0;
            observed += met[a * options + b] * ranks_apart.powi(2);
            expected += totals[a] * totals[b] * ranks_apart.powi(2);
        }
    }
    (expected > 0.0).then(|| 1.0 - (totals.iter().sum::<f64>() - 1.0) * observed / expected)
}

/// Some tasks' sums, as they are and resampled.
struct Sample {
    tasks: usize,
    sums: Vec<f64>,
    resamples: Option<Resamples>,
}

impl Sample {
    fn new(units: &[Unit], width: usize) -> Self {
        Self {
            tasks: units.iter().map(|unit| unit.tasks).sum(),
            sums: bootstrap::observed(units, width),
            resamples: bootstrap::resample(units, width),
        }
    }

    fn estimate(&self, statistic: impl Fn(&[f64]) -> Option<f64>) -> Coefficient {
        let (tasks, value) = (self.tasks, statistic(&self.sums));
        let interval =
            value.and_then(|value| bootstrap::interval(self.resamples.as_ref()?, value, statistic));
        let reason = match (value, interval) {
            (None, _) if tasks == 0 => Some("no task has two votes yet"),
            (None, _) => Some("every vote is for the same option, so chance alone explains them"),
            (_, None) => Some("there are too few varied tasks for an interval"),
            _ => None,
        };
        Coefficient {
            value,
            low: interval.map(|(low, _)| low),
            high: interval.map(|(_, high)| high),
            chance: 0.0,
            tasks,
            reason: reason.map(str::to_owned),
        }
    }
}
