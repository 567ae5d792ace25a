//! The rows of code that the preprocessor compiles in several ways: in other builds, and in each
//! place where it is included.

use rustc_hash::FxHashSet;

use super::references::Surroundings;
use crate::extract::facts::{ExprId, Site, SymbolIndex, Usage};
use crate::resolve::db::ExprRef;
use crate::resolve::invocation::Alternatives;
use crate::resolve::lang::fortran;
use crate::resolve::output::{Callee, Certainty, Edges, SymbolRef};
use crate::resolve::pasting::{Chain, Variant};
use crate::resolve::resolver::Resolver;

/// A file is resolved again for each of its includers, up to this many calls and names in all.
const MAX_REPEATED_USES: usize = 200_000;
const MAX_INCLUDERS: usize = 1000;

impl Resolver<'_> {
    /// Adds a guess for each twin that other builds call. `first` is the site's first row.
    pub fn add_alternatives(&mut self, call: ExprRef, first: usize, edges: &mut Edges) {
        let Some(model) = edges.callees.get(first).cloned() else { return };
        let Alternatives { mut twins, mut is_open } =
            self.memo.alternatives.get(&call).cloned().unwrap_or_default();
        if let Some(procedure) = model.symbol.filter(|_| self.rules.is_fortran()) {
            let rivals = fortran::twins_by_build(self, procedure);
            is_open |= !rivals.is_empty();
            twins.extend(rivals.into_iter().chain(fortran::twins_by_use(self.program, procedure)));
        }
        for callee in
            edges.callees[first..].iter_mut().filter(|it| is_open && it.certainty.is_stated())
        {
            callee.certainty = Certainty::Guess;
        }
        for twin in twins {
            let symbol = self.symbol(twin.def);
            if symbol.is_some() && edges.callees[first..].iter().all(|known| known.symbol != symbol)
            {
                edges.callees.push(Callee {
                    symbol,
                    certainty: Certainty::Guess,
                    external: None,
                    ..model.clone()
                });
            }
        }
    }

    /// The function whose body a file's top-level code is, where that is included.
    pub fn including_function(&mut self, at: u32) -> Option<SymbolRef> {
        let program = self.program;
        let variant = program[self.file].facts.preprocessed.condition_at(at).variant();
        let mut around = self.includers_around(self.file.at(variant)).into_iter().map(|include| {
            let facts = &program[include.file].facts;
            include.with(facts.enclosing_symbol(facts[include.id].scope))
        });
        let nearest = around.find(|symbol| symbol.id != SymbolIndex::FILE)?;
        let facts = &program[nearest.file].facts;
        let is_function = facts[facts[nearest.id].def].kind.is_callable();
        self.memo.has_used_includer |= is_function;
        is_function.then_some(nearest)
    }

    /// The rows so far are those for the first includer of each variant. This adds the others'.
    pub fn add_other_includers(&mut self, member_objects: &FxHashSet<ExprId>, edges: &mut Edges) {
        let facts = &*self.program[self.file].facts;
        let variants = facts.preprocessed.pasted_as.len();
        if self.memo.has_used_includer {
            let uses = 1 + facts.sites.len() + facts.mentions.len();
            let limit = (MAX_REPEATED_USES / (uses * variants.max(1))).clamp(1, MAX_INCLUDERS);
            for variant in (0..variants as u32).map(|number| self.file.at(number)) {
                let chains = self.program.chains(variant, limit + 1);
                for chain in chains.iter().take(limit).skip(1) {
                    self.add_for_chain(variant, chain, member_objects, edges);
                }
                if chains.len() > limit {
                    self.add_guesses_for_the_rest(edges);
                }
            }
        }
        let has_variants = facts.preprocessed.conditions.iter().any(|(_, it)| it.variant() > 0);
        if variants > 0 || has_variants {
            drop_repeats(&facts.sites, edges);
        }
    }

    fn add_for_chain(
        &self,
        variant: Variant,
        chain: &Chain,
        member_objects: &FxHashSet<ExprId>,
        edges: &mut Edges,
    ) {
        let facts = &*self.program[self.file].facts;
        let mut resolver = Resolver::new(self.program, self.file);
        resolver
            .memo
            .includers
            .extend(chain.iter().map(|&(pasted, include)| (pasted, Some(include))));
        let is_in_variant =
            |expr: ExprId| facts.preprocessed.condition_at(facts[expr].at).variant() == variant.id;
        for (position, site) in
            facts.sites.iter().enumerate().filter(|(_, it)| is_in_variant(it.call))
        {
            if facts.is_implicit(site) {
                resolver.add_implicit_callees(position, site, edges);
            } else {
                resolver.add_callees(position, site, edges);
            }
        }
        let mentions = facts.mentions.iter().filter(|it| it.usage != Usage::String);
        for mention in mentions.filter(|mention| is_in_variant(mention.expr)) {
            let is_object = member_objects.contains(&mention.expr);
            resolver.add_references(mention, Surroundings::of_name(is_object), edges);
        }
    }

    /// For the includers that are not followed, the file itself may call whatever has the same name.
    fn add_guesses_for_the_rest(&self, edges: &mut Edges) {
        let mut seen = FxHashSet::default();
        let resolved =
            edges.callees.iter().filter(|it| it.symbol.is_some() && seen.insert(it.site));
        let mut guesses: Vec<Callee> = resolved.cloned().collect();
        for guess in &mut guesses {
            guess.certainty = Certainty::Guess;
            if guess.origin.symbol.file != self.file {
                guess.origin.symbol = self.file.at(SymbolIndex::FILE);
            }
        }
        edges.callees.append(&mut guesses);
    }
}

/// A call that is written once is one row for each caller and target, however often it is compiled.
fn drop_repeats(sites: &[Site], edges: &mut Edges) {
    let mut seen = FxHashSet::default();
    edges.callees.retain(|callee| {
        let Site { line, column, name, .. } = sites[callee.site];
        seen.insert((
            line,
            column,
            name,
            callee.origin.symbol,
            callee.symbol,
            callee.certainty.as_str(),
        ))
    });
    let mut seen = FxHashSet::default();
    edges
        .implicit_calls
        .retain(|it| seen.insert((it.place.line, it.place.column, it.origin.symbol, it.symbol)));
    let mut seen = FxHashSet::default();
    edges.references.retain(|it| {
        seen.insert((it.line, it.name, it.origin.symbol, it.target, it.usage.as_str()))
    });
}
