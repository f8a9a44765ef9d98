//! A task's ground truth: its options in the order of their votes, with ties kept.

use std::cmp::Reverse;

use serde::Serialize;

/// An option that got at least one vote.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Ranked {
    pub option: usize,
    pub votes: usize,
    /// One more than the number of options with more votes, so 3, 3, 1 votes rank 1, 1, 3.
    pub rank: usize,
}

/// Ranks the options that one task's judges chose, best first.
pub fn rank(choices: impl IntoIterator<Item = usize>) -> Vec<Ranked> {
    let mut choices: Vec<usize> = choices.into_iter().collect();
    choices.sort_unstable();
    let mut runs: Vec<&[usize]> = choices.chunk_by(usize::eq).collect();
    runs.sort_by_key(|run| Reverse(run.len()));
    let ranked = |run: &&[usize]| Ranked {
        option: run[0],
        votes: run.len(),
        rank: 1 + runs.partition_point(|other| other.len() > run.len()),
    };
    runs.iter().map(ranked).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tied_options_share_a_rank_and_the_next_rank_is_skipped() {
        let ranking = rank([4, 9, 2, 9, 4, 9, 4]);
        let rows: Vec<_> = ranking
            .iter()
            .map(|r| (r.option, r.votes, r.rank))
            .collect();
        assert_eq!(rows, [(4, 3, 1), (9, 3, 1), (2, 1, 3)]);
        assert!(rank([]).is_empty());
    }
}
