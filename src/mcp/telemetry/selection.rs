//! What OpenTelemetry's environment variables ask for. Its SDK for Rust leaves these to the program.

use opentelemetry::Key;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::resource::{EnvResourceDetector, ResourceDetector};

use crate::error::warn;
use crate::settings::{self, Setting};

/// The specification's other exporters. To choose one is to choose against OTLP.
const OTHER_EXPORTERS: [&str; 5] = ["console", "logging", "otlp/stdout", "prometheus", "zipkin"];

/// Which signals are sent.
pub struct Signals {
    pub traces: bool,
    pub metrics: bool,
    pub logs: bool,
}

impl Signals {
    /// There are none unless one has an endpoint and is not turned off.
    pub fn from_environment() -> Option<Self> {
        if is_disabled() {
            return None;
        }
        let traces = is_sent(settings::TRACES_ENDPOINT, settings::TRACES_EXPORTER);
        let metrics = is_sent(settings::METRICS_ENDPOINT, settings::METRICS_EXPORTER);
        let logs = is_sent(settings::LOGS_ENDPOINT, settings::LOGS_EXPORTER);
        (traces || metrics || logs).then_some(Self { traces, metrics, logs })
    }
}

/// The specification lets no word but `true` be true.
fn is_disabled() -> bool {
    let Some(value) = settings::OTEL_DISABLED.text() else { return false };
    let is_true = value.eq_ignore_ascii_case("true");
    if !is_true && !value.eq_ignore_ascii_case("false") {
        let name = settings::OTEL_DISABLED.name();
        warn(&format!("{name} is `{value}`, which counts as `false`; only `true` disables"));
    }
    is_true
}

fn is_sent(endpoint: Setting, exporters: Setting) -> bool {
    if endpoint.text().or(settings::OTLP_ENDPOINT.text()).is_none() {
        return false;
    }
    let Some(listed) = exporters.text() else { return true };
    let mut has_otlp = false;
    let mut has_other = false;
    for name in listed.to_lowercase().split(',').map(str::trim) {
        match name {
            "none" => return false,
            "otlp" => has_otlp = true,
            _ => {
                has_other |= OTHER_EXPORTERS.contains(&name);
                warn(&format!("{}: codalog has no exporter `{name}`", exporters.name()));
            }
        }
    }
    has_otlp || !has_other
}

/// `OTEL_SERVICE_NAME` outranks the name in `OTEL_RESOURCE_ATTRIBUTES`, and both the program's own.
pub fn resource(own_name: &str) -> Resource {
    let attribute = EnvResourceDetector::new().detect().get(&Key::new("service.name"));
    let name = settings::OTEL_SERVICE_NAME
        .text()
        .or(attribute.map(|name| name.to_string()))
        .unwrap_or(own_name.to_owned());
    Resource::builder().with_service_name(name).build()
}
