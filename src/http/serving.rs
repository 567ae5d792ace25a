//! The files whose code runs while a request is served.

use rustc_hash::FxHashSet;

use super::deployment::Deployment;
use super::model::Endpoint;
use crate::cancel::Cancel;
use crate::error::Result;
use crate::store::Snapshot;

/// The relations that lead from one symbol to another that runs for it, each with those two columns.
const STEPS: [[&str; 3]; 3] = [
    ["call", "caller", "callee"],
    ["dispatches", "base", "method"],
    ["constructs", "class", "constructor"],
];

/// Those with a handler, or with what one calls within its own package.
pub fn serving_files(
    snapshot: &Snapshot,
    endpoints: &[Endpoint],
    deployment: &Deployment,
    cancel: &Cancel,
) -> Result<FxHashSet<String>> {
    let routes = endpoints.iter().filter(|it| !it.is_test);
    let mut pending =
        Vec::from_iter(routes.filter_map(|it| Some((it.handler?, deployment.package(&it.file)))));
    let mut seen = FxHashSet::default();
    let mut files = FxHashSet::default();
    while let Some((symbol, package)) = pending.pop() {
        cancel.check()?;
        if !seen.insert((symbol, package)) {
            continue;
        }
        let file = snapshot.texts("symbol", &[("id", symbol.into())], "file")?.pop();
        let Some(file) = file.filter(|file| deployment.package(file) == package) else { continue };
        files.insert(file);
        for [relation, from, to] in STEPS {
            snapshot.scan(relation, &[(from, symbol.into())], [to], |[next]| {
                pending.push((next.number(), package));
            })?;
        }
    }
    Ok(files)
}
