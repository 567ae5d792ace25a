//! What files that are not code say of a server's routes: the relations `path_setting` and `operation`.

mod spring;
mod yaml;

use std::collections::BTreeSet;

use serde_json::json;

use super::Analysis;
use crate::cancel::Cancel;
use crate::error::Result;
use crate::store::Value;

const METHODS: [&str; 8] = ["get", "put", "post", "delete", "options", "head", "patch", "trace"];
/// One of these stands at the top of an OpenAPI file, for its version.
const VERSION_KEYS: [&str; 2] = ["openapi", "swagger"];

impl Analysis {
    pub(super) fn path_setting_rows(&self, cancel: &Cancel) -> Result<Vec<Value>> {
        let mut files = self.files(None)?;
        files.retain(|file| spring::profile_of(file).is_some());
        files.sort_unstable();
        let mut rows = Vec::new();
        for file in files {
            cancel.check()?;
            let text = self.root().read_listed(&file).unwrap_or_default();
            for it in spring::path_settings(&file, &text) {
                rows.push(json!([file, it.line, it.key, it.value, it.profile]));
            }
        }
        Ok(rows)
    }

    pub(super) fn operation_rows(&self, cancel: &Cancel) -> Result<Vec<Value>> {
        let mut files = BTreeSet::new();
        for key in VERSION_KEYS {
            let known = [("name", key.into()), ("kind", "key".into())];
            files.extend(self.snapshot().texts("symbol", &known, "file")?);
        }
        let mut rows = Vec::new();
        for file in files {
            cancel.check()?;
            let text = self.root().read_listed(&file).unwrap_or_default();
            yaml::for_each_scalar(&text, |scalar| {
                if let [section, path, method, key] = scalar.keys
                    && section == "paths"
                    && key == "operationId"
                    && METHODS.contains(&&**method)
                {
                    rows.push(json!([
                        file,
                        scalar.line,
                        scalar.value,
                        method.to_uppercase(),
                        path
                    ]));
                }
            });
        }
        Ok(rows)
    }
}
