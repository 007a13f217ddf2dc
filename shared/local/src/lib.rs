//! The embedded ports: a directory, SQLite and an in-process bus.

mod bus;
mod journal;
mod objects;
mod records;

use std::fs::DirBuilder;
use std::path::Path;
use std::sync::Arc;

use codewake_ports::{Error, Mirror, Ports, Result};

pub use self::bus::ProcessBus;
pub use self::objects::DirectoryObjects;
pub use self::records::SqliteRecords;

/// Opens the back end kept in `home`, creating it if need be. Several processes may have it open at once.
pub fn open(home: &Path, mirror: Arc<dyn Mirror>) -> Result<Ports> {
    let mut directory = DirBuilder::new();
    // It will hold private source code.
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut directory, 0o700);

    directory.recursive(true).create(home).map_err(|cause| {
        Error::Failed(format!(
            "cannot keep data in {}: {cause}; set CODEWAKE_HOME to a writable directory",
            home.display()
        ))
    })?;

    let records = Arc::new(SqliteRecords::open(home.join("records.sqlite"))?);
    Ok(Ports {
        objects: Arc::new(DirectoryObjects::new(home.join("objects"))),
        bus: Arc::new(ProcessBus::new(records.clone())),
        records,
        mirror,
    })
}
