//! The two promises: programs keep working, and stored data opens whole.
//!
//! Each folder in `tests/fixtures/releases` holds what one release's binary did. Its README says
//! how to record another.

mod commands;
mod recording;
mod replies;
mod routes;
mod script;
mod surface;
mod upgrades;

use std::path::{Path, PathBuf};

use serde_json::Value;

/// What was recorded of one release.
struct Release(PathBuf);

impl Release {
    fn all() -> Vec<Self> {
        let entries = std::fs::read_dir(Self::folder()).unwrap().flatten();
        let all = Vec::from_iter(
            entries
                .map(|entry| entry.path())
                .filter(|path| path.is_dir())
                .map(Self),
        );
        assert!(!all.is_empty());
        all
    }

    fn named(commit: &str) -> Self {
        Self(Self::folder().join(commit))
    }

    fn folder() -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/releases")
    }

    fn text(&self, file: &str) -> String {
        std::fs::read_to_string(self.0.join(file)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        let packed = std::fs::read(self.0.join(format!("{name}.json.gz"))).unwrap();
        serde_json::from_reader(std::io::BufReader::new(flate2::read::GzDecoder::new(
            &packed[..],
        )))
        .unwrap()
    }

    #[track_caller]
    fn assert_kept(&self, broken: &[String]) {
        let shown = broken[..broken.len().min(40)].join("\n");
        assert!(
            broken.is_empty(),
            "{} differences from {}:\n{shown}",
            broken.len(),
            self.0.display()
        );
    }
}
