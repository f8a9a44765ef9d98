//! The YAML above a dataset card, from which Hugging Face's `datasets` learns the folder's layout.

use domain::dataset::{FileKind, Split};
use domain::worker::Source;
use formats::writer::{Column, Kind};
use serde_json::{Value, json};

use crate::datasets::export::{Manifest, Publication};

pub(super) fn write(manifest: &Manifest, publication: &Publication) -> String {
    let licence: String = match &publication.licence {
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
    let ready = Split::ALL
        .iter()
        .map(|split| (split.as_str(), format!("data/{split}.parquet")));
    let ready = Vec::from_iter(ready.filter(|(_, path)| manifest.files.contains_key(path)));
    // With no pair in any split, the folder loads as its first table of answers.
    let first_answers = manifest
        .questions
        .keys()
        .next()
        .map(|&question| FileKind::Answers(question));
    let default = first_answers
        .filter(|_| ready.is_empty())
        .map_or("default", FileKind::as_str);
    let config = |name: &str, files: &[(&str, String)]| {
        let files = Vec::from_iter(
            files
                .iter()
                .map(|(split, path)| json!({ "split": split, "path": path })),
        );
        let mut config = json!({ "config_name": name, "data_files": files });
        if name == default {
            config["default"] = true.into();
        }
        config
    };
    let mut configs = Vec::from_iter((!ready.is_empty()).then(|| config("default", &ready)));
    for (path, file) in &manifest.files {
        let table = path
            .strip_suffix(".parquet")
            .filter(|stem| !stem.contains('/'));
        if let Some(stem) = table.filter(|_| file.rows > Some(0)) {
            configs.push(config(stem, &[("full", path.clone())]));
        }
    }

    let mut fields = json!({
        "pretty_name": format!("{} {}", manifest.study, publication.name),
        "license": licence,
        "annotations_creators": creators,
        "tags": ["relative-attributes", "prominent-differences"],
        "configs": configs,
    });
    if let Some((_, path)) = ready.first() {
        let features = Vec::from_iter(manifest.files[path].columns.iter().map(feature));
        fields["dataset_info"] = json!([{ "config_name": "default", "features": features }]);
    }
    let yaml = serde_saphyr::to_string(&fields).expect("JSON can be written as YAML");
    format!("---\n{yaml}---\n")
}

fn feature(column: &Column) -> Value {
    let dtype = match column.kind {
        Kind::Text => "string",
        Kind::Integer => "int64",
        Kind::Number => "float64",
        Kind::Picture => "image",
    };
    json!({ "name": column.name, "dtype": dtype })
}
