//! A catalogue as bytes: beside a home's model, so that a new process need not read it from the
//! cache, and inside an exported model, for a node that has no cache.

use std::io::Write;
use std::path::Path;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::catalogue::Catalogue;
use crate::error::{Error, Result};
use crate::models::{ModelFile, invalid};

/// The part of an exported model. Its layout belongs to the model's format.
pub(crate) const CATALOGUE: &str = "catalogue";

impl Catalogue {
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        postcard::to_stdvec(self).map_err(Error::internal)
    }

    /// `None` for a file that was not exported.
    pub fn inside(file: &ModelFile) -> Result<Option<Self>> {
        let bytes = file.parts.array(CATALOGUE).ok();
        bytes.map(|bytes| postcard::from_bytes(&bytes).map_err(invalid)).transpose()
    }
}

/// A file that holds the catalogue of one change, for one model, as one build writes it. It only
/// saves time, so whatever is wrong with it, the cache is read instead. It also vouches that the
/// model's file has been verified, and not touched since.
pub(super) struct Saved<'a> {
    pub path: &'a Path,
    pub model: &'a ModelFile,
    pub change: i64,
}

impl Saved<'_> {
    fn seal(&self, bytes: &[u8]) -> [u8; 8] {
        let ModelFile { checksum, stamp, .. } = self.model;
        let owner = format!("{} {checksum} {stamp:?}", env!("CARGO_PKG_VERSION"));
        xxh3_64_with_seed(bytes, xxh3_64_with_seed(owner.as_bytes(), self.change as u64))
            .to_le_bytes()
    }

    pub fn read(&self) -> Option<Catalogue> {
        let file = std::fs::read(self.path).ok()?;
        let (bytes, _) =
            file.split_last_chunk().filter(|(bytes, seal)| self.seal(bytes) == **seal)?;
        postcard::from_bytes(bytes).ok()
    }

    pub fn write(&self, catalogue: &Catalogue) -> Option<()> {
        let (bytes, mut file) = (catalogue.to_bytes().ok()?, crate::files::beside(self.path).ok()?);
        file.write_all(&[&bytes[..], &self.seal(&bytes)].concat()).ok()?;
        file.persist(self.path).ok().map(drop)
    }
}
