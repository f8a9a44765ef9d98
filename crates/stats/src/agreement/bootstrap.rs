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
/// Resamples are summed side by side, so that one pass over the units serves several.
const LANES: usize = 8;

/// Tasks that each add the same `(slot, term)` list to the sums that a statistic reads.
pub(super) struct Unit {
    pub terms: Vec<(usize, f64)>,
    pub tasks: usize,
}

/// The sums of every resample.
pub(super) struct Resamples {
    sums: Vec<Vec<f64>>,
    size: usize,
    tasks: usize,
}

/// `None` with too few tasks.
pub(super) fn resample(units: &[Unit], width: usize) -> Option<Resamples> {
    let repeated = |(at, unit): (usize, &Unit)| std::iter::repeat_n(at as u32, unit.tasks);
    let unit_of_task: Vec<u32> = units.iter().enumerate().flat_map(repeated).collect();
    let tasks = unit_of_task.len();
    let size = tasks.min(LARGEST_RESAMPLE);
    let resample = |group: u64| {
        let mut drawn = vec![[0_u16; LANES]; units.len()];
        let mut draws = vec![0_u32; size];
        for (lane, seed) in (0..LANES).zip(group * LANES as u64..) {
            // In passes of their own, the look-ups overlap and do not wait for each other.
            ChaCha8Rng::seed_from_u64(seed).fill(&mut draws[..]);
            for draw in &mut draws {
                *draw = unit_of_task[((u64::from(*draw) * tasks as u64) >> 32) as usize];
            }
            for &unit in &draws {
                drawn[unit as usize][lane] += 1;
            }
        }
        let sums = sums(
            units,
            drawn.into_iter().map(|times| times.map(f64::from)),
            width,
        );
        (0..LANES).map(move |lane| Vec::from_iter(sums.iter().map(|sum| sum[lane])))
    };
    let groups = (0..RESAMPLES / LANES as u64).into_par_iter();
    (tasks >= FEWEST_TASKS).then(|| Resamples {
        sums: groups.flat_map_iter(resample).collect(),
        size,
        tasks,
    })
}

/// The 95% interval around `value`, from bias-corrected percentiles.
pub(super) fn interval(
    resamples: &Resamples,
    value: f64,
    statistic: impl Fn(&[f64]) -> Option<f64>,
) -> Option<(f64, f64)> {
    let Resamples { size, tasks, .. } = *resamples;
    let mut values = Vec::from_iter(resamples.sums.iter().filter_map(|sums| statistic(sums)));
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

/// The sums of the tasks as they are.
pub(super) fn observed(units: &[Unit], width: usize) -> Vec<f64> {
    sums(units, units.iter().map(|unit| [unit.tasks as f64]), width).into_flattened()
}

/// Adds up the units' terms, in each lane as many times as `times` says.
fn sums<const N: usize>(
    units: &[Unit],
    times: impl Iterator<Item = [f64; N]>,
    width: usize,
) -> Vec<[f64; N]> {
    let mut sums = vec![[0.0; N]; width];
    for (unit, times) in units.iter().zip(times) {
        for &(slot, term) in &unit.terms {
            sums[slot]
                .iter_mut()
                .zip(times)
                .for_each(|(sum, times)| *sum += times * term);
        }
    }
    sums
}
