//! Decides what tools may show of a file: no credentials, unless the user has allowed its path.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Root, decode, keys, path, real_path};

/// How many files a note names.
const MAX_NAMED: usize = 10;

/// By default it allows no credentials.
#[derive(Debug, Clone, Default)]
pub struct Screen {
    /// Files and folders, with symbolic links resolved.
    allowed: Arc<[PathBuf]>,
}

/// What is left out of a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Redaction {
    File,
    /// The private keys in a file that is otherwise harmless.
    Keys,
}

impl Screen {
    pub(super) fn allowing(allowed: Vec<PathBuf>) -> Self {
        Self { allowed: allowed.into() }
    }

    /// `real` has its symbolic links resolved.
    fn allows(&self, real: &Path) -> bool {
        self.allowed.iter().any(|allowed| real.starts_with(allowed))
    }

    /// What must not be shown of `file`, which lies in `home` and holds `bytes`. It may be a link.
    pub fn redaction(&self, home: &Root, file: &str, bytes: &[u8]) -> Option<Redaction> {
        let given = home.path().join(file);
        let real = if given.is_symlink() { real_path(&given).unwrap_or(given) } else { given };
        if self.allows(&real) {
            return None;
        }
        let has_bom = encoding_rs::Encoding::for_bom(bytes).is_some();
        let bytes = if has_bom { Cow::Owned(decode(bytes).into_bytes()) } else { bytes.into() };
        let target = home.relative(&real);
        let is_named =
            home.holds_credentials(file) || (target != file && home.holds_credentials(&target));
        // These extensions are for both halves of a key pair.
        let is_public =
            || ["pem", "key"].contains(&path::extension(&target)) && keys::is_public_file(&bytes);
        if (is_named && !is_public()) || keys::is_key_file(&bytes) {
            return Some(Redaction::File);
        }
        let has_keys =
            keys::has_mark(&bytes) && matches!(keys::redacted(&decode(&bytes)), Cow::Owned(_));
        has_keys.then_some(Redaction::Keys)
    }
}

/// The text of a file's bytes, without what is omitted.
pub fn screened(bytes: &[u8], redaction: Option<Redaction>) -> String {
    match redaction {
        None => decode(bytes),
        Some(Redaction::Keys) => keys::redacted(&decode(bytes)).into_owned(),
        Some(Redaction::File) => String::new(),
    }
}

/// The files of which an answer leaves something out.
#[derive(Debug, Default)]
pub struct Redactions(std::collections::BTreeSet<(Redaction, String)>);

impl Redactions {
    pub fn add(&mut self, file: &str, redaction: Option<Redaction>) {
        if let Some(redaction) = redaction {
            self.0.insert((redaction, file.to_owned()));
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Redaction, &str)> {
        self.0.iter().map(|(redaction, file)| (*redaction, file.as_str()))
    }

    /// The sentence that says so, if there are any.
    pub fn note(&self) -> Option<String> {
        let mut parts = Vec::new();
        for (kind, lead) in [
            (Redaction::File, "left out as credentials:"),
            (Redaction::Keys, "private keys are left out, and read REDACTED, in"),
        ] {
            let files: Vec<&str> =
                self.iter().filter(|(own, _)| *own == kind).map(|(_, file)| file).collect();
            match files.len() {
                0 => {}
                1..=MAX_NAMED => parts.push(format!("{lead} {}", files.join(", "))),
                count => {
                    let named = files[..MAX_NAMED].join(", ");
                    parts.push(format!("{lead} {named} and {} more", count - MAX_NAMED));
                }
            }
        }
        let help = "only the user can allow a file, by starting codalog with --allow PATH";
        (!parts.is_empty()).then(|| format!("{}; {help}", parts.join("; ")))
    }
}
