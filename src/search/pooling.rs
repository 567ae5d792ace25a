//! Turns the downloaded model into one that fastembed can run.
//!
//! The model's vector for a text is the mean of its tokens' states, but fastembed returns the state
//! of the first token alone. So one more layer is put on top, which writes that mean into every token:
//!
//! - Its queries and keys are zero, so each token attends to all others alike, padding aside.
//! - Its values are the states themselves, so what attention gives is their mean.
//! - It amplifies that mean so much that the residual, the token's own state, no longer shows.
//! - Its feed-forward part is zero, and its norms only rescale.
//!
//! `tests/suite/meaning.rs` holds the result to cosines from a reference implementation.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use candle_core::{DType, Device, Error, Result, Tensor, safetensors};
use serde_json::Value;

use super::download::{CONFIG, Files, TOKENIZER, WEIGHTS};

const GAIN: f64 = 1e4;
const REVISION: &str = "prepared";

/// The layout is that of a Hugging Face cache.
fn repository(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("models--{}", name.replace('/', "--")))
}

pub fn is_prepared(folder: &Path, name: &str) -> bool {
    let home = repository(folder, name);
    let snapshot = home.join("snapshots").join(REVISION);
    [CONFIG, TOKENIZER, WEIGHTS].iter().all(|asset| snapshot.join(asset.name).is_file())
        && home.join("refs/main").is_file()
}

pub fn prepare(files: &Files, folder: &Path, name: &str) -> Result<()> {
    let home = repository(folder, name);
    let target = home.join("snapshots").join(REVISION);
    fs::remove_dir_all(&home).ok();
    fs::create_dir_all(&target)?;

    let mut settings: Value =
        serde_json::from_slice(&fs::read(&files.config)?).map_err(Error::wrap)?;
    let [layers, width, inner] = ["num_hidden_layers", "hidden_size", "intermediate_size"]
        .map(|key| settings[key].as_u64().unwrap_or_default() as usize);
    let mut tensors = load(&files.weights)?;
    for (part, weight) in mean_layer(width, inner)? {
        let bias = Tensor::zeros(weight.dim(0)?, DType::F32, &Device::Cpu)?;
        tensors.insert(format!("encoder.layer.{layers}.{part}.weight"), weight);
        tensors.insert(format!("encoder.layer.{layers}.{part}.bias"), bias);
    }
    settings["num_hidden_layers"] = (layers + 1).into();

    safetensors::save(&tensors, target.join(WEIGHTS.name))?;
    fs::write(target.join(CONFIG.name), settings.to_string())?;
    fs::copy(&files.tokenizer, target.join(TOKENIZER.name))?;
    // Only now does the model count as present.
    crate::source::write(&home.join("refs/main"), REVISION.as_bytes()).map_err(Error::wrap)
}

fn load(weights: &Path) -> Result<HashMap<String, Tensor>> {
    // SAFETY: the file is only written under the lock that the caller of `prepare` holds.
    let stored = unsafe { safetensors::MmapedSafetensors::new(weights) }?;
    let mut tensors = HashMap::new();
    for (name, _) in stored.tensors() {
        let tensor = stored.load(&name, &Device::Cpu)?;
        tensors.insert(name, tensor);
    }
    Ok(tensors)
}

fn mean_layer(width: usize, inner: usize) -> Result<[(&'static str, Tensor); 8]> {
    let zero = |rows, columns| Tensor::zeros((rows, columns), DType::F32, &Device::Cpu);
    let identity = Tensor::eye(width, DType::F32, &Device::Cpu)?;
    let unit = Tensor::ones(width, DType::F32, &Device::Cpu)?;
    Ok([
        ("attention.self.query", zero(width, width)?),
        ("attention.self.key", zero(width, width)?),
        ("attention.output.dense", identity.affine(GAIN, 0.0)?),
        ("attention.self.value", identity),
        ("attention.output.LayerNorm", unit.clone()),
        ("intermediate.dense", zero(inner, width)?),
        ("output.dense", zero(width, inner)?),
        ("output.LayerNorm", unit),
    ])
}
