//! Votes counted by task and option, without their workers.

use std::collections::HashMap;

use crate::Votes;

/// The ways in which tasks' votes fell, each with the number of tasks that fell that way.
///
/// Seven votes over ten options can fall in only 11,440 ways, so the statistics of a million votes
/// cost little more than those of a few thousand. The splits are sorted, which makes every result
/// independent of the order of tasks.
#[derive(Clone, Debug)]
pub struct Tally {
    pub splits: Vec<Split>,
    pub options: usize,
}

/// One way in which a task's votes fell.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Split {
    /// `(option, votes)` for each option that got a vote.
    pub counts: Vec<(usize, usize)>,
    pub tasks: usize,
}

impl Tally {
    pub fn new(votes: &Votes) -> Self {
        let mut tasks_by_choices: HashMap<Vec<u32>, usize> = HashMap::new();
        let mut choices = Vec::new();
        for task in votes.by_task() {
            choices.clear();
            choices.extend(task.iter().map(|vote| vote.option));
            choices.sort_unstable();
            match tasks_by_choices.get_mut(&choices) {
                Some(tasks) => *tasks += 1,
                None => drop(tasks_by_choices.insert(choices.clone(), 1)),
            }
        }
        let split = |(choices, tasks): (Vec<u32>, usize)| Split {
            counts: choices
                .chunk_by(u32::eq)
                .map(|run| (run[0] as usize, run.len()))
                .collect(),
            tasks,
        };
        let mut splits: Vec<Split> = tasks_by_choices.into_iter().map(split).collect();
        splits.sort_unstable();
        Self {
            splits,
            options: votes.options(),
        }
    }

    /// The number of tasks with a vote.
    pub fn tasks(&self) -> usize {
        self.splits.iter().map(|split| split.tasks).sum()
    }

    /// The mean of `figure` over tasks; none when there is no task.
    pub fn mean(&self, figure: impl Fn(&Split) -> f64) -> Option<f64> {
        let sum: f64 = self
            .splits
            .iter()
            .map(|split| figure(split) * split.tasks as f64)
            .sum();
        (!self.splits.is_empty()).then(|| sum / self.tasks() as f64)
    }

    /// How many votes each option got.
    pub fn per_option(&self) -> Vec<usize> {
        let mut totals = vec![0; self.options];
        for split in &self.splits {
            for &(option, votes) in &split.counts {
                totals[option] += votes * split.tasks;
            }
        }
        totals
    }

    /// `sizes()[n]` is the number of tasks with `n` votes.
    pub fn sizes(&self) -> Vec<usize> {
        let largest = self.splits.iter().map(Split::votes).max().unwrap_or(0);
        let mut sizes = vec![0; largest + 1];
        for split in &self.splits {
            sizes[split.votes()] += split.tasks;
        }
        sizes
    }
}

impl Split {
    pub fn votes(&self) -> usize {
        self.counts.iter().map(|&(_, votes)| votes).sum()
    }

    /// The most votes that one option got.
    pub fn top(&self) -> usize {
        self.counts
            .iter()
            .map(|&(_, votes)| votes)
            .max()
            .unwrap_or(0)
    }

    /// The options that share first place.
    pub fn winners(&self) -> impl Iterator<Item = usize> {
        let top = self.top();
        self.counts
            .iter()
            .filter(move |&&(_, votes)| votes == top)
            .map(|&(option, _)| option)
    }
}
