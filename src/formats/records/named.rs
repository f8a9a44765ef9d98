//! Rows whose cells carry their own names, lined up under one header.

use std::collections::{HashMap, HashSet};
use std::io;
use std::ops::ControlFlow;

use super::{Record, Visit};
use crate::formats::limits::{self, MOST_COLUMNS};

/// A row's names and values. A list has become a cell for each element.
pub(super) type Cells = Vec<(String, String)>;
pub(super) type EachRow<'a> = &'a mut dyn FnMut(usize, Cells) -> ControlFlow<()>;

/// What an element of a list, or a field of an object, is called.
pub(super) fn part_name(whole: &str, part: impl std::fmt::Display) -> String {
    format!("{whole}.{part}")
}

/// Every name that occurs, in order. A later row may have one that the first left out.
pub(super) fn names(scan: impl FnOnce(EachRow) -> io::Result<()>) -> io::Result<Vec<String>> {
    let (mut names, mut seen) = (Vec::new(), HashSet::new());
    scan(&mut |_, cells| {
        for (name, _) in cells {
            if !seen.contains(&name) {
                seen.insert(name.clone());
                names.push(name);
            }
        }
        match names.len() > MOST_COLUMNS {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    })?;
    if names.len() > MOST_COLUMNS {
        return Err(io::Error::other(limits::too_many_columns()));
    }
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
    if visit(&record).is_break() {
        return Ok(());
    }
    let positions: HashMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
    scan(&mut |line, cells| {
        let mut values = vec![""; names.len()];
        for (name, value) in &cells {
            if let Some(&position) = positions.get(name.as_str()) {
                values[position] = value;
            }
        }
        record.line = line;
        record.cells.clear();
        record.cells.extend(values);
        match record.is_blank() {
            true => ControlFlow::Continue(()),
            false => visit(&record),
        }
    })
}
