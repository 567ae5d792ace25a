//! A file's wiring as rows: the relations that say what each node is.

use std::borrow::Cow;

use super::ids::{Ids, site_id};
use super::rows::push;
use crate::extract::facts::SymbolIndex;
use crate::resolve::wiring::{ValueRef, Wiring};
use crate::resolve::{Edges, FileId};
use crate::store::{BlockBuilder, Cell, schema};

/// The `template` of each argument, which must outlive the block that is built.
pub struct Templates<'a>(Vec<Option<Cow<'a, str>>>);

impl<'a> Templates<'a> {
    pub fn of(edges: &'a Edges) -> Self {
        Self(edges.arguments.iter().map(|it| Some(it.value.as_ref()?.template())).collect())
    }

    pub fn of_argument(&self, number: usize) -> Option<&str> {
        self.0[number].as_deref()
    }
}

/// A name without the sign of a variable in PHP or Ruby.
pub fn bare(name: &str) -> &str {
    name.trim_start_matches(['$', '@'])
}

pub struct NodeIds<'a> {
    pub ids: &'a Ids<'a>,
    pub file: FileId,
}

impl<'a> NodeIds<'a> {
    /// Sites are counted up from the id of the file's module, and the file's other nodes down.
    pub fn of(&self, value: ValueRef) -> i64 {
        let counted = |number| site_id(self.ids.of(self.file.at(SymbolIndex::FILE)), number);
        match value {
            ValueRef::Symbol(symbol) => self.ids.of(symbol),
            ValueRef::Result(site) => counted(site as i64),
            ValueRef::Def(def) => counted(-2 - 2 * i64::from(def.0)),
            ValueRef::Expr(expr) => counted(-3 - 2 * i64::from(expr.0)),
        }
    }

    pub fn add_rows(&self, block: &mut BlockBuilder<'a>, wiring: &'a Wiring) {
        self.add_pairs(block, "holds", &wiring.holds);
        self.add_pairs(block, "receiver", &wiring.receivers);
        self.add_pairs(block, "returns", &wiring.returns);
        self.add_pairs(block, "enclosed", &wiring.enclosed);
        self.add_pairs(block, "block", &wiring.blocks);
        self.add_parts(block, wiring);
        self.add_functions(block, wiring);
        self.add_types(block, wiring);
    }

    fn add_pairs(&self, block: &mut BlockBuilder, relation: &str, pairs: &[(ValueRef, ValueRef)]) {
        let relation = schema::relation(relation);
        for &(first, second) in pairs {
            let cells = [first, second].map(|value| Cell::from(self.of(value)));
            block.push(relation, &[0, 1].map(|n| (relation.columns[n].name, cells[n])));
        }
    }

    fn add_parts(&self, block: &mut BlockBuilder<'a>, wiring: &'a Wiring) {
        let relation = schema::relation("item");
        for item in &wiring.items {
            push!(block, relation, {
                list: self.of(item.list),
                position: item.position,
                key: item.key.as_deref(),
                node: item.value.map(|value| self.of(value)),
                template: item.template.as_deref(),
                text: item.path.as_deref(),
                name: item.path.as_deref().and_then(|path| path.rsplit('.').next()).map(bare),
            });
        }
        let relation = schema::relation("member");
        for member in &wiring.members {
            push!(block, relation, {
                node: self.of(member.value),
                object: self.of(member.object),
                name: member.name.as_deref(),
            });
        }
    }

    fn add_types(&self, block: &mut BlockBuilder<'a>, wiring: &Wiring) {
        let names = &self.ids.program[self.file].facts.names;
        let relation = schema::relation("typed");
        for typed in &wiring.types {
            push!(block, relation, {
                node: self.of(typed.node),
                position: typed.position,
                r#type: self.ids.of(typed.ty),
                within: typed.within.map(|name| &names[name]),
            });
        }
    }

    fn add_functions(&self, block: &mut BlockBuilder<'a>, wiring: &Wiring) {
        let names = &self.ids.program[self.file].facts.names;
        let relation = schema::relation("takes");
        for parameter in &wiring.parameters {
            push!(block, relation, {
                function: self.of(parameter.function),
                position: parameter.position,
                name: &names[parameter.name],
                node: self.of(parameter.value),
            });
        }
        let relation = schema::relation("lambda");
        for lambda in &wiring.lambdas {
            push!(block, relation, {
                node: self.of(lambda.value),
                owner: self.ids.of(lambda.owner),
                outer: lambda.outer.map(|outer| self.of(outer)),
            });
        }
    }
}
