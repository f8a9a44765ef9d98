//! Splitting images into folds.

use std::collections::BTreeMap;

use rand::seq::SliceRandom;

use crate::image::{Image, NewImage};
use crate::seed;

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

/// A fold for each new image. A duplicate joins its original, or a model could be tested on what it saw.
pub fn of_new(existing: &[Image], new: &[NewImage], sizes: Vec<usize>) -> Vec<i32> {
    let mut fold_of: BTreeMap<&str, i32> =
        (existing.iter().map(|i| (i.display.as_str(), i.fold))).collect();
    let mut unseen = Vec::new();
    for image in new {
        fold_of.entry(&image.display).or_insert_with(|| {
            unseen.push(image.display.as_str());
            0
        });
    }
    let folds = assign(&vec![None; unseen.len()], sizes);
    fold_of.extend(unseen.into_iter().zip(folds));
    new.iter()
        .map(|image| fold_of[image.display.as_str()])
        .collect()
}

/// Gives every image a fold anew, such that groups and identical images stay together.
pub fn reassign(images: &mut [Image], folds: i32) {
    let dealt = assign(&families(images), vec![0; folds as usize]);
    for (image, fold) in images.iter_mut().zip(dealt) {
        image.fold = fold;
    }
}

/// What each image must share a fold with: its group, that of its duplicate, or its duplicates.
pub fn families(images: &[Image]) -> Vec<Option<&str>> {
    let mut copies: BTreeMap<&str, (usize, Option<&str>)> = BTreeMap::new();
    for image in images {
        let (count, group) = copies.entry(&image.display).or_default();
        *count += 1;
        *group = group.or(image.group_name.as_deref());
    }
    let families = images.iter().map(|image| {
        let (count, group) = copies[image.display.as_str()];
        let own = image.group_name.as_deref().or(group);
        own.or((count > 1).then_some(image.display.as_str()))
    });
    families.collect()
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
