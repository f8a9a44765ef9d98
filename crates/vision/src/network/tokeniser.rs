//! SigLIP's tokeniser: the most probable split of a sentence into the pieces of a unigram model.

use std::collections::HashMap;

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use super::tensors::WeightsError;

/// The text tower was trained on exactly this many tokens, padding included.
pub(super) const LENGTH: usize = 64;

/// Ends a sentence and pads it.
const END: usize = 1;
/// Three control tokens come first, then one for each byte, then the pieces of words.
const FIRST_BYTE: usize = 3;
const FIRST_PIECE: usize = FIRST_BYTE + 256;
/// The log probability of spelling a character out in bytes: far below that of any piece.
const SPELLED: f64 = -100.0;

pub(super) struct Tokeniser {
    /// Each piece's id and log probability.
    pieces: HashMap<String, (usize, f64)>,
    longest: usize,
}

impl Tokeniser {
    pub fn encode(&self, text: &str) -> Vec<usize> {
        let lower = text
            .to_lowercase()
            .replace(|c: char| c.is_ascii_punctuation(), "");
        let plain: String = lower.nfkc().collect();
        let words = plain.split_whitespace();
        let mut ids: Vec<_> = words
            .flat_map(|word| self.split(&format!("▁{word}")))
            .take(LENGTH - 1)
            .collect();
        ids.resize(LENGTH, END);
        ids
    }

    /// Reads the vocabulary from a `tokenizer.json`.
    pub fn parse(file: &[u8]) -> Result<Self, WeightsError> {
        #[derive(Deserialize)]
        struct File {
            model: Model,
        }
        #[derive(Deserialize)]
        struct Model {
            vocab: Vec<(String, f64)>,
        }
        let file: File = serde_json::from_slice(file).map_err(WeightsError::new)?;
        let entries = file.model.vocab.into_iter().enumerate().skip(FIRST_PIECE);
        Ok(Self::new(
            entries
                .map(|(id, (piece, score))| (piece, (id, score)))
                .collect(),
        ))
    }

    pub fn pieces(&self) -> usize {
        FIRST_PIECE + self.pieces.len()
    }

    fn new(pieces: HashMap<String, (usize, f64)>) -> Self {
        Self {
            longest: pieces.keys().map(String::len).max().unwrap_or(0),
            pieces,
        }
    }

    /// Viterbi's algorithm, from the end of the word.
    fn split(&self, word: &str) -> Vec<usize> {
        // For each byte offset: the best score of the rest, and where its first piece ends.
        let mut best = vec![(0.0, 0); word.len() + 1];
        for (start, character) in word.char_indices().rev() {
            let next = start + character.len_utf8();
            best[start] = (SPELLED + best[next].0, next);
            for end in next..=word.len().min(start + self.longest) {
                let piece = word
                    .get(start..end)
                    .and_then(|piece| self.pieces.get(piece));
                if let Some((_, score)) = piece
                    && score + best[end].0 > best[start].0
                {
                    best[start] = (score + best[end].0, end);
                }
            }
        }
        let (mut ids, mut start) = (Vec::new(), 0);
        while start < word.len() {
            let piece = &word[start..best[start].1];
            match self.pieces.get(piece) {
                Some(&(id, _)) => ids.push(id),
                None => ids.extend(piece.bytes().map(|byte| FIRST_BYTE + usize::from(byte))),
            }
            start += piece.len();
        }
        ids
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tokeniser() -> Tokeniser {
        let pieces = [
            ("▁", -1.0),
            ("▁tal", -2.0),
            ("▁tall", -3.0),
            ("ler", -2.0),
            ("er", -2.0),
        ];
        let entries = (300..)
            .zip(pieces)
            .map(|(id, (piece, score))| (piece.into(), (id, score)));
        Tokeniser::new(entries.collect())
    }

    #[test]
    fn the_likeliest_split_wins_over_the_longest_piece() {
        assert_eq!(
            tokeniser().encode("  TALLER,\ttall!")[..5],
            [301, 303, 302, END, END]
        );
    }

    #[test]
    fn an_unknown_character_is_spelled_in_bytes() {
        assert_eq!(tokeniser().encode("é")[..4], [300, 3 + 0xC3, 3 + 0xA9, END]);
    }

    #[test]
    fn a_long_text_is_cut_and_still_ends() {
        assert_eq!(
            tokeniser().encode(&"tall ".repeat(99))[LENGTH - 2..],
            [302, END]
        );
    }
}
