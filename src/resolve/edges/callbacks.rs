//! Which methods of a class its bases in installed libraries do not call back.
//!
//! A base may call any method unless its code shows otherwise. That code is the whole package, since
//! a hook is often looked for far from the class, as in `hasattr(middleware, "process_view")`.

use std::sync::Arc;

use crate::extract::facts::{Flags, Kind, LookupKind};
use crate::lang::modules::installed::Vocabulary;
use crate::lang::{Family, fits};
use crate::resolve::db::DefRef;
use crate::resolve::output::Edges;
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Layer, MAX_LAYERS, Ty, last_segment};

/// Python runs these as a class is made, and they may go through all its members.
const CLASS_HOOKS: [&str; 2] = ["__init_subclass__", "__new__"];

/// The names by which the installed ancestors of a class may call its methods.
#[derive(Default)]
struct Calls<'a> {
    vocabularies: Vec<Arc<Vocabulary>>,
    /// The computed names, such as `on*`.
    patterns: Vec<&'a str>,
}

impl Calls<'_> {
    fn has(&self, name: &str) -> bool {
        self.vocabularies.iter().any(|vocabulary| vocabulary.may_spell(name))
            || self.patterns.iter().any(|pattern| fits(pattern, name))
    }
}

impl<'a> Resolver<'a> {
    pub fn add_not_called_back(&mut self, edges: &mut Edges) {
        if !matches!(self.family, Family::Python | Family::JavaScript) {
            return;
        }
        let file = self.file;
        for (id, def) in self.program[file].facts.each_def() {
            let class = file.at(id);
            if def.kind != Kind::Class || !self.has_calling_base_and_methods(class) {
                continue;
            }
            let Some(informed) = self.informed() else { return };
            for method in informed.not_called_back(class).unwrap_or_default() {
                edges.not_called_back.extend(self.pair(class, method));
            }
        }
    }

    fn has_calling_base_and_methods(&mut self, class: DefRef) -> bool {
        let own = self.own_instance(class);
        let layers = self.layers(own);
        layers.iter().any(|layer| self.is_unread_base(layer))
            && !self.plain_methods(&layers).is_empty()
    }

    fn is_unread_base(&self, layer: &Layer) -> bool {
        let inert = &self.rules.runtime.inert_bases;
        match (layer.ty, layer.block) {
            (Ty::External(label), _) => !inert.has(&self.types.text(label)),
            (_, Some(block)) if self.program.is_prelude(block.file) => {
                !inert.has(self.program.word_of(block).text)
            }
            (_, block) => block.is_none(),
        }
    }

    /// The project's methods among these layers. A library may read a property as it does a field.
    fn plain_methods(&self, layers: &[Layer]) -> Vec<DefRef> {
        let program = self.program;
        let own =
            layers.iter().filter(|it| it.block.is_some_and(|it| !program.is_library(it.file)));
        let methods = own.flat_map(|&layer| self.methods_in(layer)).map(|method| method.def);
        methods.filter(|&method| !self.has_flag(method, Flags::PROPERTY)).collect()
    }

    /// There is no list if a base may call whatever the class has.
    fn not_called_back(&mut self, class: DefRef) -> Option<Vec<DefRef>> {
        let own = self.own_instance(class);
        let layers = self.layers(own);
        if layers.len() >= MAX_LAYERS || layers.iter().any(|layer| self.is_unread_base(layer)) {
            return None;
        }
        let program = self.program;
        let blocks = layers.iter().filter_map(|layer| layer.block);
        let ancestors: Vec<DefRef> = blocks.filter(|it| !program.is_prelude(it.file)).collect();
        if !ancestors.iter().all(|&ancestor| self.is_plain_class(ancestor)) {
            return None;
        }
        let calls = self.calls_of(&ancestors)?;
        let mut methods = self.plain_methods(&layers);
        methods.retain(|&method| !calls.has(program.word_of(method).text));
        Some(methods)
    }

    /// Whether all its bases are known, and no library sees its members as it is made.
    fn is_plain_class(&mut self, class: DefRef) -> bool {
        let program = self.program;
        let facts = &*program[class.file].facts;
        let Some(body) = program[class].body else { return false };
        let has_hook = CLASS_HOOKS.iter().any(|hook| {
            program.is_installed(class.file)
                && !program.named(class.with(body), self.word(hook).key).is_empty()
        });
        // `reach` looks at the decorators of the project's classes.
        let is_decorated = program.is_installed(class.file)
            && facts.decorators.iter().any(|decorator| {
                let name = last_segment(&facts.texts[decorator.name]);
                Some(decorator.symbol) == program[class].symbol
                    && !self.rules.runtime.inert_decorators.has(name)
            });
        let has_metaclass = self.has_flag(class, Flags::HAS_METACLASS);
        !has_hook
            && !is_decorated
            && !has_metaclass
            && self.bases(class).len() >= facts[body].bases.len()
    }

    fn calls_of(&self, ancestors: &[DefRef]) -> Option<Calls<'a>> {
        let program = self.program;
        let installed = ancestors.iter().filter(|ancestor| program.is_installed(ancestor.file));
        let mut calls = Calls::default();
        for ancestor in installed.clone() {
            let facts = &*program.unit(ancestor.file).facts;
            let lookups = facts.lookups.iter().filter(|lookup| lookup.kind == LookupKind::Member);
            for lookup in lookups {
                let pattern = &facts.texts[lookup.pattern];
                // Such a pattern fits nearly every name, and the package need not be read.
                if !pattern.contains(char::is_alphanumeric) {
                    return None;
                }
                calls.patterns.push(pattern);
            }
        }
        for ancestor in installed {
            calls.vocabularies.push(program.vocabulary(ancestor.file)?);
        }
        (!calls.vocabularies.is_empty()).then_some(calls)
    }
}
