//! The log of what the program is doing, and of how long each step takes.

use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::fmt::time::uptime;
use tracing_subscriber::prelude::*;

use crate::error::Result;
use crate::settings;

/// Writes it to standard error, if `CODALOG_LOG` asks for that.
pub fn start() -> Result<()> {
    let Some(filter) = settings::LOG.parse::<Targets>()? else { return Ok(()) };
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_timer(uptime())
        .with_span_events(FmtSpan::CLOSE);
    // A program that embeds this one may have its own subscriber, which stays.
    tracing_subscriber::registry().with(filter).with(lines).try_init().ok();
    Ok(())
}
