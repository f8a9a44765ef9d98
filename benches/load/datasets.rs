//! Imports, exports, statistics and pages, by the size of the study.

use std::time::Instant;

use crate::studies::{self, measure};
use crate::support::{Project, Server, http};
use crate::voting;

const PAGES: [&str; 9] = [
    "",
    "/agreement",
    "/pairs",
    "/pairs?split=tied",
    "/workers",
    "/workers/WORKER",
    "/models",
    "/data",
    "/launch",
];

pub async fn imported(votes: usize) {
    println!("{votes} imported votes");
    let project = studies::with_images(600);
    studies::write_votes(&project, votes);
    let server = project.serve("--no-rate-limit");
    measure(&project, "import s votes votes.csv");
    read_back(&project, server).await;
}

/// These have showings, times and assignments, which imported votes lack.
pub async fn cast(votes: i64) {
    println!("{votes} votes or more, cast over HTTP");
    let project = studies::with_images(600);
    let server = project.serve("--no-rate-limit");
    project.run("sample s --count 170000");
    while project.count("answers").await < votes {
        voting::report("  64 workers", &project, &server, voting::FLAT_OUT).await;
    }
    project.run("study pause s");
    read_back(&project, server).await;
}

async fn read_back(project: &Project, server: Server) {
    let waited = studies::figures_counted(project).await;
    println!("  the dashboards' figures are counted after {waited:.1} s");
    // As autovacuum would within a minute, but not in the middle of a measurement.
    project.rows::<i32>("VACUUM ANALYZE").await;
    for line in [
        "export s --out out",
        "export s --out out --format parquet",
        "agreement s",
        "backup all.zip",
        "check",
    ] {
        measure(project, line);
    }
    drop(server);
    while std::fs::exists(project.path("data/postgres/data/postmaster.pid")).unwrap() {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }

    let started = Instant::now();
    let server = project.serve("--no-rate-limit");
    http()
        .get(format!("{}/healthz", server.url))
        .send()
        .await
        .unwrap()
        .error_for_status()
        .unwrap();
    println!(
        "  start to ready, with PostgreSQL: {:.2} s",
        started.elapsed().as_secs_f64()
    );

    let token = project.json("account token");
    let worker = project
        .rows::<String>("SELECT pseudonym FROM workers ORDER BY id OFFSET 3 LIMIT 1")
        .await
        .remove(0);
    let view = async |page: &str| {
        let request = http().get(format!(
            "{}/studies/s{}",
            server.url,
            page.replace("WORKER", &worker)
        ));
        let started = Instant::now();
        let response = request
            .bearer_auth(token["token"].as_str().unwrap())
            .send()
            .await
            .unwrap();
        assert_eq!(response.status(), 200, "{page}");
        response.bytes().await.unwrap();
        started.elapsed().as_secs_f64()
    };
    for page in PAGES {
        let (first, second) = (view(page).await, view(page).await);
        for verb in ["exclude", "restore"] {
            project.run(&format!("worker {verb} s {worker}"));
        }
        let changed = view(page).await;
        println!(
            "  page /studies/s{page}: {first:.2} s at first, then {second:.2} s, and {changed:.2} s just after a change"
        );
        studies::figures_counted(project).await;
    }
    println!(
        "  server after these pages: {} MB",
        studies::peak_memory(server.process.id()).unwrap_or(0)
    );
}

pub fn many_images(count: usize) {
    println!("{count} images");
    let project = Project::with_private_cluster();
    studies::write_images(&project, count);
    let _server = project.serve("");
    measure(
        &project,
        "study create s --images images --attributes attributes.txt",
    );
    measure(&project, &format!("sample s --count {count}"));
    measure(&project, "features s --features colour");
    measure(&project, "export s --out out");
}
