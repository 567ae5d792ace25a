//! The environment variables. Each is read here, under its own name or the one that aptu-coder has.

use std::str::FromStr;

use crate::error::{Error, Result};

#[derive(Debug, Clone, Copy)]
pub struct Setting {
    name: &'static str,
    alias: Option<&'static str>,
}

pub const CACHE_DIR: Setting = Setting::new("CODALOG_CACHE_DIR").or("APTU_CODER_DISK_CACHE_DIR");
pub const CACHE_DISABLED: Setting =
    Setting::new("CODALOG_CACHE_DISABLED").or("APTU_CODER_DISK_CACHE_DISABLED");
pub const CACHE_MAX_BYTES: Setting =
    Setting::new("CODALOG_CACHE_MAX_BYTES").or("APTU_CODER_DISK_CACHE_MAX_BYTES");
pub const WORKER_IDLE: Setting = Setting::new("CODALOG_WORKER_IDLE");
pub const LOG: Setting = Setting::new("CODALOG_LOG");
pub const PORT: Setting = Setting::new("CODALOG_PORT").or("APTU_CODER_PORT");
pub const BEARER_TOKEN: Setting =
    Setting::new("CODALOG_BEARER_TOKEN").or("APTU_CODER_BEARER_TOKEN");
pub const SHELL: Setting = Setting::new("CODALOG_SHELL").or("APTU_SHELL");
pub const METRICS_EXPORT_FILE: Setting =
    Setting::new("CODALOG_METRICS_EXPORT_FILE").or("APTU_CODER_METRICS_EXPORT_FILE");
pub const DATA_HOME: Setting = Setting::new("XDG_DATA_HOME");
pub const CONFIG_HOME: Setting = Setting::new("XDG_CONFIG_HOME");
pub const OTLP_ENDPOINT: Setting = Setting::new("OTEL_EXPORTER_OTLP_ENDPOINT");
pub const OTEL_DISABLED: Setting = Setting::new("OTEL_SDK_DISABLED");
pub const OTEL_SERVICE_NAME: Setting = Setting::new("OTEL_SERVICE_NAME");
pub const TRACES_EXPORTER: Setting = Setting::new("OTEL_TRACES_EXPORTER");
pub const METRICS_EXPORTER: Setting = Setting::new("OTEL_METRICS_EXPORTER");
pub const LOGS_EXPORTER: Setting = Setting::new("OTEL_LOGS_EXPORTER");
pub const TRACES_ENDPOINT: Setting = Setting::new("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT");
pub const METRICS_ENDPOINT: Setting = Setting::new("OTEL_EXPORTER_OTLP_METRICS_ENDPOINT");
pub const LOGS_ENDPOINT: Setting = Setting::new("OTEL_EXPORTER_OTLP_LOGS_ENDPOINT");
pub const MODEL_DIR: Setting = Setting::new("CODALOG_MODEL_DIR");
pub const HUB_ENDPOINT: Setting = Setting::new("HF_ENDPOINT");
pub const DOWNLOAD_TIMEOUT: Setting = Setting::new("CODALOG_DOWNLOAD_TIMEOUT");
pub const HUB_OFFLINE: Setting = Setting::new("HF_HUB_OFFLINE");

impl Setting {
    const fn new(name: &'static str) -> Self {
        Self { name, alias: None }
    }

    const fn or(self, alias: &'static str) -> Self {
        Self { alias: Some(alias), ..self }
    }

    pub fn name(self) -> &'static str {
        self.name
    }

    /// An empty value is none.
    pub fn path(self) -> Option<std::path::PathBuf> {
        let mut values = std::iter::once(self.name).chain(self.alias).filter_map(std::env::var_os);
        values.find(|value| !value.is_empty()).map(Into::into)
    }

    pub fn text(self) -> Option<String> {
        self.path().map(|value| value.to_string_lossy().into())
    }

    pub fn is_on(self) -> bool {
        self.text().is_some_and(|text| ["1", "true", "yes", "on"].contains(&&*text.to_lowercase()))
    }

    pub fn parse<T: FromStr<Err: std::fmt::Display>>(self) -> Result<Option<T>> {
        let Some(text) = self.text() else { return Ok(None) };
        let refuse = |why| Error::Argument(format!("{} cannot be `{text}`: {why}", self.name));
        text.trim().parse().map(Some).map_err(refuse)
    }
}
