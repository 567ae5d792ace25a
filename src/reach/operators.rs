//! The graph as Datalog sees it: two algorithms, and three relations that are computed when named.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde_json::json;

use super::code::SymbolId;
use super::graph::{Hub, Node};
use super::outside::Outside;
use super::search::{Search, Step, Via};
use super::{Change, Depths, LazyReach, Reach, Test};
use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::extract::facts::Kind;
use crate::store::{Operators, Snapshot, Value};

/// The name of each algorithm, and how many columns it gives.
pub const ALGORITHMS: [(&str, usize); 2] = [("MayRun", 5), ("TestsOf", 7)];
pub const RELATIONS: [&str; 3] = ["test", "tested", "outside_use"];

impl Operators for LazyReach {
    fn signatures(&self) -> &'static [(&'static str, usize)] {
        &ALGORITHMS
    }

    fn run(&self, name: &str, inputs: &[Vec<Vec<Value>>]) -> Result<Vec<Vec<Value>>> {
        let misused = |shape| Error::Query(format!("`{name}` takes one rule, whose {shape}"));
        let id = |value: &Value| value.as_i64().ok_or_else(|| misused("rows end with a symbol"));
        let [rows] = inputs else { return Err(misused("rows end with a symbol")) };
        if name == "MayRun" {
            let roots = rows.iter().map(|row| row.last().map_or(Ok(-1), id));
            return self.get()?.may_run(&roots.collect::<Result<Vec<_>>>()?, &self.cancel);
        }
        let mut groups: BTreeMap<i64, Change> = BTreeMap::new();
        for row in rows {
            let [group, symbol] = &row[..] else {
                return Err(misused("rows are a number and a symbol"));
            };
            groups.entry(id(group)?).or_default().symbols.push(id(symbol)?);
        }
        self.get()?.tests_of(&self.snapshot, &groups, &self.cancel)
    }
}

impl Reach {
    /// Rows of `[id, via, how, reason, is_first]`: the first step to each live symbol, and one more
    /// for each other way in which live code outside the symbol reaches it.
    fn may_run(&self, ids: &[i64], cancel: &Cancel) -> Result<Vec<Vec<Value>>> {
        let code = &self.code;
        let roots = ids.iter().filter_map(|&id| code.symbol(id));
        let roots: Vec<Node> = roots.flat_map(|root| self.root_nodes(root)).collect();
        let search = Search::new(&self.graph, &roots, None, cancel)?;
        let mut rows = Vec::new();
        let mut found = FxHashSet::default();
        let mut ways = FxHashSet::default();
        for (position, &node) in search.order.iter().enumerate() {
            cancel.check_at(position)?;
            let Some(first) = search.first_step(node) else { continue };
            if found.insert(first.symbol) {
                ways.insert((first.symbol, first.how()));
                rows.push(self.row(&first, true));
            }
            for step in search.steps_to(node) {
                let is_within =
                    |via: Via| code.outward(via.symbol).any(|outer| outer == step.symbol);
                if !ways.contains(&(step.symbol, step.how())) && !step.via.is_some_and(is_within) {
                    ways.insert((step.symbol, step.how()));
                    rows.push(self.row(&step, false));
                }
            }
        }
        Ok(rows)
    }

    fn row(&self, step: &Step, is_first: bool) -> Vec<Value> {
        let step = &Step { via: step.via.or_else(|| self.program_behind(step)), ..*step };
        vec![
            self.code[step.symbol].id.into(),
            step.via.map(|via| self.code[via.symbol].id).into(),
            step.how().map_or("root", |how| how.as_str()).into(),
            self.reason(step).into(),
            is_first.into(),
        ]
    }

    /// The module and the line of a use that runs only when its file is the program.
    fn program_behind(&self, step: &Step) -> Option<Via> {
        let edge = step.edge?;
        let &Hub::Main(file) = self.graph.hub_at(edge.from)? else { return None };
        let module = self.code[file].module;
        (module != step.symbol).then_some(Via { symbol: module, line: edge.line })
    }

    /// A file is run as a program, and a method may be any override of it.
    fn root_nodes(&self, root: SymbolId) -> Vec<Node> {
        let code = &self.code;
        let is_module = code[root].kind == Kind::Module;
        let mut nodes = vec![if is_module { Node::named(root) } else { Node::used(code, root) }];
        if let Some(class) = code.class_of(root) {
            nodes.push(Node::used(code, class));
        }
        let hubs = if is_module {
            vec![Hub::Main(code[root].file), Hub::Container(code.file_of(root).family())]
        } else {
            vec![Hub::Overrides(root)]
        };
        nodes.extend(hubs.iter().filter_map(|hub| self.graph.hub(hub)));
        nodes
    }

    /// Rows of `[group, depth, is_resolved, file, line, qualified, id]`.
    fn tests_of(
        &self,
        snapshot: &Snapshot,
        groups: &BTreeMap<i64, Change>,
        cancel: &Cancel,
    ) -> Result<Vec<Vec<Value>>> {
        let mut rows = Vec::new();
        for (&group, change) in groups {
            let targets = self.targets(snapshot, change, cancel)?;
            for test in self.selection(targets, Depths::OfAll, cancel)?.tests() {
                rows.push(vec![
                    group.into(),
                    test.depth.into(),
                    test.is_resolved.into(),
                    test.file.into(),
                    test.line.into(),
                    test.qualified.into(),
                    test.symbol.into(),
                ]);
            }
        }
        Ok(rows)
    }

    /// The rows of one of [`RELATIONS`], each an array.
    pub fn relation(&self, name: &str, cancel: &Cancel) -> Result<Vec<Value>> {
        match name {
            "test" => Ok(self.test_rows()),
            "tested" => self.tested_rows(cancel),
            _ => self.outside_use_rows(cancel),
        }
    }

    fn test_rows(&self) -> Vec<Value> {
        let row = |test: &Test| {
            json!([test.symbol, test.qualified, test.file, test.line, test.runner.as_str()])
        };
        self.all_tests().iter().map(row).collect()
    }

    fn tested_rows(&self, cancel: &Cancel) -> Result<Vec<Value>> {
        let liveness = self.liveness(cancel)?;
        let tested =
            self.code.symbol_ids().filter(|&symbol| liveness.is_tested(Node::named(symbol)));
        Ok(tested.map(|symbol| json!([self.code[symbol].id])).collect())
    }

    fn outside_use_rows(&self, cancel: &Cancel) -> Result<Vec<Value>> {
        let documented = Outside::documented(&self.disk, &self.code, cancel)?;
        let uses = self.outside.uses.iter().chain(&documented);
        Ok(uses.map(|it| json!([self.code[it.symbol].id, it.file, it.kind.as_str()])).collect())
    }
}
