//! JSON objects, one a line. A JSON array of objects is read too, as long as it fits a row's limit.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::Encoding;
use serde_json::{Map, Value};

use super::named::{Cells, EachRow};
use crate::input::Input;
use crate::limits::{LONGEST_ROW, UnpackBudget};
use crate::{limits, text};

/// In one row. Parsed, each takes a hundred times the memory of its two brackets.
const MOST_LISTS: usize = 1_000_000;

type Object = Map<String, Value>;

/// Whether text that starts like this is JSON, and not a title that starts with a bracket.
pub(super) fn begins(start: &str) -> bool {
    let lines = start.lines().filter(|line| !is_fence(line));
    let marks: String = lines.flat_map(str::split_whitespace).take(3).collect();
    marks.starts_with("{\"") || marks.starts_with("[{")
}

pub(super) fn scan(
    input: Input,
    encoding: &'static Encoding,
    budget: &UnpackBudget,
    each: EachRow,
) -> io::Result<()> {
    let mut reader = BufReader::with_capacity(1 << 16, text::reader(input, encoding)?);
    // An object that was pretty-printed takes several lines.
    let (mut pending, mut first_line) = (String::new(), 1);
    let mut next_try = 0;
    for line in 1.. {
        let start = pending.len();
        let most = (LONGEST_ROW + 1 - pending.len()) as u64;
        let ended = reader.by_ref().take(most).read_line(&mut pending)? == 0;
        if pending.len() > LONGEST_ROW {
            return Err(io::Error::other(limits::row_too_long(first_line)));
        }
        if ended && pending.is_empty() {
            break;
        }
        // Only a closing bracket can complete what the first line began.
        let may_be_whole = line == first_line
            || pending[start..]
                .trim_end_matches(is_padding)
                .ends_with(['}', ']']);
        if (pending.len() < next_try || !may_be_whole) && !ended {
            continue;
        }
        if pending.len() > MOST_LISTS && pending.matches(['[', '{']).count() > MOST_LISTS {
            return Err(io::Error::other(format!(
                "what starts in row {first_line} holds more than {MOST_LISTS} lists and objects, which is the limit. \
                 Write one object on each line."
            )));
        }
        let rows = match parse(&pending) {
            Ok(rows) => rows,
            // Trying again at every line would take quadratic time on a long array.
            Err(error) if error.is_eof() && !ended => {
                next_try = if pending.len() > 1 << 16 {
                    2 * pending.len()
                } else {
                    0
                };
                continue;
            }
            Err(error) => return Err(not_json(first_line, &error)),
        };
        for (offset, object) in rows.into_iter().enumerate() {
            let mut cells = Cells::new(budget, object.len());
            for (name, value) in object {
                flatten(name, value, &mut cells)?;
            }
            if each(first_line + offset, cells)?.is_break() {
                return Ok(());
            }
        }
        pending.clear();
        (first_line, next_try) = (line + 1, 0);
    }
    Ok(())
}

fn parse(text: &str) -> serde_json::Result<Vec<Object>> {
    let text = text.trim_matches(is_padding);
    if is_fence(text) {
        Ok(Vec::new())
    } else if text.starts_with('[') {
        serde_json::from_str(text)
    } else {
        serde_json::Deserializer::from_str(text)
            .into_iter()
            .collect()
    }
}

/// Files that were joined end to end repeat their byte-order mark.
fn is_padding(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}' || c == '\0'
}

fn is_fence(line: &str) -> bool {
    line.starts_with("```")
}

fn not_json(first_line: usize, error: &serde_json::Error) -> io::Error {
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or_default();
    io::Error::other(format!(
        "what starts in row {first_line} is not a JSON object ({cause}). \
         Write one whole object on each line."
    ))
}

fn flatten(name: String, value: Value, cells: &mut Cells) -> io::Result<()> {
    let text = match value {
        Value::Array(values) => {
            let mut parts = values.into_iter().zip(1..);
            return parts
                .try_for_each(|(value, n)| flatten(cells.part_name(&name, n)?, value, cells));
        }
        Value::Object(fields) => {
            let mut parts = fields.into_iter();
            return parts
                .try_for_each(|(key, value)| flatten(cells.part_name(&name, key)?, value, cells));
        }
        Value::Null => String::new(),
        Value::String(text) => text,
        // pandas writes whole numbers as 3.0 once their column has a gap.
        Value::Number(number) => match number.as_f64().filter(|_| number.is_f64()) {
            Some(float) => float.to_string(),
            None => number.to_string(),
        },
        Value::Bool(truth) => truth.to_string(),
    };
    cells.push(name, text)
}
