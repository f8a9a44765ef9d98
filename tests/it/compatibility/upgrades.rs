//! What a release stored opens whole, and a server outlives a newer release's migration.

use serde_json::json;

use super::Release;
use super::recording::migration_checksum;
use super::replies::{Compare, differences};
use super::script::Runner;
use crate::leads::client::zip_with_change;
use crate::support::{Project, Worker};

fn restored(release: &Release, project: Project) -> Project {
    project.run(&format!(
        "restore '{}'",
        release.0.join("backup.zip").display()
    ));
    release.equip(project)
}

pub fn with_pinned_postgres() -> Project {
    let mut project = Project::with_private_cluster();
    let programs = project.path("programs").display().to_string();
    project.env.push(("PROMINENT_POSTGRES_DIR", programs));
    project
}

pub fn with_data_folder(release: &Release) -> Project {
    let project = with_pinned_postgres();
    let packed = std::fs::File::open(release.0.join("data-folder.tar.zst")).unwrap();
    tar::Archive::new(zstd::Decoder::new(packed).unwrap())
        .unpack(project.path("data"))
        .unwrap();
    project
}

async fn reader<'a>(release: &Release, project: &'a Project) -> Runner<'a> {
    let mut runner = Runner::start(project, None).await;
    runner.variables = serde_json::from_value(release.json("variables")).unwrap();
    runner
}

pub async fn assert_reads_the_same<'a>(
    release: &Release,
    script: &str,
    project: &'a Project,
) -> Runner<'a> {
    let mut runner = reader(release, project).await;
    let replies = runner.run(script).await;
    release.assert_kept(&differences(
        &release.json("read"),
        &replies,
        Compare::Values,
    ));
    runner
}

/// A worker from before the upgrade hands in, and new ones finish the study that had stalled.
async fn assert_work_goes_on(runner: &mut Runner<'_>, project: &Project) {
    let script = r#"GET /healthz
let bearer = $late
POST /api/v1/crowd/answers {"task": "$unanswered", "answer": "rugged"}
POST /api/v1/crowd/finish {}"#;
    assert_eq!(
        runner.run(script).await[2].1["reply"]["outcome"],
        "completed"
    );
    assert_eq!(
        project.json("study show pilot")["progress"][0]["answered"],
        2
    );

    for n in 0..7 {
        let worker = Worker::arrive(
            &runner.server,
            &runner.variables["stalled"],
            &format!("new-{n}"),
        )
        .await;
        worker.answer_all("fancy").await;
    }
    let progress = &project.json("study show stalled")["progress"][0];
    assert_eq!(
        (&progress["answered"], &progress["complete_tasks"]),
        (&json!(70), &json!(10))
    );
    project.run("check");
}

#[test]
fn released_migrations_are_never_edited() {
    for release in Release::all() {
        for (version, checksum) in release.json("migrations").as_object().unwrap() {
            assert_eq!(
                migration_checksum(version),
                *checksum,
                "migration {version} is released; add a new one"
            );
        }
    }
}

#[tokio::test]
async fn a_backup_gives_the_same_exports_figures_and_predictions() {
    for release in Release::all() {
        // The second database has today's schema already, as after a container's first start.
        for project in [Project::with_private_cluster(), Project::new()] {
            let project = restored(&release, project);
            let mut runner =
                assert_reads_the_same(&release, &release.text("read.txt"), &project).await;
            assert_work_goes_on(&mut runner, &project).await;
            assert_eq!(
                project
                    .count("pg_namespace WHERE nspname LIKE '%staging'")
                    .await,
                0
            );
        }
    }
}

#[tokio::test]
#[ignore = "downloads PostgreSQL from conda-forge"]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
async fn so_does_a_data_folder() {
    for release in Release::all() {
        let project = release.equip(with_data_folder(&release));
        let mut runner = assert_reads_the_same(&release, &release.text("read.txt"), &project).await;
        assert_work_goes_on(&mut runner, &project).await;
    }
}

#[tokio::test]
async fn a_server_keeps_serving_when_a_newer_release_adds_columns_and_settings() {
    const NEWER_MIGRATION: &str = r#"
        DO $$ DECLARE name text; BEGIN
            FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' LOOP
                EXECUTE format('ALTER TABLE %I ADD from_a_newer_release text', name);
            END LOOP;
        END $$;
        UPDATE studies SET settings = settings || '{"newer": 1}';
        UPDATE links SET panel = panel || '{"newer": 1}';
        INSERT INTO __diesel_schema_migrations (version) VALUES ('9999')"#;
    let release = Release::named("3b00fc8");
    let project = restored(&release, Project::new());
    let script = release.text("read.txt");
    let requests =
        Vec::from_iter(script.lines().filter(|line| line.starts_with("GET "))).join("\n");
    let mut runner = assert_reads_the_same(&release, &requests, &project).await;
    let key = runner.variables["stalled"].clone();
    let before = Worker::arrive(&runner.server, &key, "before").await;
    Worker::arrive(&runner.server, &key, "earlier")
        .await
        .answer_all("fancy")
        .await;

    project.execute(NEWER_MIGRATION).await;
    runner.run(&requests).await;
    before.answer_all("fancy").await;
    Worker::arrive(&runner.server, &key, "after")
        .await
        .answer_all("fancy")
        .await;
    assert_eq!(project.count("counted_answers WHERE value = 'fancy' AND created_at > now() - interval '10 minutes' AND study_id = 3").await, 30);

    runner
        .run(r#"PATCH /api/v1/studies/stalled/settings {"batch": 5}"#)
        .await;
    assert_eq!(
        project
            .count("studies WHERE settings @> '{\"batch\": 5, \"newer\": 1}'")
            .await,
        1
    );
    project.refuses("study list", "from a newer Prominent");
}

#[tokio::test]
async fn places_that_the_first_release_lost_to_races_come_back() {
    let backup = std::fs::read(Release::named("3b00fc8").0.join("backup.zip")).unwrap();
    // In the study "stalled", each seventh place is gone and each sixth is leased but was never shown.
    let damage = |line: &str| match Vec::from_iter(line.split('\t'))[..] {
        [_, "7", "3", ..] => String::new(),
        [_, "6", "3", ..] => line.replacen("\\N\t\\N", "1\t1", 1) + "\n",
        _ => format!("{line}\n"),
    };
    let project = Project::with_private_cluster();
    project.write(
        "all.zip",
        zip_with_change(&backup, "tables/places.copy", |rows| {
            rows.lines().map(damage).collect()
        }),
    );
    project.run("restore all.zip");
    assert_eq!(
        project.json("study show stalled")["progress"][0]["free"],
        70
    );
    project.run("check");
}
