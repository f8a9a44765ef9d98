//! Platforms' tokens, as private files. They stay out of the database, and so out of its dumps.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::domain::secret::Secret;

#[derive(Clone, Debug)]
pub struct Secrets {
    folder: PathBuf,
}

#[derive(Clone, Copy, Debug)]
pub enum SecretKind {
    ProlificToken,
    ProlificWebhook,
    SonaCreditUrl,
}

impl Secrets {
    pub fn new(data_dir: &Path) -> Self {
        Self {
            folder: data_dir.join("secrets"),
        }
    }

    /// `owner` is a random key of the study or link, so that no other database's can match it.
    pub fn put(&self, owner: &str, kind: SecretKind, secret: &Secret) -> io::Result<()> {
        super::write_whole(&self.path(owner, kind), secret.reveal().as_bytes())
    }

    pub fn get(&self, owner: &str, kind: SecretKind) -> io::Result<Option<Secret>> {
        match fs::read_to_string(self.path(owner, kind)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => Ok(Some(Secret::new(&read?))),
        }
    }

    fn path(&self, owner: &str, kind: SecretKind) -> PathBuf {
        let kind = match kind {
            SecretKind::ProlificToken => "prolific-token",
            SecretKind::ProlificWebhook => "prolific-webhook",
            SecretKind::SonaCreditUrl => "sona-credit-url",
        };
        self.folder.join(format!("{owner}.{kind}"))
    }
}
