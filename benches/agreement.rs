//! Times agreement with its intervals, and counts how often the intervals hold the truth.

use std::time::Instant;

use simulation::dirichlet::{TRUE_KAPPA, votes};
use stats::agreement::{Scale, agreement};

const STUDIES: u64 = 1000;

fn main() {
    for tasks in [5_000, 142_858] {
        let votes = votes(tasks, 0);
        let started = Instant::now();
        let found = agreement(&votes, 7, Scale::Nominal);
        println!("{} votes: {:.0?}", found.votes, started.elapsed());
    }
    for tasks in [30, 100] {
        let mut covered = [0, 0];
        for seed in 0..STUDIES {
            let found = agreement(&votes(tasks, seed), 7, Scale::Nominal);
            covered[0] += u64::from(found.fleiss_kappa.covers(TRUE_KAPPA));
            covered[1] += u64::from(found.krippendorff_alpha.covers(TRUE_KAPPA));
        }
        let [kappa, alpha] = covered;
        println!(
            "{tasks} pairs: of {STUDIES} intervals, {kappa} hold kappa and {alpha} hold alpha"
        );
    }
}
