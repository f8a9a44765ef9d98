//! The command line's surface, read from its help.

use serde_json::{Map, Value, json};

use super::surface::Surface;
use crate::support::Project;

/// Each command's `-h`, by its words.
pub fn help(project: &Project) -> Value {
    let (mut all, mut waiting) = (Map::new(), vec![String::new()]);
    while let Some(command) = waiting.pop() {
        // Help shows the variables that are set.
        let output = project
            .command(&format!("{command} -h"))
            .env_clear()
            .output()
            .unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        let has_commands = text
            .lines()
            .any(|line| line.starts_with("Usage:") && line.ends_with("<COMMAND>"));
        let entries = entries(&text);
        let words = entries.iter().map(|entry| entry.split(' ').next().unwrap());
        let below = words
            .filter(|word| has_commands && word.starts_with(char::is_lowercase) && *word != "help");
        waiting.extend(below.map(|word| format!("{command} {word}").trim().to_owned()));
        all.insert(command, text.into());
    }
    all.into()
}

pub fn surface(help: &Value) -> Surface {
    let mut surface = Surface::default();
    for (command, text) in help.as_object().unwrap() {
        let text = text.as_str().unwrap();
        surface.offers.insert(command.clone());
        let usage = text
            .lines()
            .find(|line| line.starts_with("Usage:"))
            .unwrap();
        let needed_flags = usage.split(' ').filter(|word| word.starts_with("--"));
        surface
            .demands
            .extend(needed_flags.map(|flag| (command.clone(), flag.to_owned())));

        let mut position = 0;
        for entry in entries(text) {
            let (head, description) = entry.split_once("  ").unwrap_or((&entry, ""));
            let name =
                if let Some(flag) = head.split([' ', ',']).find(|word| word.starts_with("--")) {
                    let values = head.split(' ').filter(|word| word.contains('<')).count();
                    surface
                        .offers
                        .insert(format!("{command} {flag} takes {values}"));
                    flag.to_owned()
                } else if head.starts_with(['<', '[']) {
                    position += 1;
                    let name = format!("argument {position}");
                    surface.demands.extend(
                        head.starts_with('<')
                            .then(|| (command.clone(), name.clone())),
                    );
                    surface.offers.insert(format!(
                        "{command} {name} is {}",
                        head.replace(['<', '>', '[', ']'], "")
                    ));
                    name
                } else {
                    continue;
                };
            surface.offers.extend(
                notes(description)
                    .into_iter()
                    .map(|note| format!("{command} {name} [{note}]")),
            );
        }
    }
    surface
}

/// The indented entries, each on one line, with two spaces before its description.
fn entries(text: &str) -> Vec<String> {
    let mut entries: Vec<String> = Vec::new();
    for line in text.lines().filter(|line| line.starts_with("  ")) {
        match entries.last_mut() {
            Some(last) if line.starts_with("        ") => *last += &format!("  {}", line.trim()),
            _ => entries.push(line.trim().to_owned()),
        }
    }
    entries
}

/// Its variable, each of its values, and its default unless that is a sentence.
fn notes(description: &str) -> Vec<String> {
    let description = Vec::from_iter(description.split_whitespace()).join(" ");
    let bracketed = description
        .split('[')
        .filter_map(|part| part.split_once(']')?.0.split_once(": "));
    let notes = bracketed.flat_map(|(kind, text)| match kind {
        "possible values" => text
            .split(", ")
            .map(|value| format!("value: {value}"))
            .collect(),
        "env" => vec![format!("env: {}", text.split('=').next().unwrap())],
        "default" if !text.contains(' ') => vec![format!("default: {text}")],
        _ => Vec::new(),
    });
    notes.collect()
}

#[test]
fn a_lost_flag_a_new_default_or_a_new_demand_is_a_break_and_an_addition_is_not() {
    let old = "Usage: prominent sample [OPTIONS] <NAME>\n  <NAME>\n      --seed <N>  Any [default:\n            0]\n      --by <B>  [possible values: a, b]\n";
    let of = |text: &str| surface(&json!({ "sample": text }));
    let breaks = |from: &str, to: &str| of(old).broken_by(&of(&old.replace(from, to)));
    assert_eq!(breaks("a, b]", "a, b, c]\n      --tag <T>  New"), [""; 0]);
    assert_eq!(breaks("0]", "1]"), ["gone: sample --seed [default: 0]"]);
    assert_eq!(breaks("a, b", "a"), ["gone: sample --by [value: b]"]);
    assert_eq!(
        breaks("--seed <N>", "--seed"),
        ["gone: sample --seed takes 1"]
    );
    assert_eq!(breaks("[OPTIONS]", "--by <B>"), ["sample now needs --by"]);
}
