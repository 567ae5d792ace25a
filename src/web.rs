//! The HTTP client, which only fetches the model and exports telemetry that the user asks for.

use std::time::Duration;

use ureq::tls::{RootCerts, TlsConfig};

/// A request fails once the other side has been silent for `patience`, and after `time_limit` in all.
///
/// It trusts what the system trusts, so it works behind a proxy that re-signs traffic.
pub fn agent(patience: Duration, time_limit: Option<Duration>) -> ureq::Agent {
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
    ureq::Agent::config_builder()
        .tls_config(tls)
        .timeout_global(time_limit)
        .timeout_resolve(Some(patience))
        .timeout_connect(Some(patience))
        .timeout_per_read(Some(patience))
        .timeout_per_write(Some(patience))
        .build()
        .into()
}
