/// The chance that `attribute` is among the `k` most chosen, over all ways to break ties. An
/// attribute without a vote never is.
pub fn credit(votes: &[u32], attribute: usize, k: usize) -> f64 {
    let own = votes[attribute];
    if own == 0 {
        return 0.0;
    }
    let ahead = votes.iter().filter(|&&count| count > own).count();
    let tied = votes.iter().filter(|&&count| count == own).count();
    (k.saturating_sub(ahead) as f64 / tied as f64).min(1.0)
}

/// The expected credit of a prediction that picks each attribute with the given chance.
pub fn expected_credit(votes: &[u32], chances: &[f64], k: usize) -> f64 {
    let picked = chances
        .iter()
        .enumerate()
        .filter(|(_, chance)| **chance > 0.0);
    picked
        .map(|(attribute, chance)| chance * credit(votes, attribute, k))
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tied_attributes_share_the_remaining_places() {
        let votes = [3, 1, 1, 1, 1, 0];
        assert_eq!(
            [1, 2, 3, 5].map(|k| credit(&votes, 1, k)),
            [0.0, 0.25, 0.5, 1.0]
        );
        assert_eq!(credit(&votes, 0, 1), 1.0);
        assert_eq!(credit(&votes, 5, 6), 0.0);
        assert_eq!(expected_credit(&[2, 2, 0], &[0.5, 0.25, 0.25], 1), 0.375);
    }
}
