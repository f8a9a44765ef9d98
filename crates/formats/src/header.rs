//! Finds a table's header, and with it the separator or the sheet: the first row that names every
//! wanted column.

use std::ops::ControlFlow;

use crate::error::quoted;
use crate::input::Input;
use crate::limits;
use crate::limits::{MOST_COLUMNS, UnpackBudget};
use crate::names::{fold, nearest};
use crate::records::{Container, Record};

/// How far down a header may stand, below titles and export details.
const MOST_TITLE_ROWS: usize = 50;

pub(super) struct Header {
    pub container: Container,
    pub line: usize,
    pub names: Vec<String>,
    /// Where each wanted column stands, in the order that they were asked for.
    pub positions: Vec<usize>,
}

impl Header {
    pub fn find(input: Input, wanted: &[&str]) -> Result<Self, String> {
        let (mut found, mut failure) = (Vec::new(), None);
        let candidates = Container::candidates(input).map_err(|error| error.to_string())?;
        // One budget for the whole search, however many sheets there are.
        let budget = UnpackBudget::for_file(input.size().map_err(|error| error.to_string())?);
        for container in candidates {
            match Self::best_in(&container, input, &budget, wanted) {
                Ok(header) => found.extend(header),
                Err(reason) => failure = Some(reason),
            }
        }
        let complete = |header: &&Self| header.positions.len() == wanted.len();
        if let Some(reason) = failure.filter(|_| !found.iter().any(|header| complete(&header))) {
            return Err(reason);
        }
        let sheets = found
            .iter()
            .filter(complete)
            .filter_map(|header| match &header.container {
                Container::Sheet(sheet) => Some(quoted(&sheet.name)),
                _ => None,
            });
        if let sheets @ [_, _, ..] = &sheets.collect::<Vec<_>>()[..] {
            return Err(format!(
                "the sheets {} all have the columns {}. Hide all but one, or put their rows together.",
                sheets.join(" and "),
                wanted.join(", ")
            ));
        }
        let best = found.into_iter().rev().max_by_key(Self::fit);
        let header = best.ok_or_else(|| {
            format!(
                "the file is empty. It needs the header {}.",
                wanted.join(",")
            )
        })?;
        header.check(wanted)?;
        Ok(header)
    }

    /// For a file whose form has no header until it has a row.
    pub fn assumed(wanted: &[&str]) -> Self {
        let names = Vec::from_iter(wanted.iter().map(|&name| name.to_owned()));
        Self {
            container: Container::JsonLines(encoding_rs::UTF_8, names.clone()),
            line: 0,
            positions: (0..names.len()).collect(),
            names,
        }
    }

    fn best_in(
        container: &Container,
        input: Input,
        budget: &UnpackBudget,
        wanted: &[&str],
    ) -> Result<Option<Self>, String> {
        let (mut best, mut too_wide) = (None::<Self>, false);
        let mut rows_left = if container.is_sheet_like() {
            MOST_TITLE_ROWS + 1
        } else {
            1
        };
        let scanned = container.scan(input, budget, &mut |record| {
            too_wide = record.width() > MOST_COLUMNS;
            if too_wide {
                return ControlFlow::Break(());
            }
            let candidate = Self::of(record, container, wanted);
            let perfect = candidate.fit() == (wanted.len(), true);
            if best.as_ref().is_none_or(|b| candidate.fit() > b.fit()) {
                best = Some(candidate);
            }
            rows_left -= 1;
            if perfect || rows_left == 0 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        scanned.map_err(|error| error.to_string())?;
        if too_wide {
            Err(limits::too_many_columns())
        } else {
            Ok(best)
        }
    }

    fn of(record: &Record, container: &Container, wanted: &[&str]) -> Self {
        let names: Vec<String> = record.cells().map(str::to_owned).collect();
        let folded: Vec<String> = names.iter().map(|name| fold(name)).collect();
        let position = |column: &&str| folded.iter().position(|name| name == column);
        Self {
            container: container.clone(),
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
            let line = self.line.max(1);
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
        let separated = match self.container.separator() {
            Some(_) => ", separated by commas, semicolons or tabs",
            None => "",
        };
        Err(format!(
            "there is no column {}. The header needs {}{separated}, and row {} has {}.",
            missing.join(" or "),
            wanted.join(", "),
            self.line.max(1),
            quoted(&self.names.join(", ")),
        ))
    }

    fn describe_missing(&self, column: &str) -> String {
        match nearest(column, self.others().map(|(_, name)| (name, fold(name)))) {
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
