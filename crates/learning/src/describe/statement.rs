//! Which of two images' differences are worth saying.

use domain::word_enum;

use crate::Difference;

/// The smallest difference worth a word, in standard deviations of an attribute's scores.
pub const VISIBLE_GAP: f32 = 0.25;

/// What to say: the first `k` differences that can be seen. None means that the images look alike.
pub fn most_prominent(differences: &[Difference], k: usize) -> Vec<Statement> {
    let visible = differences.iter().filter(|d| is_visible(d));
    visible.take(k).map(Statement::from).collect()
}

pub fn is_visible(difference: &Difference) -> bool {
    difference.gap.abs() >= VISIBLE_GAP
}

/// That one image has more, or less, of an attribute than another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Statement {
    pub attribute: usize,
    pub direction: Direction,
}

impl From<&Difference> for Statement {
    fn from(difference: &Difference) -> Self {
        Self {
            attribute: difference.attribute,
            direction: Direction::of(difference.gap),
        }
    }
}

word_enum! {
    Direction { More, Less }
}

impl Direction {
    pub fn of(gap: f32) -> Self {
        if gap < 0.0 { Self::Less } else { Self::More }
    }

    pub fn sign(self) -> f32 {
        match self {
            Self::More => 1.0,
            Self::Less => -1.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Direction::{Less, More};
    use super::*;

    const CONFIDENCES: [f32; 4] = [0.1, 0.9, 0.5, 0.1];
    const A: [f32; 4] = [1.0, 0.1, -1.0, 2.0];
    const B: [f32; 4] = [0.0; 4];

    fn said(left: &[f32], right: &[f32], k: usize) -> Vec<(usize, Direction)> {
        let statements = most_prominent(&Difference::ranked(&CONFIDENCES, left, right), k);
        statements
            .iter()
            .map(|s| (s.attribute, s.direction))
            .collect()
    }

    #[test]
    fn a_difference_too_small_to_see_gives_way_to_the_next() {
        assert_eq!(said(&A, &B, 2), [(2, Less), (3, More)]);
        assert_eq!(said(&A, &B, 9).len(), 3);
        assert_eq!(said(&A, &A, 3), []);
    }

    #[test]
    fn swapping_the_images_flips_only_the_directions() {
        assert_eq!(said(&B, &A, 2), [(2, More), (3, Less)]);
    }
}
