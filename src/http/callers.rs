//! The calls of a function that passes its parameters on to a request.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::index::Ids;
use crate::lang::Language;
use crate::resolve::partial::{Call, Evaluator, Function, Runs};
use crate::store::{Cell, Snapshot};

/// Where a call or another use stands.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Usage {
    /// A use that is no call has none.
    pub site: Option<i64>,
    pub caller: i64,
    pub file: String,
    pub line: u32,
}

#[derive(Default)]
pub struct Uses {
    pub calls: Vec<(Usage, Call)>,
    /// Unresolved calls that have its name.
    pub namesakes: Vec<(Usage, Call)>,
    /// Where it is passed on as a value, and so may be called with anything.
    pub references: Vec<Usage>,
}

pub struct Callers<'a> {
    pub snapshot: &'a Snapshot,
    pub ids: &'a Ids<'a>,
    pub known: FxHashMap<Function, Rc<Uses>>,
}

impl Callers<'_> {
    pub fn call_at(&self, evaluator: &Evaluator, place: &Usage) -> Option<Call> {
        let (file, position) = self.ids.site(&place.file, place.site?)?;
        evaluator.call(file, position)
    }

    /// `file` is that of the function.
    pub fn of(
        &mut self,
        evaluator: &mut Evaluator,
        function: Function,
        file: &str,
    ) -> Result<Rc<Uses>> {
        if let Some(known) = self.known.get(&function) {
            return Ok(known.clone());
        }
        let mut uses = Uses::default();
        let symbol = evaluator.symbol(function).map(|symbol| self.ids.of(symbol));
        for callee in self.stand_ins(symbol)? {
            for (place, certainty) in self.sites(("callee", callee.into()))? {
                let call = self.call_at(evaluator, &place).filter(|_| certainty != "guess");
                uses.calls.extend(call.map(|call| (place, call)));
            }
            uses.references.extend(self.references(callee)?);
        }
        if let Some(name) = evaluator.name(function) {
            self.add_by_name(evaluator, function, name, file, &mut uses)?;
        }
        Ok(self.known.entry(function).or_insert(uses.into()).clone())
    }

    /// The function, and the methods and classes whose calls may run it.
    fn stand_ins(&self, symbol: Option<i64>) -> Result<Vec<i64>> {
        let Some(symbol) = symbol else { return Ok(Vec::new()) };
        let mut all = vec![symbol];
        let mut add = |[other]: [Cell; 1]| all.push(other.number());
        self.snapshot.scan("dispatches", &[("method", symbol.into())], ["base"], &mut add)?;
        self.snapshot.scan("constructs", &[("constructor", symbol.into())], ["class"], &mut add)?;
        Ok(all)
    }

    /// The evaluator follows some values that types do not, such as the functions that a hook returns.
    fn add_by_name(
        &self,
        evaluator: &mut Evaluator,
        function: Function,
        name: &str,
        file: &str,
        uses: &mut Uses,
    ) -> Result<()> {
        let family = |file: &str| Language::of(file).map(|language| language.family);
        let has_symbol = evaluator.symbol(function).is_some();
        for (place, certainty) in self.sites(("name", name.into()))? {
            let is_open = matches!(&*certainty, "unresolved" | "guess");
            let is_worth_a_look = is_open || (!has_symbol && certainty != "external");
            if !is_worth_a_look || family(&place.file) != family(file) {
                continue;
            }
            let Some(call) = self.call_at(evaluator, &place) else { continue };
            match evaluator.runs(call, function) {
                Runs::Yes => uses.calls.push((place, call)),
                Runs::Maybe if is_open => uses.namesakes.push((place, call)),
                Runs::Maybe | Runs::No => {}
            }
        }
        Ok(())
    }

    /// Each written call with its certainty.
    fn sites(&self, known: (&str, Cell)) -> Result<Vec<(Usage, String)>> {
        let mut sites = Vec::new();
        let columns = ["site", "caller", "file", "line", "certainty"];
        let known = [known, ("is_implicit", false.into())];
        self.snapshot.scan(
            "call_site",
            &known,
            columns,
            |[site, caller, file, line, certainty]| {
                sites.push((place(site, caller, file, line), certainty.text().to_owned()));
            },
        )?;
        Ok(sites)
    }

    fn references(&self, target: i64) -> Result<Vec<Usage>> {
        let mut places = Vec::new();
        let known = [("target", target.into()), ("kind", "read".into())];
        let columns = ["source", "file", "line", "timing"];
        self.snapshot.scan("reference", &known, columns, |[source, file, line, timing]| {
            if timing.text() != "alias" {
                places.push(place(Cell::Null, source, file, line));
            }
        })?;
        Ok(places)
    }
}

fn place(site: Cell, caller: Cell, file: Cell, line: Cell) -> Usage {
    Usage {
        site: site.as_number(),
        caller: caller.number(),
        file: file.text().to_owned(),
        line: line.number() as u32,
    }
}
