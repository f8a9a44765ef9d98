//! The private PostgreSQL: sharing it, losing it, and leaving nothing running.

use std::process::Stdio;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::support::{Project, eventually, http};

pub fn postmaster(project: &Project) -> Option<Pid> {
    let file = std::fs::read_to_string(project.path("data/postgres/data/postmaster.pid")).ok()?;
    Some(Pid::from_raw(file.lines().next()?.parse().ok()?))
}

fn parent(pid: Pid) -> Pid {
    let output = std::process::Command::new("ps")
        .args(["-o", "ppid=", "-p", &pid.to_string()])
        .output()
        .unwrap();
    Pid::from_raw(
        String::from_utf8(output.stdout)
            .unwrap()
            .trim()
            .parse()
            .unwrap(),
    )
}

#[tokio::test]
async fn commands_and_a_server_share_one_cluster_that_survives_kills_and_then_stops() {
    let project = Project::with_private_cluster();
    project.write_images("images", 2);
    let create = |n| {
        project
            .command(&format!("study create s{n} --images images"))
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut command in Vec::from_iter((0..4).map(create)) {
        assert!(command.wait().unwrap().success());
    }
    assert_eq!(postmaster(&project), None, "it stops with its last user");

    let server = project.serve("");
    let is_healthy = async || {
        http()
            .get(format!("{}/healthz", server.url))
            .send()
            .await
            .unwrap()
            .status()
            == 200
    };
    let first = postmaster(&project).unwrap();
    assert_eq!(project.json("study list").as_array().unwrap().len(), 4);
    assert_eq!(
        postmaster(&project),
        Some(first),
        "a command leaves the server's cluster running"
    );

    // Its parent is the supervisor that this test's server started.
    kill(parent(first), Signal::SIGKILL).unwrap();
    kill(first, Signal::SIGKILL).unwrap();
    eventually("another has started", async || {
        project.output("study list").status.success()
    })
    .await;
    eventually("the server has recovered", is_healthy).await;
    assert_eq!(project.json("study list").as_array().unwrap().len(), 4);

    let second = postmaster(&project).unwrap();
    assert_ne!(first, second);
    kill(parent(second), Signal::SIGKILL).unwrap();
    eventually("the orphan is adopted", async || {
        std::fs::File::open(project.path("data/run/supervisor.lock"))
            .unwrap()
            .try_lock_shared()
            .is_err()
    })
    .await;
    project.run("study list");
    drop(server);
    eventually("it stops after its last user is killed", async || {
        postmaster(&project).is_none()
    })
    .await;
}

#[test]
fn a_long_path_with_spaces_works() {
    let project = Project::with_private_cluster();
    let folder = format!("'my data, {}'", "deep/".repeat(25));
    assert_eq!(
        project.json(&format!("--data-dir {folder} study list")),
        serde_json::json!([])
    );
}

#[tokio::test]
async fn data_from_a_newer_release_is_refused() {
    let project = Project::new();
    project
        .rows::<i32>("INSERT INTO __diesel_schema_migrations (version) VALUES ('9999') RETURNING 1")
        .await;
    project.refuses("study list", "migration 9999, from a newer Prominent");
    project.write("data/format-version", "2\n");
    project.refuses("study list", "has format 2, from a newer Prominent");
}
