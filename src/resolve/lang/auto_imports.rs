//! What the code of a Vue application names without an import: what Nuxt finds in its folders, what is
//! registered with Vue, and what generated typings declare.

use crate::extract::facts::{Def, DefId, Flags, Form, ImportKind, Kind, ScopeId};
use crate::lang::component::{base_name, camel_case, pascal_case};
use crate::lang::modules::tag_key;
use crate::resolve::db::{DefRef, FileId, Key, Program, Table, Word, digest};
use crate::resolve::entries::Entries;
use crate::resolve::lang::javascript;
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Candidate, Candidates, Found, NameUse, Ty};
use crate::source::path;

/// The prelude describes all of these as the first.
const VUE_MODULES: [&str; 8] = [
    "vue",
    "vue-demi",
    "@vue/composition-api",
    "@nuxtjs/composition-api",
    "nuxt/app",
    "#app",
    "#imports",
    "pinia",
];

/// The module of the prelude that describes a library's.
pub fn described_as(module: &str) -> &str {
    if VUE_MODULES.contains(&module) { VUE_MODULES[0] } else { module }
}

/// Lists what a file offers to the files that do not import it.
pub fn declare(program: &Program, file: FileId, entries: &mut Entries) {
    let unit = entries.unit;
    let offer = program.offer(file);
    if let Some(tag) = offer.tag {
        entries.add_file(Table::Tags(tag));
    }
    if offer.has_exports {
        entries.add_file(Table::HasAutoImports);
        let default = Key::of(&camel_case(base_name(unit.path)), unit.rules);
        for &name in program.offered_names(file.at(ScopeId::FILE)).iter().chain([&default]) {
            entries.add_file(Table::AutoImports(name));
        }
        if unit.facts.imports.iter().any(|import| import.kind == ImportKind::All) {
            entries.add_file(Table::AutoImportedBarrels);
        }
    }
    for (id, def) in unit
        .facts
        .each_def()
        .filter(|(_, def)| def.flags.contains(Flags::REGISTERED) && def.kind != Kind::Key)
    {
        let name = &unit.facts.names[def.name];
        let is_provided =
            unit.facts[def.scope].def.is_some_and(|it| unit.facts[it].kind == Kind::Object);
        // Nuxt puts a `$` before the name of what a plugin provides.
        let name = if is_provided { format!("${name}") } else { name.to_owned() };
        if def.kind == Kind::Constant {
            entries.add_file(Table::HasAutoImports);
            entries.add(Table::GlobalConstants(Key::of(&name, unit.rules)), id);
        } else if name.starts_with('$') {
            entries.add(Table::Registered(Key::of(&name, unit.rules)), id);
        } else {
            entries.add(Table::Registered(Key::of(&pascal_case(&name), unit.rules)), id);
            entries.add(Table::Registered(Key::of(&name, unit.rules)), id);
        }
    }
}

/// What a name means that `from` neither declares nor imports.
pub fn free_name(
    resolver: &mut Resolver,
    from: FileId,
    word: Word,
    used_as: NameUse,
) -> Option<Found> {
    if resolver.program.is_library(from) {
        return None;
    }
    let has_any = resolver.program.has(Table::HasAutoImports);
    if has_any && let Some(found) = exported(resolver, from, word, used_as) {
        return Some(found);
    }
    if !has_any && !resolver.program[from].rules.is_vue() {
        return None;
    }
    let Found::Defs(defs) = resolver.described_member(VUE_MODULES[0], word, used_as)? else {
        return None;
    };
    if !resolver.program[from].rules.is_vue() && resolver.program.distance(from, from).is_none() {
        return None;
    }
    let receiver = resolver.types.external(word.text);
    let described = resolver.types.candidates(defs);
    let named: Candidates = described.iter().map(|&it| Candidate { receiver, ..it }).collect();
    Some(resolver.types.found(&named))
}

/// What an import from one of Nuxt's virtual modules means, if it is the project's.
pub fn imported(
    resolver: &mut Resolver,
    from: FileId,
    module: &str,
    word: Word,
    used_as: NameUse,
) -> Option<Found> {
    match module {
        _ if resolver.program.is_library(from) => None,
        "#imports" => exported(resolver, from, word, used_as),
        "#components" => component(resolver, from, word),
        _ => None,
    }
}

/// Those of some files that `from` sees, the one that overrides the others first.
fn visible(program: &Program, from: FileId, table: Table) -> Vec<FileId> {
    let files = program.files(table);
    let ranked = files.iter().filter_map(|&file| Some((program.distance(from, file)?, file)));
    let mut ranked = Vec::from_iter(ranked);
    ranked.sort_unstable();
    ranked.into_iter().map(|(_, file)| file).collect()
}

fn exported(resolver: &mut Resolver, from: FileId, word: Word, used_as: NameUse) -> Option<Found> {
    let program = resolver.program;
    let mut files = visible(program, from, Table::AutoImports(word.key));
    files.extend(visible(program, from, Table::AutoImportedBarrels));
    for file in files {
        let module = Ty::Module(file.at(DefId::FILE));
        let mut found = resolver.member(module, word, used_as, from).some();
        if found.is_none() && camel_case(base_name(program.path(file))) == word.text {
            let default = resolver.word(javascript::DEFAULT_EXPORT);
            found = resolver.member(module, default, used_as, from).some();
        }
        if found.is_some() {
            return found;
        }
    }
    let mut constants = program.defs(Table::GlobalConstants(word.key));
    let constant = constants.find(|constant| program.share_package(from, constant.file))?;
    let found = resolver.types.found(&[constant.into()]);
    (used_as != NameUse::Type).then(|| original(resolver, found))
}

/// The component of this name that `from` can use without registering it.
pub fn component(resolver: &mut Resolver, from: FileId, word: Word) -> Option<Found> {
    let program = resolver.program;
    let mut names = [Some(word.text), word.text.strip_prefix("Lazy")].into_iter().flatten();
    let table = |name| Table::Tags(digest(tag_key(name)));
    if let Some(file) = names.find_map(|name| visible(program, from, table(name)).first().copied())
    {
        let module = Ty::Module(file.at(DefId::FILE));
        return Some(javascript::default_export(resolver, module, NameUse::Value));
    }
    let registration = registered(program, from, word)?;
    let found = resolver.types.found(&[registration.into()]);
    Some(original(resolver, found))
}

/// A property that every instance has, such as one that a plugin adds.
pub fn instance_property(resolver: &mut Resolver, from: FileId, word: Word) -> Option<Found> {
    let is_own = !resolver.program.is_library(from) && !word.text.starts_with(char::is_uppercase);
    let property = is_own.then(|| registered(resolver.program, from, word)).flatten()?;
    Some(resolver.types.found(&[property.into()]))
}

/// A repository may hold several applications, so the nearest counts. A declaration goes before an
/// assignment, as it has a type. What a test registers is a stand-in.
fn registered(program: &Program, from: FileId, word: Word) -> Option<DefRef> {
    let here = program.path(from);
    let is_real = |def: &DefRef| def.file == from || !path::is_test(program.path(def.file));
    let defs = program.defs(Table::Registered(word.key)).filter(is_real);
    defs.max_by_key(|&def| {
        let is_in_package = program.share_package(from, def.file);
        (is_in_package, program[def].ty.is_some(), path::closeness(here, program.path(def.file)))
    })
}

/// What a variable is only another name for: its value, or the value whose type it has.
pub fn original(resolver: &mut Resolver, found: Found) -> Found {
    let program = resolver.program;
    let Some(Candidate { def, .. }) = resolver.types.likeliest(found) else { return found };
    let Def { kind, ty, value, .. } = program[def];
    if !kind.is_variable() && kind != Kind::Import {
        return found;
    }
    let typed_as = ty.and_then(|ty| match program[def.with(ty)].form {
        Form::TypeOf(value) => Some(value),
        _ => None,
    });
    let Some(named) = typed_as.or(value) else { return found };
    resolver.meanings(def.with(named), NameUse::Value)[0].some().unwrap_or(found)
}
