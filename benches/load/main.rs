//! Drives the release binary over HTTP on loopback, beside PostgreSQL's own floor. All votes are simulated.
//!
//! `cargo bench --bench load -- votes crowd` runs only the named parts.

mod datasets;
mod studies;
#[path = "../../tests/it/support/mod.rs"]
#[expect(dead_code, unused_imports, reason = "the tests use the rest")]
mod support;
mod voters;
mod voting;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    use nix::sys::resource::Resource::RLIMIT_NOFILE;
    use nix::sys::resource::{getrlimit, setrlimit};
    let most = getrlimit(RLIMIT_NOFILE).unwrap().1;
    setrlimit(RLIMIT_NOFILE, most.min(10_000), most).unwrap();

    let named = Vec::from_iter(
        std::env::args()
            .skip(1)
            .filter(|word| !word.starts_with('-')),
    );
    let wanted = |part: &str| named.is_empty() || named.iter().any(|name| name == part);
    if wanted("votes") || wanted("large") {
        let rate = voting::beside_the_floor().await;
        if wanted("large") {
            voting::in_a_large_study(rate).await;
        }
    }
    if wanted("crowd") {
        voting::two_thousand_at_once().await;
    }
    if wanted("keys") {
        voting::key_press().await;
    }
    if wanted("datasets") {
        datasets::imported(35_000).await;
        datasets::imported(1_000_000).await;
    }
    if wanted("cast") {
        datasets::cast(1_000_000).await;
    }
    if wanted("images") {
        datasets::many_images(5_000);
        datasets::many_images(50_000);
    }
}
