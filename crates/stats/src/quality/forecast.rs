//! What a working judge would choose on a task, going by its other judges.
//!
//! A task's option probabilities are taken to be Dirichlet around the overall shares. The forecast
//! is then `(c · share + others' votes for it) / (c + others' votes)`. The concentration `c` is
//! fitted, so the forecast is only as sharp as this crowd's real agreement on this question.

use crate::{Vote, Votes};

pub(super) struct Forecast<'a> {
    votes: &'a Votes,
    /// How much each worker's votes inform the forecast, from 0 to 1.
    trust: &'a [f64],
    shares: Vec<f64>,
    concentration: f64,
}

/// One number needs no more tasks than this to be fitted.
const TASKS_TO_FIT: usize = 3000;

impl<'a> Forecast<'a> {
    pub fn fit(votes: &'a Votes, trust: &'a [f64]) -> Self {
        let mut shares = vec![1.0; votes.options()];
        for vote in votes.all() {
            shares[vote.option as usize] += trust[vote.worker as usize];
        }
        let all: f64 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= all);

        let mut forecast = Self {
            votes,
            trust,
            shares,
            concentration: 0.0,
        };
        let mut best = (f64::NEG_INFINITY, 0.0);
        for concentration in (-2..14).map(|step| 1.5_f64.powi(step)) {
            forecast.concentration = concentration;
            let mut fit = 0.0;
            forecast.visit_every(1 + votes.tasks() / TASKS_TO_FIT, |vote, chance| {
                fit += trust[vote.worker as usize] * chance(vote.option as usize).ln();
            });
            // Without evidence, the later and vaguer forecast wins.
            if fit >= best.0 - 1e-9 {
                best = (fit, concentration);
            }
        }
        Self {
            concentration: best.1,
            ..forecast
        }
    }

    /// Calls `visit` with each vote and the forecast, made without that vote, for any option.
    pub fn visit(&self, visit: impl FnMut(&Vote, &dyn Fn(usize) -> f64)) {
        self.visit_every(1, visit);
    }

    fn visit_every(&self, step: usize, mut visit: impl FnMut(&Vote, &dyn Fn(usize) -> f64)) {
        let weight = |vote: &Vote| self.trust[vote.worker as usize];
        let mut counts = vec![0.0; self.shares.len()];
        for task in self.votes.by_task().step_by(step) {
            task.iter()
                .for_each(|vote| counts[vote.option as usize] += weight(vote));
            let all: f64 = task.iter().map(weight).sum();
            for vote in task {
                visit(vote, &|option| {
                    let own = if option == vote.option as usize {
                        weight(vote)
                    } else {
                        0.0
                    };
                    (self.concentration * self.shares[option] + counts[option] - own)
                        / (self.concentration + all - weight(vote))
                });
            }
            task.iter()
                .for_each(|vote| counts[vote.option as usize] = 0.0);
        }
    }
}
