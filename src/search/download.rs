//! Gets the model's files, from the model folder if the user has put them there, else from the hub.

use std::fs::{self, File};
use std::io::{self, Read};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};
use ureq::http::{StatusCode, header};

use super::Listener;
use crate::error::{Error, Result};
use crate::settings;

/// The gate's thresholds hold for this model and no other.
const SOURCE: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2/resolve/\
    e8f8c211226b894fcb81acc59f3b34ba3efd5f42";
pub const CONFIG: Asset = Asset {
    name: "config.json",
    checksum: "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
};
pub const TOKENIZER: Asset = Asset {
    name: "tokenizer.json",
    checksum: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
};
pub const WEIGHTS: Asset = Asset {
    name: "model.safetensors",
    checksum: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
};
const DOWNLOADS: &str = "downloads";
/// An attempt that gets at least a chunk further than any before it is not counted.
const ATTEMPTS: u32 = 3;
/// How long the hub may be silent. A call waits meanwhile, and to start again loses nothing.
const IDLE_TIMEOUT_SECONDS: u32 = 15;
const MAX_BYTES: u64 = 1 << 30;
const CHUNK_BYTES: u64 = 1 << 20;

/// One of the model's files.
pub struct Asset {
    pub name: &'static str,
    /// SHA-256.
    checksum: &'static str,
}

/// Where each is on disk.
pub struct Files {
    pub config: PathBuf,
    pub tokenizer: PathBuf,
    pub weights: PathBuf,
}

pub fn files(folder: &Path, listener: Listener) -> Result<Files> {
    Ok(Files {
        config: get(CONFIG, folder, listener)?,
        tokenizer: get(TOKENIZER, folder, listener)?,
        weights: get(WEIGHTS, folder, listener)?,
    })
}

fn get(Asset { name, checksum }: Asset, folder: &Path, listener: Listener) -> Result<PathBuf> {
    let provided = folder.join(name);
    if provided.exists() {
        if !has_checksum(&provided, checksum) {
            let file = provided.display();
            return Err(Error::Model(format!(
                "{file} is not the file of {SOURCE}: its checksum differs"
            )));
        }
        return Ok(provided);
    }
    let downloaded = folder.join(DOWNLOADS).join(name);
    if has_checksum(&downloaded, checksum) {
        return Ok(downloaded);
    }
    if settings::HUB_OFFLINE.is_on() {
        let variable = settings::HUB_OFFLINE.name();
        return Err(Error::Model(format!(
            "{variable} is set, and {} is missing",
            provided.display()
        )));
    }
    download(name, checksum, &downloaded, listener)?;
    Ok(downloaded)
}

pub fn discard(folder: &Path) {
    fs::remove_dir_all(folder.join(DOWNLOADS)).ok();
}

fn has_checksum(path: &Path, expected: &str) -> bool {
    let mut hasher = Sha256::new();
    let read = File::open(path).and_then(|mut file| io::copy(&mut file, &mut hasher));
    read.is_ok() && format!("{:x}", hasher.finalize()) == expected
}

fn size(path: &Path) -> u64 {
    path.metadata().map_or(0, |metadata| metadata.len())
}

/// What has arrived stays at `path`, for the next attempt or the next process to go on from.
fn download(name: &str, checksum: &str, path: &Path, listener: Listener) -> Result<()> {
    let hub = settings::HUB_ENDPOINT.text().unwrap_or("https://huggingface.co".to_owned());
    let url = format!("{}/{SOURCE}/{name}", hub.trim_end_matches('/'));
    let seconds = settings::DOWNLOAD_TIMEOUT.parse()?.map_or(IDLE_TIMEOUT_SECONDS, NonZeroU32::get);
    let agent = crate::web::agent(Duration::from_secs(seconds.into()), None);
    let progress = |done, total| listener(&format!("downloading {name}"), done, total);
    let mut furthest = size(path);
    let mut failures = 0;
    loop {
        let why = match save(&agent, &url, path, &progress) {
            Ok(()) if has_checksum(path, checksum) => return Ok(()),
            Ok(()) => {
                fs::remove_file(path).map_err(Error::io("remove", path))?;
                "its checksum is wrong".to_owned()
            }
            Err(ureq::Error::Timeout(_)) => {
                format!("it timed out, as nothing came for {seconds} s")
            }
            Err(error) => error.to_string(),
        };
        let reached = size(path);
        if reached < furthest + CHUNK_BYTES {
            failures += 1;
        }
        furthest = furthest.max(reached);
        if failures == ATTEMPTS {
            let message = format!("cannot download {url}, after {ATTEMPTS} attempts: {why}");
            return Err(Error::Model(message));
        }
        std::thread::sleep(Duration::from_millis(500) * failures);
    }
}

/// Adds what the file at `path` lacks.
fn save(
    agent: &ureq::Agent,
    url: &str,
    path: &Path,
    progress: &dyn Fn(usize, usize),
) -> Result<(), ureq::Error> {
    let kept = size(path);
    // A range of a compressed body would not count the file's own bytes.
    let mut request = agent.get(url).header(header::ACCEPT_ENCODING, "identity");
    if kept > 0 {
        request = request.header(header::RANGE, format!("bytes={kept}-"));
    }
    let mut response = match request.call() {
        // Nothing is lacking, so the checksum decides.
        Err(ureq::Error::StatusCode(416)) if kept > 0 => return Ok(()),
        response => response?,
    };
    // A server may ignore the range, and send it all.
    let mut done = if response.status() == StatusCode::PARTIAL_CONTENT { kept } else { 0 };
    let total = done.saturating_add(response.body().content_length().unwrap_or(0));
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut file =
        if done > 0 { File::options().append(true).open(path)? } else { File::create(path)? };
    let mut body = response.body_mut().with_config().limit(MAX_BYTES.saturating_sub(done)).reader();
    while let copied @ 1.. = io::copy(&mut body.by_ref().take(CHUNK_BYTES), &mut file)? {
        done += copied;
        progress(done as usize, total.max(done) as usize);
    }
    Ok(())
}
