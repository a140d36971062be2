//! Model files: safetensors, with one metadata entry of versioned JSON.

use std::collections::HashMap;
use std::fs::{File, Metadata as FileMetadata};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;

use candle_core::Device;
use safetensors::SafeTensors;
use safetensors::tensor::TensorView;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::counts::{self, Counts};
use super::parts::{Array, Bytes, Part, Parts};
use super::{Model, Named, Network};
use crate::dataset::{Dataset, ItemName, Task};
use crate::error::{Error, Result, Status};

/// The format of the model files that this build writes.
pub const MODEL_VERSION: u32 = 1;
/// The largest file that is read as a model.
const MAX_BYTES: u64 = 8 << 30;
/// The metadata entry.
const ENTRY: &str = "lmsrec";
/// The part with the JSON of the [`ItemName`]s.
const ITEMS: &str = "items";

/// A trained model. It holds nothing about any one learner, and nothing about its device.
#[derive(Clone)]
pub struct ModelFile {
    pub description: Description,
    pub parts: Parts,
    /// As its file states it; empty before it has one.
    pub checksum: String,
    /// The JSON of `description` that the checksum is of.
    stated: String,
    /// That of its file, if it is mapped.
    pub stamp: Option<Stamp>,
}

/// Changes when a file is written to or replaced.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stamp([i64; 4]);

impl From<FileMetadata> for Stamp {
    fn from(file: FileMetadata) -> Self {
        Self([file.ino() as i64, file.len() as i64, file.ctime(), file.ctime_nsec()])
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Description {
    pub task: Task,
    pub network: Network,
    pub counts: counts::Config,
    /// Whether assigned enrolments counted as chosen in training, and so must in a request.
    pub all_chosen: bool,
}

#[derive(Serialize, Deserialize)]
struct Metadata {
    format: u32,
    /// XXH3 of `description` and of each part's name, shape and bytes, in the order of their names.
    checksum: String,
    description: Box<serde_json::value::RawValue>,
}

fn checksum(description: &str, parts: &Parts) -> String {
    let mut hash = Xxh3::new();
    hash.update(description.as_bytes());
    for (name, Part { shape, bytes, .. }) in &parts.0 {
        hash.update(name.as_bytes());
        shape.iter().for_each(|&size| hash.update(&(size as u64).to_le_bytes()));
        hash.update(bytes);
    }
    format!("{:016x}", hash.digest())
}

pub(crate) fn invalid(why: impl std::fmt::Display) -> Error {
    Status::InvalidModel.error(format!("not an lmsrec model, or a damaged one ({why})"))
}

impl ModelFile {
    pub fn new(
        data: &Dataset,
        network: Network,
        counts: &Counts,
        matrices: &Named,
    ) -> Result<Self> {
        let mut parts = Parts::default();
        parts.insert_matrices(matrices)?;
        parts.insert_bytes(ITEMS, serde_json::to_vec(&data.items).map_err(Error::internal)?);
        counts.store(&mut parts);
        let (task, all_chosen, counts) = (data.task, data.all_chosen, counts.config.clone());
        Ok(Self::of(Description { task, network, counts, all_chosen }, parts))
    }

    pub fn of(description: Description, parts: Parts) -> Self {
        Self { description, parts, checksum: String::new(), stated: String::new(), stamp: None }
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let description =
            serde_json::value::to_raw_value(&self.description).map_err(Error::internal)?;
        let checksum = checksum(description.get(), &self.parts);
        let metadata =
            serde_json::to_string(&Metadata { format: MODEL_VERSION, checksum, description });
        let metadata = HashMap::from([(ENTRY.into(), metadata.map_err(Error::internal)?)]);
        let views = self.parts.0.iter().map(|(name, Part { dtype, shape, bytes })| {
            Ok((name, TensorView::new(*dtype, shape.clone(), bytes).map_err(Error::internal)?))
        });
        safetensors::serialize(views.collect::<Result<Vec<_>>>()?, Some(metadata))
            .map_err(Error::internal)
    }

    /// Reads a model into memory, and checks it whole.
    pub fn read(path: &Path) -> Result<Self> {
        if !path.metadata().map_err(Error::io(path))?.is_file() {
            return Err(invalid("not a file").at(path.display()));
        }
        let (mut file, mut bytes) = (crate::files::open(path)?, Vec::new());
        let size = file.metadata().map_err(Error::io(path))?.len();
        // Its start says how long it is, so a file of another kind is not read any further.
        (&mut file).take(size.min(1 << 24)).read_to_end(&mut bytes).map_err(Error::io(path))?;
        if size > MAX_BYTES || bytes.get(size_of::<u64>()) != Some(&b'{') {
            return Err(invalid("no safetensors file of at most 8 GB").at(path.display()));
        }
        file.take(MAX_BYTES).read_to_end(&mut bytes).map_err(Error::io(path))?;
        Self::checked(bytes).map_err(|error| error.at(path.display()))
    }

    pub fn checked(bytes: Vec<u8>) -> Result<Self> {
        let file = Self::from_bytes(Arc::new(bytes))?;
        file.verify().map(|()| file)
    }

    /// Reads all of it.
    pub fn verify(&self) -> Result<()> {
        if checksum(&self.stated, &self.parts) != self.checksum {
            return Err(invalid("wrong checksum"));
        }
        let counts = Counts::stored(&self.description.counts, &self.parts).map_err(invalid)?;
        let fits = counts.is_consistent() && counts.items() == self.items()?.len();
        fits.then_some(()).ok_or_else(|| invalid("its tables do not fit its items"))
    }

    /// Opens a model of a home without reading it.
    #[expect(unsafe_code)]
    pub(crate) fn map(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(Error::io(path))?;
        let stamp = Some(file.metadata().map_err(Error::io(path))?.into());
        // SAFETY: a home's model files are renamed into place and unlinked, but never written to.
        // In case somebody else does that, each call compares the stamp first.
        let bytes = unsafe { memmap2::Mmap::map(&file) }.map_err(Error::io(path))?;
        let file = Self::from_bytes(Arc::new(bytes)).map_err(|error| error.at(path.display()))?;
        Ok(Self { stamp, ..file })
    }

    fn from_bytes(bytes: Bytes) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let (length, header) = SafeTensors::read_metadata((*bytes).as_ref()).map_err(invalid)?;
        let entry = header.metadata().as_ref().and_then(|entries| entries.get(ENTRY));
        let entry = entry.ok_or_else(|| invalid("no lmsrec metadata"))?;
        let Version { format } = serde_json::from_str(entry).map_err(invalid)?;
        if format > MODEL_VERSION {
            return Err(Status::NewerFormat.error(format!(
                "the model has format {format}, and this lmsrec reads up to {MODEL_VERSION}; upgrade lmsrec"
            )));
        }
        let metadata: Metadata = serde_json::from_str(entry).map_err(invalid)?;
        let start = size_of::<u64>() + length;
        let parts = header.tensors().into_iter().map(|(name, info)| {
            let span = start + info.data_offsets.0..start + info.data_offsets.1;
            let bytes = Array::within(bytes.clone(), span);
            (name, Part { dtype: info.dtype, shape: info.shape.clone(), bytes })
        });
        let Metadata { checksum, description, .. } = metadata;
        Ok(Self {
            description: serde_json::from_str(description.get()).map_err(invalid)?,
            parts: Parts(parts.collect()),
            checksum,
            stated: description.get().into(),
            stamp: None,
        })
    }

    /// What each item number stands for.
    pub fn items(&self) -> Result<Vec<ItemName>> {
        serde_json::from_slice(&self.parts.array(ITEMS).map_err(invalid)?).map_err(invalid)
    }

    pub fn on_device(&self, device: &Device) -> Result<Model> {
        let Self { description: Description { network, counts, .. }, parts, .. } = self;
        let model =
            || Model::new(network, Counts::stored(counts, parts)?, &parts.matrices()?, device);
        model().map_err(|error| {
            let error = Error::from(error);
            if error.status == Status::Internal { invalid(error) } else { error }
        })
    }
}
