//! A tantivy directory that lives in memory, so that it can be written as one object and read back in part.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::mem;
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use codewake_ports::Bytes;
use parking_lot::Mutex;
use tantivy::Directory;
use tantivy::directory::error::{DeleteError, OpenReadError, OpenWriteError};
use tantivy::directory::{
    AntiCallToken, FileHandle, OwnedBytes, TerminatingWrite, WatchCallback, WatchHandle, WritePtr,
};

#[derive(Clone, Debug, Default)]
pub struct Bundle(Arc<Mutex<BTreeMap<PathBuf, Bytes>>>);

impl Bundle {
    pub fn unpack(packed: &Bytes) -> postcard::Result<Self> {
        let files: Vec<(PathBuf, &[u8])> = postcard::from_bytes(packed)?;
        let files = files
            .into_iter()
            .map(|(name, content)| (name, packed.slice_ref(content)));
        Ok(Self(Arc::new(Mutex::new(files.collect()))))
    }

    pub fn pack(&self) -> postcard::Result<Bytes> {
        postcard::to_stdvec(&*self.0.lock()).map(Bytes::from)
    }

    pub fn get(&self, path: &Path) -> Result<Bytes, OpenReadError> {
        self.0
            .lock()
            .get(path)
            .cloned()
            .ok_or_else(|| OpenReadError::FileDoesNotExist(path.to_owned()))
    }

    pub fn insert(&self, path: &Path, content: Vec<u8>) {
        self.0.lock().insert(path.to_owned(), content.into());
    }
}

impl Directory for Bundle {
    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        Ok(Arc::new(Stored(self.get(path)?)))
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        self.0
            .lock()
            .remove(path)
            .map(drop)
            .ok_or_else(|| DeleteError::FileDoesNotExist(path.to_owned()))
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        Ok(self.0.lock().contains_key(path))
    }

    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        Ok(BufWriter::new(Box::new(Draft {
            bundle: self.clone(),
            path: path.to_owned(),
            content: Vec::new(),
        })))
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        self.get(path).map(Vec::from)
    }

    fn atomic_write(&self, path: &Path, content: &[u8]) -> io::Result<()> {
        self.insert(path, content.to_vec());
        Ok(())
    }

    fn sync_directory(&self) -> io::Result<()> {
        Ok(())
    }

    fn watch(&self, _callback: WatchCallback) -> tantivy::Result<WatchHandle> {
        Ok(WatchHandle::empty())
    }
}

/// A file being read. Only the ranges that a query needs are copied out of the mapped object.
#[derive(Debug)]
struct Stored(Bytes);

impl Deref for Stored {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl FileHandle for Stored {
    fn read_bytes(&self, range: Range<usize>) -> io::Result<OwnedBytes> {
        Ok(OwnedBytes::new(self.0[range].to_vec()))
    }
}

/// A file being written. It joins the bundle when it is complete.
struct Draft {
    bundle: Bundle,
    path: PathBuf,
    content: Vec<u8>,
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.content.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl TerminatingWrite for Draft {
    fn terminate_ref(&mut self, _: AntiCallToken) -> io::Result<()> {
        self.bundle.insert(&self.path, mem::take(&mut self.content));
        Ok(())
    }
}
