//! Simulated studies of any size, and what a process costs.

use std::fmt::Write;
use std::process::Stdio;
use std::time::{Duration, Instant};

use domain::seed;
use rand::RngExt;

use crate::support::{Project, SHOE_ATTRIBUTES};

pub fn write_images(project: &Project, count: usize) {
    std::fs::create_dir(project.path("images")).unwrap();
    for n in 0..count as u32 {
        let pixel =
            |x: u32, y: u32| image::Rgb([n + x, (n >> 8) + y, n * 7].map(|level| level as u8));
        image::RgbImage::from_fn(64, 48, pixel)
            .save(project.path(format!("images/{n}.png")))
            .unwrap();
    }
    project.write("attributes.txt", SHOE_ATTRIBUTES);
}

/// The study "s", on a private cluster with its usual settings.
pub fn with_images(count: usize) -> Project {
    let project = Project::with_private_cluster();
    write_images(&project, count);
    project.run("study create s --images images --attributes attributes.txt --folds 1");
    project
}

/// Seven votes on each of the first pairs, by workers who do 100 pairs each.
pub fn write_votes(project: &Project, votes: usize) {
    let (names, mut rng) = (
        Vec::from_iter(SHOE_ATTRIBUTES.lines()),
        seed::rng(1, "benchmark"),
    );
    let mut text = String::from("left,right,worker,attribute,label_source\n");
    let pairs = (1..).flat_map(|right| (0..right).map(move |left| (left, right)));
    let judged = pairs
        .enumerate()
        .flat_map(|(n, pair)| (0..7).map(move |judge| (n, pair, judge)));
    for (n, (left, right), judge) in judged.take(votes) {
        let choice = names[if rng.random_bool(0.5) {
            (left + right) % 10
        } else {
            rng.random_range(0..10)
        }];
        writeln!(
            text,
            "{left}.png,{right}.png,w{},{choice},simulated",
            n / 100 * 7 + judge
        )
        .unwrap();
    }
    project.write("votes.csv", text);
}

/// The most that a running process has held, in MB. Only Linux tells.
pub fn peak_memory(process: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kilobytes: u64 = status
        .split_once("VmHWM:")?
        .1
        .split_whitespace()
        .next()?
        .parse()
        .ok()?;
    Some(kilobytes * 1024 / 1_000_000)
}

/// Prints a command's time, from start to exit, and its memory.
pub fn measure(project: &Project, line: &str) {
    let (started, mut memory) = (Instant::now(), 0);
    let mut process = project.command(line).stdout(Stdio::null()).spawn().unwrap();
    while process.try_wait().unwrap().is_none() {
        memory = peak_memory(process.id()).unwrap_or(memory);
        std::thread::sleep(Duration::from_millis(5));
    }
    assert!(process.wait().unwrap().success(), "{line}");
    println!(
        "  {line}: {:.2} s, {memory} MB",
        started.elapsed().as_secs_f64()
    );
}

/// Waits until the server has counted the figures of a study that asks one question. Returns the seconds.
pub async fn figures_counted(project: &Project) -> f64 {
    let started = Instant::now();
    let current = "figures WHERE changes = counted_changes(study_id)";
    while project.count(current).await < 5 {
        assert!(
            started.elapsed().as_secs() < 120,
            "the figures were never counted"
        );
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
    started.elapsed().as_secs_f64()
}
