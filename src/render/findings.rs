//! The findings of checks, for a terminal, for GitHub Actions, and as SARIF 2.1.0.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::columns::printable;
use crate::analysis::checks::{Check, Checked, Finding, gist};
use crate::analysis::in_url;
use crate::source::clipped;

/// GitHub's limit.
const MAX_DESCRIPTION_CHARS: usize = 1024;

pub fn lines(checked: &Checked) -> String {
    let line = |(check, Finding { file, line, message, .. }): (&Check, &Finding)| {
        printable(&format!(
            "{file}:{line}: {message} [{}: {}]",
            check.severity.as_str(),
            check.name
        )) + "\n"
    };
    checked.findings().map(line).collect()
}

pub fn github(checked: &Checked) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let command = |(check, Finding { file, line, message, .. }): (&Check, &Finding)| {
        let level = check.severity.as_str();
        let file = property(&format!("{}{file}", checked.prefix));
        let title = property(&check.name);
        format!("::{level} file={file},line={line},title={title}::{}\n", data(message))
    };
    checked.findings().map(command).collect()
}

/// GitHub requires each of these texts, and takes no empty one.
fn rule(check: &Check) -> Value {
    let doc = Some(check.doc.trim()).filter(|doc| !doc.is_empty()).unwrap_or(&check.name);
    let summary = doc.lines().next().unwrap_or(doc);
    json!({
        "id": check.name,
        "shortDescription": { "text": clipped(summary, MAX_DESCRIPTION_CHARS) },
        "fullDescription": { "text": clipped(doc, MAX_DESCRIPTION_CHARS) },
        "help": { "text": doc },
        "defaultConfiguration": { "level": check.severity.as_str() },
    })
}

fn identity(check: &Check, Finding { file, message, anchor, .. }: &Finding) -> blake3::Hash {
    blake3::hash([&check.name, file, gist(message), &anchor.to_string()].join("\0").as_bytes())
}

fn results(checked: &Checked) -> Vec<Value> {
    let mut results = Vec::new();
    let mut twins: FxHashMap<blake3::Hash, usize> = FxHashMap::default();
    // A new finding must not take the fingerprint of its old twin.
    for check in &checked.checks {
        for finding in &check.old {
            *twins.entry(identity(check, finding)).or_default() += 1;
        }
    }
    for (check, finding @ Finding { file, line, end_column, message, .. }) in checked.findings() {
        let digest = identity(check, finding);
        let ordinal = twins.entry(digest).and_modify(|count| *count += 1).or_insert(1);
        let path = format!("{}{file}", checked.prefix);
        results.push(json!({
            "ruleId": check.name,
            "level": check.severity.as_str(),
            "message": { "text": if message.is_empty() { &check.name } else { message } },
            "locations": [{ "physicalLocation": {
                "artifactLocation": { "uri": in_url(&path) },
                "region": { "startLine": line, "startColumn": 1, "endLine": line, "endColumn": end_column },
            }}],
            // It keeps an alert the same one while its line moves.
            "partialFingerprints": {
                "primaryLocationLineHash": format!("{}:{ordinal}", &digest.to_hex()[..16]),
            },
        }));
    }
    results
}

pub fn sarif(checked: &Checked) -> String {
    let notification =
        |level: &str, text: &String| json!({ "level": level, "message": { "text": text } });
    let failures = checked.failures.iter().map(|text| notification("error", text));
    let warnings = checked.warnings.iter().map(|text| notification("warning", text));
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": env!("CARGO_PKG_NAME"),
                "version": env!("CARGO_PKG_VERSION"),
                "rules": checked.checks.iter().map(rule).collect::<Value>(),
            }},
            "invocations": [{
                "executionSuccessful": checked.failures.is_empty(),
                "toolExecutionNotifications": failures.chain(warnings).collect::<Value>(),
            }],
            "results": results(checked),
        }],
    });
    format!("{log:#}\n")
}
