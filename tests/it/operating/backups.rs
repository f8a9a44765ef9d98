//! `backup`, `restore` and `check`.

use serde_json::Value;

use super::crowd::Crowd;
use crate::leads::client::zip_with_change;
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
        empty.write("changed.zip", zip_with_change(&bytes, target, change));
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

#[tokio::test]
async fn a_damaged_file_is_named_and_never_copied_and_adding_the_image_again_mends_it() {
    // With three folds, a release has splits, whose files hold the workers' copies.
    let project = Project::new();
    project.write_images("images", 6);
    project.write("attributes.txt", "tall\nshiny\n");
    project.run("study create s --images images --attributes attributes.txt --folds 3");
    let folds = String::from_iter((0..6).map(|n| format!("img00{n}.png,{}\n", n / 2)));
    project.write("folds.csv", format!("image,fold\n{folds}"));
    project.run("import s folds folds.csv");
    project.write(
        "votes.csv",
        "left,right,worker,attribute\nimg000.png,img001.png,w,tall\nimg002.png,img003.png,w,tall\nimg004.png,img005.png,w,tall\n",
    );
    project.run("import s votes votes.csv");
    project.run("backup all.zip");
    let earlier = std::fs::read(project.path("all.zip")).unwrap();
    let (original, display): (String, String) = project
        .rows("SELECT original, display FROM images WHERE name = 'img001.png'")
        .await
        .remove(0);
    let flip_a_bit = |path: std::path::PathBuf| {
        let mut bytes = std::fs::read(&path).unwrap();
        bytes[40] ^= 1;
        std::fs::write(path, bytes).unwrap();
    };
    for (shelf, hash) in [("originals", original), ("display", display)] {
        flip_a_bit(project.path(format!("data/blobs/{shelf}/{}/{hash}", &hash[..2])));
        for command in ["backup all.zip", "release create s 1 --images"] {
            project.refuses(command, "\"img001.png\" has changed");
        }
        assert_eq!(std::fs::read(project.path("all.zip")).unwrap(), earlier);
        assert_eq!(project.count("releases").await, 0);
        assert_eq!(project.json("backup rest.zip --allow-missing")["files"], 11);
        project.run("image add s images");
        project.run("check");
    }

    project.run("release create s 1 --images");
    let folder = project
        .rows::<String>("SELECT folder FROM releases")
        .await
        .remove(0);
    flip_a_bit(project.path(format!("data/blobs/releases/{folder}/images/img002.png")));
    project.refuses(
        "backup all.zip",
        "images/img002.png in the release \"1\" is missing or has changed",
    );
    assert_eq!(std::fs::read(project.path("all.zip")).unwrap(), earlier);
}

#[tokio::test]
async fn a_restore_beside_a_strangers_table_names_it_and_leaves_it() {
    let (project, shared) = (Project::with_study(3, ""), Project::new());
    project.run("backup all.zip");
    shared
        .execute("CREATE TABLE grades AS SELECT 1 AS grade")
        .await;
    let command = format!("restore '{}'", project.path("all.zip").display());
    shared.refuses(&command, "The database has a table grades");
    assert_eq!(shared.count("grades").await, 1);
}

#[test]
fn a_folder_that_cannot_be_written_is_named() {
    let project = Project::new();
    project.write_images("images", 2);
    project.write("data/blobs", "a file in the folder's place");
    project.refuses(
        "study create s --images images",
        "data/blobs: Not a directory",
    );
    project.refuses(
        "backup nowhere/all.zip",
        "cannot write in ./nowhere: No such file",
    );
}
