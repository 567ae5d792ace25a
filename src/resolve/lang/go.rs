//! Go: packages, embedded types, and interfaces that are implemented without a word.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::extract::facts::{DefId, Form, Kind, Usage};
use crate::lang::modules::Located;
use crate::resolve::db::{DefRef, Entry, FileId, Key, NamespaceId, Program, Table, digest};
use crate::resolve::entries::Entries;
use crate::resolve::output::Edges;
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Candidate, Layer, MAX_LAYERS, Ty, TypeList};
use crate::source::path;

/// A type is related to about this many of the interfaces that share their rarest method, the nearest
/// first. Thousands of packages that each declare `interface { Close() error }` would otherwise give
/// rows by the square. `reach` goes by the method's name, so it loses nothing.
const MAX_INTERFACES: usize = 100;

/// Lists a file under its folder and its package.
pub fn declare_package(entries: &mut Entries, package: NamespaceId) {
    let name = entries.unit.package_name();
    let table = Table::Packages {
        folder: digest(path::folder(entries.unit.path)),
        are_libraries: name != "main" && !name.ends_with("_test"),
    };
    entries.list.push(Entry { key: table.key(), def: DefId::FILE, identity: package.key() });
    entries.add_file(Table::NamespaceFiles(package));
}

/// Lists each import without an alias under the name that its package gives itself.
pub fn name_imports(program: &Program, entries: &mut Entries) {
    let unit = entries.unit;
    for id in unit.package_imports() {
        let def = &unit.facts[id];
        let package = match def.value.map(|value| unit.facts[value].form) {
            Some(Form::Import(import))
                if let Some(Located::Folder(folder)) = unit.located[import.0 as usize] =>
            {
                package_in(program, folder)
            }
            _ => None,
        };
        let name = package.map_or(&unit.facts.names[def.name], |file| program[file].package_name());
        entries.add(Table::PackageImports(unit.key, Key::of(name, unit.rules)), id);
    }
}

/// A file of the package that an import of `folder` means: a library, if there is one.
pub fn package_in(program: &Program, folder: &str) -> Option<FileId> {
    let largest = |are_libraries| {
        largest_package(program, Table::Packages { folder: digest(folder), are_libraries })
    };
    largest(true).or_else(|| largest(false))
}

/// The first file of the package that has most files in `table`.
fn largest_package(program: &Program, table: Table) -> Option<FileId> {
    struct Package {
        identity: Option<u64>,
        first: FileId,
        size: usize,
    }
    let mut packages: Vec<Package> = Vec::new();
    for &file in program.files(table).iter() {
        let identity = program.entries(table, file).first().map(|entry| entry.identity);
        match packages.iter_mut().find(|package| package.identity == identity) {
            Some(package) => package.size += 1,
            None => packages.push(Package { identity, first: file, size: 1 }),
        }
    }
    packages.iter().min_by_key(|package| Reverse(package.size)).map(|package| package.first)
}

/// The job of [`Stage::Interfaces`](crate::resolve::db::Stage::Interfaces).
pub fn list_interfaces(program: &Program, file: FileId) -> Vec<Entry> {
    let unit = program.unit(file);
    if !unit.rules.is_go() || program.is_prelude(file) {
        return Vec::new();
    }
    let mut entries = Entries::new(unit);
    let mut resolver = Resolver::new(program, file);
    for (id, _) in unit.facts.each_def().filter(|(_, def)| def.kind == Kind::Interface) {
        if let Some(method) = rarest_method(&mut resolver, file.at(id)) {
            entries.add(Table::Interfaces(unit.family, method), id);
        }
    }
    entries.list
}

/// A method that every type which implements `interface` without saying so must have. The rarest
/// one leaves the fewest types to be tried.
fn rarest_method(resolver: &mut Resolver, interface: DefRef) -> Option<Key> {
    let program = resolver.program;
    let family = resolver.family;
    let ty = resolver.own_instance(interface);
    let names = resolver.all_methods(ty).into_iter().map(|method| program.word_of(method.def).key);
    names.min_by_key(|&name| {
        program.files(Table::Namesakes { family, name, are_methods: true }).len()
    })
}

/// Types implement every interface whose methods they have.
pub fn relate_implicitly(resolver: &mut Resolver, class: DefRef, own: Ty, edges: &mut Edges) {
    let program = resolver.program;
    let mut methods: FxHashMap<Key, Candidate> = FxHashMap::default();
    let mut keys = Vec::new();
    for method in resolver.all_methods(own) {
        let key = program.word_of(method.def).key;
        if *methods.entry(key).or_insert(method) == method {
            keys.push(key);
        }
    }
    let mut implemented = Vec::new();
    for key in keys {
        let table = Table::Interfaces(resolver.family, key);
        let limit = implemented.len() + MAX_INTERFACES;
        for file in nearest_first(&program.files(table), class.file) {
            let interfaces = program.defs_in(table, file);
            implemented.extend(
                interfaces.filter_map(|it| Some((it, implementing(resolver, it, &methods)?))),
            );
            if implemented.len() >= limit {
                break;
            }
        }
    }
    // Their order is in the rows, so it cannot depend on where an edit has moved them in a file.
    implemented.sort_by_cached_key(|&(it, _)| {
        (it.file, program.word_of(it).text, program[it.file].identity(it.id))
    });
    for (interface, pairs) in implemented {
        edges.extends.extend(resolver.pair(class, interface));
        for (method, base) in pairs {
            if let Some((method, base)) = resolver.pair(method, base) {
                edges.add_override(method, base, true);
            }
        }
    }
}

/// `files` are sorted by path. They are given from `home` outward, on both sides in turn.
fn nearest_first(files: &[FileId], home: FileId) -> impl Iterator<Item = FileId> {
    let (before, after) = files.split_at(files.partition_point(|&file| file < home));
    let at = move |distance: usize| [after.get(distance), before.iter().nth_back(distance)];
    (0..before.len().max(after.len())).flat_map(at).flatten().copied()
}

/// For each method of `interface`, the one of `methods` that implements it, if there is one for each.
fn implementing(
    resolver: &mut Resolver,
    interface: DefRef,
    methods: &FxHashMap<Key, Candidate>,
) -> Option<Vec<(DefRef, DefRef)>> {
    let ty = resolver.own_instance(interface);
    let required = resolver.all_methods(ty);
    let implement = |wanted: &Candidate| {
        let method = *methods.get(&resolver.program.word_of(wanted.def).key)?;
        let result = resolver.declared(method.def);
        let wanted_result = resolver.declared(wanted.def);
        let fits = resolver.same_parameters(method, *wanted)
            && resolver.is_same_type(result, wanted_result);
        fits.then_some((method.def, wanted.def))
    };
    required.iter().map(implement).collect()
}

/// Puts the layers of `class` in the order in which embedded types are searched: by depth.
pub fn sort_by_depth(resolver: &mut Resolver, class: DefRef, layers: &mut [Layer]) {
    let mut order = vec![class];
    for next in 0..MAX_LAYERS {
        let Some(&class) = order.get(next) else { break };
        for base in resolver.bases(class).iter().filter_map(|base| base.class_def()) {
            if !order.contains(&base) {
                order.push(base);
            }
        }
    }
    let depth = |layer: &Layer| order.iter().position(|&class| Some(class) == layer.block);
    layers.sort_by_key(|layer| depth(layer).unwrap_or(usize::MAX));
}

/// The `T` of a receiver `List[T]` has the bounds that `List` declares.
pub fn receiver_bounds(resolver: &mut Resolver, parameter: DefRef) -> Option<SmallVec<[Ty; 2]>> {
    let program = resolver.program;
    if program[parameter].kind != Kind::TypeParameter || program[parameter].ty.is_some() {
        return None;
    }
    let receiver = program[program.holder(parameter)?].owner?;
    let (class, args) = resolver.type_of(parameter.with(receiver)).nominal()?;
    let own = Ty::Instance(parameter, TypeList::NONE);
    let position = resolver.types.items(args).iter().position(|&arg| arg == own)?;
    let declared = *resolver.type_parameters(class).get(position)?;
    program[declared].ty?;
    let bindings = resolver.bindings_of(class, args);
    let bounds = resolver.bases(declared);
    Some(bounds.iter().map(|&bound| resolver.substitute(bound, &bindings)).collect())
}

/// Whether a library that is given a value cannot give it back with its type. The project's values
/// are passed as interfaces. Only generics give them back, and those take collections.
pub fn is_opaque_argument(ty: Ty) -> bool {
    ty.parts() == TypeList::NONE && !matches!(ty, Ty::Callable(_))
}

/// Only the definition tells whether `new(x)` is given a type or a value.
pub fn refined_usage(usage: Usage, named: Kind) -> Usage {
    let is_type = named.is_class_like() || named == Kind::Alias;
    if usage == Usage::Read && is_type { Usage::Type } else { usage }
}
