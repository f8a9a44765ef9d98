//! Rows whose cells carry their own names, lined up under one header.

use std::collections::{HashMap, HashSet};
use std::io;
use std::ops::ControlFlow;

use super::{Record, Visit};
use crate::limits;
use crate::limits::{LONGEST_ROW, MOST_COLUMNS, UnpackBudget};

/// A longer name is counted in every row that repeats it.
const LONG_NAME: usize = 1_024;

pub(super) type EachRow<'a> = &'a mut dyn FnMut(usize, Cells) -> io::Result<ControlFlow<()>>;

/// A row's names and values, within the limits. A list becomes a cell for each element.
pub(super) struct Cells<'a> {
    all: Vec<(String, String)>,
    /// Of the names that were made for elements.
    name_bytes: usize,
    budget: &'a UnpackBudget,
}

impl<'a> Cells<'a> {
    pub fn new(budget: &'a UnpackBudget, capacity: usize) -> Self {
        Self {
            all: Vec::with_capacity(capacity),
            name_bytes: 0,
            budget,
        }
    }

    /// What an element of a list, or a field of an object, is called.
    pub fn part_name(&mut self, whole: &str, part: impl std::fmt::Display) -> io::Result<String> {
        let name = format!("{whole}.{part}");
        self.name_bytes += name.len();
        if self.name_bytes > LONGEST_ROW {
            return Err(io::Error::other(limits::names_too_long()));
        }
        self.budget.take(name.len() as u64)?;
        Ok(name)
    }

    pub fn push(&mut self, name: String, value: String) -> io::Result<()> {
        if self.all.len() == MOST_COLUMNS {
            return Err(io::Error::other(limits::too_many_columns()));
        }
        if name.len() > LONG_NAME {
            self.budget.take(name.len() as u64)?;
        }
        self.all.push((name, value));
        Ok(())
    }
}

/// Every name that occurs, in order. A later row may have one that the first left out.
pub(super) fn names(scan: impl FnOnce(EachRow) -> io::Result<()>) -> io::Result<Vec<String>> {
    let (mut names, mut seen, mut bytes) = (Vec::new(), HashSet::new(), 0);
    scan(&mut |_, cells| {
        cells.budget.take(limits::ROW_OVERHEAD)?;
        for (name, _) in cells.all {
            if !seen.contains(&name) {
                bytes += name.len();
                seen.insert(name.clone());
                names.push(name);
            }
        }
        if names.len() > MOST_COLUMNS {
            Err(io::Error::other(limits::too_many_columns()))
        } else if bytes > LONGEST_ROW {
            Err(io::Error::other(limits::names_too_long()))
        } else {
            Ok(ControlFlow::Continue(()))
        }
    })?;
    Ok(names)
}

pub(super) fn as_rows(
    names: &[String],
    scan: impl FnOnce(EachRow) -> io::Result<()>,
    visit: Visit,
) -> io::Result<()> {
    let mut record = Record {
        cells: names.iter().collect(),
        ..Record::default()
    };
    if visit(&record)?.is_break() {
        return Ok(());
    }
    let positions: HashMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
    scan(&mut |line, cells| {
        let mut values = vec![""; names.len()];
        for (name, value) in &cells.all {
            if let Some(&position) = positions.get(name.as_str()) {
                values[position] = value;
            }
        }
        record.line = line;
        record.cells.clear();
        record.cells.extend(values);
        visit(&record)
    })
}
