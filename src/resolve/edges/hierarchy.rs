//! Which types extend which, and which methods stand in for which at run time.

use rustc_hash::FxHashMap;

use crate::extract::facts::{Def, Flags, Kind};
use crate::lang::Family;
use crate::resolve::db::{DefRef, Key};
use crate::resolve::lang::{csharp, fortran, go};
use crate::resolve::output::Edges;
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Candidate, Candidates, Found, NameUse, Ty};

impl Resolver<'_> {
    pub fn add_hierarchy(&mut self, edges: &mut Edges) {
        let file = self.file;
        for (id, def) in self.program[file].facts.each_def() {
            if def.kind == Kind::Method {
                self.relate_method(file.at(id), edges);
            } else if def.kind.is_class_like() {
                self.relate_class(file.at(id), edges);
                self.add_external_bases(file.at(id), edges);
            }
        }
        self.add_external_overrides(edges);
    }

    /// Adds the edges of a class, or of a block that extends one.
    fn relate_class(&mut self, def: DefRef, edges: &mut Edges) {
        let own = self.self_type(def).instance();
        let class = own.class_def();
        // A base can lead back to the class, which must not be remembered without it.
        self.layers(own);
        let bases = self.bases(def);
        if let Some(class) = class
            && self.program[def].kind != Kind::Variant
        {
            for base in bases.iter().filter_map(|base| base.class_def()) {
                edges.extends.extend(self.pair(class, base));
            }
        }
        if class != Some(def) {
            return;
        }
        for constructor in self.constructors(own).iter() {
            // In a language with overloads, `constructors.rs` says which of a base's run.
            if constructor.layer == own || !self.rules.overloads {
                edges.constructs.extend(self.pair(def, constructor.def));
            }
        }
        if self.rules.is_go() && self.program[def].kind != Kind::Interface {
            go::relate_implicitly(self, def, own, edges);
        } else if bases.len() > 1 && self.rules.virtual_methods {
            self.relate_inherited(own, edges);
        }
    }

    fn relate_method(&mut self, def: DefRef, edges: &mut Edges) {
        let Def { flags, owner, .. } = self.program[def];
        let Some(block) = self.program.holder(def).filter(|_| owner.is_none()) else {
            // In C++ the declaration in the class speaks for the definition outside it.
            return;
        };
        if flags.contains(Flags::PRIVATE) && self.rules.overloads && self.rules.virtual_methods {
            return;
        }
        // A generic binding adds to its namesake in a base.
        if flags.contains(Flags::GENERIC_BINDING) {
            return;
        }
        let own = self.self_type(block).instance();
        let method = Candidate { def, receiver: own, layer: own };
        let implementations = self.implementations(&[method]);
        for base in self.whole_bases(block) {
            let overridden = self.overridden_in(base, method);
            for (distance, other) in self.implementations(&overridden).iter().enumerate() {
                for implementation in &implementations {
                    if let Some((method, base)) = self.pair(implementation.def, other.def) {
                        edges.add_override(method, base, distance == 0);
                    }
                }
            }
        }
    }

    /// The methods of `base` and its ancestors that `method` overrides, the nearest first.
    fn overridden_in(&mut self, base: Ty, method: Candidate) -> Candidates {
        let word = self.program.word_of(method.def);
        let mut overridden = Candidates::new();
        for &layer in self.layers(base).iter() {
            let Found::Defs(found) =
                self.search(method.receiver, &[layer], word, NameUse::Callable)
            else {
                continue;
            };
            for &other in self.types.candidates(found).iter() {
                let Def { kind, owner, .. } = self.program[other.def];
                if kind == Kind::Method
                    && owner.is_none()
                    && (!self.rules.overloads || self.same_parameters(method, other))
                    && self.may_override(method, other)
                {
                    overridden.push(other);
                }
            }
        }
        // What is virtual stays so in every subclass.
        let last_virtual = overridden.iter().rposition(|other| self.is_overridable(other.def));
        overridden.truncate(last_virtual.map_or(0, |last| last + 1));
        overridden
    }

    fn may_override(&mut self, method: Candidate, base: Candidate) -> bool {
        match self.family {
            _ if !self.share_an_access(method.def, base.def) => false,
            Family::CSharp => csharp::may_override(self, method, base),
            // `extend` gives a class the methods of a module.
            Family::Ruby
                if self.program.is_in_interface(base.def) && !self.is_of_class(base.def) =>
            {
                true
            }
            // A class and its instances each have their own members.
            Family::JavaScript | Family::Ruby => {
                self.is_of_class(method.def) == self.is_of_class(base.def)
            }
            _ => true,
        }
    }

    /// Whether a method is called on its class or module, and not on an instance.
    fn is_of_class(&self, method: DefRef) -> bool {
        let is_class =
            |holder: DefRef| matches!(self.program[holder].kind, Kind::Class | Kind::Interface);
        self.has_flag(method, Flags::STATIC) && self.program.holder(method).is_some_and(is_class)
    }

    /// What runs for these methods. A Fortran binding only names its procedure.
    fn implementations(&mut self, methods: &[Candidate]) -> Candidates {
        if self.rules.is_fortran() { fortran::specifics(self, methods) } else { methods.into() }
    }

    fn is_overridable(&self, method: DefRef) -> bool {
        let flags = self.program[method].flags;
        self.program.is_in_interface(method)
            || flags.intersects(Flags::FORWARD | Flags::VIRTUAL | Flags::ABSTRACT)
            || (self.rules.virtual_methods && !flags.contains(Flags::PRIVATE))
    }

    /// Whether the body that runs is chosen by the receiver's class at run time.
    pub fn is_dynamic(&self, method: Candidate) -> bool {
        let Def { kind, flags, .. } = self.program[method.def];

        match method.receiver {
            Ty::Super(_) | Ty::Unknown => false,
            _ if kind == Kind::Constructor || flags.contains(Flags::EXTENSION) => false,
            _ if self.program.is_in_interface(method.def) => true,
            Ty::Instance(..) | Ty::This(..) => {
                // Where methods must be declared virtual, an override is so without saying it.
                let may_be_virtual = self.rules.virtual_methods || self.rules.overloads;
                may_be_virtual && !(flags.contains(Flags::STATIC) && self.rules.overloads)
            }
            _ => false,
        }
    }

    /// With several bases, a method of one stands in for its namesake in another.
    fn relate_inherited(&mut self, own: Ty, edges: &mut Edges) {
        let mut winners: FxHashMap<Key, Candidates> = FxHashMap::default();
        for method in self.all_methods(own) {
            let earlier = winners.entry(self.program.word_of(method.def).key).or_default();
            let winner = earlier
                .iter()
                .copied()
                .find(|&winner| !self.rules.overloads || self.same_parameters(winner, method));
            let Some(winner) = winner else {
                earlier.push(method);
                continue;
            };
            let class = method.layer.class_def();
            if class.is_some_and(|class| self.view_as(winner.layer, class).is_none()) {
                edges.dispatches.extend(self.pair(method.def, winner.def));
            }
        }
    }
}
