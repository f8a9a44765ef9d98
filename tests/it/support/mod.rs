//! What tests are built from.

pub mod browser;
mod database;
mod project;
pub mod prolific;
mod rows;
mod server;
mod worker;

use std::path::PathBuf;
use std::time::{Duration, Instant};

pub use project::{Project, SHOE_ATTRIBUTES};
pub use server::Server;
pub use worker::Worker;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_prominent");

/// Another release's binary, to record what it does or to see a test fail on it.
pub fn other_program() -> Option<std::ffi::OsString> {
    std::env::var_os("PROMINENT_TEST_PROGRAM")
}

/// The study "s" with this many pairs, a server, and the key of its direct link.
pub fn collecting(pairs: usize, study_flags: &str) -> (Project, Server, String) {
    let project = Project::with_study(12, study_flags);
    project.run(&format!("sample s --count {pairs}"));
    let (server, key) = (project.serve("--no-rate-limit"), project.link_key());
    (project, server, key)
}

/// A file or folder of the shared test data. Tests that call this are ignored by default.
pub fn shared_data(path: &str) -> PathBuf {
    let root = std::env::var_os("PROMINENT_TEST_DATA")
        .expect("set PROMINENT_TEST_DATA to the test data folder");
    PathBuf::from(root).join(path)
}

/// Polls until the condition holds. The limit is generous, since it is there only to end a failure.
pub async fn eventually(what: &str, mut condition: impl AsyncFnMut() -> bool) {
    let started = Instant::now();
    while !condition().await {
        assert!(
            started.elapsed() < Duration::from_secs(60),
            "gave up waiting until {what}"
        );
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

pub fn http() -> reqwest::Client {
    // Tests speak plain HTTP on loopback, so loading the system's roots would only cost time.
    let builder = outbound::client_builder().no_proxy().tls_certs_only([]);
    builder
        .redirect(reqwest::redirect::Policy::none())
        // A test that waits on a command does not see the server close an idle connection.
        .pool_idle_timeout(std::time::Duration::from_secs(10))
        .build()
        .unwrap()
}
