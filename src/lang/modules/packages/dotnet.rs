//! The packages of `.csproj` files.

use roxmltree::{Document, Node};
use rustc_hash::FxHashMap;

use super::lines::Lines;
use super::{Dependency, Ecosystem, Package, Project, Scope, Verdict};
use crate::source::path;

const SHARED_PROPERTIES: &str = "Directory.Build.props";
/// These build a program unless told otherwise.
const PROGRAM_SDKS: [&str; 3] = [".Web", ".Worker", ".BlazorWebAssembly"];
/// Only a project that is packed for NuGet has a use for these.
const PACKING_PROPERTIES: [&str; 6] = [
    "PackageId",
    "PackageTags",
    "PackageLicenseExpression",
    "PackageLicenseFile",
    "PackageProjectUrl",
    "GeneratePackageOnBuild",
];

pub fn read(project: &Project) -> Vec<Package> {
    let files = project.manifests_with(|file| path::extension(file) == "csproj");
    files.into_iter().filter_map(|file| package(project, file)).collect()
}

fn package(project: &Project, file: &str) -> Option<Package> {
    let text = project.text(file)?;
    let document = Document::parse(&text).ok()?;
    let lines = Lines::of_text(&text);
    let shared = path::ancestors(file).find_map(|folder| project.file(folder, SHARED_PROPERTIES));
    let shared = shared.and_then(|file| project.text(file)).unwrap_or_default();
    let shared = Document::parse(&shared).ok();
    let properties: FxHashMap<&str, &str> =
        shared.iter().chain([&document]).flat_map(properties).collect();

    let mut package = Package::new(project, file, Ecosystem::Nuget, Some(path::stem(file)));
    for node in document.descendants() {
        package.dependencies.extend(dependency(project, file, node, lines.at(node.range().start)));
    }
    package.is_internal = match properties.get("IsPackable") {
        Some(value) => value.eq_ignore_ascii_case("false"),
        None => !PACKING_PROPERTIES.iter().any(|name| properties.contains_key(name)),
    };
    let sdk = document.root_element().attribute("Sdk").unwrap_or_default();
    let is_program = match properties.get("OutputType") {
        Some(output) => output.to_lowercase().ends_with("exe"),
        None => PROGRAM_SDKS.iter().any(|ending| sdk.ends_with(ending)),
    };
    package.judge(if is_program {
        Verdict::Application("it is built as a program")
    } else {
        Verdict::Library("it is built as a library")
    });
    Some(package)
}

fn properties<'d>(document: &'d Document) -> Vec<(&'d str, &'d str)> {
    let groups = document.descendants().filter(|node| node.tag_name().name() == "PropertyGroup");
    let nodes = groups.flat_map(|group| group.children()).filter(Node::is_element);
    nodes.map(|node| (node.tag_name().name(), node.text().unwrap_or_default().trim())).collect()
}

fn dependency(project: &Project, file: &str, node: Node, line: u32) -> Option<Dependency> {
    let included = node.attribute("Include")?;
    match node.tag_name().name() {
        "PackageReference" => {
            let is_private = node.has_attribute("PrivateAssets")
                || node.children().any(|child| child.tag_name().name() == "PrivateAssets");
            let scope = if is_private { Scope::Build } else { Scope::Runtime };
            Some(Dependency::new(included, scope, file, line))
        }
        "ProjectReference" => {
            let place = included.replace('\\', "/");
            let provider = project.file(path::folder(file), &place).map(str::to_owned);
            let dependency = Dependency::new(path::stem(&place), Scope::Runtime, file, line);
            Some(Dependency { provider, ..dependency })
        }
        _ => None,
    }
}
