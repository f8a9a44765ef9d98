//! Intervals from resampling whole tasks.
//!
//! Kappa's textbook standard error holds only where kappa is zero, and votes on one task are not
//! independent. So tasks are resampled, and chance agreement is worked out anew each time.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

const RESAMPLES: u64 = 1000;
/// With more tasks than this, a resample has this many, and its spread is scaled to the full size.
const LARGEST_RESAMPLE: usize = 10_000;
const FEWEST_TASKS: usize = 5;

/// Tasks that each add the same `(slot, term)` list to the sums that a statistic reads.
pub(super) struct Unit {
    pub terms: Vec<(usize, f64)>,
    pub tasks: usize,
}

/// The 95% interval around `value`, from bias-corrected percentiles.
pub(super) fn interval(
    units: &[Unit],
    width: usize,
    value: f64,
    statistic: &(impl Fn(&[f64]) -> Option<f64> + Sync),
) -> Option<(f64, f64)> {
    let repeated = |(at, unit): (usize, &Unit)| std::iter::repeat_n(at as u32, unit.tasks);
    let unit_of_task: Vec<u32> = units.iter().enumerate().flat_map(repeated).collect();
    let tasks = unit_of_task.len();
    if tasks < FEWEST_TASKS {
        return None;
    }
    let size = tasks.min(LARGEST_RESAMPLE);
    let resample = |seed: u64| {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut drawn = vec![0_u16; units.len()];
        for _ in 0..size {
            drawn[unit_of_task[rng.random_range(0..tasks as u32) as usize] as usize] += 1;
        }
        statistic(&sums(units, drawn.into_iter().map(usize::from), width))
    };
    let mut values: Vec<f64> = (0..RESAMPLES)
        .into_par_iter()
        .filter_map(resample)
        .collect();
    if values.len() < RESAMPLES as usize / 2 {
        return None;
    }
    values.sort_unstable_by(f64::total_cmp);

    let normal = Normal::standard();
    let below = values.partition_point(|&v| v < value) + values.partition_point(|&v| v <= value);
    let bias = normal.inverse_cdf((below as f64 / (2 * values.len()) as f64).clamp(0.01, 0.99));
    // Resamples of few tasks vary too little, by the factor that Student's t makes up for.
    let student = StudentsT::new(0.0, 1.0, (size - 1) as f64).ok()?;
    let reach = student.inverse_cdf(0.975) * (size as f64 / (size - 1) as f64).sqrt();
    let end = |reach: f64| {
        let at = normal.cdf(2.0 * bias + reach) * (values.len() - 1) as f64;
        value + (values[at.round() as usize] - value) * (size as f64 / tasks as f64).sqrt()
    };
    Some((end(-reach).min(value), end(reach).max(value)))
}

/// Adds up the units' terms, each unit as many times as `times` says.
pub(super) fn sums(units: &[Unit], times: impl Iterator<Item = usize>, width: usize) -> Vec<f64> {
    let mut sums = vec![0.0; width];
    for (unit, times) in units.iter().zip(times).filter(|&(_, times)| times > 0) {
        for &(slot, term) in &unit.terms {
            sums[slot] += times as f64 * term;
        }
    }
    sums
}
