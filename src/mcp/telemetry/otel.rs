//! Each call as a span, a log record and metrics, sent by OTLP over HTTP.

use std::time::Duration;

use opentelemetry::KeyValue;
use opentelemetry::logs::{LogRecord, Logger, LoggerProvider, Severity};
use opentelemetry::metrics::{Counter, Histogram, MeterProvider};
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{Span, SpanContext, SpanKind, Status, Tracer, TracerProvider};
use opentelemetry_http::{Bytes, HttpClient, HttpError, Request, Response};
use opentelemetry_otlp::{
    ExporterBuildError, LogExporter, MetricExporter, SpanExporter, WithHttpConfig,
};
use opentelemetry_sdk::logs::SdkLoggerProvider;
use opentelemetry_sdk::metrics::SdkMeterProvider;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::SdkTracerProvider;

use super::selection::{self, Signals};
use super::{Pending, READ_RESOURCE};
use crate::error::warn;

const SERVICE: &str = env!("CARGO_PKG_NAME");
const BUCKETS: [f64; 14] =
    [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0, 60.0, 120.0, 300.0];
const TIME_LIMIT: Duration = Duration::from_secs(3);

pub struct Exporter {
    traces: SdkTracerProvider,
    logs: SdkLoggerProvider,
    metrics: SdkMeterProvider,
    durations: Histogram<f64>,
    calls: Counter<u64>,
    cache_hits: Counter<u64>,
}

/// The SDK exports from threads of its own, so this may block.
#[derive(Debug, Clone)]
struct Client(ureq::Agent);

#[async_trait::async_trait]
impl HttpClient for Client {
    async fn send_bytes(&self, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        let (head, mut body) = self.0.run(request.map(Vec::from))?.into_parts();
        Ok(Response::from_parts(head, body.read_to_vec()?.into()))
    }
}

impl Exporter {
    pub fn from_environment() -> Option<Self> {
        Self::new(Signals::from_environment()?)
            .inspect_err(|why| warn(&format!("nothing is sent to OpenTelemetry: {why}")))
            .ok()
    }

    /// A provider without an exporter drops what it is given.
    fn new(signals: Signals) -> Result<Self, ExporterBuildError> {
        let client = Client(crate::web::agent(TIME_LIMIT, Some(TIME_LIMIT)));
        let resource = selection::resource(SERVICE);
        let mut traces = SdkTracerProvider::builder().with_resource(resource.clone());
        if signals.traces {
            let exporter = SpanExporter::builder().with_http().with_http_client(client.clone());
            traces = traces.with_batch_exporter(exporter.build()?);
        }
        let mut logs = SdkLoggerProvider::builder().with_resource(resource.clone());
        if signals.logs {
            let exporter = LogExporter::builder().with_http().with_http_client(client.clone());
            logs = logs.with_batch_exporter(exporter.build()?);
        }
        let mut metrics = SdkMeterProvider::builder().with_resource(resource);
        if signals.metrics {
            let exporter = MetricExporter::builder().with_http().with_http_client(client);
            metrics = metrics.with_periodic_exporter(exporter.build()?);
        }
        let metrics = metrics.build();
        let meter = metrics.meter(SERVICE);
        Ok(Self {
            traces: traces.build(),
            logs: logs.build(),
            durations: meter
                .f64_histogram("mcp.server.operation.duration")
                .with_unit("s")
                .with_boundaries(BUCKETS.into())
                .build(),
            calls: meter.u64_counter("mcp.server.tool.calls").build(),
            cache_hits: meter.u64_counter("mcp.server.tool.cache_hits_total").build(),
            metrics,
        })
    }

    /// `error` is the kind of failure, if it is one.
    pub fn record(&self, call: &Pending, error: Option<&'static str>) {
        let mut labels = metric_labels(call, error);
        self.durations.record(call.start.elapsed().as_secs_f64(), &labels);
        self.calls.add(1, &labels);
        self.cache_hits.add(u64::from(*call.event.get("cache_hit") == true), &labels);

        labels.push(KeyValue::new("error", error.is_some()));
        labels.extend(span_labels(call));
        let tracer = self.traces.tracer(SERVICE);
        let parent = TraceContextPropagator::new().extract(&call.origin.trace);
        let mut span = tracer
            .span_builder(format!("{} {}", method(call), call.tool))
            .with_kind(SpanKind::Server)
            .with_start_time(call.start_time)
            .with_attributes(labels)
            .start_with_context(&tracer, &parent);
        span.set_status(error.map_or(Status::Ok, Status::error));
        self.log(call.tool, error, span.span_context());
        span.end();
    }

    fn log(&self, tool: &str, error: Option<&str>, span: &SpanContext) {
        let logger = self.logs.logger(SERVICE);
        let mut record = logger.create_log_record();
        record.set_severity_number(if error.is_some() { Severity::Warn } else { Severity::Info });
        record.set_body(format!("{tool}: {}", error.unwrap_or("ok")).into());
        record.set_trace_context(span.trace_id(), span.span_id(), Some(span.trace_flags()));
        logger.emit(record);
    }

    pub fn stop(&self) {
        let outcomes = [self.traces.shutdown(), self.logs.shutdown(), self.metrics.shutdown()];
        if let Some(why) = outcomes.into_iter().find_map(Result::err) {
            warn(&format!("OpenTelemetry: {why}"));
        }
    }
}

fn method(call: &Pending) -> &'static str {
    if call.tool == READ_RESOURCE { "resources/read" } else { "tools/call" }
}

/// Each of these has few values, so that there are few time series.
fn metric_labels(call: &Pending, error: Option<&'static str>) -> Vec<KeyValue> {
    let mut labels = vec![
        KeyValue::new("gen_ai.tool.name", call.tool),
        KeyValue::new("mcp.method.name", method(call)),
        KeyValue::new("mcp.protocol.version", call.origin.protocol.clone()),
        KeyValue::new("network.transport", call.origin.transport),
    ];
    if let Some(kind) = error {
        labels.push(KeyValue::new("error.type", kind));
    }
    labels
}

fn span_labels(Pending { origin, event, subjects, .. }: &Pending) -> Vec<KeyValue> {
    let mut labels = vec![
        KeyValue::new("gen_ai.system", "mcp"),
        KeyValue::new("gen_ai.operation.name", "execute_tool"),
    ];
    let texts = [
        ("mcp.session.id", event.get("session_id").as_str()),
        ("client.name", origin.client_name.as_deref()),
        ("client.version", origin.client_version.as_deref()),
        ("mcp.client.session.id", origin.agent_session.as_deref()),
        ("cache_tier", event.get("cache_tier").as_str()),
    ];
    for (key, text) in texts {
        if let Some(text) = text {
            labels.push(KeyValue::new(key, text.to_owned()));
        }
    }
    labels.extend(subjects.iter().map(|(key, value)| KeyValue::new(*key, value.clone())));
    if let Some(code) = event.get("exit_code").as_i64() {
        labels.push(KeyValue::new("exit_code", code));
    }
    if let Some(is_truncated) = event.get("output_truncated").as_bool() {
        labels.push(KeyValue::new("output_truncated", is_truncated));
    }
    labels
}
