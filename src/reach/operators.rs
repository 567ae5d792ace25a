//! The graph as Datalog sees it: three algorithms, and four relations that are computed when named.

use std::collections::BTreeMap;

use super::code::SymbolId;
use super::graph::{How, Hub, Node};
use super::outside::Outside;
use super::search::{Search, Step, Via};
use super::{Change, Depths, LazyReach, Reach, Test};
use crate::cancel::Cancel;
use crate::engine::{Datum, Derived};
use crate::error::{Error, Result};
use crate::extract::facts::Kind;
use crate::store::Snapshot;
use crate::store::schema::{self, Relation};

#[derive(Debug, Clone, Copy)]
pub enum Algorithm {
    Live,
    MayRun,
    TestsOf,
}

impl Algorithm {
    pub const ALL: [Self; 3] = [Self::Live, Self::MayRun, Self::TestsOf];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|algorithm| algorithm.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Live => "Live",
            Self::MayRun => "MayRun",
            Self::TestsOf => "TestsOf",
        }
    }

    /// How many columns it gives.
    pub fn width(self) -> usize {
        match self {
            Self::Live => 1,
            Self::MayRun => 5,
            Self::TestsOf => 7,
        }
    }

    fn misused(self, shape: &str) -> Error {
        Error::Query(format!("`{}` takes one rule, whose {shape}", self.name()))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ComputedRelation {
    Test,
    Tested,
    OutsideUse,
    LooseMention,
}

impl ComputedRelation {
    pub fn named(name: &str) -> Option<Self> {
        let all = [Self::Test, Self::Tested, Self::OutsideUse, Self::LooseMention];
        all.into_iter().find(|it| it.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Test => "test",
            Self::Tested => "tested",
            Self::OutsideUse => "outside_use",
            Self::LooseMention => "loose_mention",
        }
    }

    pub fn schema(self) -> &'static Relation {
        schema::relation(self.name())
    }

    fn no_rows(self) -> Derived {
        Derived::new(self.schema().columns.len())
    }
}

impl LazyReach {
    /// `inputs` has the rows of each rule that the algorithm is applied to.
    pub fn algorithm(
        &self,
        algorithm: Algorithm,
        inputs: &[&Derived],
        cancel: &Cancel,
    ) -> Result<Derived> {
        let no_symbols = || algorithm.misused("rows end with a symbol");
        let &[rows] = inputs else { return Err(no_symbols()) };
        let last = rows.width().checked_sub(1);
        let symbols = last.and_then(|column| numbers(rows, column)).ok_or_else(no_symbols)?;
        match algorithm {
            Algorithm::Live => self.get(cancel)?.live(&symbols, cancel),
            Algorithm::MayRun => self.get(cancel)?.may_run(&symbols, cancel),
            Algorithm::TestsOf => {
                let no_groups = || algorithm.misused("rows are a number and a symbol");
                let changes = changes_by_group(rows, symbols).ok_or_else(no_groups)?;
                Ok(self.get(cancel)?.tests_of(&self.snapshot, &changes, cancel)?.distinct())
            }
        }
    }

    pub fn relation(&self, relation: ComputedRelation, cancel: &Cancel) -> Result<Derived> {
        let reach = self.get(cancel)?;
        match relation {
            ComputedRelation::Test => Ok(reach.test_rows().distinct()),
            ComputedRelation::Tested => reach.tested_rows(cancel),
            ComputedRelation::OutsideUse => reach.outside_use_rows(cancel).map(Derived::distinct),
            ComputedRelation::LooseMention => reach.loose_mention_rows(&self.snapshot, cancel),
        }
    }
}

/// There are none if the column has any other value.
fn numbers(rows: &Derived, column: usize) -> Option<Vec<i64>> {
    (0..rows.count()).map(|row| rows.get(row, column).as_number()).collect()
}

/// `symbols` is the second of the two columns of `rows`.
fn changes_by_group(rows: &Derived, symbols: Vec<i64>) -> Option<BTreeMap<i64, Change>> {
    let groups = numbers(rows, 0).filter(|_| rows.width() == 2)?;
    let mut changes: BTreeMap<i64, Change> = BTreeMap::new();
    for (group, symbol) in groups.into_iter().zip(symbols) {
        changes.entry(group).or_default().symbols.push(symbol);
    }
    Some(changes)
}

/// The ways in which a symbol has been reached. As a root it is reached in none of [`How`].
#[derive(Default, Clone, Copy)]
struct Ways(u32);

impl Ways {
    fn bit(how: Option<How>) -> u32 {
        1 << how.map_or(0, |how| how as u32 + 1)
    }

    fn is_empty(self) -> bool {
        self.0 == 0
    }

    fn contains(self, how: Option<How>) -> bool {
        self.0 & Self::bit(how) != 0
    }

    fn insert(&mut self, how: Option<How>) {
        self.0 |= Self::bit(how);
    }
}

impl Reach {
    fn search_from(&self, ids: &[i64], cancel: &Cancel) -> Result<Search<'_>> {
        let roots = ids.iter().filter_map(|&id| self.code.symbol(id));
        let roots = Vec::from_iter(roots.flat_map(|root| self.root_nodes(root)));
        Search::new(&self.graph, &roots, None, cancel)
    }

    /// A row for each live symbol.
    fn live(&self, ids: &[i64], cancel: &Cancel) -> Result<Derived> {
        let search = self.search_from(ids, cancel)?;
        let mut rows = Derived::new(Algorithm::Live.width());
        for symbol in search.order.iter().filter_map(|&node| self.graph.symbol_at(node)) {
            rows.push([self.code[symbol].id.into()]);
        }
        Ok(rows.distinct())
    }

    /// Rows of `[id, via, how, reason, is_first]`: the first step to each live symbol, and one more
    /// for each other way in which live code outside the symbol reaches it.
    fn may_run(&self, ids: &[i64], cancel: &Cancel) -> Result<Derived> {
        let code = &self.code;
        let search = self.search_from(ids, cancel)?;
        let mut rows = Derived::new(Algorithm::MayRun.width());
        let mut ways = vec![Ways::default(); code.symbol_ids().count()];
        for (position, &node) in search.order.iter().enumerate() {
            cancel.check_at(position)?;
            let Some(symbol) = self.graph.symbol_at(node) else { continue };
            let ways = &mut ways[symbol.0 as usize];
            if ways.is_empty()
                && let Some(first) = search.first_step(node)
            {
                ways.insert(first.how());
                self.add_row(&first, true, &mut rows);
            }
            let is_within = |via: Via| code.outward(via.symbol).any(|outer| outer == symbol);
            for &edge in self.graph.incoming(node) {
                if !ways.contains(Some(edge.how))
                    && let Some(step) = search.step_by(edge)
                    && !step.via.is_some_and(is_within)
                {
                    ways.insert(step.how());
                    self.add_row(&step, false, &mut rows);
                }
            }
        }
        Ok(rows)
    }

    fn add_row(&self, step: &Step, is_first: bool, rows: &mut Derived) {
        let step = &Step { via: step.via.or_else(|| self.program_behind(step)), ..*step };
        rows.push([
            self.code[step.symbol].id.into(),
            step.via.map(|via| self.code[via.symbol].id).into(),
            step.how().map_or("root", |how| how.as_str()).into(),
            self.reason(step).as_str().into(),
            is_first.into(),
        ]);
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
        let mut hubs = if is_module {
            vec![Hub::Main(code[root].file), Hub::Container(code.file_of(root).family())]
        } else {
            vec![Hub::Overrides(root)]
        };
        // Anything may send requests to a product that runs.
        if !code[root].is_test {
            hubs.extend([Hub::Listening, Hub::Serving(code.file_of(root).family())]);
        }
        nodes.extend(hubs.iter().filter_map(|hub| self.graph.hub(hub)));
        nodes
    }

    /// Rows of `[group, depth, is_resolved, file, line, qualified, id]`.
    fn tests_of(
        &self,
        snapshot: &Snapshot,
        groups: &BTreeMap<i64, Change>,
        cancel: &Cancel,
    ) -> Result<Derived> {
        let mut rows = Derived::new(Algorithm::TestsOf.width());
        for (&group, change) in groups {
            let targets = self.targets(snapshot, change, cancel)?;
            for test in self.selection(targets, Depths::OfAll, cancel)?.tests() {
                rows.push([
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

    fn test_rows(&self) -> Derived {
        let mut rows = ComputedRelation::Test.no_rows();
        for Test { symbol, qualified, file, line, runner, .. } in self.all_tests() {
            let [qualified, file, runner] = [qualified, file, runner.as_str()].map(Datum::from);
            rows.push([symbol.into(), qualified, file, line.into(), runner]);
        }
        rows
    }

    fn tested_rows(&self, cancel: &Cancel) -> Result<Derived> {
        let liveness = self.liveness(cancel)?;
        let mut rows = ComputedRelation::Tested.no_rows();
        for symbol in self.code.symbol_ids().filter(|&it| liveness.is_tested(Node::named(it))) {
            rows.push([self.code[symbol].id.into()]);
        }
        Ok(rows)
    }

    fn loose_mention_rows(&self, snapshot: &Snapshot, cancel: &Cancel) -> Result<Derived> {
        let mut rows = ComputedRelation::LooseMention.no_rows();
        for (symbol, file) in self.loose_mentions(snapshot, cancel)? {
            rows.push([self.code[symbol].id.into(), Datum::from(file)]);
        }
        Ok(rows)
    }

    fn outside_use_rows(&self, cancel: &Cancel) -> Result<Derived> {
        let documented = Outside::documented(&self.disk, &self.code, cancel)?;
        let mut rows = ComputedRelation::OutsideUse.no_rows();
        for it in self.outside.uses.iter().chain(&documented) {
            rows.push([
                self.code[it.symbol].id.into(),
                Datum::from(&*it.file),
                it.kind.as_str().into(),
            ]);
        }
        Ok(rows)
    }
}
