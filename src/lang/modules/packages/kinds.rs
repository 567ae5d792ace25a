//! Links the project's packages to each other, and settles the kinds that hang on those links.

use rustc_hash::FxHashMap;

use super::{Ecosystem, Package, normalized};
use crate::source::config::{self, PackageKind};
use crate::source::path;

/// A package in a folder with such a word in its name shows or tests another, which is no sign of
/// whom that one is for.
const SHOWCASE_WORDS: &str = "example examples sample samples demo demos doc docs website playground \
    sandbox test tests testing e2e bench benches benchmark benchmarks fuzz";

/// Gives a provider to each dependency that has the name of a package of the project. npm's have
/// theirs already, since a name alone does not link those.
pub fn link_by_name(packages: &mut [Package]) {
    let key = |ecosystem, name: &str| match ecosystem {
        Ecosystem::Pypi => (ecosystem, normalized(name)),
        _ => (ecosystem, name.to_owned()),
    };
    let mut manifests: FxHashMap<_, Vec<String>> = FxHashMap::default();
    for package in packages.iter().filter(|package| package.ecosystem != Ecosystem::Npm) {
        let namesakes = manifests.entry(key(package.ecosystem, &package.name)).or_default();
        namesakes.push(package.manifest.clone());
    }
    for Package { manifest, ecosystem, dependencies, .. } in packages {
        for dependency in dependencies.iter_mut().filter(|it| it.provider.is_none()) {
            let namesakes = manifests.get(&key(*ecosystem, &dependency.name)).into_iter().flatten();
            let others = namesakes.filter(|other| *other != manifest);
            dependency.provider = others.max_by_key(|it| path::closeness(manifest, it)).cloned();
        }
    }
}

/// An internal package that others use is a part of them. It is a library if one of them is, since
/// that may pass on what it exports. `packages` are sorted by their manifests.
pub fn settle(packages: &mut [Package], configured: &dyn Fn(&str) -> Option<PackageKind>) {
    for package in packages.iter_mut() {
        if let Some(kind) = configured(&package.folder) {
            package.kind = kind;
            package.reason = format!("{} says so", config::PATH);
            package.is_internal = false;
        }
    }
    let parts = Vec::from_iter(packages.iter().map(|user| internal_parts(user, packages)));
    for &part in parts.iter().flatten() {
        if packages[part].kind == PackageKind::Library {
            packages[part].kind = PackageKind::Application;
            packages[part].reason = "only the project's applications use it".to_owned();
        }
    }
    let is_library = |&position: &usize| packages[position].kind == PackageKind::Library;
    let mut pending = Vec::from_iter((0..packages.len()).filter(is_library));
    while let Some(library) = pending.pop() {
        for &part in &parts[library] {
            if packages[part].kind == PackageKind::Application {
                packages[part].kind = PackageKind::Library;
                packages[part].reason = format!("the library {} uses it", packages[library].name);
                pending.push(part);
            }
        }
    }
}

/// The positions of the internal packages that one depends on.
fn internal_parts(user: &Package, packages: &[Package]) -> Vec<usize> {
    let providers = user.dependencies.iter().filter_map(|it| it.provider.as_ref());
    let positions = providers
        .filter_map(|manifest| packages.binary_search_by(|it| it.manifest.cmp(manifest)).ok());
    positions.filter(|&it| packages[it].is_internal && !shows(user, &packages[it])).collect()
}

fn shows(user: &Package, used: &Package) -> bool {
    let shared = path::closeness(&user.folder, &used.folder);
    let apart = user.folder.split('/').skip(shared);
    let mut words = apart.flat_map(|folder| folder.split(['.', '-', '_']));
    words.any(|word| {
        word.ends_with("Tests")
            || SHOWCASE_WORDS.split_whitespace().any(|it| it.eq_ignore_ascii_case(word))
    })
}
