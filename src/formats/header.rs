//! Finds a table's header, and with it the separator: the first row that names every wanted column.

use super::error::quoted;
use super::names::{fold, nearest};
use super::records::{Record, Records};

const SEPARATORS: [u8; 3] = [b',', b';', b'\t'];
/// How far down a header may stand, below titles and export details.
const MOST_TITLE_ROWS: usize = 50;

pub(super) struct Header {
    pub separator: u8,
    pub line: usize,
    pub names: Vec<String>,
    /// Where each wanted column stands, in the order that they were asked for.
    pub positions: Vec<usize>,
}

impl Header {
    pub fn find(text: &str, wanted: &[&str]) -> Result<Self, String> {
        let mut best: Option<Self> = None;
        for separator in SEPARATORS {
            let (mut records, mut record) = (Records::new(text, separator), Record::default());
            for _ in 0..=MOST_TITLE_ROWS {
                if !records.advance(&mut record) {
                    break;
                }
                let candidate = Self::of(&record, separator, wanted);
                if best.as_ref().is_none_or(|b| candidate.fit() > b.fit()) {
                    best = Some(candidate);
                }
            }
        }
        let header = best.ok_or_else(|| {
            format!(
                "the file is empty. It needs the header {}.",
                wanted.join(",")
            )
        })?;
        header.check(wanted)?;
        Ok(header)
    }

    fn of(record: &Record, separator: u8, wanted: &[&str]) -> Self {
        let names: Vec<String> = record.cells().map(str::to_owned).collect();
        let folded: Vec<String> = names.iter().map(|name| fold(name)).collect();
        let position = |column: &&str| folded.iter().position(|name| name == column);
        Self {
            separator,
            line: record.line,
            positions: wanted.iter().filter_map(position).collect(),
            names,
        }
    }

    /// A title may be one of the wanted words, but a header has several cells.
    fn fit(&self) -> (usize, bool) {
        (self.positions.len(), self.names.len() > 1)
    }

    fn check(&self, wanted: &[&str]) -> Result<(), String> {
        let count = |column: &str| self.names.iter().filter(|n| fold(n) == column).count();
        if let Some(column) = wanted.iter().find(|column| count(column) > 1) {
            let line = self.line;
            return Err(format!(
                "the header in row {line} has the column \"{column}\" twice. Remove or rename one."
            ));
        }
        let missing = wanted.iter().filter(|column| count(column) == 0);
        let missing: Vec<String> = missing
            .map(|column| self.describe_missing(column))
            .collect();
        if missing.is_empty() {
            return Ok(());
        }
        Err(format!(
            "there is no column {}. The header needs {}, separated by commas, semicolons or tabs, \
             and row {} has {}.",
            missing.join(" or "),
            wanted.join(", "),
            self.line,
            quoted(&self.names.join(", ")),
        ))
    }

    fn describe_missing(&self, column: &str) -> String {
        match nearest(column, self.others().map(|(_, name)| name)) {
            Some(name) => format!("\"{column}\" (did you mean it by {}?)", quoted(name)),
            None => format!("\"{column}\""),
        }
    }

    /// The named columns that were not asked for, with their positions.
    pub fn others(&self) -> impl Iterator<Item = (usize, &str)> {
        let all = self.names.iter().map(String::as_str).enumerate();
        all.filter(|(index, name)| !name.is_empty() && !self.positions.contains(index))
    }
}
