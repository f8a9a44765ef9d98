//! Platforms' tokens, as private files. They stay out of the database, and so out of its dumps.

use std::io;

use domain::secret::Secret;
use tokio::task::spawn_blocking;

use crate::Storage;

#[derive(Clone, Debug)]
pub struct Secrets(pub Storage);

#[derive(Clone, Copy, Debug)]
pub enum SecretKind {
    ProlificToken,
    ProlificWebhook,
    SonaCreditUrl,
}

impl Secrets {
    /// `owner` is a random key of the study or link, so that no other database's can match it.
    pub async fn put(&self, owner: &str, kind: SecretKind, secret: &Secret) -> io::Result<()> {
        let (storage, key, text) = (self.0.clone(), kind.key(owner), secret.reveal().to_owned());
        spawn_blocking(move || storage.put(&key, &mut text.as_bytes())).await?
    }

    pub async fn get(&self, owner: &str, kind: SecretKind) -> io::Result<Option<Secret>> {
        let (storage, key) = (self.0.clone(), kind.key(owner));
        match spawn_blocking(move || storage.get(&key)).await? {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => Ok(Some(Secret::new(&String::from_utf8_lossy(&read?)))),
        }
    }

    /// Whichever kinds the owner has.
    pub async fn remove(&self, owner: &str) -> io::Result<()> {
        let (storage, keys) = (self.0.clone(), SecretKind::ALL.map(|kind| kind.key(owner)));
        spawn_blocking(move || keys.iter().try_for_each(|key| storage.remove(key))).await?
    }
}

impl SecretKind {
    const ALL: [Self; 3] = [
        Self::ProlificToken,
        Self::ProlificWebhook,
        Self::SonaCreditUrl,
    ];

    fn key(self, owner: &str) -> String {
        let kind = match self {
            Self::ProlificToken => "prolific-token",
            Self::ProlificWebhook => "prolific-webhook",
            Self::SonaCreditUrl => "sona-credit-url",
        };
        format!("secrets/{owner}.{kind}")
    }
}
