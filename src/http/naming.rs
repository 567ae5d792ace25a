//! The routes that code names in place of a URL, as in `reverse("cart")` and `url_for("shop.cart")`.

use rustc_hash::FxHashMap;

use super::declared::{Declared, Topic};
use super::model::Endpoint;
use crate::error::Result;
use crate::resolve::partial::ROUTE_MARK;
use crate::store::Snapshot;

/// The paths by the names of their routes, and by those of their handlers.
#[derive(Default)]
pub struct RouteNames<'e> {
    declared: FxHashMap<&'e str, Vec<&'e str>>,
    handlers: FxHashMap<String, Vec<&'e str>>,
}

impl<'e> RouteNames<'e> {
    pub fn new(
        snapshot: &Snapshot,
        endpoints: &'e [Endpoint],
        declared: &'e Declared,
    ) -> Result<Self> {
        let hints = declared.about(Topic::RouteName);
        let by_place = FxHashMap::from_iter(hints.map(|it| ((&*it.file, it.line), &*it.text)));
        let mut names = Self::default();
        for Endpoint { path, handler, file, line, .. } in endpoints.iter().filter(|it| !it.is_test)
        {
            if let Some(name) = by_place.get(&(file, *line)) {
                names.declared.entry(name).or_default().push(path);
            } else if let Some(handler) = *handler {
                for name in snapshot.texts("symbol", &[("id", handler.into())], "name")? {
                    names.handlers.entry(name).or_default().push(path);
                }
            }
        }
        Ok(names)
    }

    /// A URL with the path of each route that it names. Namespaces are not told apart.
    pub fn expanded(&self, url: &str) -> Vec<String> {
        let named = url.split_once(&format!("{{{ROUTE_MARK}"));
        let Some((head, (name, tail))) =
            named.and_then(|(head, rest)| Some((head, rest.split_once('}')?)))
        else {
            return vec![url.to_owned()];
        };
        match self.paths(name) {
            [] => vec![format!("{head}{{{name}}}{tail}")],
            paths => paths.iter().map(|path| format!("{head}{path}{tail}")).collect(),
        }
    }

    pub fn paths(&self, name: &str) -> &[&'e str] {
        let last = name.rsplit([':', '.']).next().unwrap_or(name);
        let declared = self.declared.get(name).or_else(|| self.declared.get(last));
        declared.or_else(|| self.handlers.get(last)).map_or(&[], Vec::as_slice)
    }
}
