//! `backup`, `restore` and `check`.

use std::io::Read;

use serde_json::Value;

use super::crowd::Crowd;
use crate::leads::client::zip_of;
use crate::support::{Project, Worker};

const EVERY_TABLE: &str = "
    SELECT tablename || md5(query_to_xml(format('SELECT t::text FROM %I t ORDER BY 1', tablename), false, false, '')::text)
    FROM pg_tables WHERE schemaname = 'public' AND tablename NOT LIKE '__diesel%' ORDER BY 1";
const EVERY_RULE: &str = "
    SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = 'public'::regnamespace
    UNION ALL SELECT tgname || tgenabled::text FROM pg_trigger WHERE NOT tgisinternal ORDER BY 1";

fn restore(from: &Project, into: &Project) -> Value {
    into.json(&format!("restore '{}'", from.path("all.zip").display()))
}

#[tokio::test]
async fn a_private_cluster_moves_whole_to_an_outside_server_and_work_goes_on() {
    let old = Project::with_private_cluster().and_study(12, "");
    let (server, key) = (old.serve("--no-rate-limit"), old.link_key());
    old.run("sample s --count 40");
    old.import_scores(12);
    old.run(&format!("simulate {}/w/{key} --workers 7", server.url));
    for command in [
        "train s --ranker imported",
        "release create s 1 --images",
        "sample s --count 5",
    ] {
        old.run(command);
    }
    let mut halfway = Worker::arrive(&server, &key, "ann \\N 👞").await;
    old.run("backup all.zip");

    let new = Project::new();
    assert_eq!(restore(&old, &new)["answers"], old.count("answers").await);
    for query in [EVERY_TABLE, EVERY_RULE] {
        assert_eq!(
            new.rows::<String>(query).await,
            old.rows::<String>(query).await
        );
    }
    assert_eq!(new.json("check"), old.json("check"));
    assert_eq!(
        new.run("describe s img000.png img001.png"),
        old.run("describe s img000.png img001.png")
    );

    let moved = new.serve("");
    halfway.move_to(&moved);
    halfway.answer_all("tall").await;
    Worker::arrive(&moved, &key, "bo")
        .await
        .answer_all("tall")
        .await;
    assert_eq!(
        new.count("counted_answers").await,
        old.count("counted_answers").await + 10
    );
    new.refuses(
        &format!("restore '{}'", old.path("all.zip").display()),
        "never overwrites",
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_backup_made_under_load_keeps_every_rule() {
    let project = Project::with_study(40, "");
    project.run("sample s --count 700");
    let server = project.serve("--no-rate-limit");
    let crowd = Crowd::arrive(&server.url, &project.link_key());
    crowd.gets_on().await;
    project.run("backup all.zip");
    crowd.finish(&project).await;

    let copy = Project::with_private_cluster();
    assert!(restore(&project, &copy)["answers"].as_i64() > Some(0));
    copy.run("check");
}

#[tokio::test]
async fn a_damaged_or_newer_backup_restores_nothing_and_other_files_are_not_overwritten() {
    let (project, empty) = (Project::with_study(3, ""), Project::new());
    project.refuses("backup attributes.txt", "is not a backup");
    project.run("backup all.zip");
    project.run("backup all.zip");
    let bytes = std::fs::read(project.path("all.zip")).unwrap();
    empty.write("short.zip", &bytes[..bytes.len() / 2]);
    empty.refuses("restore short.zip", "not a whole backup");

    let changed = |target: &str, change: fn(String) -> String| {
        let mut zip = zip::ZipArchive::new(std::io::Cursor::new(&bytes)).unwrap();
        let files = Vec::from_iter((0..zip.len()).map(|index| {
            let (mut entry, mut content) = (zip.by_index(index).unwrap(), Vec::new());
            entry.read_to_end(&mut content).unwrap();
            let name = String::from_utf8(entry.name_raw().into()).unwrap();
            if name == target {
                content = change(String::from_utf8(content).unwrap()).into();
            }
            (name, content)
        }));
        empty.write("changed.zip", zip_of(&files));
    };
    changed("manifest.json", |text| text.replace("\"0001\"", "\"9999\""));
    empty.refuses("restore changed.zip", "newer Prominent");
    changed("tables/tasks.copy", |_| "nonsense\n".into());
    empty.refuses("restore changed.zip", "damaged at tables/tasks.copy");
    assert_eq!(empty.count("images").await, 0);
    assert_eq!(restore(&project, &empty)["files"], 6);
}

#[tokio::test]
async fn check_names_each_broken_rule_and_file() {
    let project = Project::with_study(3, "");
    project.run("sample s --count 3");
    let (server, key) = (project.serve(""), project.link_key());
    Worker::arrive(&server, &key, "ann")
        .await
        .answer_all("tall")
        .await;
    Worker::arrive(&server, &key, "bo").await;
    assert_eq!(project.json("check")["files"], 6);

    let cases = [
        ("UPDATE assignments SET released = true RETURNING true", "3 tasks with a place held by a lease that has ended"),
        ("UPDATE workers SET excluded_at = now() RETURNING true", "held by an excluded worker"),
        ("UPDATE tasks SET judges = 8 RETURNING true", "fewer places than judges"),
        ("UPDATE tasks SET judges = 6 RETURNING true", "more places for the crowd than judges"),
        ("UPDATE tasks SET options = '{shiny}' RETURNING true", "outside the options"),
        (
            "WITH back AS (UPDATE workers SET excluded_at = NULL)
             UPDATE places SET worker_id = NULL, answer_id = NULL, value = NULL, assignment_id = NULL RETURNING true",
            "an answer left waiting beside a free place",
        ),
    ];
    for (damage, said) in cases {
        project.rows::<bool>(damage).await;
        project.refuses("check", said);
    }
    let hash = project
        .rows::<String>("SELECT original FROM images WHERE name = 'img001.png'")
        .await
        .remove(0);
    let file = project.write(
        &format!("data/blobs/originals/{}/{hash}", &hash[..2]),
        "rot",
    );
    project.refuses("check", "the image \"img001.png\" has changed");
    std::fs::remove_file(file).unwrap();
    project.refuses("check", "the image \"img001.png\" is missing");
    project.refuses("backup all.zip", "would lack 1 file");
    assert_eq!(project.json("backup all.zip --allow-missing")["files"], 5);
}
