//! The relations `request`, `request_route` and `wire`.

use serde_json::json;

use super::model::{Request, Traffic};
use crate::error::Result;
use crate::store::{Block, Snapshot, Value};

/// The one that has rows even where there is no route.
pub const LISTING_RELATION: &str = "request";
pub const RELATIONS: [&str; 3] = [LISTING_RELATION, "request_route", "wire"];

impl Traffic {
    /// `relation` is one of [`RELATIONS`].
    pub fn block(&self, relation: &str, snapshot: &Snapshot) -> Result<Block> {
        let mut rows = match relation {
            LISTING_RELATION => self.request_rows(),
            "request_route" => self.route_rows(),
            _ => [self.request_wires(), self.injection_wires(snapshot)?].concat(),
        };
        rows.sort_by_cached_key(Value::to_string);
        rows.dedup();
        Ok(Block::of_rows(relation, &rows))
    }

    fn request_rows(&self) -> Vec<Value> {
        let stated = self.requests.iter().filter(|request| request.is_stated);
        stated
            .map(|it| json!([it.caller, it.method, it.url, it.file, it.line, it.status.as_str()]))
            .collect()
    }

    fn route_rows(&self) -> Vec<Value> {
        let mut rows = Vec::new();
        for Request { caller, method, url, file, line, matches, .. } in &self.requests {
            let stated = if matches.is_inferred { "inferred" } else { "exact" };
            for (routes, certainty) in [(&matches.sure, stated), (&matches.possible, "possible")] {
                for route in routes.iter().map(|&route| &self.endpoints[route]) {
                    rows.push(json!([
                        caller,
                        method,
                        url,
                        file,
                        line,
                        route.method,
                        route.path,
                        route.handler,
                        certainty
                    ]));
                }
            }
        }
        rows
    }

    fn request_wires(&self) -> Vec<Value> {
        let mut rows = Vec::new();
        for Request { caller, method, url, file, line, matches, .. } in &self.requests {
            for handler in matches.sure.iter().filter_map(|&route| self.endpoints[route].handler) {
                rows.push(json!([
                    caller,
                    handler,
                    "request",
                    format!("{method} {url}"),
                    file,
                    line
                ]));
            }
        }
        rows
    }

    fn injection_wires(&self, snapshot: &Snapshot) -> Result<Vec<Value>> {
        let mut rows = Vec::new();
        for &(user, provider) in &self.injections {
            for [file, line] in
                snapshot.select("symbol", &[("id", user.into())], ["file", "line"])?
            {
                rows.push(json!([user, provider, "injection", "", file, line]));
            }
        }
        Ok(rows)
    }
}
