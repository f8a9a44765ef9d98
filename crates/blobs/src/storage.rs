//! Files by key, in the data folder or in a bucket. A key is a relative path. Every call blocks.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use crate::bucket::Bucket;
use crate::drafts;
use crate::drafts::{Draft, Drafts};

#[derive(Clone, Debug)]
pub struct Storage {
    pub drafts: Drafts,
    data_dir: PathBuf,
    bucket: Option<Arc<Bucket>>,
}

/// A stored folder as local files, valid until this is dropped.
pub struct LocalFolder {
    pub path: PathBuf,
    _download: Option<Draft>,
}

impl Storage {
    pub fn open(data_dir: &Path, bucket_url: Option<&str>) -> io::Result<Self> {
        Ok(Self {
            drafts: Drafts::new(data_dir),
            data_dir: data_dir.to_owned(),
            bucket: bucket_url.map(Bucket::open).transpose()?.map(Arc::new),
        })
    }

    /// The file is whole or absent, even after a power cut.
    pub fn put(&self, key: &str, content: &mut dyn Read) -> io::Result<()> {
        match &self.bucket {
            Some(bucket) => bucket.put(key, content),
            None => self.drafts.write_whole(&self.data_dir.join(key), content),
        }
    }

    pub fn reader(&self, key: &str) -> io::Result<Box<dyn Read>> {
        Ok(match &self.bucket {
            Some(bucket) => Box::new(bucket.reader(key)?),
            None => Box::new(File::open(self.data_dir.join(key))?),
        })
    }

    pub fn get(&self, key: &str) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader(key)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The folder that keys are below, unless they are in a bucket.
    pub(super) fn local_root(&self) -> Option<&Path> {
        self.bucket.is_none().then_some(&self.data_dir)
    }

    /// The keys below a folder, in order.
    pub fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        match &self.bucket {
            Some(bucket) => bucket.list(folder),
            None => keys_below(&self.data_dir, folder),
        }
    }

    pub fn put_folder(&self, folder: &str, files: Draft) -> io::Result<()> {
        if self.bucket.is_some() {
            return keys_below(files.path(), "")?.iter().try_for_each(|name| {
                self.put(
                    &format!("{folder}/{name}"),
                    &mut File::open(files.path().join(name))?,
                )
            });
        }
        let path = self.data_dir.join(folder);
        let parent = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        fs::create_dir_all(parent).map_err(drafts::writing_in(parent))?;
        files.rename(&path)
    }

    pub fn local_folder(&self, folder: &str) -> io::Result<LocalFolder> {
        if self.bucket.is_none() {
            return Ok(LocalFolder {
                path: self.data_dir.join(folder),
                _download: None,
            });
        }
        let download = self.drafts.scratch()?;
        for key in self.list(folder)? {
            let path = download.path().join(&key);
            fs::create_dir_all(path.parent().unwrap_or(download.path()))?;
            io::copy(&mut self.reader(&key)?, &mut File::create(path)?)?;
        }
        Ok(LocalFolder {
            path: download.path().join(folder),
            _download: Some(download),
        })
    }

    /// A file that is not there is no error.
    pub fn remove(&self, key: &str) -> io::Result<()> {
        let removed = match &self.bucket {
            Some(bucket) => bucket.remove(key),
            None => fs::remove_file(self.data_dir.join(key)),
        };
        match removed {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }

    /// A folder that is not there is no error.
    pub fn remove_folder(&self, folder: &str) -> io::Result<()> {
        match &self.bucket {
            Some(bucket) => bucket
                .list(folder)?
                .iter()
                .try_for_each(|key| bucket.remove(key)),
            None => match fs::remove_dir_all(self.data_dir.join(folder)) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
                removed => removed,
            },
        }
    }
}

fn keys_below(root: &Path, folder: &str) -> io::Result<Vec<String>> {
    let mut keys = Vec::new();
    for entry in WalkDir::new(root.join(folder)).sort_by_file_name() {
        let entry = match entry.map_err(io::Error::from) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
            entry => entry?,
        };
        let is_draft = entry
            .file_name()
            .to_string_lossy()
            .starts_with(drafts::PREFIX);
        if entry.file_type().is_file()
            && !is_draft
            && let Ok(key) = entry.path().strip_prefix(root)
        {
            keys.push(key.to_string_lossy().into_owned());
        }
    }
    Ok(keys)
}
