//! Servers and job runners that share only a database and an object store.

use std::process::{Child, Stdio};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use super::crowd::Crowd;
use super::neighbours::{STORE_KEYS, postgres_with_tls, seaweedfs};
use super::relay::Relay;
use crate::support::{Project, Server, eventually, http};

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[tokio::test]
#[ignore = "needs openssl"]
async fn tls_is_verified_as_the_url_asks() {
    let (postgres, project) = (postgres_with_tls().await, Project::with_private_cluster());
    let list = |host: &str, query: &str| {
        let query = query.replace("DIR", postgres.folder.path().to_str().unwrap());
        format!(
            "--database-url postgresql://lead@{host}:{}/postgres?{query} study list",
            postgres.port
        )
    };
    project.run(&list("127.0.0.1", ""));
    project.run(&list("127.0.0.1", "sslmode=require"));
    project.run(&list(
        "localhost",
        "sslmode=verify-full&sslrootcert=DIR/ca.crt",
    ));
    project.refuses(
        &list("127.0.0.1", "sslmode=verify-full&sslrootcert=DIR/ca.crt"),
        "certificate",
    );
    project.refuses(
        &list("localhost", "sslmode=verify-full&sslrootcert=DIR/other.crt"),
        "certificate",
    );
    project.refuses(&list("localhost", "sslmode=verify-full"), "certificate");
    project.refuses(&list("127.0.0.1", "sslmode=disable"), "no encryption");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs openssl and SeaweedFS"]
async fn two_servers_behind_a_proxy_finish_a_study_though_one_is_killed() {
    let (postgres, store) = (postgres_with_tls().await, seaweedfs().await);
    // Each has a data folder of its own.
    let machine = || {
        let mut project = Project::with_private_cluster();
        project.env = Vec::from_iter(STORE_KEYS.map(|(name, key)| (name, key.to_owned())));
        project.env.extend([
            (
                "DATABASE_URL",
                format!(
                    "postgresql://lead@127.0.0.1:{}/postgres?sslmode=require",
                    postgres.port
                ),
            ),
            ("PROMINENT_OBJECT_STORE", "s3://crowd/prominent".into()),
            ("AWS_ENDPOINT", format!("http://127.0.0.1:{}", store.port)),
        ]);
        project
    };
    let (lead, one, two, runner) = (machine().and_study(40, ""), machine(), machine(), machine());
    lead.run("sample s --count 500");
    // The tests' own connection has no TLS, so this one goes through the socket.
    let mut inspector = machine();
    let socket = format!(
        "postgresql://lead@/postgres?host={}&port={}",
        postgres.folder.path().display(),
        postgres.port
    );
    inspector.env.retain(|(name, _)| *name != "DATABASE_URL");
    inspector.env.push(("DATABASE_URL", socket));
    let (first, second) = (
        one.serve("--no-rate-limit --no-jobs"),
        two.serve("--no-rate-limit --no-jobs"),
    );
    let relay = Relay::to(&[&first, &second]).await;
    let crowd = Crowd::arrive(&relay.url, &lead.link_key());
    crowd.gets_on().await;
    let get = async |server: &Server, path: &str| {
        http()
            .get(format!("{}{path}", server.url))
            .send()
            .await
            .unwrap()
    };
    let display = inspector
        .rows::<String>("SELECT display FROM images")
        .await
        .remove(0);
    for server in [&first, &second] {
        let image = get(server, &format!("/i/{display}.jpg"))
            .await
            .bytes()
            .await
            .unwrap();
        assert_eq!(blobs::hash(&image), display);
        assert!(
            get(server, "/metrics")
                .await
                .text()
                .await
                .unwrap()
                .contains("area=\"answers\"")
        );
    }
    drop(first);
    crowd.finish(&inspector).await;

    lead.import_scores(40);
    lead.run("train s --ranker imported --detach");
    let _running = Running(
        runner
            .command("runner")
            .stdout(Stdio::null())
            .spawn()
            .unwrap(),
    );
    eventually("the runner has trained", async || {
        inspector.count("jobs WHERE state = 'done'").await == 1
    })
    .await;
    one.run("describe s img000.png img001.png");
    let made = one.json("release create s 1 --images");
    assert_eq!(two.json("release build s 1")["checksum"], made["checksum"]);
    assert!(
        [&lead, &one, &two, &runner]
            .iter()
            .all(|project| !project.path("data/blobs").exists())
    );

    two.run("backup all.zip");
    let home = Project::new();
    home.run(&format!("restore '{}'", two.path("all.zip").display()));
    assert_eq!(home.json("check"), lead.json("check"));

    assert_eq!(get(&second, "/readyz").await.status(), 200);
    let noise = image::RgbImage::from_fn(2_000, 1_600, |_, _| image::Rgb(rand::random()));
    std::fs::create_dir(lead.path("large")).unwrap();
    noise.save(lead.path("large/travels-in-parts.png")).unwrap();
    lead.run("image add s large");
    assert_eq!(two.json("check")["files"], 83);
    drop(store);
    assert_eq!(get(&second, "/readyz").await.status(), 503);
}

/// Passes requests on, and answers S3's `DeleteObjects` as a store that lacks it does.
async fn without_bulk_delete(listener: TcpListener, store: u16) {
    while let Ok((client, _)) = listener.accept().await {
        tokio::spawn(async move {
            let (mut from_store, mut to_store) =
                TcpStream::connect(("127.0.0.1", store)).await?.into_split();
            let (mut from_client, mut to_client) = client.into_split();
            let (mut request, mut reply) = (vec![0; 1 << 16], vec![0; 1 << 16]);
            loop {
                tokio::select! {
                    count = from_client.read(&mut request) => match &request[..count?] {
                        [] => return std::io::Result::Ok(()),
                        bytes if bytes.starts_with(b"POST /crowd?delete") => {
                            let refusal = b"HTTP/1.1 501 Not Implemented\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";
                            return to_client.write_all(refusal).await;
                        }
                        bytes => to_store.write_all(bytes).await?,
                    },
                    count = from_store.read(&mut reply) => match &reply[..count?] {
                        [] => return Ok(()),
                        bytes => to_client.write_all(bytes).await?,
                    },
                }
            }
        });
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs SeaweedFS"]
async fn an_erased_workers_release_leaves_a_store_that_has_no_bulk_delete() {
    let (store, listener) = (
        seaweedfs().await,
        TcpListener::bind("127.0.0.1:0").await.unwrap(),
    );
    let mut project = Project::new();
    project.env = Vec::from_iter(STORE_KEYS.map(|(name, key)| (name, key.to_owned())));
    project.env.extend([
        ("PROMINENT_OBJECT_STORE", "s3://crowd/prominent".into()),
        (
            "AWS_ENDPOINT",
            format!("http://{}", listener.local_addr().unwrap()),
        ),
    ]);
    tokio::spawn(without_bulk_delete(listener, store.port));
    let project = project.and_study(2, "");
    project.write(
        "votes.csv",
        "left,right,worker,attribute\nimg000.png,img001.png,w,tall\n",
    );
    project.run("import s votes votes.csv");
    project.run("release create s 1");
    project.run("worker erase s w --yes");
    project
        .execute("UPDATE releases SET withdrawn_at = NULL")
        .await;
    project.refuses("check", "manifest.json in the release \"1\" is missing");
}
