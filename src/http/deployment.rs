//! Where the routes are served: in which package, under which base path, and beside which that are not read.

use rustc_hash::{FxHashMap, FxHashSet};

use super::declared::{Declared, Hint, Topic};
use super::model::Endpoint;
use super::url::segments;
use crate::source::path;

/// A prefix at which a server's settings put its routes, such as Spring's context path.
struct BasePath<'e> {
    /// It holds for the routes in this folder.
    folder: &'e str,
    prefix: &'e str,
    segments: Vec<String>,
    /// The paths of those routes start with it.
    is_listed: bool,
}

pub struct Deployment<'e> {
    /// By file, the manifest of its package.
    manifests: FxHashMap<&'e str, &'e str>,
    /// The packages that have routes of the product's.
    servers: FxHashSet<&'e str>,
    base_paths: Vec<BasePath<'e>>,
    /// The prefixes below which there are routes that are not known.
    unread: FxHashSet<Vec<String>>,
}

impl<'e> BasePath<'e> {
    fn new(hint: &'e Hint) -> Self {
        Self {
            folder: &hint.file,
            prefix: &hint.text,
            segments: segments(&hint.text),
            is_listed: hint.topic == Topic::ListedBasePath,
        }
    }
}

impl<'e> Deployment<'e> {
    pub fn new(endpoints: &'e [Endpoint], declared: &'e Declared) -> Self {
        let base_paths =
            declared.about(Topic::BasePath).chain(declared.about(Topic::ListedBasePath));
        let mut deployment = Self {
            manifests: declared.about(Topic::Package).map(|it| (&*it.file, &*it.text)).collect(),
            servers: FxHashSet::default(),
            base_paths: base_paths.map(BasePath::new).collect(),
            unread: declared.about(Topic::UnreadRoutes).map(|it| segments(&it.text)).collect(),
        };
        let routes = endpoints.iter().filter(|it| !it.is_test);
        deployment.servers = routes.map(|it| deployment.package(&it.file)).collect();
        // Beside a framework that is read, one that is not may well serve nothing.
        if deployment.servers.is_empty() && declared.about(Topic::UnreadFramework).next().is_some()
        {
            deployment.unread.insert(Vec::new());
        }
        deployment
    }

    /// Without a manifest, each folder at the top may be a service or a checkout of its own.
    pub fn package<'f>(&self, file: &'f str) -> &'f str
    where
        'e: 'f,
    {
        let top = file.split_once('/').map_or("", |(top, _)| top);
        self.manifests.get(file).copied().unwrap_or(top)
    }

    pub fn share_package(&self, a: &str, b: &str) -> bool {
        self.package(a) == self.package(b)
    }

    /// Whether a package other than that of a file has routes.
    pub fn has_other_server(&self, file: &str) -> bool {
        self.servers.iter().any(|&server| server != self.package(file))
    }

    /// The path of a route as its application sees it, which is without the base path.
    pub fn own_path<'r>(&self, route: &'r Endpoint) -> &'r str {
        let listed = self.base_paths.iter().filter(|it| it.is_listed);
        let mut around = listed.filter(|it| path::is_within(&route.file, it.folder));
        around.find_map(|it| route.path.strip_prefix(it.prefix)).unwrap_or(&route.path)
    }

    /// What follows each base path that a URL starts with, and the folder of the routes that it is for.
    pub fn below_base_paths<'u>(
        &self,
        url: &'u [String],
    ) -> impl Iterator<Item = (&'u [String], &'e str)> {
        self.base_paths.iter().filter_map(|it| Some((url.strip_prefix(&*it.segments)?, it.folder)))
    }

    /// Whether a route that is not known may take a URL.
    pub fn may_be_unread(&self, url: &[String]) -> bool {
        let mut paths = self.below_base_paths(url).map(|(rest, _)| rest).chain([url]);
        paths.any(|path| (0..=path.len()).any(|length| self.unread.contains(&path[..length])))
    }
}
