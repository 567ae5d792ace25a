//! What an import stands for, and what a module offers to those that import it.

use super::db::{DefRef, ExprRef, FileId, In, ScopeRef, SpaceId, Table, Word};
use super::declarations::module_around;
use super::lookup::AT_END;
use super::resolver::Resolver;
use super::types::{Found, Ty, Want};
use crate::extract::facts::{
    Def, DefId, Expr, Flags, Form, ImportId, ImportKind, Kind, ScopeId, WHOLE_EXPORT,
};
use crate::lang::modules::Located;
use crate::lang::{Exports, Family, Linkage};
use crate::source::path;

const DEFAULT_EXPORT: &str = "default";
/// Bounds the way up to a crate's root, which `#[path]` can make circular.
const MAX_MODULE_DEPTH: usize = 100;

impl Resolver<'_> {
    /// What a name that was imported, or exported under another name, means.
    pub fn follow(&mut self, def: DefRef, want: Want) -> Found {
        let Some(value) = self.program[def].value.map(|value| def.with(value)) else {
            return Found::Nothing;
        };
        self.remember(
            |m| &mut m.exports,
            (def, want),
            Found::Nothing,
            |this| match this.program[value].form {
                Form::Import(import) => this.import(def.with(import), want),
                Form::Name(_) | Form::Member { .. } => this.meanings(value, want)[0],
                _ => Found::Value(this.value(value)),
            },
        )
    }

    pub fn import(&mut self, id: In<ImportId>, want: Want) -> Found {
        self.remember(
            |m| &mut m.imports,
            (id, want),
            Found::Nothing,
            |this| {
                let unit = &this.program[id.file];
                let import = &unit.facts[id.id];
                // A module and a function may share a name.
                if import.kind == ImportKind::Child && want != Want::Type {
                    return Found::Nothing;
                }
                let name = import.name.filter(|_| import.kind != ImportKind::Child);
                let name = name.map(|name| unit.word(name));
                if unit.located[id.id.0 as usize].is_none() && !unit.names_file(id.id) {
                    return this.import_by_path(id, name, want);
                }
                let module = this.module_of(id);
                match name {
                    Some(name) if name.text == DEFAULT_EXPORT => this.default_export(module, want),
                    Some(name) => {
                        let in_code = this.member(module, name, want, id.file).some();
                        in_code.unwrap_or_else(|| this.in_typings(id, name, want))
                    }
                    None => this.whole_export(module, want).unwrap_or(Found::Value(module)),
                }
            },
        )
    }

    /// JavaScript has no interfaces, so a module's types are in a file of their own.
    fn in_typings(&mut self, id: In<ImportId>, name: Word, want: Want) -> Found {
        match self.program[id.file].typings.get(&id.id) {
            Some(file) => self.member(Ty::Module(file.at(DefId::FILE)), name, want, id.file),
            None => Found::Nothing,
        }
    }

    fn module_of(&mut self, id: In<ImportId>) -> Ty {
        let (program, unit) = (self.program, &self.program[id.file]);
        let import = &unit.facts[id.id];
        let module = &unit.facts.names[import.bound_prefix.unwrap_or(import.module)];
        let located = match import.bound_prefix {
            Some(_) => program.locate(id.file, module),
            None => unit.located[id.id.0 as usize],
        };
        match located {
            Some(located) => self.located(located),
            // A relative import that leads nowhere is broken or generated, not a library's.
            None if module.starts_with('.') || import.kind == ImportKind::Child => Ty::Unknown,
            None => self.types.external(module),
        }
    }

    fn located(&mut self, located: Located) -> Ty {
        match located {
            Located::File(file) => Ty::Module(FileId(file as u32).at(DefId::FILE)),
            Located::Folder(folder) => {
                let is_package = self.rules.linkage == Linkage::Folder;
                match is_package.then(|| self.program.package_in(folder)).flatten() {
                    Some(file) => Ty::Space(self.program[file].spaces[&ScopeId::FILE]),
                    None => Ty::Folder(self.types.label(folder)),
                }
            }
            Located::Missing => Ty::Unknown,
        }
    }

    /// An import that is a path of names, such as `use a::b::c` or `import a.b.C`.
    fn import_by_path(&mut self, id: In<ImportId>, name: Option<Word>, want: Want) -> Found {
        let unit = &self.program[id.file];
        let import = &unit.facts[id.id];
        let module = unit.facts.names[import.module].split(['.', ':', '\\']).map(str::trim);
        let module = module.filter(|part| !part.is_empty()).map(|part| Word::new(part, unit.rules));
        let path: Vec<Word> = module.chain(name).collect();
        let mut found = Found::Nothing;
        for (position, &word) in path.iter().enumerate() {
            let want = if position + 1 == path.len() { want } else { Want::Type };
            found = match position {
                0 => self.path_start(id.with(import.scope), word, want),
                _ => {
                    let object = self.value_of(found);
                    self.member(object, word, want, id.file)
                }
            };
        }
        found
    }

    fn path_start(&mut self, scope: ScopeRef, word: Word, want: Want) -> Found {
        let unit = &self.program[scope.file];
        let found = if unit.rules.module_tree || unit.rules.nested_namespaces {
            self.lookup(scope, AT_END, word, want)
        } else {
            self.in_space(SpaceId::root(unit.family), word, want, scope.file)
        };
        found.some().unwrap_or_else(|| Found::Value(self.types.external(word.text)))
    }

    /// Rust's `crate`, `self` and `super`.
    pub fn module_keyword(&self, scope: ScopeRef, word: Word) -> Option<Ty> {
        if !self.program[scope.file].rules.module_tree {
            return None;
        }
        let steps = match word.text {
            "self" => 0,
            "super" => 1,
            "crate" | "$crate" => MAX_MODULE_DEPTH,
            _ => return None,
        };
        let parent = |&module: &DefRef| match module.id {
            DefId::FILE => self.program.defs(Table::Parents(self.program.key(module.file))).next(),
            _ => self.module_around(module.with(self.program[module].scope)),
        };
        let mut modules = std::iter::successors(self.module_around(scope), parent);
        let module = match steps {
            MAX_MODULE_DEPTH => modules.take(steps).last(),
            _ => modules.nth(steps),
        };
        Some(module.map_or(Ty::Unknown, Ty::Module))
    }

    fn module_around(&self, scope: ScopeRef) -> Option<DefRef> {
        module_around(&self.program[scope.file].facts, scope.id).map(|def| scope.with(def))
    }

    /// What `module` offers under this name.
    pub fn module_member(&mut self, module: DefRef, word: Word, want: Want) -> Found {
        let (program, unit) = (self.program, &self.program[module.file]);
        let scope = module.with(program[module].body.unwrap_or(ScopeId::FILE));
        if let Some(module) = self.module_keyword(scope, word) {
            return Found::Value(module);
        }
        let mut defs = self.visible(scope, (AT_END, true), word, want);
        let is_outward = |def: &DefRef| program[*def].flags.contains(Flags::OUTWARD);
        if defs.iter().any(is_outward) {
            defs.retain(|def| is_outward(def));
        } else if !unit.rules.imports_are_exported {
            // Only the file itself sees these, so `export * from` may offer the name instead.
            defs.retain(|&mut def| program[def].kind != Kind::Import && self.is_exported(def));
        }
        let own = self.settle(&defs, want);
        let is_package = unit.family == Family::Python && path::stem(unit.path) == "__init__";
        let found = own.some().or_else(|| self.in_wildcards(scope, word, want, true));
        let found =
            found.or_else(|| is_package.then(|| self.submodule(path::folder(unit.path), word))?);
        let found = found.or_else(|| {
            let whole = self
                .whole_export(Ty::Module(module), Want::Value)
                .filter(|_| word.text != WHOLE_EXPORT)?;
            let whole = self.value_of(whole);
            self.member(whole, word, want, module.file).some()
        });
        let global = || {
            let root = (want == Want::Macro).then(|| SpaceId::root(unit.family))?;
            Some(self.in_space(root, word, want, module.file))
        };
        found.or_else(global).unwrap_or(Found::Nothing)
    }

    pub fn submodule(&mut self, folder: &str, word: Word) -> Option<Found> {
        let located = self.program.submodule(folder, word.text)?;
        Some(Found::Value(self.located(located)))
    }

    /// The Python module or package that an import of this one name would give.
    pub fn top_module(&mut self, name: &str) -> Option<Ty> {
        let located = self.program.locate(self.file, name)?;
        Some(self.located(located))
    }

    pub fn whole_export(&mut self, module: Ty, want: Want) -> Option<Found> {
        let Ty::Module(module) = module else { return None };
        let scope = module.with(self.program[module].body?);
        let defs = self.visible(scope, (AT_END, true), self.word(WHOLE_EXPORT), want);
        let found = self.settle(&defs, want).some()?;
        // With `module.exports = {}` and then `exports.f = ...`, the module has more than the object.
        let is_object = matches!(found, Found::Value(Ty::Instance(..)));
        Some(found).filter(|_| !is_object || want == Want::Value)
    }

    /// What a CommonJS module has added under this name to the value that it exports whole, if
    /// `object` is that value as an import gives it.
    pub fn added_export(&mut self, mut object: ExprRef, word: Word, want: Want) -> Option<Found> {
        let program = self.program;
        // One module may export another whole.
        for _ in 0..MAX_MODULE_DEPTH {
            let file = self.required_file(object)?;
            let exported = |word: Word| {
                let defs = program.named(file.at(ScopeId::FILE), word.key).iter();
                defs.map(move |&id| file.at(id))
                    .find(|&def| program[def].flags.contains(Flags::OUTWARD))
            };
            let whole = exported(self.word(WHOLE_EXPORT))?;
            if exported(word).is_some() {
                return self.member(Ty::Module(file.at(DefId::FILE)), word, want, file).some();
            }
            object = whole.with(program[whole].value?);
        }
        None
    }

    /// The file that an expression imports whole, or is the name of.
    fn required_file(&self, expr: ExprRef) -> Option<FileId> {
        let program = self.program;
        let unit = &program[expr.file];
        let Expr { mut form, scope, at } = program[expr];
        if let Form::Name(name) = form {
            let in_scope = |scope| {
                let defs = self.visible(expr.with(scope), (at, true), unit.word(name), Want::Value);
                defs.first().copied()
            };
            let def = unit.facts.outward(scope).find_map(in_scope)?;
            let value = program[def].value.filter(|_| program[def].kind == Kind::Import)?;
            form = unit.facts[value].form;
        }
        let Form::Import(import) = form else { return None };
        let name = unit.facts[import].name.map(|name| &unit.facts.names[name]);
        let Some(Located::File(file)) = unit.located[import.0 as usize] else { return None };
        let file = FileId(file as u32);
        let has_default =
            || !program.named(file.at(ScopeId::FILE), self.word(DEFAULT_EXPORT).key).is_empty();
        name.is_none_or(|name| name == DEFAULT_EXPORT && !has_default()).then_some(file)
    }

    /// A CommonJS module has no default export, and is imported whole.
    fn default_export(&mut self, module: Ty, want: Want) -> Found {
        let Ty::Module(def) = module else {
            return Found::Value(module);
        };
        let named = self.member(module, self.word(DEFAULT_EXPORT), want, def.file).some();
        named.or_else(|| self.whole_export(module, want)).unwrap_or(Found::Value(module))
    }

    /// Looks for a name in what a scope imports wholesale.
    pub fn in_wildcards(
        &mut self,
        scope: ScopeRef,
        word: Word,
        want: Want,
        from_outside: bool,
    ) -> Option<Found> {
        let unit = &self.program[scope.file];
        let mut unexported = None;
        let mut wildcards = unit.wildcards.get(&scope.id)?.clone();
        // Where an import assigns, the last one holds.
        if unit.rules.types_are_values {
            wildcards.reverse();
        }
        for id in wildcards {
            let is_reexport = unit.facts[id].flags.contains(Flags::OUTWARD);
            let applies = match from_outside {
                true => {
                    (is_reexport && word.text != DEFAULT_EXPORT) || unit.rules.imports_are_exported
                }
                false => !is_reexport,
            };
            if !applies || self.withholds(scope.with(id), word) {
                continue;
            }
            let source = self.import(scope.with(id), Want::Type);
            let source = self.value_of(source);
            let is_listed = self.is_listed(source, word);
            let is_private =
                unit.rules.exports == Exports::UnlessUnderscore && word.text.starts_with('_');
            if is_private && is_listed != Some(true) {
                continue;
            }
            let found = self.member(source, word, want, scope.file);
            match found {
                // A list that is computed is only partly known, so what it lacks is a last resort.
                Found::Defs(_) | Found::Value(_) if is_listed == Some(false) => {
                    unexported = unexported.or(Some(found))
                }
                // The prelude has its turn after all imports.
                Found::Defs(defs)
                    if self.program.is_prelude(self.types.first(defs).def.file)
                        && !matches!(source, Ty::Module(_)) => {}
                Found::Value(Ty::Space(_))
                    if matches!(self.family, Family::CSharp | Family::Jvm) => {}
                Found::Defs(defs) if !self.is_exported(self.types.first(defs).def) => {
                    unexported = unexported.or(Some(found));
                }
                // A module that imported the name from a library passes it on.
                Found::Value(Ty::External(_)) if !matches!(source, Ty::Module(_)) => {}
                Found::Nothing => {}
                _ => return Some(found),
            }
        }
        unexported
    }

    /// Whether a module that lists its names for wildcard imports has this one among them.
    fn is_listed(&self, module: Ty, word: Word) -> Option<bool> {
        let Ty::Module(module) = module else { return None };
        let unit = &self.program[module.file];
        let mut listed = unit.facts.listed.iter();
        (listed.len() > 0).then(|| listed.any(|&name| unit.word(name).key == word.key))
    }

    fn is_exported(&self, def: DefRef) -> bool {
        let Def { symbol, flags, .. } = self.program[def];
        let facts = &*self.program[def.file].facts;
        flags.contains(Flags::EXPORTED) || symbol.is_some_and(|symbol| facts[symbol].exported)
    }
}
