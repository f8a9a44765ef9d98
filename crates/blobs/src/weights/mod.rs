//! Pretrained weights, from a folder or from the Hugging Face hub.
//!
//! Invariant: bytes leave here only if they have the pinned checksum, so stored features never mix
//! two versions of a network.

mod catalogue;
mod download;

use std::path::{Path, PathBuf};
use std::{env, fmt, fs, io};

pub use catalogue::{DINOV2, RESNET18, SIGLIP, SIGLIP_TOKENISER, WeightsFile};
use walkdir::WalkDir;

/// Deep enough for the Hugging Face clients' own cache.
const SEARCH_DEPTH: usize = 5;

#[derive(Clone, Debug)]
pub struct Weights {
    /// Searched for each file by content, under any name. Downloads are kept here.
    pub folder: PathBuf,
    /// The hub's address, or a mirror's.
    pub hub: String,
}

impl Weights {
    /// The default folder is the user's cache, so that all data folders share one download.
    pub fn new(folder: Option<PathBuf>, data_dir: &Path) -> Self {
        let cache = dirs::cache_dir().map_or_else(|| data_dir.into(), |dir| dir.join("prominent"));
        let mirror = env::var("HF_ENDPOINT")
            .ok()
            .filter(|address| !address.is_empty());
        Self {
            folder: folder.unwrap_or_else(|| cache.join("weights")),
            hub: mirror.unwrap_or_else(|| "https://huggingface.co".into()),
        }
    }

    /// The file's bytes, downloaded first if need be. `progress` is told how many have arrived.
    /// If the future is dropped, the next call carries on from there.
    pub async fn get(
        &self,
        file: &'static WeightsFile,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<Vec<u8>, Unavailable> {
        let url = format!(
            "{}/{}/resolve/main/{}",
            self.hub.trim_end_matches('/'),
            file.repository,
            file.name
        );
        let result = async {
            match self.find(file).await? {
                Some(bytes) => Ok(bytes),
                None => download::fetch(self, file, &url, progress).await,
            }
        };
        result.await.map_err(|cause| Unavailable {
            file,
            folder: self.folder.clone(),
            url,
            cause,
        })
    }

    fn candidates(&self, file: &'static WeightsFile) -> impl Iterator<Item = PathBuf> + use<> {
        let entries = WalkDir::new(&self.folder)
            .follow_links(true)
            .max_depth(SEARCH_DEPTH);
        (entries.into_iter().filter_map(Result::ok))
            .filter(|entry| {
                entry
                    .metadata()
                    .is_ok_and(|about| about.len() == file.bytes)
            })
            .map(|entry| entry.into_path())
    }

    async fn find(&self, file: &'static WeightsFile) -> io::Result<Option<Vec<u8>>> {
        let candidates = self.candidates(file);
        let search = move || {
            candidates
                .filter_map(|path| fs::read(path).ok())
                .find(|bytes| crate::hash(bytes) == file.sha256)
        };
        Ok(tokio::task::spawn_blocking(search).await?)
    }
}

/// A file that is not in the folder and could not be downloaded.
#[derive(Debug)]
pub struct Unavailable {
    file: &'static WeightsFile,
    folder: PathBuf,
    url: String,
    cause: io::Error,
}

impl fmt::Display for Unavailable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            file,
            folder,
            url,
            cause,
        } = self;
        write!(
            f,
            "{} of {} ({} MB) is not in {}, and could not be downloaded: {cause}. \
             Try again, or save {url} in that folder, or choose another folder for weights. \
             The gist features need no download.",
            file.name,
            file.repository,
            file.bytes.div_ceil(1_000_000),
            folder.display(),
        )
    }
}

impl std::error::Error for Unavailable {}
