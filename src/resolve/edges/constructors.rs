//! The constructors of a base that run for a class which does not name them, in the languages with
//! overloads. In the others, a class inherits its constructor as it does any method.

use rustc_hash::FxHashSet;

use crate::extract::facts::{Flags, Kind};
use crate::resolve::db::DefRef;
use crate::resolve::output::{Edges, SymbolRef};
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::Ty;

/// Each caller in a file, with a symbol that it calls.
type Calls = FxHashSet<(SymbolRef, SymbolRef)>;

impl Resolver<'_> {
    /// It reads the file's calls from `edges`.
    pub fn add_constructors_of_bases(&mut self, edges: &mut Edges) {
        // A class of Kotlin always names the constructor of its base.
        if !self.rules.overloads || self.rules.is_kotlin() {
            return;
        }
        let calls = edges.callees.iter().filter_map(|it| Some((it.origin.symbol, it.symbol?)));
        let calls = Calls::from_iter(calls);
        let file = self.file;
        for (id, def) in self.program[file].facts.each_def() {
            if def.kind == Kind::Class {
                self.add_unnamed_constructors(file.at(id), &calls, edges);
            }
        }
    }

    fn add_unnamed_constructors(&mut self, class: DefRef, calls: &Calls, edges: &mut Edges) {
        let own = self.self_type(class).instance();
        let bases = self.bases(class);
        if bases.is_empty() || own.class_def() != Some(class) {
            return;
        }
        let Some(symbol) = self.symbol(class) else { return };
        let found = self.constructors(own);
        let declared = found.iter().filter(|it| it.layer == own);
        let declared = Vec::from_iter(declared.filter_map(|it| self.symbol(it.def)));
        // Swift inherits them all, and so does C++ with a `using`.
        let inherits_all = declared.is_empty() && (self.rules.is_swift() || self.rules.is_cpp());
        for base in bases {
            let Some(parent) = base.class_def().and_then(|def| self.symbol(def)) else { continue };
            let names_one = |caller| calls.contains(&(caller, parent));
            // The calls of a constructor in another file are not known here.
            let names_none = |&it: &SymbolRef| {
                it.file == symbol.file && !names_one(it) && !calls.contains(&(it, symbol))
            };
            // A primary constructor's call belongs to its class.
            if names_one(symbol) || !(declared.is_empty() || declared.iter().any(names_none)) {
                continue;
            }
            for constructor in self.constructors_run_unnamed(base, inherits_all) {
                edges.constructs.extend(self.pair(class, constructor));
            }
        }
    }

    /// Those of `base` that need no arguments, or else all, and those that they run unnamed in turn.
    fn constructors_run_unnamed(&mut self, base: Ty, inherits_all: bool) -> Vec<DefRef> {
        let mut run = Vec::new();
        let mut pending = vec![(base, inherits_all)];
        while let Some((class, inherits_all)) = pending.pop() {
            for &constructor in self.constructors(class).iter() {
                let is_run = inherits_all || self.takes(constructor, &[]);
                if !is_run || run.contains(&constructor.def) {
                    continue;
                }
                run.push(constructor.def);
                // A flag is part of another file's interface, and the calls in a body are not.
                let names_one = self.has_flag(constructor.def, Flags::DELEGATING)
                    || self.program[constructor.def.file].rules.is_kotlin();
                if let Some(holder) = constructor.layer.class_def().filter(|_| !names_one) {
                    pending.extend(self.bases(holder).into_iter().map(|base| (base, false)));
                }
            }
        }
        run
    }
}
