//! A file's facts and edges as rows of the public relations.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::ids::{Ids, site_id};
use super::manifest::{Content, Entry};
use super::modifiers;
use super::wiring::{NodeIds, Templates, bare};
use crate::extract::Facts;
use crate::extract::facts::{DefId, Flags, Form, Import, SymbolIndex, Timing};
use crate::resolve::{Edges, FileId, SymbolRef};
use crate::source::path;
use crate::store::{Block, BlockBuilder, Cell, schema};

/// The name of the symbol that stands for a file's top-level code.
pub const MODULE_NAME: &str = "<module>";

/// A saved query, as the relation `rule` shows it.
#[derive(Debug, Clone, Hash)]
pub struct RuleRow {
    pub name: String,
    pub doc: String,
    pub params: String,
    pub text: String,
    pub origin: String,
    pub is_listed: bool,
}

macro_rules! push {
    ($block:expr, $relation:expr, { $($column:ident: $value:expr),* $(,)? }) => {
        $block.push($relation, &[$((stringify!($column), Cell::from($value))),*])
    };
}

pub(crate) use push;

pub fn of_rules(rules: &[RuleRow]) -> Block {
    let mut block = BlockBuilder::default();
    for rule in rules {
        push!(block, schema::relation("rule"), {
            name: &*rule.name,
            doc: &*rule.doc,
            params: &*rule.params,
            text: &*rule.text,
            origin: &*rule.origin,
            is_listed: rule.is_listed,
        });
    }
    // No file has the empty path.
    block.finish("")
}

pub fn of_checkouts(checkouts: &crate::source::Checkouts) -> Block {
    let mut block = BlockBuilder::default();
    for folder in checkouts.iter() {
        push!(block, schema::relation("checkout"), { folder: folder });
    }
    // No file has this path.
    block.finish("//checkouts")
}

/// `entries` are sorted by path, and have that of the file.
pub fn of_source(entries: &[Entry], ids: &Ids, file: FileId, edges: &Edges) -> Block {
    let path = ids.program.path(file);
    let facts = &*ids.program[file].facts;
    let content = Entry::find(entries, path).map(|entry| entry.content);
    let Some((Content::Source { hash, .. }, Some(language))) =
        content.map(|it| (it, it.language()))
    else {
        unreachable!("only a source is resolved");
    };
    let hash = hash.to_hex();
    let templates = Templates::of(edges);
    let mut rows = Rows { block: BlockBuilder::default(), file, path, facts, edges, ids };
    push!(rows.block, schema::relation("file"), {
        path: path,
        language: language.name,
        lines: facts.lines,
        hash: &*hash,
        is_test: is_test_file(path, facts),
        has_errors: facts.has_errors,
        has_invalid_bytes: facts.has_invalid_bytes,
        is_code: language.is_code(),
    });
    rows.symbols();
    rows.calls();
    rows.implicit_calls();
    rows.references();
    rows.imports();
    rows.exports();
    if let Some(original) = ids.original(file) {
        rows.link(ids.program.path(original));
        return rows.block.finish(path);
    }
    rows.gaps();
    let nodes = NodeIds { ids, file };
    rows.arguments(&nodes, &templates);
    nodes.add_rows(&mut rows.block, &edges.wiring);
    rows.constants();
    rows.parameters();
    rows.decorators();
    rows.literals();
    rows.lookups();
    rows.external_bases("extends_external", &edges.extends_external);
    rows.external_bases("overrides_external", &edges.overrides_external);
    rows.pairs("not_called_back", &edges.not_called_back);
    rows.pairs("inline", &edges.inline);
    rows.bases(&edges.extends);
    rows.pairs("overrides", &edges.overrides);
    rows.pairs("dispatches", &edges.dispatches);
    rows.pairs("constructs", &edges.constructs);
    rows.block.finish(path)
}

struct Rows<'a> {
    block: BlockBuilder<'a>,
    file: FileId,
    path: &'a str,
    facts: &'a Facts,
    edges: &'a Edges,
    ids: &'a Ids<'a>,
}

/// A Django application keeps its tests in `tests.py`, but a product may have such a module too.
fn is_test_file(path: &str, facts: &Facts) -> bool {
    let is_framework = |import: &Import| {
        let (module, name) = import.shown(facts);
        module.split('.').chain(name).any(|part| {
            matches!(part, "unittest" | "pytest" | "test") || part.ends_with("TestCase")
        })
    };
    path::is_test(path)
        || (path::file_name(path) == "tests.py" && facts.imports.iter().any(is_framework))
}

fn unless_empty(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

fn parameter_kind(facts: &Facts, id: DefId) -> &'static str {
    let flags = facts[id].flags;
    let scope = &facts[facts[id].scope];
    let takes_class = scope.def.is_some_and(|def| facts[def].flags.contains(Flags::CLASS_METHOD));
    let mut earlier = scope.parameters.iter().take_while(|&&other| other != id);
    match flags {
        _ if flags.contains(Flags::RECEIVER) && takes_class => "class_receiver",
        _ if flags.contains(Flags::RECEIVER) => "receiver",
        _ if flags.contains(Flags::VARIADIC_KEYWORDS) => "variadic_keywords",
        _ if flags.contains(Flags::VARIADIC) => "variadic",
        _ if flags.contains(Flags::KEYWORD_ONLY) => "keyword_only",
        _ if earlier.any(|&other| facts[other].flags.contains(Flags::VARIADIC)) => "keyword_only",
        _ => "positional",
    }
}

impl<'a> Rows<'a> {
    fn symbols(&mut self) {
        let relation = schema::relation("symbol");
        let facts = self.facts;
        let in_test_file = is_test_file(self.path, facts);
        for &(index, parent) in &self.edges.symbols {
            let symbol = &facts[index];
            let is_file = index == SymbolIndex::FILE;
            let def = &facts[symbol.def];
            push!(self.block, relation, {
                id: self.ids.of(self.file.at(index)),
                name: if is_file { MODULE_NAME } else { &facts.names[def.name] },
                qualified: if is_file { MODULE_NAME } else { &facts.texts[symbol.qualified] },
                kind: def.kind.as_str(),
                file: self.path,
                line: symbol.line,
                start_line: symbol.start_line,
                end_line: symbol.end_line,
                signature: &facts.texts[symbol.signature],
                doc: &facts.texts[symbol.doc],
                parent: parent.map(|parent| self.ids.of(parent)),
                exported: symbol.exported,
                is_test: symbol.is_test || in_test_file,
                is_restricted: symbol.is_restricted,
            });
            let id = self.ids.of(self.file.at(index));
            modifiers::add_rows(&mut self.block, id, &facts.texts[symbol.signature]);
        }
    }

    fn calls(&mut self) {
        let call = schema::relation("call");
        let call_site = schema::relation("call_site");
        let facts = self.facts;
        for callee in &self.edges.callees {
            let site = &facts.sites[callee.site];
            let caller = self.ids.of(callee.origin.symbol);
            let name = &facts.names[site.name];
            let text = &facts.texts[site.text];
            let target = callee.symbol.map(|symbol| self.ids.of(symbol));
            let dispatch = if callee.is_dynamic { "dynamic" } else { "static" };
            push!(self.block, call_site, {
                site: self.site(callee.site),
                caller: caller,
                callee: target,
                file: self.path,
                line: site.line,
                column: site.column,
                end_line: site.end_line,
                name: name,
                receiver: unless_empty(&facts.texts[site.receiver]),
                certainty: callee.certainty.as_str(),
                dispatch: dispatch,
                external: callee.external.as_deref(),
                text: text,
                receiver_target: self.id(self.edges.receivers[callee.site]),
                timing: callee.origin.timing.as_str(),
                is_implicit: false,
            });
            if callee.certainty.is_stated() {
                push!(self.block, call, {
                    caller: caller,
                    callee: target,
                    file: self.path,
                    line: site.line,
                    name: name,
                    certainty: callee.certainty.as_str(),
                    dispatch: dispatch,
                    text: text,
                    is_implicit: false,
                });
            }
        }
    }

    fn implicit_calls(&mut self) {
        let call = schema::relation("call");
        let call_site = schema::relation("call_site");
        let facts = self.facts;
        for (position, implicit) in self.edges.implicit_calls.iter().enumerate() {
            let place = implicit.place;
            let caller = self.ids.of(implicit.origin.symbol);
            let callee = self.ids.of(implicit.symbol);
            let dispatch = if implicit.is_dynamic { "dynamic" } else { "static" };
            push!(self.block, call_site, {
                site: self.site(place.site.unwrap_or(facts.sites.len() + position)),
                caller: caller,
                callee: Some(callee),
                file: self.path,
                line: place.line,
                column: place.column,
                end_line: place.end_line,
                name: &*implicit.name,
                receiver: unless_empty(&facts.texts[place.receiver]),
                certainty: implicit.certainty.as_str(),
                dispatch: dispatch,
                external: None::<&str>,
                text: &facts.texts[place.text],
                receiver_target: None::<i64>,
                timing: implicit.origin.timing.as_str(),
                is_implicit: true,
            });
            push!(self.block, call, {
                caller: caller,
                callee: callee,
                file: self.path,
                line: place.line,
                name: &*implicit.name,
                certainty: implicit.certainty.as_str(),
                dispatch: dispatch,
                text: &facts.texts[place.text],
                is_implicit: true,
            });
        }
    }

    fn id(&self, symbol: Option<SymbolRef>) -> Option<i64> {
        symbol.map(|symbol| self.ids.of(symbol))
    }

    fn site(&self, position: usize) -> i64 {
        site_id(self.ids.of(self.file.at(SymbolIndex::FILE)), position as i64)
    }

    fn arguments(&mut self, nodes: &NodeIds, templates: &'a Templates) {
        let relation = schema::relation("argument");
        let facts = self.facts;
        let mut previous_site = None;
        let mut position = 0_u32;
        let arguments = facts.arguments.iter().zip(&self.edges.arguments);
        for (number, (argument, resolved)) in arguments.enumerate() {
            let node = self.edges.wiring.arguments.get(number).copied().flatten();
            position = if previous_site == Some(argument.site) { position + 1 } else { 0 };
            previous_site = Some(argument.site);
            push!(self.block, relation, {
                site: self.site(argument.site as usize),
                position: position,
                keyword: unless_empty(&facts.names[argument.keyword]),
                text: &facts.texts[argument.text],
                target: self.id(resolved.target),
                kind: argument.kind.as_str(),
                class: self.id(resolved.class),
                value: resolved.value.as_ref().map(|value| &*value.text),
                is_whole: resolved.value.as_ref().is_some_and(|value| value.is_whole()),
                is_default: resolved.value.as_ref().is_some_and(|value| value.is_default),
                node: node.map(|node| nodes.of(node)),
                template: templates.of_argument(number),
                name: match facts[argument.value].form {
                    Form::Name(name) | Form::Member { name, .. } => Some(bare(&facts.names[name])),
                    _ => None,
                },
            });
        }
    }

    fn constants(&mut self) {
        for (symbol, value) in &self.edges.constants {
            push!(self.block, schema::relation("constant"), {
                symbol: self.ids.of(self.file.at(*symbol)),
                value: &*value.text,
                is_whole: value.is_whole(),
                is_default: value.is_default,
            });
        }
    }

    fn parameters(&mut self) {
        let relation = schema::relation("parameter");
        let facts = self.facts;
        for parameter in &facts.parameters {
            let def = &facts[parameter.def];
            let all = &facts[def.scope].parameters;
            let Some(symbol) = facts[def.scope]
                .def
                .and_then(|function| facts[function].symbol)
                .filter(|&symbol| self.stands(symbol))
            else {
                continue;
            };
            let receivers = usize::from(facts[all[0]].flags.contains(Flags::RECEIVER));
            let position = all
                .binary_search(&parameter.def)
                .ok()
                .and_then(|position| position.checked_sub(receivers));
            push!(self.block, relation, {
                symbol: self.ids.of(self.file.at(symbol)),
                position: position.map(|position| position as u32),
                name: &facts.names[def.name],
                r#type: unless_empty(&facts.texts[parameter.ty]),
                default: unless_empty(&facts.texts[parameter.default]),
                is_variadic: def.flags.intersects(Flags::VARIADIC | Flags::VARIADIC_KEYWORDS),
                kind: parameter_kind(facts, parameter.def),
            });
        }
    }

    /// A prototype has no row, as it gives way to its definition.
    fn stands(&self, symbol: SymbolIndex) -> bool {
        self.edges.symbols.binary_search_by_key(&symbol, |&(index, _)| index).is_ok()
    }

    fn decorators(&mut self) {
        let relation = schema::relation("decorator");
        let facts = self.facts;
        for (decorator, resolved) in facts.decorators.iter().zip(&self.edges.decorators) {
            if self.stands(decorator.symbol) {
                push!(self.block, relation, {
                    symbol: self.ids.of(self.file.at(decorator.symbol)),
                    name: &facts.texts[decorator.name],
                    target: self.id(resolved.target),
                    site: resolved.site.map(|site| self.site(site)),
                    file: self.path,
                    line: decorator.line,
                    end_line: decorator.end_line,
                    text: &facts.texts[decorator.text],
                    registers: resolved.registers,
                });
            }
        }
    }

    fn references(&mut self) {
        let relation = schema::relation("reference");
        for reference in &self.edges.references {
            push!(self.block, relation, {
                source: self.ids.of(reference.origin.symbol),
                target: reference.target.map(|target| self.ids.of(target)),
                file: self.path,
                line: reference.line,
                name: &self.facts.names[reference.name],
                receiver: unless_empty(&self.facts.texts[reference.receiver]),
                certainty: reference.certainty.as_str(),
                kind: reference.usage.as_str(),
                receiver_target: self.id(reference.receiver_target),
                timing: reference.origin.timing.as_str(),
            });
        }
    }

    fn imports(&mut self) {
        let relation = schema::relation("import");
        let facts = self.facts;
        for resolved in &self.edges.imports {
            let import = &facts[resolved.id];
            let (module, name) = import.shown(facts);
            let package = self.ids.program[self.file].family.package_of(module);
            push!(self.block, relation, {
                file: self.path,
                line: import.line,
                module: module,
                name: name,
                target_file: resolved.file.map(|file| self.ids.program.path(file)),
                when: resolved.when.as_str(),
                source: self.ids.of(resolved.origin.symbol),
                timing: resolved.origin.timing.as_str(),
                alias: import.alias.map(|alias| &facts.names[alias]),
                package: package.filter(|_| resolved.file.is_none()),
            });
        }
    }

    /// A link counts as an import of all that its original has.
    fn link(&mut self, original: &'a str) {
        push!(self.block, schema::relation("import"), {
            file: self.path,
            line: 1_u32,
            module: original,
            name: Some("*"),
            target_file: Some(original),
            when: "load",
            source: self.ids.of(self.file.at(SymbolIndex::FILE)),
            timing: Timing::Direct.as_str(),
            alias: None::<&str>,
            package: None::<&str>,
        });
    }

    fn gaps(&mut self) {
        for gap in &self.facts.gaps {
            push!(self.block, schema::relation("gap"), {
                file: self.path,
                start_line: gap.start_line,
                end_line: gap.end_line,
                reason: gap.reason.as_str(),
                detail: "",
            });
        }
    }

    fn exports(&mut self) {
        for export in &self.edges.exports {
            push!(self.block, schema::relation("export"), {
                file: self.path,
                name: export.name.map_or("*", |name| &self.facts.names[name]),
                symbol: self.ids.of(export.symbol),
            });
        }
    }

    fn literals(&mut self) {
        let relation = schema::relation("literal");
        for (literal, origin) in self.facts.literals.iter().zip(&self.edges.literals) {
            push!(self.block, relation, {
                source: self.ids.of(origin.symbol),
                file: self.path,
                line: literal.line,
                kind: literal.kind.as_str(),
                text: &self.facts.texts[literal.text],
                timing: origin.timing.as_str(),
            });
        }
    }

    fn lookups(&mut self) {
        for resolved in &self.edges.lookups {
            let lookup = &self.facts.lookups[resolved.position];
            push!(self.block, schema::relation("lookup"), {
                source: self.ids.of(resolved.origin.symbol),
                file: self.path,
                line: lookup.line,
                kind: lookup.kind.as_str(),
                holder: self.id(resolved.holder),
                pattern: &self.facts.texts[lookup.pattern],
                timing: resolved.origin.timing.as_str(),
            });
        }
    }

    fn external_bases(&mut self, relation: &str, bases: &'a [(SymbolRef, String)]) {
        let relation = schema::relation(relation);
        for (symbol, base) in bases {
            let cells = [self.ids.of(*symbol).into(), base.as_str().into()];
            self.block.push(relation, &[0, 1].map(|n| (relation.columns[n].name, cells[n])));
        }
    }

    fn bases(&mut self, pairs: &[(SymbolRef, SymbolRef)]) {
        let relation = schema::relation("extends");
        let mut by_sub = BTreeMap::<i64, Vec<i64>>::new();
        let mut seen = FxHashSet::default();
        for &(sub, base) in pairs {
            let [sub, base] = [sub, base].map(|end| self.ids.of(end));
            if seen.insert((sub, base)) {
                by_sub.entry(sub).or_default().push(base);
            }
        }
        for (sub, bases) in by_sub {
            for (position, base) in (0_u32..).zip(bases) {
                push!(self.block, relation, { sub: sub, base: base, position: position });
            }
        }
    }

    fn pairs(&mut self, relation: &str, pairs: &[(SymbolRef, SymbolRef)]) {
        let relation = schema::relation(relation);
        let mut pairs: Vec<_> =
            pairs.iter().map(|&(a, b)| [a, b].map(|end| self.ids.of(end))).collect();
        pairs.sort_unstable();
        pairs.dedup();
        for pair in pairs {
            self.block.push(relation, &[0, 1].map(|n| (relation.columns[n].name, pair[n].into())));
        }
    }
}
