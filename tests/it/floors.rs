//! Holds the code to the floors in `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const FLOORS: [&[&str]; 6] = [
    &["domain", "config", "outbound"],
    &[
        "stats",
        "vision",
        "learning",
        "search",
        "describe",
        "simulation",
    ],
    &["store", "cluster", "blobs", "formats", "platforms"],
    &["services"],
    &["web", "jobs"],
    &["cli"],
];

fn floor(module: &str) -> usize {
    FLOORS
        .iter()
        .position(|floor| floor.contains(&module))
        .unwrap_or_else(|| panic!("{module} is on no floor"))
}

/// Each source file's top-level module, path and text.
fn sources() -> Vec<(String, String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&root)
        .into_iter()
        .flatten()
        .filter(|entry| entry.path().extension() == Some("rs".as_ref()));
    let sources = files.map(|file| {
        let path = file
            .path()
            .strip_prefix(&root)
            .unwrap()
            .to_str()
            .unwrap()
            .to_owned();
        (
            path.split(['/', '.']).next().unwrap().to_owned(),
            path,
            std::fs::read_to_string(file.path()).unwrap(),
        )
    });
    sources
        .filter(|(module, ..)| module != "lib" && module != "main")
        .collect()
}

/// The modules named after `crate::`, alone or in braces.
fn imports(text: &str) -> Vec<&str> {
    let named = text.split("crate::").skip(1).flat_map(|rest| {
        let end = if rest.starts_with('{') {
            rest.find(';')
        } else {
            rest.find(|c: char| !c.is_alphanumeric())
        };
        rest[..end.unwrap_or(0)]
            .split(['{', ','])
            .filter_map(|path| path.trim().split([':', '}']).next())
    });
    named
        .filter(|name| FLOORS.concat().contains(name))
        .collect()
}

#[test]
fn imports_point_down_or_sideways_without_a_cycle() {
    let mut sideways: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (module, path, text) in sources() {
        for import in imports(&text)
            .into_iter()
            .filter(|import| *import != module)
        {
            let (from, to) = (floor(&module), floor(import));
            assert!(
                to < from || (to == from && from == 1),
                "{path} imports {import}"
            );
            if to == from {
                sideways
                    .entry(module.clone())
                    .or_default()
                    .insert(import.to_owned());
            }
        }
    }
    while let Some(leaf) = sideways
        .iter()
        .find(|(_, uses)| uses.iter().all(|used| !sideways.contains_key(used)))
    {
        sideways.remove(&leaf.0.clone());
    }
    assert!(sideways.is_empty(), "a cycle among {sideways:?}");
}

/// A prepared statement that returns `*` fails once a newer release adds a column.
#[test]
fn queries_name_their_columns() {
    for (_, path, text) in sources().iter().filter(|(module, ..)| module == "store") {
        for line in text
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"))
        {
            // These read their own arguments, and no table.
            let line = line
                .replace("* FROM unnest(", "")
                .replace("* FROM jsonb_to_recordset(", "")
                + " ";
            let stars = [
                "SELECT *",
                "RETURNING *",
                ", * ",
                ") * FROM",
                ".* ",
                ".*,",
                ".*\"",
                "\"*,",
            ];
            assert!(
                !stars.iter().any(|star| line.contains(star)),
                "{path}: {line}"
            );
        }
    }
}

#[test]
fn each_floor_keeps_to_what_it_may_know() {
    for (module, path, text) in sources() {
        let code = text.split("#[cfg(test)]").next().unwrap();
        let banned: &[&str] = match (floor(&module), module.as_str()) {
            _ if path.ends_with("tests.rs") => &[],
            (0 | 1, _) => &[
                "std::fs",
                "std::net",
                "Instant::now",
                "Utc::now",
                "rand::rng(",
                "rand::random",
                "diesel",
            ],
            (_, "store") => &["actix_web"],
            (2 | 3, _) => &["actix_web", "askama", "clap::", "diesel", "store::sql"],
            _ => &["diesel", "store::"],
        };
        for word in banned {
            assert!(!code.contains(word), "{path} uses {word}");
        }
    }
}
