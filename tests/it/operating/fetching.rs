//! The pinned PostgreSQL, for machines that have none.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::io::{Read, Write};

use crate::support::Project;

fn without_postgres() -> Project {
    let mut project = Project::with_private_cluster();
    project.env.push((
        "PROMINENT_POSTGRES_DIR",
        project.path("programs").display().to_string(),
    ));
    project
}

#[test]
fn a_download_with_the_wrong_checksum_installs_nothing() {
    let (mirror, mut project) = (
        std::net::TcpListener::bind("127.0.0.1:0").unwrap(),
        without_postgres(),
    );
    project.env.push((
        "PROMINENT_CONDA_CHANNEL",
        format!("http://{}", mirror.local_addr().unwrap()),
    ));
    project.env.push(("NO_PROXY", "127.0.0.1".into()));
    std::thread::spawn(move || {
        for mut request in mirror.incoming().flatten() {
            let _ = request.read(&mut [0; 4096]);
            let _ = request.write_all(
                b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\nConnection: close\r\n\r\nwrong",
            );
        }
    });
    project.refuses(
        "study list",
        "does not have the expected checksum. Install it",
    );
    let left = Vec::from_iter(
        std::fs::read_dir(project.path("programs"))
            .unwrap()
            .map(|file| file.unwrap().file_name()),
    );
    assert_eq!(left, ["postgresql.lock"]);
}

#[tokio::test]
#[ignore = "downloads PostgreSQL from conda-forge"]
async fn the_fetched_build_runs_a_study() {
    let project = without_postgres().and_study(4, "");
    project.run("sample s --count 3");
    let _server = project.serve("");
    let programs = project
        .rows::<String>("SELECT setting FROM pg_config WHERE name = 'BINDIR'")
        .await;
    assert!(
        programs[0].starts_with(project.path("programs").to_str().unwrap()),
        "{programs:?}"
    );
    assert_eq!(project.count("places").await, 21);
}
