//! Model files: safetensors, with one metadata entry of versioned JSON.

use std::collections::HashMap;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use candle_core::Device;
use candle_core::safetensors::Load;
use safetensors::SafeTensors;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::Xxh3;

use super::{Named, Query, Ranking, Scope, ensemble, ttrkrec};
use crate::dataset::{ItemName, Task};
use crate::error::{Error, Result, Status};
use crate::ops::Matrix;

/// The format of the model files that this build writes.
pub const MODEL_VERSION: u32 = 1;
/// The metadata entry.
const ENTRY: &str = "lmsrec";

/// A trained model. It holds nothing about any one learner, and nothing about its device.
pub struct ModelFile {
    pub task: Task,
    pub network: Network,
    pub items: Vec<ItemName>,
    /// Whether assigned enrolments counted as chosen in training, and so must in a request.
    pub all_chosen: bool,
    pub matrices: Named,
}

/// Which model the matrices belong to, and its shape.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "lowercase")]
pub enum Network {
    Ensemble(ensemble::Config),
    Ttrkrec(ttrkrec::Config),
}

/// A model that is ready to make lists on one device.
pub enum Model {
    Ensemble(Box<ensemble::Ensemble>),
    Ttrkrec(Box<ttrkrec::Ttrkrec>),
}

impl Model {
    /// Each learner's `top` items. Uses the threads of the current rayon pool, if any.
    pub fn top_n(
        &self,
        queries: &[Query],
        scope: Scope,
        top: usize,
    ) -> candle_core::Result<Vec<Ranking>> {
        match self {
            Self::Ensemble(model) => model.top_n(queries, scope, top),
            Self::Ttrkrec(model) => model.top_n(queries, scope.closed, top),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Metadata {
    format: u32,
    /// XXH3 of `description` and of the matrices' bytes in the order of their names.
    checksum: String,
    description: Box<serde_json::value::RawValue>,
}

#[derive(Serialize, Deserialize)]
struct Description {
    task: Task,
    network: Network,
    items: Vec<ItemName>,
    all_chosen: bool,
}

fn checksum(description: &str, matrices: &Named) -> candle_core::Result<String> {
    let mut sorted: Vec<_> = matrices.iter().collect();
    sorted.sort_by_key(|(name, _)| name);
    let mut hash = Xxh3::new();
    hash.update(description.as_bytes());
    for (_, matrix) in sorted {
        hash.update(bytemuck::cast_slice(&matrix.to_vec()?));
    }
    Ok(format!("{:016x}", hash.digest()))
}

fn invalid(why: impl std::fmt::Display) -> Error {
    Status::InvalidModel.error(format!("not an lmsrec model, or a damaged one ({why})"))
}

impl ModelFile {
    /// Writes the model to a temporary file in `folder`, which is on disk when this returns.
    pub fn write(&self, folder: &Path) -> Result<NamedTempFile> {
        let mut file = tempfile::Builder::new()
            .permissions(PermissionsExt::from_mode(0o660))
            .tempfile_in(folder)
            .map_err(Error::io(folder))?;
        let bytes = self.to_bytes().map_err(|error| Status::Internal.error(error.to_string()))?;
        file.write_all(&bytes)
            .and_then(|()| file.as_file().sync_all())
            .map_err(Error::io(folder))?;
        Ok(file)
    }

    fn to_bytes(&self) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
        let description = Description {
            task: self.task,
            network: self.network.clone(),
            items: self.items.clone(),
            all_chosen: self.all_chosen,
        };
        let description = serde_json::value::to_raw_value(&description)?;
        let checksum = checksum(description.get(), &self.matrices)?;
        let metadata =
            serde_json::to_string(&Metadata { format: MODEL_VERSION, checksum, description })?;
        let tensors = self.matrices.iter().map(|(name, matrix)| (name, matrix.tensor()));
        Ok(safetensors::serialize(tensors, Some(HashMap::from([(ENTRY.into(), metadata)])))?)
    }

    /// Reads a model onto the CPU, and checks it whole.
    pub fn read(path: &Path) -> Result<Self> {
        if !path.metadata().map_err(Error::io(path))?.is_file() {
            return Err(invalid("not a file").at(path.display()));
        }
        let bytes = std::fs::read(path).map_err(Error::io(path))?;
        Self::from_bytes(&bytes).map_err(|error| error.at(path.display()))
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(invalid)?;
        let entry = header.metadata().as_ref().and_then(|entries| entries.get(ENTRY));
        let entry = entry.ok_or_else(|| invalid("no lmsrec metadata"))?;
        let Version { format } = serde_json::from_str(entry).map_err(invalid)?;
        if format > MODEL_VERSION {
            return Err(Status::NewerFormat.error(format!(
                "the model has format {format}, and this lmsrec reads up to {MODEL_VERSION}; upgrade lmsrec"
            )));
        }
        let metadata: Metadata = serde_json::from_str(entry).map_err(invalid)?;
        let mut matrices = Named::new();
        for (name, view) in SafeTensors::deserialize(bytes).map_err(invalid)?.tensors() {
            matrices.push((name, view.load(&Device::Cpu).and_then(Matrix::new).map_err(invalid)?));
        }
        if checksum(metadata.description.get(), &matrices)? != metadata.checksum {
            return Err(invalid("wrong checksum"));
        }
        let Description { task, network, items, all_chosen } =
            serde_json::from_str(metadata.description.get()).map_err(invalid)?;
        Ok(Self { task, network, items, all_chosen, matrices })
    }

    pub fn on_device(&self, device: &Device) -> Result<Model> {
        let (items, matrices) = (self.items.len(), &self.matrices);
        let model = match &self.network {
            Network::Ensemble(config) => ensemble::Ensemble::new(config, items, matrices, device)
                .map(|model| Model::Ensemble(model.into())),
            Network::Ttrkrec(config) => ttrkrec::Ttrkrec::new(config, items, matrices, device)
                .map(|model| Model::Ttrkrec(model.into())),
        };
        model.map_err(|error| {
            let error = Error::from(error);
            if error.status == Status::Internal { invalid(error) } else { error }
        })
    }
}
