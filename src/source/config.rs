//! A project's `.codalog/config.toml`. Nothing in it can run a command, or reach outside the root
//! without the user's agreement.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Root;
use crate::error::{Error, Result};

pub const PATH: &str = ".codalog/config.toml";

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub index: Index,
    /// For an extension or a whole file name, the language of such files.
    pub languages: BTreeMap<String, String>,
    /// For a variable that inference cannot type, its class. Both are named as symbols are.
    pub types: BTreeMap<String, String>,
    /// For a folder, what its code is, whatever the manifests say.
    pub packages: BTreeMap<String, PackageKind>,
    pub gate: Gate,
    /// By their names.
    pub checks: BTreeMap<String, ConfiguredCheck>,
}

/// A saved query whose rows, with these parameters, are findings.
#[derive(Debug, Clone, Deserialize)]
pub struct ConfiguredCheck {
    pub query: String,
    #[serde(default)]
    pub severity: Level,
    pub description: Option<String>,
    #[serde(flatten)]
    pub arguments: BTreeMap<String, serde_json::Value>,
}

#[derive(Debug, Default, Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    #[default]
    Error,
    Warning,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PackageKind {
    /// Only the project's own code can use what it exports.
    Application,
    Library,
}

impl PackageKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Application => "application",
            Self::Library => "library",
        }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Index {
    /// Patterns as in `.gitignore`.
    pub exclude: Vec<String>,
    /// Files and folders that are indexed though they are hidden or ignored.
    pub include: Vec<String>,
    /// The folders of other repositories that are part of the project.
    pub roots: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Gate {
    /// Without a session, nothing may be written.
    pub required: bool,
    /// A session that has been idle for this long is over.
    pub expiry_minutes: u32,
}

impl Default for Gate {
    fn default() -> Self {
        Self { required: false, expiry_minutes: 120 }
    }
}

impl Config {
    pub fn of(root: &Root) -> Result<Self> {
        let text = root.read(PATH)?.unwrap_or_default();
        toml::from_str(&text).map_err(|why| Error::Argument(format!("{PATH}: {why}")))
    }
}
