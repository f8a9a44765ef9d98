//! Records a release. This is a test too, so that it still works when the next release needs it.

use std::fs::{self, File};
use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::script::{Runner, use_stand_in};
use super::upgrades::{assert_reads_the_same, with_data_folder};
use super::{Release, commands, routes};
use crate::support::Project;
use crate::support::prolific::StandIn;

/// Logs, locks and what names the machine that made it.
const LEFT_OUT: [&str; 3] = ["run", "postgres.log", "postmaster.opts"];

#[tokio::test]
#[ignore = "downloads PostgreSQL from conda-forge"]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
async fn what_is_recorded_reads_back_the_same() {
    let named = std::env::var("PROMINENT_RECORD_RELEASE").ok();
    let scripts = Release::named(named.as_deref().unwrap_or("3b00fc8"));
    let scratch = tempfile::tempdir().unwrap();
    let into = named.map_or(scratch.path().to_owned(), |_| scripts.0.clone());
    record(&scripts, &into).await;

    let recorded = Release(into);
    let project = scripts.equip(with_data_folder(&recorded));
    assert_reads_the_same(&recorded, &scripts.text("read.txt"), &project).await;
}

/// The data folder is made with the pinned PostgreSQL, which any machine can fetch to open it.
async fn record(scripts: &Release, into: &Path) {
    let (prolific, mut project) = (
        StandIn::start(),
        scripts.equip(super::upgrades::with_pinned_postgres()),
    );
    use_stand_in(&mut project, &prolific);
    let mut runner = Runner::start(&project, Some(&prolific)).await;
    let made = runner.run(&scripts.text("make.txt")).await;
    fs::copy(project.path("all.zip"), into.join("backup.zip")).unwrap();
    save(into, "made", json!(made));
    save(into, "variables", json!(runner.variables));
    save(into, "help", commands::help(&project));
    save(into, "openapi", routes::openapi(&runner.server).await);
    let variables = std::mem::take(&mut runner.variables);
    drop(runner);
    // The last command to use the database waits for it to stop.
    project.run("study list");
    pack(&project.path("data"), &into.join("data-folder.tar.zst"));

    let mut runner = Runner::start(&project, None).await;
    runner.variables = variables;
    save(
        into,
        "read",
        json!(runner.run(&scripts.text("read.txt")).await),
    );
    save(into, "migrations", migrations(&project).await);
}

/// The checksums of the migrations that the release applied.
async fn migrations(project: &Project) -> Value {
    let rows = project
        .connect()
        .await
        .query("SELECT version::text FROM __diesel_schema_migrations", &[])
        .await;
    let versions = rows.unwrap().into_iter().map(|row| row.get::<_, String>(0));
    Value::from_iter(versions.map(|version| (version.clone(), migration_checksum(&version))))
}

pub fn migration_checksum(version: &str) -> String {
    let folders = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("migrations")).unwrap();
    let is_it = |folder: &fs::DirEntry| {
        folder
            .file_name()
            .to_string_lossy()
            .starts_with(&format!("{version}_"))
    };
    let folder = folders
        .flatten()
        .find(is_it)
        .unwrap_or_else(|| panic!("migration {version} is gone"));
    hex::encode(Sha256::digest(
        fs::read(folder.path().join("up.sql")).unwrap(),
    ))
}

fn save(folder: &Path, name: &str, value: Value) {
    let file = File::create(folder.join(format!("{name}.json.gz"))).unwrap();
    let mut packed = flate2::write::GzEncoder::new(file, flate2::Compression::best());
    std::io::Write::write_all(&mut packed, format!("{value:#}").as_bytes()).unwrap();
    packed.finish().unwrap();
}

fn pack(folder: &Path, to: &Path) {
    let mut packed = zstd::Encoder::new(File::create(to).unwrap(), 12).unwrap();
    // A cluster holds its catalogue three times over.
    packed.long_distance_matching(true).unwrap();
    packed.window_log(26).unwrap();
    let mut tar = tar::Builder::new(packed);
    let entries = walkdir::WalkDir::new(folder)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter();
    for entry in
        entries.filter_entry(|entry| !LEFT_OUT.iter().any(|name| entry.file_name() == *name))
    {
        let path = entry.unwrap().into_path();
        tar.append_path_with_name(&path, path.strip_prefix(folder).unwrap())
            .unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap();
}
