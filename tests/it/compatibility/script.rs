//! Runs a release's `make.txt` or `read.txt`, a step a line. `$name` stands for a variable.
//!
//! | Step | Does |
//! |---|---|
//! | `GET /path`, `POST /path JSON` | a request, with `$bearer` as its token |
//! | `refused STEP` | a command or request that must fail |
//! | `let name = /pointer`, `let name = text` | keeps a part of the last reply, or the text |
//! | `tables DIR`, `checksums DIR` | replies with an export's columns, or its files' checksums |
//! | `work KEY WORKER` | one worker does a batch |
//! | `accept WHO`, `submit WHO CODE` | a participant does so on the stand-in for Prolific |
//! | `sql STATEMENT` | changes what is stored |
//! | anything else | a command, with `--json` |

use std::collections::BTreeMap;
use std::path::Path;

use parquet::file::reader::{FileReader, SerializedFileReader};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::Release;
use crate::support::prolific::{StandIn, TOKEN};
use crate::support::{Project, Server, Worker, http};

pub const IMAGES: usize = 18;

pub struct Runner<'a> {
    project: &'a Project,
    pub server: Server,
    prolific: Option<&'a StandIn>,
    pub variables: BTreeMap<String, String>,
}

impl Release {
    /// Gives the project the files that the scripts read.
    pub fn equip(&self, project: Project) -> Project {
        project.write_images("images", IMAGES);
        for file in std::fs::read_dir(self.0.join("inputs")).unwrap().flatten() {
            std::fs::copy(file.path(), project.path(file.file_name())).unwrap();
        }
        project
    }
}

pub fn use_stand_in(project: &mut Project, prolific: &StandIn) {
    project
        .env
        .push(("PROMINENT_PROLIFIC_ORIGIN", prolific.origin.clone()));
    project.env.push(("PROLIFIC_API_TOKEN", TOKEN.into()));
}

impl<'a> Runner<'a> {
    pub async fn start(project: &'a Project, prolific: Option<&'a StandIn>) -> Self {
        let server = project.serve("--no-rate-limit");
        project
            .execute("UPDATE site SET public_url = 'https://crowd.example.org'")
            .await;
        Self {
            project,
            server,
            prolific,
            variables: BTreeMap::new(),
        }
    }

    /// Each step that replies, as written, with its reply.
    pub async fn run(&mut self, script: &str) -> Vec<(String, Value)> {
        self.variables.insert("url".into(), self.server.url.clone());
        let mut replies: Vec<(String, Value)> = Vec::new();
        for line in script
            .lines()
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
        {
            // Backwards, so that a name comes before any that it begins with.
            let filled = self.variables.iter().rev();
            let step = filled.fold(line.to_owned(), |step, (name, value)| {
                step.replace(&format!("${name}"), value)
            });
            if let Some((name, value)) = step
                .strip_prefix("let ")
                .and_then(|rest| rest.split_once(" = "))
            {
                let last = &replies.last().unwrap().1["reply"];
                let value = match last.pointer(value) {
                    Some(Value::String(text)) => text.clone(),
                    Some(number) => number.to_string(),
                    None if value.starts_with('/') => panic!("{line}: not in {last}"),
                    None => value.to_owned(),
                };
                self.variables.insert(name.into(), value);
            } else if let Some(reply) = self.step(&step).await {
                replies.push((line.into(), reply));
            }
        }
        replies
    }

    async fn step(&self, step: &str) -> Option<Value> {
        let must_fail = step.starts_with("refused ");
        let step = step.trim_start_matches("refused ");
        let (verb, rest) = step.split_once(' ').unwrap_or((step, ""));
        let (first, second) = rest.split_once(' ').unwrap_or((rest, ""));
        let (status, reply) = match verb {
            "GET" | "POST" | "PUT" | "PATCH" => self.request(verb, first, second).await,
            "tables" => (0, each_file(&self.project.path(rest), columns)),
            "checksums" => (0, each_file(&self.project.path(rest), checksum)),
            "work" => (
                0,
                Worker::arrive(&self.server, first, second)
                    .await
                    .answer_all("shiny")
                    .await,
            ),
            "accept" => (0, self.prolific.unwrap().accept(rest)),
            "submit" => (0, self.prolific.unwrap().submit(first, &json!(second))),
            "sql" => {
                self.project.execute(rest).await;
                return None;
            }
            _ => {
                let output = self.project.output(&format!("--json {step}"));
                let reply = serde_json::from_slice(&output.stdout);
                let reply = reply.unwrap_or_else(|_| panic!("{step}: {output:?}"));
                (output.status.code().unwrap(), reply)
            }
        };
        assert_eq!(
            !matches!(status, 0 | 200..400),
            must_fail,
            "{step}: {status} {reply}"
        );
        Some(json!({ "status": status, "reply": reply }))
    }

    async fn request(&self, method: &str, path: &str, body: &str) -> (i32, Value) {
        let mut request = http().request(
            method.parse().unwrap(),
            format!("{}{path}", self.server.url),
        );
        if let Some(bearer) = self.variables.get("bearer") {
            request = request.bearer_auth(bearer);
        }
        let request = request
            .header("content-type", "application/json")
            .body(body.to_owned());
        let response = request.send().await.unwrap();
        let status = response.status().as_u16().into();
        let kind = response
            .headers()
            .get("content-type")
            .map(|kind| kind.to_str().unwrap().to_owned());
        let bytes = response.bytes().await.unwrap();
        let reply = match kind.unwrap_or_default() {
            kind if kind.contains("json") => serde_json::from_slice(&bytes).unwrap(),
            kind if kind.contains("csv") => csv_columns(&bytes),
            _ if path == "/metrics" => metrics(&String::from_utf8_lossy(&bytes)),
            kind => json!({ "content-type": kind }),
        };
        (status, reply)
    }
}

fn each_file(folder: &Path, describe: fn(&Path) -> Value) -> Value {
    let entries = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    let name = |path: &Path| {
        path.strip_prefix(folder)
            .unwrap()
            .to_str()
            .unwrap()
            .to_owned()
    };
    Value::from_iter(files.map(|file| (name(file.path()), describe(file.path()))))
}

fn checksum(path: &Path) -> Value {
    hex::encode(Sha256::digest(std::fs::read(path).unwrap())).into()
}

/// A table's values by column, so that a new column is only an addition.
fn columns(path: &Path) -> Value {
    let bytes = std::fs::read(path).unwrap();
    match path.extension().unwrap().to_str().unwrap() {
        "csv" => csv_columns(&bytes),
        "json" => serde_json::from_slice(&bytes).unwrap(),
        "jsonl" => {
            let rows = serde_json::Deserializer::from_slice(&bytes).into_iter::<Map<_, _>>();
            by_column(rows.flat_map(Result::unwrap))
        }
        "parquet" => {
            let reader = SerializedFileReader::new(bytes::Bytes::from(bytes)).unwrap();
            let schema = reader.metadata().file_metadata().schema_descr();
            let types = schema.columns().iter();
            let types = types.map(|column| {
                (
                    format!("type of {}", column.path()),
                    json!(column.physical_type().to_string()),
                )
            });
            let cells = reader
                .get_row_iter(None)
                .unwrap()
                .flat_map(|row| row.unwrap().into_columns());
            by_column(types.chain(cells.map(|(name, field)| (name, cell(&field.to_string())))))
        }
        _ => checksum(path),
    }
}

fn csv_columns(bytes: &[u8]) -> Value {
    let mut reader = csv::Reader::from_reader(bytes);
    let names = Vec::from_iter(reader.headers().unwrap().iter().map(String::from));
    let rows = Vec::from_iter(reader.records().map(Result::unwrap));
    by_column(
        rows.iter()
            .flat_map(|row| names.iter().cloned().zip(row.iter().map(cell))),
    )
}

fn cell(text: &str) -> Value {
    text.parse::<f64>()
        .map_or(json!(text), |number| json!(number))
}

fn by_column(cells: impl Iterator<Item = (String, Value)>) -> Value {
    let mut columns = BTreeMap::<String, Vec<Value>>::new();
    cells.for_each(|(name, value)| columns.entry(name).or_default().push(value));
    json!(columns)
}

fn metrics(text: &str) -> Value {
    let kinds = text
        .lines()
        .filter_map(|line| line.strip_prefix("# TYPE ")?.split_once(' '));
    Value::from_iter(kinds)
}
