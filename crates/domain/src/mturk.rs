//! MTurk's rules for HITs and their assignments.

use std::collections::VecDeque;

use crate::word_enum;

word_enum! {
    /// In the order in which an assignment can pass through them: a rejection can be overturned and
    /// an approval cannot. So of two reports, the greater is the later.
    Status { Submitted, Rejected, Approved }
}

/// A HIT with this many assignments pays the fee twice over.
pub const LARGE_HIT: i64 = 10;

/// How many batches fill these tasks' free places when each goes to a new worker. A batch takes one
/// place on each of the first tasks that have any, as leasing does.
pub fn batches_needed(free_places: &[i64], batch: usize) -> i64 {
    let (mut waiting, mut open) = (free_places.iter().copied(), VecDeque::new());
    let mut batches = 0;
    loop {
        open.extend(waiting.by_ref().take(batch - open.len()));
        if open.is_empty() {
            return batches;
        }
        batches += 1;
        open.iter_mut().for_each(|free| *free -= 1);
        open.retain(|free| *free > 0);
    }
}

/// Each HIT's `MaxAssignments`. A worker can do a HIT only once, so one of `judges` assignments
/// brings that many different people, and there are no more HITs than a worker may do batches.
pub fn split_into_hits(assignments: i64, judges: i64, batches_a_worker: Option<i64>) -> Vec<i64> {
    let hits = ((assignments + judges - 1) / judges).min(batches_a_worker.unwrap_or(i64::MAX));
    (0..hits)
        .map(|hit| assignments / hits + i64::from(hit < assignments % hits))
        .collect()
}

/// Amazon's fee in cents for one assignment, in a HIT of this many.
pub fn fee(reward: i64, assignments: i64) -> i64 {
    let percent = if assignments >= LARGE_HIT { 40 } else { 20 };
    ((reward * percent + 50) / 100).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn batches_cover_every_free_place() {
        assert_eq!(batches_needed(&[7; 1000], 20), 350);
        assert_eq!(batches_needed(&[7; 21], 20), 14);
        // One task's places need different people, however small the rest is.
        assert_eq!(batches_needed(&[7, 1, 1, 1], 2), 7);
        assert_eq!(batches_needed(&[1, 1, 1, 7], 2), 8);
    }

    #[test]
    fn hits_hold_every_assignment() {
        assert_eq!(split_into_hits(14, 7, None), [7, 7]);
        assert_eq!(split_into_hits(8, 7, None), [4, 4]);
        assert_eq!(split_into_hits(35, 7, Some(2)), [18, 17]);
    }

    #[test]
    fn the_fee_is_rounded_to_a_cent_and_doubles_at_ten() {
        let fees = [(1, 7), (12, 9), (13, 9), (50, 9), (50, 10)];
        assert_eq!(fees.map(|(reward, n)| fee(reward, n)), [1, 2, 3, 10, 20]);
    }
}
