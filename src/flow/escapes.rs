//! Which definitions can become values at all. It takes a look at the codes, and no solving.
//!
//! A function that is only ever called by its name is the target of no `flow` edge.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::index::flow as records;
use crate::lang::fits;
use crate::resolve::code::{Code, Constant, EntityId, Member, MemberKind, NameId, NodeKind};
use crate::resolve::digest;
use crate::store::{BlockKey, Snapshot};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Escapes {
    /// The functions and classes that are used as values.
    values: FxHashSet<i64>,
    /// The object literals and modules that are, whose members a computed key may pick.
    tables: FxHashSet<i64>,
    /// A digest of each name that is sought among the members of a value.
    names: FxHashSet<u64>,
    patterns: BTreeSet<String>,
}

impl Escapes {
    pub fn add(&mut self, code: &Code) {
        let id = |entity: EntityId| code.entities[entity.0 as usize].id;
        let text = |name: NameId| code.names[name.0 as usize].as_str();
        for node in code.used_nodes() {
            match code.nodes[node.0 as usize] {
                NodeKind::Constant(Constant::Function(_) | Constant::Class(_), entity) => {
                    self.values.insert(id(entity));
                }
                NodeKind::Constant(Constant::Record | Constant::Module, entity) => {
                    self.tables.insert(id(entity));
                }
                _ => {}
            }
        }
        let holders_of_lambdas = code.functions.iter().filter(|it| it.stands_for_owner);
        self.values.extend(holders_of_lambdas.map(|function| id(function.owner)));
        for node in &code.nodes {
            match *node {
                NodeKind::Member { name, .. } => _ = self.names.insert(digest(text(name))),
                NodeKind::Members { pattern, .. } => {
                    self.patterns.insert(text(pattern).to_owned());
                }
                _ => {}
            }
        }
        let written = code.stores.iter().map(|store| store.name);
        let accessed = code.accesses.iter().map(|it| code.sites[it.site.0 as usize].name);
        self.names.extend(written.chain(accessed).map(|name| digest(text(name))));
    }

    /// Whether solving may look for a member.
    pub fn seeks(&self, member: &Member) -> bool {
        matches!(member.kind, MemberKind::Constructor | MemberKind::CallMethod)
            || self.names.contains(&digest(member.name.as_str()))
            || self.tables.contains(&member.holder.id)
            || self.patterns.iter().any(|pattern| fits(pattern, &member.name))
    }

    /// Whether a symbol, or a method that it overrides, may get to a call as a value.
    pub fn may_be_target(&self, snapshot: &Snapshot, symbol: i64) -> Result<bool> {
        let mut symbols = vec![symbol];
        snapshot.scan("dispatches", &[("method", symbol.into())], ["base"], |[base]| {
            symbols.push(base.number());
        })?;
        for symbol in symbols {
            if self.values.contains(&symbol) || self.is_sought(snapshot, symbol)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_sought(&self, snapshot: &Snapshot, symbol: i64) -> Result<bool> {
        // What is no symbol is a stand-in.
        let Some(file) = snapshot.texts("symbol", &[("id", symbol.into())], "file")?.pop() else {
            return Ok(true);
        };
        let members = records::members(snapshot, BlockKey::of(&file))?;
        Ok(members.iter().any(|member| member.entity.id == symbol && self.seeks(member)))
    }
}
