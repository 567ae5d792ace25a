//! The embedding model: where it is kept, when it is loaded, and the vectors that it has given.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use candle_core::{DType, Device};
use fastembed::BertTextEmbedding;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Listener, download, pooling};
use crate::error::{Error, Result};
use crate::settings;
use crate::source;
use crate::store::Cache;

/// The only way to tell fastembed where to look.
const FOLDER_VARIABLE: &str = "HF_HOME";
/// What the prepared model is called there. A new preparation needs a new name.
const PREPARED: &str = "codalog/multilingual-minilm-mean-1";
const MAX_TOKENS: usize = 64;
const TEXTS_PER_TASK: usize = 64;
/// A process does not try again this soon after a download has failed.
const PATIENCE: Duration = Duration::from_secs(60);

/// The folder, and the value that the variable had before.
static CLAIMED: OnceLock<(PathBuf, Option<OsString>)> = OnceLock::new();
static ENCODER: Mutex<Option<Arc<BertTextEmbedding>>> = Mutex::new(None);
static FAILURE: Mutex<Option<(Instant, String)>> = Mutex::new(None);
static VECTORS: Mutex<Option<FxHashMap<String, Vector>>> = Mutex::new(None);

/// Of length 1.
pub type Vector = Arc<[f32]>;

pub fn cosine(a: &[f32], b: &[f32]) -> f32 {
    // Separate sums can be added in parallel.
    let mut sums = [0.0; 16];
    for (a, b) in a.chunks(16).zip(b.chunks(16)) {
        sums.iter_mut().zip(a.iter().zip(b)).for_each(|(sum, (a, b))| *sum += a * b);
    }
    sums.iter().sum()
}

/// Lets this process use the embedding model. Without it, search ranks by words alone.
///
/// # Safety
///
/// It sets an environment variable, so no other thread may be running.
pub unsafe fn claim_folder() {
    let folder =
        settings::MODEL_DIR.path().or_else(|| Some(dirs::data_dir()?.join("codalog/models")));
    if let Some(folder) = folder.and_then(|folder| std::path::absolute(folder).ok()) {
        CLAIMED.get_or_init(|| (folder.clone(), std::env::var_os(FOLDER_VARIABLE)));
        unsafe { std::env::set_var(FOLDER_VARIABLE, folder) };
    }
}

/// Gives a command the environment that the user had.
pub fn restore_environment(command: &mut Command) {
    match CLAIMED.get() {
        Some((_, Some(before))) => command.env(FOLDER_VARIABLE, before),
        Some((_, None)) => command.env_remove(FOLDER_VARIABLE),
        None => command,
    };
}

#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    Fetch,
    IfPresent,
}

/// A model that is on disk. It is loaded when a text has no vector yet.
pub struct Model {
    cache: Cache,
}

fn failed(why: impl std::fmt::Display) -> Error {
    Error::Model(why.to_string())
}

impl Model {
    pub fn folder() -> Result<&'static Path> {
        let claimed = CLAIMED.get().map(|(folder, _)| folder.as_path());
        claimed
            .ok_or_else(|| failed(format!("it has no folder; set {}", settings::MODEL_DIR.name())))
    }

    pub fn is_present() -> bool {
        Self::folder().is_ok_and(|folder| pooling::is_prepared(folder, PREPARED))
    }

    pub fn fetch(listener: Listener) -> Result<()> {
        if Self::is_present() {
            return Ok(());
        }
        let folder = Self::folder()?;
        let _lock = source::lock(&folder.join("lock"))?;
        if !Self::is_present() {
            let files = download::files(folder, listener)?;
            listener("preparing the model", 0, 1);
            pooling::prepare(&files, folder, PREPARED).map_err(failed)?;
            download::discard(folder);
        }
        Ok(())
    }

    /// Its vectors are kept in `cache`.
    pub fn open(cache: Cache, need: Need, listener: Listener) -> Result<Self> {
        if !Self::is_present() {
            let failure = || FAILURE.lock().unwrap_or_else(PoisonError::into_inner);
            let recent = failure().clone().filter(|(at, _)| at.elapsed() < PATIENCE);
            match (need, recent) {
                (_, Some((_, why))) => return Err(Error::Model(why)),
                (Need::IfPresent, _) => {
                    return Err(failed("it has not been fetched; `codalog model fetch` gets it"));
                }
                (Need::Fetch, None) => Self::fetch(listener).inspect_err(|error| {
                    let why =
                        if let Error::Model(why) = error { why.clone() } else { error.to_string() };
                    *failure() = Some((Instant::now(), why));
                })?,
            }
        }
        Ok(Self { cache })
    }

    fn key(text: &str) -> blake3::Hash {
        blake3::Hasher::new().update(PREPARED.as_bytes()).update(text.as_bytes()).finalize()
    }

    /// The vector of a text that has been embedded before.
    pub fn known(&self, text: &str) -> Result<Option<Vector>> {
        let mut vectors = VECTORS.lock().unwrap_or_else(PoisonError::into_inner);
        let vectors = vectors.get_or_insert_default();
        if let Some(vector) = vectors.get(text) {
            return Ok(Some(vector.clone()));
        }
        let decode = |bytes: &[u8]| {
            Some(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect::<Vector>())
        };
        let stored = self.cache.get(&Self::key(text), decode)?;
        vectors.extend(stored.clone().map(|vector| (text.to_owned(), vector)));
        Ok(stored)
    }

    pub fn embed(&self, texts: &[impl AsRef<str>], listener: Listener) -> Result<Vec<Vector>> {
        let mut vectors =
            texts.iter().map(|text| self.known(text.as_ref())).collect::<Result<Vec<_>>>()?;
        let mut missing: Vec<(&str, &mut Option<Vector>)> =
            texts.iter().map(AsRef::as_ref).zip(&mut vectors).collect();
        missing.retain(|(_, vector)| vector.is_none());
        if !missing.is_empty() {
            // Texts of one length need no padding.
            missing.sort_by_key(|(text, _)| text.len());
            let encoder = encoder(listener)?;
            let done = std::sync::atomic::AtomicUsize::new(0);
            let total = missing.len();
            let size = total.div_ceil(2 * rayon::current_num_threads()).min(TEXTS_PER_TASK);
            missing.par_chunks_mut(size).with_max_len(1).try_for_each(|chunk| {
                let fresh = encoder
                    .embed(&Vec::from_iter(chunk.iter().map(|(text, _)| *text)))
                    .map_err(failed)?;
                chunk
                    .iter_mut()
                    .zip(fresh)
                    .for_each(|((_, slot), vector)| **slot = Some(vector.into()));
                listener(
                    "embedding",
                    chunk.len() + done.fetch_add(chunk.len(), std::sync::atomic::Ordering::Relaxed),
                    total,
                );
                Ok::<_, Error>(())
            })?;
            let bytes = |vector: &Option<Vector>| {
                vector
                    .iter()
                    .flat_map(|vector| vector.iter())
                    .flat_map(|x| x.to_le_bytes())
                    .collect()
            };
            self.cache.put(
                missing.iter().map(|(text, vector)| (Self::key(text), Some(bytes(vector)))),
                false,
            )?;
            let fresh = missing
                .iter()
                .filter_map(|(text, vector)| Some(((*text).to_owned(), (**vector).clone()?)));
            VECTORS
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .get_or_insert_default()
                .extend(fresh);
        }
        Ok(vectors.into_iter().flatten().collect())
    }
}

fn encoder(listener: Listener) -> Result<Arc<BertTextEmbedding>> {
    let mut loaded = ENCODER.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(encoder) = &*loaded {
        return Ok(encoder.clone());
    }
    listener("loading the model", 0, 1);
    let broken = |why| {
        failed(format!(
            "{why}; delete {} and fetch it again",
            Model::folder().unwrap_or(".".as_ref()).display()
        ))
    };
    let encoder = BertTextEmbedding::from_hf(PREPARED, &Device::Cpu, DType::F32, MAX_TOKENS)
        .map_err(broken)?;
    Ok(loaded.insert(Arc::new(encoder.with_batch_size(TEXTS_PER_TASK))).clone())
}
