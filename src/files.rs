//! Writing a file so that nobody sees half of it.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::NamedTempFile;

use crate::error::{Error, Result};

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A temporary file that can be renamed to `path`. Other users of the machine cannot read it.
pub fn beside(path: &Path) -> Result<NamedTempFile> {
    let (mut builder, folder) = (tempfile::Builder::new(), folder_of(path));
    builder
        .permissions(PermissionsExt::from_mode(0o660))
        .tempfile_in(folder)
        .map_err(Error::io(folder))
}

/// Such a file with these bytes, which are on disk when this returns.
pub fn written_beside(path: &Path, bytes: &[u8]) -> Result<NamedTempFile> {
    let mut file = beside(path)?;
    file.write_all(bytes)
        .and_then(|()| file.as_file().sync_all())
        .map_err(Error::io(folder_of(path)))?;
    Ok(file)
}

/// The new name is on disk when this returns.
pub fn rename(file: NamedTempFile, path: &Path) -> Result<()> {
    file.persist(path).map_err(|error| Error::io(path)(error.error))?;
    let folder = folder_of(path);
    File::open(folder).and_then(|folder| folder.sync_all()).map_err(Error::io(folder))
}
