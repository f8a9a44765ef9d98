//! Imports, exports, statistics and pages, by the size of the study.

use std::time::Instant;

use crate::studies::{self, measure};
use crate::support::{Project, http};

const PAGES: [&str; 9] = [
    "",
    "/agreement",
    "/pairs",
    "/pairs?split=tied",
    "/workers",
    "/workers/w3",
    "/models",
    "/data",
    "/launch",
];

pub async fn in_and_out(votes: usize) {
    println!("{votes} votes");
    let project = studies::with_images(600);
    studies::write_votes(&project, votes);
    let server = project.serve("--no-rate-limit");
    measure(&project, "import s votes votes.csv");
    // As autovacuum would within a minute, but not in the middle of a measurement.
    project.rows::<i32>("VACUUM ANALYZE").await;
    for line in [
        "export s --out out",
        "export s --out out --format parquet",
        "agreement s",
        "backup all.zip",
        "check",
    ] {
        measure(&project, line);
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
    for page in PAGES {
        let mut seconds = Vec::new();
        for _ in 0..4 {
            let request = http().get(format!("{}/studies/s{page}", server.url));
            let started = Instant::now();
            let response = request
                .bearer_auth(token["token"].as_str().unwrap())
                .send()
                .await
                .unwrap();
            assert_eq!(response.status(), 200, "{page}");
            response.bytes().await.unwrap();
            seconds.push(started.elapsed().as_secs_f64());
        }
        let later = seconds[1..].iter().copied().fold(0.0, f64::max);
        println!(
            "  page /studies/s{page}: {:.2} s at first, then at most {later:.2} s",
            seconds[0]
        );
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
