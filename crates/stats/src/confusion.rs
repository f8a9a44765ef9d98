//! Which options judges of one task choose in place of each other.

use serde::Serialize;

use crate::Tally;

/// Both tables are square, and indexed by option.
#[derive(Clone, Debug, Serialize)]
pub struct Confusion {
    /// `given[a][b]`: when one judge chose `a`, how often another judge of that task chose `b`.
    /// A row sums to 1, or is all zero for an option that nobody chose.
    pub given: Vec<Vec<f64>>,
    /// `lift[a][b]`: how many times more often `a` and `b` meet on a task than if judges chose
    /// independently. None where either was never chosen.
    pub lift: Vec<Vec<Option<f64>>>,
}

/// Normalises Krippendorff's coincidence matrix, in which every vote weighs the same.
pub fn confusion(tally: &Tally) -> Confusion {
    let mut met = vec![vec![0.0; tally.options]; tally.options];
    for split in tally.splits.iter().filter(|split| split.votes() > 1) {
        let weight = split.tasks as f64 / (split.votes() - 1) as f64;
        for &(a, on_a) in &split.counts {
            for &(b, on_b) in &split.counts {
                met[a][b] += weight * (on_a * (on_b - usize::from(a == b))) as f64;
            }
        }
    }
    let totals: Vec<f64> = met.iter().map(|row| row.iter().sum()).collect();
    let all: f64 = totals.iter().sum();
    let rows = || met.iter().zip(&totals);
    let lifts = |(row, &of_a): (&Vec<f64>, &f64)| {
        let lift =
            |(met, of_b): (&f64, &f64)| (of_a * of_b > 0.0).then(|| met * all / (of_a * of_b));
        row.iter().zip(&totals).map(lift).collect()
    };
    Confusion {
        given: rows()
            .map(|(row, of_a)| row.iter().map(|met| met / of_a.max(1.0)).collect())
            .collect(),
        lift: rows().map(lifts).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Votes;

    #[test]
    fn options_that_share_tasks_are_confused_and_others_are_not() {
        let rows = [(0, 0, 0), (0, 1, 1), (1, 0, 2), (1, 1, 2)];
        let found = confusion(&Tally::new(&Votes::from_rows(rows, 4).0));
        assert_eq!(found.given[0], [0.0, 1.0, 0.0, 0.0]);
        assert_eq!(found.given[2], [0.0, 0.0, 1.0, 0.0]);
        assert_eq!(found.given[3], [0.0; 4]);
        assert_eq!(found.lift[0], [Some(0.0), Some(4.0), Some(0.0), None]);
    }
}
