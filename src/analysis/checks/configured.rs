//! The checks that the config makes of saved queries, by giving them parameters.

use super::{Check, Checked};
use crate::analysis::Analysis;
use crate::error::{Error, Result};
use crate::query::{Argument, Severity};
use crate::source::config::{self, ConfiguredCheck, Level};
use crate::store::Value;

impl Analysis {
    /// Runs those with these names, or else all of them.
    pub(super) fn add_configured(&self, names: &[String], checked: &mut Checked) -> Result<()> {
        for (name, configured) in self.library.configured_checks()? {
            if !names.is_empty() && !names.contains(name) {
                continue;
            }
            match self.configured_check(name, configured, &mut checked.warnings) {
                Ok(check) => checked.checks.push(check),
                Err(why) => {
                    checked.failures.push(format!("{}: [checks.{name}]: {why}", config::PATH));
                }
            }
        }
        Ok(())
    }

    fn configured_check(
        &self,
        name: &str,
        configured: &ConfiguredCheck,
        warnings: &mut Vec<String>,
    ) -> Result<Check> {
        // The baseline knows a check by its name alone.
        if let Some(namesake) = self.library.find(name).filter(|saved| saved.is_check()) {
            let origin = &namesake.origin;
            return Err(Error::Argument(format!("{origin} is a check of this name too")));
        }
        let query = self.library.get(&configured.query)?;
        let mut arguments = Vec::new();
        for (parameter, value) in &configured.arguments {
            arguments.push((parameter.clone(), argument(value)));
        }
        let answer = self.answer(query, &arguments)?;
        warnings.extend(answer.warnings);
        Ok(Check {
            name: name.to_owned(),
            doc: configured.description.clone().unwrap_or_else(|| query.doc.clone()),
            severity: match configured.severity {
                Level::Error => Severity::Error,
                Level::Warning => Severity::Warning,
            },
            findings: self.findings(config::PATH, query, &answer.table)?,
            old: Vec::new(),
        })
    }
}

/// Queries take a list as one text with commas.
fn argument(value: &Value) -> Argument {
    let texts: Option<Vec<&str>> =
        value.as_array().and_then(|items| items.iter().map(Value::as_str).collect());
    Argument::Value(texts.map_or_else(|| value.clone(), |texts| texts.join(",").into()))
}
