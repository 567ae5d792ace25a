//! The routes that take what no other does: a page for all paths, a proxy, a handler of 404s.
//!
//! That a URL fits one says nothing of whether it is right.

use rustc_hash::FxHashSet;

use super::deployment::Deployment;
use super::model::Endpoint;
use super::url::segments;

/// The words of a prefix that stands for a whole API, besides a version.
const API_ROOTS: [&str; 4] = ["api", "rest", "backend", "proxy"];

/// Those with a prefix, by their positions among the endpoints.
pub fn fallbacks(endpoints: &[Endpoint], deployment: &Deployment) -> FxHashSet<usize> {
    let mut occupied = FxHashSet::default();
    let mut takers = Vec::new();
    for (position, route) in endpoints.iter().enumerate().filter(|(_, it)| !it.is_test) {
        let path = deployment.own_path(route);
        let mut own = segments(path);
        let depth = own.iter().take_while(|it| is_api_root(it)).count();
        let takes_rest = path.rsplit('/').next().is_some_and(|last| last.starts_with("{*"));
        if takes_rest && depth > 0 && depth + 1 == own.len() {
            own.pop();
            takers.push((position, route, own));
        } else if own.len() > depth {
            occupied.extend((1..=depth).map(|length| own[..length].to_vec()));
        }
    }
    // Where a file's name makes the route, as in Next.js, it is no handler of 404s. So it passes
    // requests on, and those can be judged only if the project has another server.
    takers.retain(|(_, route, prefix)| {
        let may_refuse = occupied.contains(prefix) && !route.written.contains("[...");
        may_refuse || deployment.has_other_server(&route.file)
    });
    takers.into_iter().map(|(position, ..)| position).collect()
}

fn is_api_root(segment: &str) -> bool {
    API_ROOTS.contains(&segment)
        || segment.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok())
}
