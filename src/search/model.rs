//! The embedding model: where it is kept, when it is loaded, and the vectors that it has given.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};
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
const RETRY_DELAY: Duration = Duration::from_secs(60);

static CLAIMED: OnceLock<Claim> = OnceLock::new();
static ENCODER: Mutex<Option<Arc<BertTextEmbedding>>> = Mutex::new(None);
static FAILURE: Mutex<Option<FailedFetch>> = Mutex::new(None);
static VECTORS: LazyLock<Mutex<FxHashMap<String, Vector>>> = LazyLock::new(Mutex::default);

struct Claim {
    folder: PathBuf,
    /// The value that the user had given the variable.
    replaced: Option<OsString>,
}

struct FailedFetch {
    at: Instant,
    why: String,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Of length 1.
pub type Vector = Arc<[f32]>;

pub fn cosine(a: &[f32], b: &[f32]) -> f32 {
    // Separate sums can be added in parallel.
    const LANES: usize = 16;
    let mut sums = [0.0; LANES];
    for (a, b) in a.chunks(LANES).zip(b.chunks(LANES)) {
        for (sum, (a, b)) in sums.iter_mut().zip(a.iter().zip(b)) {
            *sum += a * b;
        }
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
        let replaced = std::env::var_os(FOLDER_VARIABLE);
        CLAIMED.get_or_init(|| Claim { folder: folder.clone(), replaced });
        unsafe { std::env::set_var(FOLDER_VARIABLE, folder) };
    }
}

/// Gives a command the environment that the user had.
pub fn restore_environment(command: &mut Command) {
    let Some(claim) = CLAIMED.get() else { return };
    match &claim.replaced {
        Some(value) => command.env(FOLDER_VARIABLE, value),
        None => command.env_remove(FOLDER_VARIABLE),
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
        match CLAIMED.get() {
            Some(claim) => Ok(&claim.folder),
            None => Err(failed(format!("it has no folder; set {}", settings::MODEL_DIR.name()))),
        }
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
        if Self::is_present() {
            return Ok(Self { cache });
        }
        if let Some(failure) = &*lock(&FAILURE)
            && failure.at.elapsed() < RETRY_DELAY
        {
            return Err(failed(&failure.why));
        }
        if need == Need::IfPresent {
            return Err(failed("it has not been fetched; `codalog model fetch` gets it"));
        }
        Self::fetch(listener).inspect_err(|error| {
            let why = if let Error::Model(why) = error { why.clone() } else { error.to_string() };
            *lock(&FAILURE) = Some(FailedFetch { at: Instant::now(), why });
        })?;
        Ok(Self { cache })
    }

    fn key(text: &str) -> blake3::Hash {
        blake3::Hasher::new().update(PREPARED.as_bytes()).update(text.as_bytes()).finalize()
    }

    /// The vector of a text that has been embedded before.
    pub fn known(&self, text: &str) -> Result<Option<Vector>> {
        let mut vectors = lock(&VECTORS);
        if let Some(vector) = vectors.get(text) {
            return Ok(Some(vector.clone()));
        }
        let stored = self.cache.get(&Self::key(text), |bytes| Some(from_bytes(bytes)))?;
        if let Some(vector) = &stored {
            vectors.insert(text.to_owned(), vector.clone());
        }
        Ok(stored)
    }

    /// A vector for each text, in their order.
    pub fn embed(&self, texts: &[impl AsRef<str>], listener: Listener) -> Result<Vec<Vector>> {
        let mut missing = Vec::new();
        for text in texts.iter().map(AsRef::as_ref) {
            if self.known(text)?.is_none() {
                missing.push(text);
            }
        }
        if !missing.is_empty() {
            // Texts of one length need no padding.
            missing.sort_by_key(|text| text.len());
            self.remember(&missing, encode(&missing, listener)?)?;
        }
        let vectors = lock(&VECTORS);
        Ok(texts.iter().map(|text| vectors[text.as_ref()].clone()).collect())
    }

    fn remember(&self, texts: &[&str], vectors: Vec<Vector>) -> Result<()> {
        let entries = texts.iter().zip(&vectors);
        self.cache
            .put(entries.map(|(text, vector)| (Self::key(text), Some(to_bytes(vector)))), false)?;
        lock(&VECTORS).extend(texts.iter().map(|&text| text.to_owned()).zip(vectors));
        Ok(())
    }
}

fn to_bytes(vector: &[f32]) -> Vec<u8> {
    vector.iter().flat_map(|float| float.to_le_bytes()).collect()
}

fn from_bytes(bytes: &[u8]) -> Vector {
    bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
}

/// Runs the model on all cores. `texts` is not empty.
fn encode(texts: &[&str], listener: Listener) -> Result<Vec<Vector>> {
    let encoder = encoder(listener)?;
    let done = AtomicUsize::new(0);
    let size = texts.len().div_ceil(2 * rayon::current_num_threads()).min(TEXTS_PER_TASK);
    let batches = texts.par_chunks(size).with_max_len(1).map(|batch| {
        let vectors = encoder.embed(batch).map_err(failed)?;
        let before = done.fetch_add(batch.len(), Ordering::Relaxed);
        listener("embedding", before + batch.len(), texts.len());
        Ok(vectors)
    });
    let batches: Vec<_> = batches.collect::<Result<_>>()?;
    Ok(batches.into_iter().flatten().map(Vector::from).collect())
}

fn encoder(listener: Listener) -> Result<Arc<BertTextEmbedding>> {
    let mut loaded = lock(&ENCODER);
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
