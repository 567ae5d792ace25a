//! The environment variables. Each is read here, under its own name or the one that aptu-coder has.

use std::str::FromStr;

use crate::error::{Error, Result};

#[derive(Debug, Clone, Copy)]
pub struct Setting(&'static str, Option<&'static str>);

pub const CACHE_DIR: Setting = Setting("CODALOG_CACHE_DIR", Some("APTU_CODER_DISK_CACHE_DIR"));
pub const CACHE_DISABLED: Setting =
    Setting("CODALOG_CACHE_DISABLED", Some("APTU_CODER_DISK_CACHE_DISABLED"));
pub const CACHE_MAX_BYTES: Setting =
    Setting("CODALOG_CACHE_MAX_BYTES", Some("APTU_CODER_DISK_CACHE_MAX_BYTES"));
pub const PORT: Setting = Setting("CODALOG_PORT", Some("APTU_CODER_PORT"));
pub const BEARER_TOKEN: Setting = Setting("CODALOG_BEARER_TOKEN", Some("APTU_CODER_BEARER_TOKEN"));
pub const SHELL: Setting = Setting("CODALOG_SHELL", Some("APTU_SHELL"));
pub const METRICS_EXPORT_FILE: Setting =
    Setting("CODALOG_METRICS_EXPORT_FILE", Some("APTU_CODER_METRICS_EXPORT_FILE"));
pub const DATA_HOME: Setting = Setting("XDG_DATA_HOME", None);
pub const CONFIG_HOME: Setting = Setting("XDG_CONFIG_HOME", None);
pub const OTLP_ENDPOINT: Setting = Setting("OTEL_EXPORTER_OTLP_ENDPOINT", None);
pub const OTEL_DISABLED: Setting = Setting("OTEL_SDK_DISABLED", None);
pub const OTEL_SERVICE_NAME: Setting = Setting("OTEL_SERVICE_NAME", None);
pub const TRACES_EXPORTER: Setting = Setting("OTEL_TRACES_EXPORTER", None);
pub const METRICS_EXPORTER: Setting = Setting("OTEL_METRICS_EXPORTER", None);
pub const LOGS_EXPORTER: Setting = Setting("OTEL_LOGS_EXPORTER", None);
pub const TRACES_ENDPOINT: Setting = Setting("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", None);
pub const METRICS_ENDPOINT: Setting = Setting("OTEL_EXPORTER_OTLP_METRICS_ENDPOINT", None);
pub const LOGS_ENDPOINT: Setting = Setting("OTEL_EXPORTER_OTLP_LOGS_ENDPOINT", None);
pub const MODEL_DIR: Setting = Setting("CODALOG_MODEL_DIR", None);
pub const HUB_ENDPOINT: Setting = Setting("HF_ENDPOINT", None);
pub const DOWNLOAD_TIMEOUT: Setting = Setting("CODALOG_DOWNLOAD_TIMEOUT", None);
pub const HUB_OFFLINE: Setting = Setting("HF_HUB_OFFLINE", None);

impl Setting {
    pub fn name(self) -> &'static str {
        self.0
    }

    /// An empty value is none.
    pub fn path(self) -> Option<std::path::PathBuf> {
        let mut values = [self.0].into_iter().chain(self.1).filter_map(std::env::var_os);
        values.find(|value| !value.is_empty()).map(Into::into)
    }

    pub fn text(self) -> Option<String> {
        self.path().map(|value| value.to_string_lossy().into())
    }

    pub fn is_on(self) -> bool {
        self.text().is_some_and(|text| ["1", "true", "yes", "on"].contains(&&*text.to_lowercase()))
    }

    pub fn parse<T: FromStr<Err: std::fmt::Display>>(self) -> Result<Option<T>> {
        let parse = |text: String| {
            let why = |why| Error::Argument(format!("{} cannot be `{text}`: {why}", self.0));
            text.trim().parse().map_err(why)
        };
        self.text().map(parse).transpose()
    }
}
