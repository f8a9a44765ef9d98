//! The YAML above a dataset card, from which Hugging Face's `datasets` learns the folder's layout.

use serde_json::json;

use crate::domain::dataset::{FileKind, Split};
use crate::domain::worker::Source;
use crate::formats::writer::Kind;
use crate::services::export::{Manifest, Publication};

pub(super) fn write(manifest: &Manifest, publication: &Publication) -> String {
    let licence = match &publication.licence {
        None => "unknown".into(),
        Some(licence) if licence.contains([' ', '/']) => "other".into(),
        Some(licence) => licence.to_lowercase(),
    };
    let sources = manifest
        .questions
        .values()
        .flat_map(|counts| counts.sources.keys());
    let creators = std::collections::BTreeSet::from_iter(sources.map(|source| match source {
        Source::Human => "crowdsourced",
        Source::Simulated | Source::Model => "machine-generated",
    }));
    // JSON is YAML too, and keeps any name a plain value.
    let mut text = format!(
        "---\npretty_name: {}\nlicense: {}\nannotations_creators: {}\ntags: [\"relative-attributes\", \"prominent-differences\"]\nconfigs:\n",
        json!(format!("{} {}", manifest.study, publication.name)),
        json!(licence),
        json!(creators),
    );

    let ready = Split::ALL
        .iter()
        .map(|split| (split.as_str(), format!("data/{split}.parquet")));
    let ready = Vec::from_iter(ready.filter(|(_, path)| manifest.files.contains_key(path)));
    // With no pair in any split, the folder loads as its first table of answers.
    let first_answers = manifest
        .questions
        .keys()
        .next()
        .map(|&question| FileKind::of(question));
    let default = first_answers
        .filter(|_| ready.is_empty())
        .map_or("default", FileKind::as_str);
    let mut config = |name: &str, files: &[(&str, String)]| {
        text += &format!("- config_name: {name}\n");
        if name == default {
            text += "  default: true\n";
        }
        text += "  data_files:\n";
        for (split, path) in files {
            text += &format!("  - split: {split}\n    path: {path}\n");
        }
    };
    if !ready.is_empty() {
        config("default", &ready);
    }
    for (path, file) in &manifest.files {
        let table = path
            .strip_suffix(".parquet")
            .filter(|stem| !stem.contains('/'));
        if let Some(stem) = table.filter(|_| file.rows > Some(0)) {
            config(stem, &[("full", path.clone())]);
        }
    }

    if let Some((_, path)) = ready.first() {
        text += "dataset_info:\n- config_name: default\n  features:\n";
        for column in &manifest.files[path].columns {
            let dtype = match column.kind {
                Kind::Text => "string",
                Kind::Integer => "int64",
                Kind::Number => "float64",
                Kind::Picture => "image",
            };
            text += &format!("  - name: {}\n    dtype: {dtype}\n", json!(column.name));
        }
    }
    text + "---\n"
}
