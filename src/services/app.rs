//! Opening a data folder and its database.

use std::fs::{self, DirBuilder};
use std::io::ErrorKind;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use super::features::Networks;
use super::{Error, Result};
use crate::blobs::secrets::Secrets;
use crate::blobs::weights::Weights;
use crate::blobs::{self, Blobs};
use crate::cluster::Cluster;
use crate::config::{Config, PlatformConfig};
use crate::store::{self, Db};

const DATA_FOLDER_FORMAT: &str = "1";

/// What every service works with. Clones share it.
#[derive(Clone)]
pub struct App {
    pub db: Db,
    pub blobs: Blobs,
    pub secrets: Secrets,
    pub platforms: PlatformConfig,
    pub networks: Networks,
    pub data_dir: PathBuf,
}

impl App {
    /// The private cluster, if one is used, runs for as long as the second value is kept.
    pub async fn open(config: Config) -> Result<(Self, Option<Cluster>)> {
        let (app, cluster) = blocking(move || {
            let data_dir = open_data_folder(&config.data_dir)?;
            let (url, cluster) = match config.database_url {
                Some(url) => (url, None),
                None => {
                    let cluster = Cluster::join(&data_dir, &std::env::current_exe()?)?;
                    (cluster.url("postgres"), Some(cluster))
                }
            };
            let db = Db::new(&url)?;
            store::migrations::run(&db)?;
            Ok((
                Self {
                    db,
                    blobs: Blobs::new(&data_dir),
                    secrets: Secrets::new(&data_dir),
                    platforms: config.platforms,
                    networks: Networks::new(Weights::new(config.weights_dir, &data_dir)),
                    data_dir,
                },
                cluster,
            ))
        })
        .await?;
        // With no server running, nobody else would give waiting answers their places.
        super::crowd::release_expired(&app).await?;
        Ok((app, cluster))
    }

    pub async fn check_database(&self) -> Result<()> {
        Ok(self.db.connect().await?.ping().await?)
    }
}

/// Runs computation or blocking I/O away from the threads that serve requests.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|panic| Error::Internal(panic.to_string()))?
}

fn open_data_folder(path: &Path) -> Result<PathBuf> {
    let unusable = |cause: std::io::Error| {
        Error::Invalid(format!(
            "The data folder {} cannot be used: {cause}. Choose another with --data-dir.",
            path.display()
        ))
    };
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(path)
        .map_err(unusable)?;
    let marker = path.join("format-version");
    match fs::read_to_string(&marker) {
        Ok(format) if format.trim() == DATA_FOLDER_FORMAT => {}
        Ok(format) => {
            return Err(Error::Invalid(format!(
                "The data folder {} has format {}, from a newer Prominent. Upgrade Prominent; the data is untouched.",
                path.display(),
                format.trim()
            )));
        }
        Err(error) if error.kind() == ErrorKind::NotFound => {
            blobs::write_whole(&marker, format!("{DATA_FOLDER_FORMAT}\n").as_bytes())
                .map_err(unusable)?;
        }
        Err(error) => return Err(unusable(error)),
    }
    path.canonicalize().map_err(unusable)
}
