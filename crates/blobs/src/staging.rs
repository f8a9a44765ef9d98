//! Many blobs that enter the store together, so that an import which is killed leaves none behind.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use crate::drafts::{Draft, private_file, writing_in};
use crate::{BlobKind, Blobs, ROOT, hash};

/// Every call blocks.
pub struct Staging {
    blobs: Blobs,
    /// The data folder, and the draft in it. A bucket cannot move files, so there they go straight in.
    local: Option<(PathBuf, Draft)>,
}

impl Staging {
    pub fn begin(blobs: &Blobs) -> io::Result<Self> {
        let local = match blobs.storage.local_root() {
            Some(root) => Some((
                root.to_owned(),
                blobs.storage.drafts.folder_in(&root.join(ROOT))?,
            )),
            None => None,
        };
        Ok(Self {
            blobs: blobs.clone(),
            local,
        })
    }

    /// Returns the bytes' hash.
    pub fn put(&self, kind: BlobKind, bytes: &[u8]) -> io::Result<String> {
        let Some((_, draft)) = &self.local else {
            return self.blobs.put(kind, bytes);
        };
        let hash = hash(bytes);
        if !self.blobs.is_whole(kind, &hash)? {
            match private_file(&draft.path().join(kind.key(&hash)?.replace('/', " "))) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                file => {
                    let mut file = file?;
                    file.write_all(bytes)?;
                    file.sync_data()?;
                }
            }
        }
        Ok(hash)
    }

    /// Call it only if every `put` succeeded.
    pub fn commit(self) -> io::Result<()> {
        let Some((root, draft)) = self.local else {
            return Ok(());
        };
        let mut folders = BTreeSet::new();
        for staged in fs::read_dir(draft.path())?.collect::<io::Result<Vec<_>>>()? {
            let path = root.join(staged.file_name().to_string_lossy().replace(' ', "/"));
            let folder = path.parent().unwrap_or(&root);
            if folders.insert(folder.to_owned()) {
                fs::create_dir_all(folder).map_err(writing_in(folder))?;
            }
            fs::rename(staged.path(), &path).map_err(writing_in(folder))?;
        }
        folders
            .iter()
            .try_for_each(|folder| File::open(folder)?.sync_all())
    }
}
