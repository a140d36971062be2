//! The kind of file system that a home is on.

use std::path::Path;

use crate::error::{Error, Result, Status};

/// The magic numbers of `statfs` for those on which SQLite's write-ahead log is unsafe.
const NETWORK: [(u32, &str); 11] = [
    (0x6969, "NFS"),
    (0x517b, "SMB"),
    (0xff53_4d42, "CIFS"),
    (0xfe53_4d42, "SMB2"),
    (0x00c3_6400, "Ceph"),
    (0x0102_1997, "9P"),
    (0x5346_414f, "AFS"),
    (0x7461_636f, "OCFS2"),
    (0x0116_1970, "GFS2"),
    (0x4750_4653, "GPFS"),
    (0x0bd0_0bd0, "Lustre"),
];
const FUSE: u32 = 0x6573_5546;
const TMPFS: u32 = 0x0102_1994;

#[derive(Clone, Copy)]
pub enum Disk {
    Local {
        free_bytes: u64,
    },
    /// Anything may lie behind it.
    Fuse,
    Memory,
}

impl Disk {
    /// Fails for a network file system.
    pub fn of(folder: &Path) -> Result<Self> {
        let system = rustix::fs::statfs(folder).map_err(|error| Error::io(folder)(error.into()))?;
        let magic = system.f_type as u32;
        if let Some((_, name)) = NETWORK.iter().find(|own| own.0 == magic) {
            return Err(Status::Io.error(format!(
                "{}: is on a network file system ({name}), where the cache would be corrupted; put \
                 the home on a local disk, and give other nodes exported models",
                folder.display()
            )));
        }
        Ok(match magic {
            FUSE => Self::Fuse,
            TMPFS => Self::Memory,
            _ => Self::Local { free_bytes: system.f_bavail.saturating_mul(system.f_bsize as u64) },
        })
    }
}
