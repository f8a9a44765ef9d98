//! An S3-compatible store, behind calls that block.

use std::io::{self, Read};
use std::sync::{Arc, LazyLock, mpsc};
use std::time::Duration;

use bytes::{Buf, Bytes};
use futures_util::TryStreamExt;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::buffered::BufWriter;
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{ClientConfigKey, ObjectStore, ObjectStoreExt, RetryConfig};
use tokio::io::AsyncWriteExt;
use tokio::runtime::{Builder, Runtime};

/// Larger files travel in parts of this size.
const PART_BYTES: u64 = 8 << 20;

/// A runtime of its own, so that a call can block from any thread.
static RUNTIME: LazyLock<io::Result<Runtime>> = LazyLock::new(|| {
    Builder::new_multi_thread()
        .worker_threads(2)
        .enable_all()
        .build()
});

#[derive(Clone, Debug)]
pub(super) struct Bucket(Arc<dyn ObjectStore>);

impl Bucket {
    /// `s3://BUCKET/FOLDER`. The `AWS_` variables give the endpoint, the region and the keys.
    pub fn open(url: &str) -> io::Result<Self> {
        let place = url
            .strip_prefix("s3://")
            .filter(|place| !place.is_empty())
            .ok_or_else(|| {
                io::Error::other("Give the object store as s3://BUCKET or s3://BUCKET/FOLDER.")
            })?;
        let (name, folder) = place.split_once('/').unwrap_or((place, ""));
        outbound::cryptography();
        let builder = AmazonS3Builder::from_env();
        let is_given = |key| builder.get_config_value(&key).is_some();
        // Left alone, the library would ask a cloud's metadata address for keys, and hang elsewhere.
        let has_role = std::env::var_os("AWS_WEB_IDENTITY_TOKEN_FILE").is_some()
            || is_given(AmazonS3ConfigKey::ContainerCredentialsRelativeUri)
            || is_given(AmazonS3ConfigKey::ContainerCredentialsFullUri)
            || is_given(AmazonS3ConfigKey::MetadataEndpoint);
        if !is_given(AmazonS3ConfigKey::AccessKeyId) && !has_role {
            return Err(io::Error::other(
                "The object store needs keys. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.",
            ));
        }
        let store = builder
            .with_bucket_name(name)
            // Not every store offers it, and files are deleted one at a time anyway.
            .with_disable_bulk_delete(true)
            .with_config(
                AmazonS3ConfigKey::Client(ClientConfigKey::AllowHttp),
                "true",
            )
            .with_retry(RetryConfig {
                max_retries: 4,
                retry_timeout: Duration::from_secs(15),
                ..RetryConfig::default()
            })
            .build()
            .map_err(failed)?;
        Ok(Self(Arc::new(PrefixStore::new(store, folder))))
    }

    pub fn put(&self, key: &str, content: &mut dyn Read) -> io::Result<()> {
        let mut writer = BufWriter::with_capacity(self.0.clone(), path(key)?, PART_BYTES as usize)
            .with_max_concurrency(2);
        loop {
            let mut part = Vec::new();
            if content.take(PART_BYTES).read_to_end(&mut part)? == 0 {
                return wait(async move { Ok(writer.shutdown().await) })?.map_err(failed_io);
            }
            writer = wait(async move { writer.put(part.into()).await.map(|()| writer) })?;
        }
    }

    pub fn reader(&self, key: &str) -> io::Result<impl Read + use<>> {
        let (store, path) = (self.0.clone(), path(key)?);
        let mut download = Download {
            store,
            path,
            part: Bytes::new(),
            fetched: 0,
            size: 0,
        };
        download.fetch()?;
        Ok(download)
    }

    pub fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let listing = self.0.list(Some(&path(folder)?));
        let mut keys: Vec<String> =
            wait(listing.map_ok(|file| file.location.into()).try_collect())?;
        keys.sort();
        Ok(keys)
    }

    pub fn remove(&self, key: &str) -> io::Result<()> {
        let (store, path) = (self.0.clone(), path(key)?);
        wait(async move { store.delete(&path).await })
    }
}

struct Download {
    store: Arc<dyn ObjectStore>,
    path: Path,
    part: Bytes,
    fetched: u64,
    size: u64,
}

impl Download {
    fn fetch(&mut self) -> io::Result<()> {
        let (store, path, from, size) = (
            self.store.clone(),
            self.path.clone(),
            self.fetched,
            self.size,
        );
        (self.part, self.size) = wait(async move {
            if from > 0 {
                let part = store
                    .get_range(&path, from..size.min(from + PART_BYTES))
                    .await?;
                return Ok((part, size));
            }
            // No range at first, since a store refuses any range of an empty file.
            let whole = store.get(&path).await?;
            let size = whole.meta.size;
            match size <= PART_BYTES {
                true => Ok((whole.bytes().await?, size)),
                false => Ok((store.get_range(&path, 0..PART_BYTES).await?, size)),
            }
        })?;
        self.fetched += self.part.len() as u64;
        Ok(())
    }
}

impl Read for Download {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.part.is_empty() && self.fetched < self.size {
            self.fetch()?;
        }
        (&mut self.part).reader().read(buffer)
    }
}

fn path(key: &str) -> io::Result<Path> {
    Path::parse(key).map_err(io::Error::other)
}

fn wait<T: Send + 'static>(
    call: impl Future<Output = object_store::Result<T>> + Send + 'static,
) -> io::Result<T> {
    let runtime = RUNTIME
        .as_ref()
        .map_err(|error| io::Error::other(error.to_string()))?;
    let (done, outcome) = mpsc::channel();
    runtime.spawn(async move { drop(done.send(call.await)) });
    outcome.recv().map_err(io::Error::other)?.map_err(failed)
}

fn failed(error: object_store::Error) -> io::Error {
    match error {
        object_store::Error::NotFound { .. } => io::Error::new(io::ErrorKind::NotFound, error),
        _ => failed_io(io::Error::other(error)),
    }
}

fn failed_io(error: io::Error) -> io::Error {
    let advice = "Check the object store's address, AWS_ENDPOINT and the keys.";
    io::Error::new(
        io::ErrorKind::NotConnected,
        format!("The object store failed: {error}. {advice}"),
    )
}
