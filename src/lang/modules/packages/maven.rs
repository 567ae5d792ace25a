//! The packages of `pom.xml` files.

use roxmltree::{Document, Node};
use rustc_hash::FxHashSet;

use super::lines::Lines;
use super::{Dependency, Ecosystem, Entry, EntryKind, Package, Project, Scope, Verdict};
use crate::source::path;

/// These build a program that can be started.
const APPLICATION_PLUGINS: [&str; 4] = [
    "spring-boot-maven-plugin",
    "quarkus-maven-plugin",
    "micronaut-maven-plugin",
    "jib-maven-plugin",
];
/// A repository asks for these, and a build that is only deployed has no use for them.
const PUBLISHING_TAGS: [&str; 2] = ["distributionManagement", "scm"];

pub fn read(project: &Project) -> Vec<Package> {
    let poms = project.manifests("pom.xml").filter_map(|file| Some((file, project.text(file)?)));
    let poms = Vec::from_iter(poms);
    let poms = poms.iter().filter_map(|(file, text)| Some((*file, Document::parse(text).ok()?)));
    let poms = Vec::from_iter(poms);
    let published = poms.iter().filter(|(_, pom)| is_published(pom.root_element()));
    let published = FxHashSet::from_iter(published.map(|(file, _)| path::folder(file)));
    let mut packages = Vec::new();
    for (file, pom) in &poms {
        // A module inherits from the builds above it.
        let is_internal = !path::ancestors(file).any(|folder| published.contains(folder));
        packages.extend(package(project, file, pom.root_element(), is_internal));
    }
    packages
}

fn children<'d>(node: Node<'d, 'd>, tag: &'d str) -> impl Iterator<Item = Node<'d, 'd>> {
    node.children().filter(move |child| child.tag_name().name() == tag)
}

fn value<'d>(node: Node<'d, 'd>, tag: &'d str) -> Option<&'d str> {
    children(node, tag).next()?.text().map(str::trim)
}

fn package<'d>(
    project: &Project,
    file: &str,
    pom: Node<'d, 'd>,
    is_internal: bool,
) -> Option<Package> {
    let lines = Lines::of_text(pom.document().input_text());
    let inherited = || value(children(pom, "parent").next()?, "groupId");
    let group = value(pom, "groupId").or_else(inherited).unwrap_or_default();
    let name = format!("{group}:{}", value(pom, "artifactId")?);
    let mut package = Package::new(project, file, Ecosystem::Maven, Some(&name));
    let profiles = children(pom, "profiles").flat_map(|it| children(it, "profile"));
    let lists = profiles.chain([pom]).flat_map(|holder| children(holder, "dependencies"));
    for node in lists.flat_map(|list| children(list, "dependency")) {
        let Some(artifact) = value(node, "artifactId") else { continue };
        let written = value(node, "groupId").unwrap_or_default();
        let is_own = matches!(written, "${project.groupId}" | "${project.parent.groupId}");
        let name = format!("{}:{artifact}", if is_own { group } else { written });
        let line = lines.at(node.range().start);
        package.dependencies.push(Dependency::new(&name, scope(node), file, line));
    }
    let is_main = |node: &Node| matches!(node.tag_name().name(), "mainClass" | "start-class");
    for node in pom.descendants().filter(is_main) {
        let Some(class) = node.text().map(str::trim).filter(|it| !it.contains('$')) else {
            continue;
        };
        let entry = Entry::new(EntryKind::Binary, &name, class, lines.at(node.range().start));
        let source = project.class_file(path::folder(file), class);
        package.entries.push(entry.leading_to(source).running("main"));
    }
    let lists = children(pom, "build").flat_map(|build| children(build, "plugins"));
    let mut plugins = lists.flat_map(|list| children(list, "plugin"));
    let is_packed = plugins
        .any(|it| APPLICATION_PLUGINS.contains(&value(it, "artifactId").unwrap_or_default()));
    package.is_internal = is_internal;
    package.judge(match value(pom, "packaging") {
        Some("war" | "ear") => Verdict::Application("it is built as a web archive"),
        _ if is_packed => Verdict::Application("a plugin builds it as a program"),
        _ if package.is_internal && !package.entries.is_empty() => {
            Verdict::Application("it has a main class")
        }
        _ => Verdict::Library("it is built as a library"),
    });
    Some(package)
}

fn scope<'d>(dependency: Node<'d, 'd>) -> Scope {
    match value(dependency, "scope") {
        Some("test") => Scope::Development,
        Some("provided") => Scope::Peer,
        _ if value(dependency, "optional") == Some("true") => Scope::Optional,
        _ => Scope::Runtime,
    }
}

/// Spring's generator writes an empty `scm`.
fn is_published<'d>(pom: Node<'d, 'd>) -> bool {
    let tags = PUBLISHING_TAGS.iter().flat_map(|tag| children(pom, tag));
    let mut texts = tags.flat_map(|tag| tag.descendants()).filter_map(|node| node.text());
    texts.any(|text| !text.trim().is_empty())
}
