//! The HTTP client, which only fetches the model and exports telemetry that the user asks for.

use std::time::Duration;

use ureq::tls::{RootCerts, TlsConfig};

/// A request fails once the other side has been silent for `idle_timeout`, and after `time_limit` in all.
///
/// It trusts what the system trusts, so it works behind a proxy that re-signs traffic.
pub fn agent(idle_timeout: Duration, time_limit: Option<Duration>) -> ureq::Agent {
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
    ureq::Agent::config_builder()
        .tls_config(tls)
        .timeout_global(time_limit)
        .timeout_resolve(Some(idle_timeout))
        .timeout_connect(Some(idle_timeout))
        .timeout_per_read(Some(idle_timeout))
        .timeout_per_write(Some(idle_timeout))
        .build()
        .into()
}
