//! Commands that are killed halfway leave nothing behind, once any other has run.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Stdio;

use tokio::io::AsyncWriteExt;

use crate::leads::client::Client;
use crate::support::{Project, eventually};

fn study_with_votes() -> Project {
    let project = Project::with_study(3, "");
    project.write(
        "votes.csv",
        "left,right,worker,attribute\nimg000.png,img001.png,w,tall\n",
    );
    project.run("import s votes votes.csv");
    project
}

/// Every file in the working folder and the data folder, and every hidden folder.
fn files(project: &Project) -> BTreeSet<PathBuf> {
    let entries = walkdir::WalkDir::new(project.path(""))
        .min_depth(1)
        .into_iter()
        .flatten();
    let kept = entries.filter(|entry| {
        entry.file_type().is_file() || entry.file_name().to_string_lossy().starts_with('.')
    });
    kept.map(|entry| entry.into_path()).collect()
}

async fn assert_cleaned_up(project: &Project, before: &BTreeSet<PathBuf>) {
    assert_ne!(files(project), *before, "the kill left nothing to clean up");
    eventually("a later command has cleaned up", async || {
        project.run("study list");
        files(project) == *before
    })
    .await;
    project.run("check");
}

#[tokio::test]
async fn a_killed_backup_export_or_release_is_cleaned_up_and_a_running_one_is_not() {
    let project = study_with_votes();
    project.run("backup all.zip");
    let (before, backup) = (
        files(&project),
        std::fs::read(project.path("all.zip")).unwrap(),
    );
    let blocker = project.connect().await;
    for (command, lock) in [
        ("backup all.zip", "LOCK TABLE images"),
        ("export s --images", "LOCK TABLE images"),
        ("release create s 1 --images", "LOCK TABLE images"),
        // Its files are in the store by then.
        (
            "release create s 1 --images",
            "SELECT FROM studies FOR UPDATE",
        ),
    ] {
        blocker
            .batch_execute(&format!("BEGIN; {lock}"))
            .await
            .unwrap();
        let mut running = project
            .command(command)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let waiting =
            "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
        eventually("it waits", async || project.count(waiting).await > 0).await;
        let halfway = files(&project);
        project.run("study list");
        assert_eq!(files(&project), halfway, "{command}");

        running.kill().unwrap();
        running.wait().unwrap();
        blocker.batch_execute("COMMIT").await.unwrap();
        assert_cleaned_up(&project, &before).await;
    }
    assert_eq!(std::fs::read(project.path("all.zip")).unwrap(), backup);
    project.run("release create s 1 --images");
    assert_eq!(project.json("check")["releases"], 1);
}

#[tokio::test]
async fn so_is_a_killed_import_of_images() {
    let project = study_with_votes();
    std::fs::create_dir(project.path("more")).unwrap();
    let large = image::GrayImage::new(4_000, 3_000);
    large.save(project.path("more/0.png")).unwrap();
    for n in 1..500 {
        std::fs::copy(
            project.path("more/0.png"),
            project.path(format!("more/{n}.png")),
        )
        .unwrap();
    }
    let before = files(&project);
    let mut running = project.command("image add s more").spawn().unwrap();
    let is_stored = |path: &PathBuf| path.is_file() && path.starts_with(project.path("data/blobs"));
    eventually("an image is stored", async || {
        files(&project).difference(&before).any(is_stored)
    })
    .await;
    running.kill().unwrap();
    running.wait().unwrap();
    assert_cleaned_up(&project, &before).await;
}

#[tokio::test]
async fn so_is_an_upload_to_a_killed_server() {
    let project = study_with_votes();
    let server = project.serve("");
    let (lead, before) = (Client::administrator(&project, &server), files(&project));
    let start = format!(
        "POST /api/v1/studies/s/images HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {}\r\nContent-Length: 99999\r\n\
         Content-Type: multipart/form-data; boundary=b\r\n\r\n\
         --b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.png\"\r\n\r\nthe first bytes",
        lead.token.unwrap()
    );
    let mut upload = tokio::net::TcpStream::connect(server.url.replace("http://", ""))
        .await
        .unwrap();
    upload.write_all(start.as_bytes()).await.unwrap();
    eventually("it is being received", async || files(&project) != before).await;
    drop(server);
    assert_cleaned_up(&project, &before).await;
}
