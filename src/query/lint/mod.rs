//! Finds the parts of a query that can match nothing. An empty answer would hide such a mistake, and
//! would turn a check off.

mod calls;
mod columns;
mod comparisons;
mod names;
mod sources;
mod symbols;

use super::plan::Linker;
use super::plan::lower::{Conjunct, conjunctions};
use super::syntax::{Atom, Body};
use crate::error::Result;
use comparisons::{Comparison, Test};
use names::Names;
use sources::Sources;

/// Refuses what can never match, and gives a warning for what matches nothing in this index.
pub fn lint(linker: &Linker) -> Result<Vec<String>> {
    let mut lint = Lint { sources: Sources::new(linker), names: Names::new(linker) };
    for (instance, linked) in linker.instances.iter().enumerate() {
        if linked.is_built_in {
            continue;
        }
        lint.names.is_framework = !linked.query.sharing.adds.is_empty();
        calls::check(linker.library, linked.query)?;
        for definition in &linked.query.definitions {
            match &definition.body {
                Body::Atom(atom) => lint.scope(instance, atom, &[])?,
                Body::Algorithm { name, inputs, .. } => {
                    lint.judge(&lint.sources.of_inputs(instance, name, inputs), 0)?;
                }
                Body::Constant(_) => {}
            }
        }
    }
    Ok(lint.names.warnings())
}

struct Lint<'a> {
    sources: Sources<'a>,
    names: Names<'a>,
}

impl<'a> Lint<'a> {
    /// A rule's body, or what stands under a `not` in a body whose comparisons are `outer`.
    fn scope(&mut self, instance: usize, atom: &'a Atom, outer: &[Comparison<'a>]) -> Result<()> {
        for conjunction in conjunctions(atom, true).unwrap_or_default() {
            let mut comparisons = outer.to_vec();
            comparisons.extend(self.sources.comparisons(instance, &conjunction));
            self.judge(&comparisons, outer.len())?;
            for Conjunct { atom, holds } in conjunction {
                if !holds {
                    self.scope(instance, atom, &comparisons)?;
                }
            }
        }
        Ok(())
    }

    /// Judges the comparisons from `first` on. All of them give variables their values.
    fn judge(&mut self, comparisons: &[Comparison<'a>], first: usize) -> Result<()> {
        for comparison in &comparisons[first..] {
            let lefts = self.sources.values(&comparison.left, comparisons);
            let rights = self.sources.values(&comparison.right, comparisons);
            for left in &lefts {
                for right in &rights {
                    symbols::check(left, right)?;
                    symbols::check(right, left)?;
                    if comparison.test == Test::StartsWith {
                        self.names.check_prefixes(left, right)?;
                    } else {
                        self.names.check(left, right)?;
                        self.names.check(right, left)?;
                    }
                }
            }
        }
        Ok(())
    }
}
