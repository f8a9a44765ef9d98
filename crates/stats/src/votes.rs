//! The one vote type that every statistic and aggregator reads.

use std::collections::HashMap;
use std::hash::Hash;

/// One worker's choice on one task. All three are dense indices from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Vote {
    pub task: u32,
    pub worker: u32,
    pub option: u32,
}

/// Votes over one list of options, grouped by task.
#[derive(Clone, Debug, Default)]
pub struct Votes {
    votes: Vec<Vote>,
    tasks: usize,
    workers: usize,
    options: usize,
}

impl Votes {
    /// `options` counts what could be chosen, whether or not anyone chose it.
    pub fn new(mut votes: Vec<Vote>, options: usize) -> Self {
        // They mostly come task by task, and then the first sort only checks.
        votes.sort_unstable_by_key(|vote| vote.task);
        for task in votes.chunk_by_mut(|a, b| a.task == b.task) {
            task.sort_unstable();
        }
        let span = |of: fn(&Vote) -> u32| votes.iter().map(of).max().map_or(0, |m| m as usize + 1);
        Self {
            tasks: span(|vote| vote.task),
            workers: span(|vote| vote.worker),
            options: span(|vote| vote.option).max(options),
            votes,
        }
    }

    /// For task numbers with gaps, which it closes without a table of them.
    pub(super) fn renumbering_tasks(mut votes: Vec<Vote>, options: usize) -> Self {
        votes.sort_unstable_by_key(|vote| vote.task);
        for (own, task) in votes.chunk_by_mut(|a, b| a.task == b.task).zip(0..) {
            own.iter_mut().for_each(|vote| vote.task = task);
        }
        Self::new(votes, options)
    }

    /// From `(task, worker, option)` rows with any ids, such as the database's.
    ///
    /// Also returns the task ids and the worker ids, each in the order of its indices.
    pub fn from_rows<T: Hash + Eq + Clone, W: Hash + Eq + Clone>(
        rows: impl IntoIterator<Item = (T, W, usize)>,
        options: usize,
    ) -> (Self, Vec<T>, Vec<W>) {
        let (mut tasks, mut workers) = (Indexer::default(), Indexer::default());
        let votes = rows.into_iter().map(|(task, worker, option)| Vote {
            task: tasks.index(task),
            worker: workers.index(worker),
            option: option as u32,
        });
        let votes = Self::new(votes.collect(), options);
        (votes, tasks.into_keys(), workers.into_keys())
    }

    /// Every vote, in the order of tasks.
    pub fn all(&self) -> &[Vote] {
        &self.votes
    }

    /// The votes of each task that has any.
    pub fn by_task(&self) -> impl Iterator<Item = &[Vote]> {
        self.votes.chunk_by(|a, b| a.task == b.task)
    }

    pub fn tasks(&self) -> usize {
        self.tasks
    }

    pub fn workers(&self) -> usize {
        self.workers
    }

    pub fn options(&self) -> usize {
        self.options
    }

    /// How many votes each worker cast.
    pub fn per_worker(&self) -> Vec<usize> {
        let mut counts = vec![0; self.workers];
        for vote in &self.votes {
            counts[vote.worker as usize] += 1;
        }
        counts
    }
}

/// Gives each distinct key a dense index, in the order of first sight.
#[derive(Debug)]
pub struct Indexer<K> {
    indices: HashMap<K, u32>,
    keys: Vec<K>,
}

impl<K> Default for Indexer<K> {
    fn default() -> Self {
        Self {
            indices: HashMap::new(),
            keys: Vec::new(),
        }
    }
}

impl<K: Hash + Eq + Clone> Indexer<K> {
    pub fn index(&mut self, key: K) -> u32 {
        *self.indices.entry(key).or_insert_with_key(|key| {
            self.keys.push(key.clone());
            self.keys.len() as u32 - 1
        })
    }

    pub fn into_keys(self) -> Vec<K> {
        self.keys
    }
}

impl Indexer<String> {
    /// Copies the text only when it is new.
    pub fn index_of(&mut self, text: &str) -> u32 {
        match self.indices.get(text) {
            Some(&index) => index,
            None => self.index(text.to_owned()),
        }
    }
}
