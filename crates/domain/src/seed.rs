//! Reproducible randomness.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use sha2::{Digest, Sha256};

/// A generator for one purpose, so that two uses of a seed do not draw the same numbers.
pub fn rng(seed: u64, purpose: &str) -> ChaCha8Rng {
    ChaCha8Rng::from_seed(digest(seed, purpose))
}

/// A sort key that looks random, and is the same every time for this seed and item.
pub fn digest(seed: u64, item: &str) -> [u8; 32] {
    Sha256::new()
        .chain_update(seed.to_le_bytes())
        .chain_update(item)
        .finalize()
        .into()
}
