//! The first stage: the entries that a file has by itself, and the questions that they answer.

use crate::extract::facts::{DefId, Flags, Kind, ScopeId};
use crate::lang::{Family, Linkage};
use crate::resolve::db::{DefRef, Entry, FileId, NamespaceId, Program, Table, digest};
use crate::resolve::entries::Entries;
use crate::resolve::lang::{angular, auto_imports, cpp, fortran, go, python, ruby, rust};
use crate::resolve::pasting;

pub fn declare(program: &Program, file: FileId) -> Vec<Entry> {
    program.depend_on_own_imports();
    if program.is_prelude(file) {
        return Vec::new();
    }
    let mut entries = Entries::new(program.unit(file));
    entries.add_symbols();
    entries.add_global_imports();
    rust::declare_child_modules(program, &mut entries);
    pasting::declare_includes(program, &mut entries);
    fortran::declare_conditional_uses(&mut entries);
    if entries.unit.family == Family::JavaScript {
        angular::declare(program, &mut entries);
        auto_imports::declare(program, file, &mut entries);
    }
    entries.add_namespaces();
    entries.add_shared_names();
    for (variable, class) in program.configured_types() {
        entries.add_configured(variable, false);
        entries.add_configured(class, true);
    }
    entries.list
}

impl Entries<'_> {
    fn add_symbols(&mut self) {
        let unit = self.unit;
        let family = unit.family;
        for symbol in &unit.facts.symbols {
            let def = &unit.facts[symbol.def];
            let is_open = unit.rules.is_ruby() && matches!(def.kind, Kind::Class | Kind::Interface);
            let is_alias = unit.rules.is_python() && python::is_method_alias(&unit.facts, def);
            if !(def.kind.is_callable() || def.kind == Kind::Class || is_open || is_alias) {
                continue;
            }
            let name = unit.word(def.name).key;
            let are_methods = def.kind == Kind::Method || is_alias;
            self.add(Table::Namesakes { family, name, are_methods }, symbol.def);
            if are_methods && def.flags.contains(Flags::EXTENSION) {
                self.add(Table::ExtensionMethods(family, name), symbol.def);
            }
            if is_open {
                self.add(ruby::openings_table(unit, symbol), symbol.def);
            }
        }
    }

    fn add_global_imports(&mut self) {
        let unit = self.unit;
        for import in &unit.facts.imports {
            if import.flags.contains(Flags::GLOBAL) {
                self.add_file(Table::GlobalImports(unit.family));
            }
        }
    }

    fn add_namespaces(&mut self) {
        let unit = self.unit;
        for (&scope, &namespace) in &unit.namespaces {
            for declared in std::iter::successors(Some(namespace), |namespace| namespace.parent()) {
                if declared.parent().is_some() {
                    self.add_file(Table::Namespace(declared.key()));
                }
            }
            if unit.rules.linkage == Linkage::Folder && scope == ScopeId::FILE {
                go::declare_package(self, namespace);
            }
        }
        if unit.rules.is_c_or_cpp() {
            cpp::declare_directives(self);
        }
    }

    fn add_shared_names(&mut self) {
        let unit = self.unit;
        if unit.namespaces.is_empty() && !unit.rules.is_rust() {
            return;
        }
        for (id, scope, key) in unit.declarations() {
            let def = &unit.facts[id];
            let is_shared = match def.kind {
                Kind::Import => unit.rules.is_c_or_cpp(),
                Kind::Namespace => false,
                _ => id != DefId::FILE,
            };
            if !is_shared {
                continue;
            }
            let is_global = def.flags.contains(Flags::GLOBAL);
            let namespace =
                if is_global { NamespaceId::root(unit.family) } else { unit.namespaces[&scope] };
            let is_private = !is_global && !def.kind.is_class_like() && unit.is_file_private(id);
            let table = if is_private { Table::PrivateMembers } else { Table::NamespaceMembers };
            self.add(table(namespace, key), id);
            self.add_file(Table::NamespaceFiles(namespace));
        }
    }

    /// `name` is `qualified` or `path:qualified`.
    fn add_configured(&mut self, name: &str, are_classes: bool) {
        let facts = &self.unit.facts;
        let (file, qualified) = name.rsplit_once(':').unwrap_or(("", name));
        if !self.unit.path.ends_with(file) {
            return;
        }
        for symbol in facts.symbols.iter().filter(|it| &facts.texts[it.qualified] == qualified) {
            let kind = facts[symbol.def].kind;
            let fits = if are_classes { kind.is_class_like() } else { kind.is_variable() };
            if fits {
                self.add(Table::Configured { name: digest(name), are_classes }, symbol.def);
            }
        }
    }
}

impl Program<'_> {
    /// The definition that a name in the config's `types` means, if it means just one.
    pub fn configured(&self, name: &str, is_class: bool) -> Option<DefRef> {
        let mut defs = self.defs(Table::Configured { name: digest(name), are_classes: is_class });
        defs.next().filter(|_| defs.next().is_none())
    }

    /// The class that the config gives to a variable.
    pub fn configured_class(&self, variable: DefRef) -> Option<DefRef> {
        let facts = &self.unit(variable.file).facts;
        let qualified = &facts.texts[facts[facts[variable.id].symbol?].qualified];
        let mut lines = self.configured_types().filter(|(name, _)| name.ends_with(qualified));
        lines.find_map(|(name, class)| {
            self.configured(name, false).filter(|&meant| meant == variable)?;
            self.configured(class, true)
        })
    }
}
