//! Files that hold learners' data: who may read them, and writing them so that nobody sees half.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, chown};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::error::{Error, Result, Status};

pub const CACHE_FILE: &str = "cache.sqlite";
/// How the names of unfinished files end.
pub const UNFINISHED: &str = ".unfinished";
const SET_GROUP: u32 = 0o2000;

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether a folder of this mode is meant for its group. `/tmp` is not.
fn is_shared(mode: u32) -> bool {
    mode & 0o020 != 0 && (mode & SET_GROUP != 0 || mode & 0o002 == 0)
}

/// Gives a new file or folder to its folder's group if that is shared, and otherwise to its owner
/// alone, whatever the umask.
fn adopt(path: &Path, [private, shared]: [u32; 2]) -> std::io::Result<()> {
    let folder = folder_of(path).metadata()?;
    // What root writes into somebody's home must stay open to them.
    if rustix::process::geteuid().is_root() {
        _ = chown(path, Some(folder.uid()), None);
    }
    let is_shared = is_shared(folder.mode()) && chown(path, None, Some(folder.gid())).is_ok();
    fs::set_permissions(path, Permissions::from_mode(if is_shared { shared } else { private }))
}

/// Creates a folder and those above it, unless it exists.
pub fn create_folder(path: &Path) -> Result<()> {
    let create = || match DirBuilder::new().mode(0o700).create(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists && path.is_dir() => Ok(()),
        created => created
            .and_then(|()| adopt(path, [0o700, SET_GROUP | 0o770]))
            .and_then(|()| File::open(folder_of(path))?.sync_all()),
    };
    if path.is_dir() {
        return Ok(());
    }
    fs::create_dir_all(folder_of(path)).and_then(|()| create()).map_err(Error::io(path))
}

/// Creates an empty file unless one exists, and never has it open under its own name.
pub fn create_empty(path: &Path) -> Result<()> {
    if path.exists() {
        return Ok(());
    }
    let folder = folder_of(path);
    // SQLite's own files take their group from the folder only with this bit, which only the
    // folder's owner can set.
    let mode = folder.metadata().map_err(Error::io(folder))?.mode();
    if is_shared(mode) {
        _ = fs::set_permissions(folder, Permissions::from_mode(mode | SET_GROUP));
    }
    match beside(path)?.into_temp_path().persist_noclobber(path) {
        Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => {
            Err(Error::io(path)(failure.error))
        }
        _ => Ok(()),
    }
}

/// A temporary file that can be renamed to `path`.
pub fn beside(path: &Path) -> Result<NamedTempFile> {
    let (mut builder, folder) = (tempfile::Builder::new(), folder_of(path));
    let prefix = format!(".{}-", path.extension().unwrap_or_default().display());
    // The error below has only a kind, since its text names the temporary file.
    folder.metadata().map_err(Error::io(folder))?;
    let file = builder.prefix(&prefix).suffix(UNFINISHED).tempfile_in(folder);
    file.and_then(|file| adopt(file.path(), [0o600, 0o660]).map(|()| file))
        .map_err(|error| Error::io(folder)(error.kind().into()))
}

/// Such a file with these bytes, which are on disk when this returns.
pub fn written_beside(path: &Path, bytes: &[u8]) -> Result<NamedTempFile> {
    let file = beside(path)?;
    let mut plain = file.as_file();
    plain.write_all(bytes).and_then(|()| plain.sync_all()).map_err(Error::io(folder_of(path)))?;
    Ok(file)
}

/// The new name is on disk when this returns.
pub fn rename(file: NamedTempFile, path: &Path) -> Result<()> {
    file.persist(path).map_err(|error| Error::io(path)(error.error))?;
    let folder = folder_of(path);
    File::open(folder).and_then(|folder| folder.sync_all()).map_err(Error::io(folder))
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    rename(written_beside(path, bytes)?, path)
}

pub fn remove(path: &Path) -> Result<()> {
    let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    removed.or_else(|error| match error.kind() {
        ErrorKind::NotFound => Ok(()),
        _ => Err(Error::io(path)(error)),
    })
}

/// Fails if a path that a host names is a cache's file. Reading one would drop SQLite's locks on
/// it, and writing one would destroy it.
pub fn refuse_cache(path: &Path) -> Result<()> {
    let real = path.canonicalize().unwrap_or_else(|_| path.into());
    let rest = real.file_name().and_then(|name| name.to_str()?.strip_prefix(CACHE_FILE));
    if matches!(rest, Some("" | "-wal" | "-shm")) {
        let why = "is the name of a home's cache, which only its engine may open";
        return Err(Status::InvalidArgument.error(why).at(path.display()));
    }
    Ok(())
}

/// Opens a file that a host names.
pub fn open(path: &Path) -> Result<File> {
    refuse_cache(path)?;
    File::open(path).map_err(Error::io(path))
}
