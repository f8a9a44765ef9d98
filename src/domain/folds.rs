//! Splitting images into folds.

use std::collections::BTreeMap;

use rand::seq::SliceRandom;

use super::seed;

/// A fold for each image, given its group, such that groups stay whole and folds end as equal as
/// they can. `sizes` has each fold's size so far. The same input gives the same folds.
pub fn assign(groups: &[Option<&str>], mut sizes: Vec<usize>) -> Vec<i32> {
    let mut units: Vec<Vec<usize>> = Vec::new();
    let mut named: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (image, group) in groups.iter().enumerate() {
        match group {
            Some(group) => named.entry(group).or_default().push(image),
            None => units.push(vec![image]),
        }
    }
    units.extend(named.into_values());
    // Shuffled, because neighbours in name order are often alike.
    units.shuffle(&mut seed::rng(0, "folds"));
    units.sort_by_key(|unit| std::cmp::Reverse(unit.len()));

    let mut folds = vec![0; groups.len()];
    for unit in units {
        let smallest = (0..sizes.len())
            .min_by_key(|&fold| sizes[fold])
            .expect("a study has a fold");
        sizes[smallest] += unit.len();
        for image in unit {
            folds[image] = smallest as i32;
        }
    }
    folds
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_stay_whole_and_folds_end_even() {
        let mut groups = vec![None; 14];
        groups.extend([Some("ann"), Some("bo")].repeat(3));
        let folds = assign(&groups, vec![0; 4]);
        assert!(folds[14..].chunks(2).all(|pair| pair == &folds[14..16]));
        for fold in 0..4 {
            assert_eq!(folds.iter().filter(|&&f| f == fold).count(), 5);
        }
    }

    #[test]
    fn later_images_fill_the_smallest_folds() {
        assert_eq!(assign(&[None, None], vec![5, 1, 5]), [1, 1]);
    }
}
