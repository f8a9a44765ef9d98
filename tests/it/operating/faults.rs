//! Kills, lost connections and a full disk, while a crowd votes.

use std::path::PathBuf;
use std::process::Command;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::crowd::Crowd;
use super::relay::Relay;
use crate::cluster::postmaster;
use crate::support::browser::Browser;
use crate::support::{Project, Server, Worker, collecting, eventually};

const KILLS: usize = 20;

async fn voting(project: &Project, pairs: usize) -> (Server, Relay, Crowd) {
    project.run(&format!("sample s --count {pairs}"));
    let server = project.serve("--no-rate-limit");
    let relay = Relay::to(&[&server]).await;
    let crowd = Crowd::arrive(&relay.url, &project.link_key());
    (server, relay, crowd)
}

/// The project's own PostgreSQL and its children at once, as a power cut would.
fn crash_database(project: &Project) {
    let parent = postmaster(project).unwrap();
    kill(parent, Signal::SIGSTOP).unwrap();
    let children = Command::new("pgrep")
        .args(["-P", &parent.to_string()])
        .output()
        .unwrap()
        .stdout;
    for child in String::from_utf8(children).unwrap().lines() {
        let _ = kill(Pid::from_raw(child.parse().unwrap()), Signal::SIGKILL);
    }
    kill(parent, Signal::SIGKILL).unwrap();
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn twenty_kills_of_the_server_lose_and_double_nothing() {
    let project = Project::with_study(64, "");
    let (mut server, relay, crowd) = voting(&project, 2_000).await;
    for _ in 0..KILLS {
        crowd.gets_on().await;
        drop(server);
        server = project.serve("--no-rate-limit");
        relay.send_to(&[&server]);
    }
    assert!(crowd.setbacks() >= KILLS);
    crowd.finish(&project).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn twenty_kills_of_the_database_lose_and_double_nothing() {
    let project = Project::with_private_cluster().and_study(64, "");
    let (_server, _relay, crowd) = voting(&project, 2_000).await;
    for _ in 0..KILLS {
        crowd.gets_on().await;
        crash_database(&project);
    }
    assert!(crowd.setbacks() >= KILLS);
    crowd.finish(&project).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn dropped_connections_on_either_side_lose_and_double_nothing() {
    let project = Project::with_study(64, "");
    let (_server, relay, crowd) = voting(&project, 2_000).await;
    for _ in 0..KILLS {
        crowd.gets_on().await;
        relay.drop_connections();
        let hang_up = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                       WHERE datname = current_database() AND pid <> pg_backend_pid()";
        project.rows::<bool>(hang_up).await;
    }
    assert!(crowd.setbacks() > 0);
    crowd.finish(&project).await;
}

struct SmallDisk(PathBuf);

impl Drop for SmallDisk {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg("--lazy").arg(&self.0).status();
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs the right to mount a tmpfs"]
async fn a_full_disk_refuses_votes_until_there_is_room() {
    let project = Project::with_private_cluster();
    let disk = SmallDisk(project.path("data"));
    std::fs::create_dir(&disk.0).unwrap();
    let mounted = Command::new("mount")
        .args(["-t", "tmpfs", "-o", "size=160m", "tmpfs"])
        .arg(&disk.0)
        .status();
    assert!(mounted.unwrap().success());
    let project = project.and_study(40, "");
    let (_server, _relay, crowd) = voting(&project, 600).await;
    crowd.gets_on().await;

    let mut ballast = std::fs::File::create(disk.0.join("ballast")).unwrap();
    let filled = std::io::copy(
        &mut std::io::Read::take(std::io::repeat(1), 200 << 20),
        &mut ballast,
    );
    assert_eq!(filled.unwrap_err().kind(), std::io::ErrorKind::StorageFull);
    eventually("votes are refused", async || crowd.setbacks() > 100).await;
    project.refuses("export s --out data/out", "space");
    ballast.set_len(0).unwrap();
    crowd.finish(&project).await;
    drop(disk);
}

#[tokio::test]
async fn sigterm_lets_a_request_finish_and_takes_no_new_one() {
    let (project, mut server, key) = collecting(1, "");
    let worker = Worker::arrive(&server, &key, "ann").await;
    let body = serde_json::json!({ "task": worker.tasks()[0]["id"], "answer": "tall" }).to_string();
    let head = format!(
        "POST /api/v1/crowd/answers HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {}\r\nConnection: close\r\n\
         Expect: 100-continue\r\nContent-Length: {}\r\n\r\n",
        worker.assignment["token"].as_str().unwrap(),
        body.len()
    );
    drop(worker);
    let address = server.url.replace("http://", "");
    let mut begun = tokio::net::TcpStream::connect(&address).await.unwrap();
    begun.write_all(head.as_bytes()).await.unwrap();
    begun.read_u8().await.unwrap();

    kill(Pid::from_raw(server.process.id() as i32), Signal::SIGTERM).unwrap();
    eventually("it stops listening", async || {
        tokio::net::TcpStream::connect(&address).await.is_err()
    })
    .await;
    begun.write_all(body.as_bytes()).await.unwrap();
    let mut reply = String::new();
    begun.read_to_string(&mut reply).await.unwrap();
    drop(begun);
    assert!(reply.contains("200 OK"), "{reply}");
    assert!(server.process.wait().unwrap().success());
    assert_eq!(project.count("counted_answers").await, 1);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs Chromium and chromedriver"]
async fn a_workers_page_carries_on_through_the_death_of_database_and_server() {
    let project = Project::with_private_cluster().and_study(4, "");
    project.run("sample s --count 2");
    let server = project.serve("");
    let relay = Relay::to(&[&server]).await;
    let browser = Browser::phone().await;
    browser
        .open(&format!(
            "{}/w/{}?worker=ann",
            relay.url,
            project.link_key()
        ))
        .await;
    browser.click(".options:enabled button").await;
    browser.wait_for_text("2 of 2").await;
    browser.find(".options:enabled").await;

    crash_database(&project);
    drop(server);
    browser.click(".options:enabled button").await;
    browser.wait_for_text("No connection").await;
    let server = project.serve("");
    relay.send_to(&[&server]);
    eventually("both votes count", async || {
        project.count("counted_answers").await == 2
    })
    .await;
}
