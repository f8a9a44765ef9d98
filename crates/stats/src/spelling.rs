//! Finds the word that another misspells, without comparing it with every one.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use rapidfuzz::distance::osa;

/// As long as an attribute's name can be. The index grows with the length.
const LONGEST_WORD: usize = 60;
/// Stands for any letter in a pattern.
const ANY: &[char] = &['\0'];

/// Words, numbered in the order they were added.
#[derive(Default)]
pub(super) struct Spellings {
    words: Vec<String>,
    /// The first word that fits each pattern: a word itself, or a word with one letter left open.
    first: HashMap<u64, usize>,
}

impl Spellings {
    pub fn add(&mut self, word: String) {
        let letters = Vec::from_iter(word.chars());
        if letters.len() <= LONGEST_WORD {
            let open =
                (1..letters.len()).map(|at| pattern([&letters[..at], ANY, &letters[at + 1..]]));
            for pattern in open.chain([pattern([&letters, &[], &[]])]) {
                self.first.entry(pattern).or_insert(self.words.len());
            }
        }
        self.words.push(word);
    }

    /// The first word of which this is a misspelling.
    pub fn find(&self, word: &str) -> Option<usize> {
        let letters = Vec::from_iter(word.chars());
        if letters.len() > LONGEST_WORD {
            return None;
        }
        let mut patterns = Vec::new();
        for at in 1..=letters.len() {
            let (before, rest) = letters.split_at(at);
            patterns.push(pattern([before, ANY, rest]));
            if let [_, after @ ..] = rest {
                patterns.extend([pattern([before, ANY, after]), pattern([before, &[], after])]);
            }
            if let [a, b, after @ ..] = rest {
                patterns.push(pattern([before, &[*b, *a], after]));
            }
        }
        let near = patterns
            .iter()
            .filter_map(|pattern| self.first.get(pattern).copied());
        near.filter(|&index| is_misspelling(word, &self.words[index]))
            .min()
    }
}

fn pattern(parts: [&[char]; 3]) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.concat().hash(&mut hasher);
    hasher.finish()
}

/// One letter dropped, added or swapped with its neighbour. A changed letter counts only in a long
/// word, because in a short one it usually makes another word: "plain" and "plaid".
fn is_misspelling(rare: &str, common: &str) -> bool {
    if rare.len().abs_diff(common.len()) > 1 || rare.chars().next() != common.chars().next() {
        return false;
    }
    let lengths = [rare, common].map(|word| word.chars().count());
    let differing = rare.chars().zip(common.chars()).filter(|(a, b)| a != b);
    let changed = lengths[0] == lengths[1] && differing.count() == 1;
    let shorter = lengths[0].min(lengths[1]);
    shorter >= 5 && (shorter >= 8 || !changed) && osa::distance(rare.chars(), common.chars()) == 1
}

#[cfg(test)]
mod tests {
    use domain::seed;
    use rand::RngExt;

    use super::*;

    #[test]
    fn the_index_finds_what_comparing_every_word_finds() {
        let (mut rng, mut spellings) = (seed::rng(0, "spelling"), Spellings::default());
        let mut found = 0;
        for _ in 0..3_000 {
            let length = rng.random_range(3..11);
            let word = String::from_iter((0..length).map(|_| rng.random_range('a'..='c')));
            let expected = spellings
                .words
                .iter()
                .position(|common| is_misspelling(&word, common));
            assert_eq!(spellings.find(&word), expected, "{word}");
            found += usize::from(expected.is_some());
            if expected.is_none() && !spellings.words.contains(&word) {
                spellings.add(word);
            }
        }
        assert!(found > 500, "{found}");
    }
}
