use std::io::BufReader;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

/// A running `serve` or `demo`, killed when dropped.
pub struct Server {
    pub url: String,
    /// All that it printed under `--json`.
    pub announcement: Value,
    pub process: Child,
}

impl Server {
    pub fn start(mut command: Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap());
        let announcement: Value = serde_json::Deserializer::from_reader(output)
            .into_iter()
            .next()
            .unwrap()
            .unwrap();
        let url = announcement["url"]
            .as_str()
            .unwrap_or_else(|| panic!("{announcement}"))
            .to_owned();
        Self {
            url,
            announcement,
            process,
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
