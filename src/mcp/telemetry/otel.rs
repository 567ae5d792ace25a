//! Each call as a span, a log record and metrics, sent by OTLP over HTTP.

use std::time::Duration;

use opentelemetry::KeyValue;
use opentelemetry::logs::{LogRecord, Logger, LoggerProvider, Severity};
use opentelemetry::metrics::{Counter, Histogram, MeterProvider};
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{Span, SpanKind, Status, Tracer, TracerProvider};
use opentelemetry_http::{Bytes, HttpClient, HttpError, Request, Response};
use opentelemetry_otlp::{
    ExporterBuildError, LogExporter, MetricExporter, SpanExporter, WithHttpConfig,
};
use opentelemetry_sdk::logs::SdkLoggerProvider;
use opentelemetry_sdk::metrics::SdkMeterProvider;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::SdkTracerProvider;

use super::Pending;
use super::selection::{self, Signals};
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

    pub fn record(&self, Pending { origin, event, subjects, start }: &Pending) {
        let text =
            |field: &str| event.get(field).map(|value| crate::analysis::plain(value).into_owned());
        let tool = text("tool").unwrap_or_default();
        let error = text("error_type");
        let method = if tool == "read_resource" { "resources/read" } else { "tools/call" };
        let mut labels = vec![
            KeyValue::new("gen_ai.tool.name", tool.clone()),
            KeyValue::new("mcp.method.name", method),
            KeyValue::new("mcp.protocol.version", origin.protocol.clone()),
            KeyValue::new("network.transport", origin.transport),
        ];
        labels.extend(error.clone().map(|kind| KeyValue::new("error.type", kind)));
        self.durations.record(start.0.elapsed().as_secs_f64(), &labels);
        self.calls.add(1, &labels);
        self.cache_hits.add(u64::from(event.get("cache_hit") == Some(&true.into())), &labels);

        let (name, version) = origin.client_info.clone().unzip();
        let optional = [
            ("mcp.session.id", text("session_id")),
            ("client.name", name),
            ("client.version", version),
            ("mcp.client.session.id", origin.agent_session.clone()),
            ("cache_tier", text("cache_tier")),
        ];
        labels.extend([
            KeyValue::new("gen_ai.system", "mcp"),
            KeyValue::new("gen_ai.operation.name", "execute_tool"),
            KeyValue::new("error", error.is_some()),
        ]);
        labels.extend(
            optional.into_iter().filter_map(|(key, value)| Some(KeyValue::new(key, value?))),
        );
        labels.extend(subjects.iter().map(|(key, value)| KeyValue::new(*key, value.clone())));
        labels.extend(
            event
                .get("exit_code")
                .and_then(|code| code.as_i64())
                .map(|code| KeyValue::new("exit_code", code)),
        );
        labels.extend(
            event
                .get("output_truncated")
                .and_then(|flag| flag.as_bool())
                .map(|flag| KeyValue::new("output_truncated", flag)),
        );
        let tracer = self.traces.tracer(SERVICE);
        let parent = TraceContextPropagator::new().extract(&origin.trace);
        let span = tracer
            .span_builder(format!("{method} {tool}"))
            .with_kind(SpanKind::Server)
            .with_start_time(start.1)
            .with_attributes(labels);
        let mut span = span.start_with_context(&tracer, &parent);
        span.set_status(error.clone().map_or(Status::Ok, Status::error));

        let logger = self.logs.logger(SERVICE);
        let mut record = logger.create_log_record();
        let context = span.span_context();
        record.set_severity_number(if error.is_some() { Severity::Warn } else { Severity::Info });
        record.set_body(format!("{tool}: {}", error.as_deref().unwrap_or("ok")).into());
        record.set_trace_context(
            context.trace_id(),
            context.span_id(),
            Some(context.trace_flags()),
        );
        logger.emit(record);
        span.end();
    }

    pub fn stop(&self) {
        let outcomes = [self.traces.shutdown(), self.logs.shutdown(), self.metrics.shutdown()];
        outcomes
            .iter()
            .find_map(|outcome| outcome.as_ref().err())
            .inspect(|why| warn(&format!("OpenTelemetry: {why}")));
    }
}
