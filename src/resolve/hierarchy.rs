//! Which types extend which, and which methods stand in for which at run time.

use rustc_hash::FxHashMap;

use super::db::{DefRef, ExprRef, Key, Table};
use super::edges::Edges;
use super::members::Candidates;
use super::resolver::Resolver;
use super::types::{Candidate, Found, Ty, Want};
use crate::extract::facts::{Def, Flags, Kind};

impl Resolver<'_> {
    /// Adds the edges of a class, or of a block that extends one.
    pub fn relate_class(&mut self, def: DefRef, edges: &mut Edges) {
        let own = self.self_type(def).instance();
        let class = own.nominal().map(|(class, _)| class);
        // A base can lead back to the class, which must not be remembered without it.
        self.layers(own);
        let bases = self.bases(def);
        let is_variant = self.program[def].kind == Kind::Variant;
        for (base, _) in bases.iter().filter_map(|base| base.nominal()).filter(|_| !is_variant) {
            let pair = class.and_then(|class| self.pair(class, base));
            edges.extends.extend(pair);
        }
        if class != Some(def) {
            return;
        }
        for constructor in self.constructors(own).iter() {
            // A language with overloads does not inherit constructors.
            if constructor.layer == own || !self.rules.overloads {
                edges.constructs.extend(self.pair(def, constructor.def));
            }
        }
        if self.rules.implicit_interfaces && self.program[def].kind != Kind::Interface {
            self.relate_implicitly(def, own, edges);
        } else if bases.len() > 1 && self.rules.virtual_methods {
            self.relate_inherited(own, edges);
        }
    }

    pub fn relate_method(&mut self, def: DefRef, edges: &mut Edges) {
        let Def { flags, owner, .. } = self.program[def];
        let Some(block) = self.program.holder(def).filter(|_| owner.is_none()) else {
            // In C++ the declaration in the class speaks for the definition outside it.
            return;
        };
        if flags.contains(Flags::PRIVATE) && self.rules.overloads && self.rules.virtual_methods {
            return;
        }
        // A generic binding adds to its namesake in a base.
        if flags.contains(Flags::FORWARD | Flags::VIRTUAL) {
            return;
        }
        let (own, word) = (self.self_type(block).instance(), self.program.word_of(def));
        let method = Candidate { def, receiver: own, layer: own };
        let implementations = self.forwarded(&[method], 0);
        for base in self.whole_bases(block) {
            let mut overridden = Candidates::new();
            for &layer in self.layers(base).iter() {
                let Found::Defs(found) = self.search(own, &[layer], word, Want::Callable) else {
                    continue;
                };
                for &other in self.types.candidates(found).iter() {
                    if self.program[other.def].kind == Kind::Method
                        && self.program[other.def].owner.is_none()
                        && (!self.rules.overloads || self.same_parameters(method, other))
                    {
                        overridden.push(other);
                    }
                }
            }
            // What is virtual stays so in every subclass.
            let last_virtual = overridden.iter().rposition(|other| self.is_overridable(other.def));
            overridden.truncate(last_virtual.map_or(0, |last| last + 1));
            let overridden = self.forwarded(&overridden, 0);
            for (distance, other) in overridden.iter().enumerate() {
                for pair in implementations.iter().filter_map(|own| self.pair(own.def, other.def)) {
                    edges.overrides.extend((distance == 0).then_some(pair));
                    edges.dispatches.push((pair.1, pair.0));
                }
            }
        }
    }

    /// Rust's `Trait::method(receiver)` means the method of that trait's `impl` for the receiver.
    pub fn implementation(&mut self, method: Candidate, call: ExprRef) -> Option<Candidate> {
        let program = self.program;
        let Ty::Class(interface, _) = method.receiver else { return None };
        let first = method.def.with(*program.parameters(method.def).first()?);
        if !program.is_in_interface(method.def) || !program[first].flags.contains(Flags::RECEIVER) {
            return None;
        }
        let receiver = self.arguments(call).first()?.ty;
        self.layers(receiver).iter().find_map(|layer| {
            let block = layer.block.filter(|&block| program[block].kind == Kind::Extension)?;
            let named =
                program.named(block.with(program[block].body?), program.word_of(method.def).key);
            let def = block.with(*named.first()?);
            let implements = |base: &Ty| base.nominal().is_some_and(|(base, _)| base == interface);
            let candidate = Candidate { def, receiver: receiver.class(), layer: layer.ty };
            self.bases(block).iter().any(implements).then_some(candidate)
        })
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
            let class = method.layer.nominal().map(|(class, _)| class);
            if class.is_some_and(|class| self.view_as(winner.layer, class).is_none()) {
                edges.dispatches.extend(self.pair(method.def, winner.def));
            }
        }
    }

    /// Go's types implement every interface whose methods they have.
    fn relate_implicitly(&mut self, class: DefRef, own: Ty, edges: &mut Edges) {
        let program = self.program;
        let mut methods: FxHashMap<Key, Candidate> = FxHashMap::default();
        let mut interfaces = Vec::new();
        for method in self.all_methods(own) {
            let key = program.word_of(method.def).key;
            if *methods.entry(key).or_insert(method) == method {
                interfaces.extend(program.defs(Table::Interfaces(self.family, key)));
            }
        }
        interfaces.sort_unstable();
        for interface in interfaces {
            let ty = self.own_instance(interface);
            let required = self.all_methods(ty);
            let implement = |wanted: &Candidate| {
                let method = *methods.get(&program.word_of(wanted.def).key)?;
                let (a, b) = (self.declared(method.def), self.declared(wanted.def));
                let fits = self.same_parameters(method, *wanted) && self.is_same_type(a, b);
                fits.then_some((method.def, wanted.def))
            };
            let Some(pairs) = required.iter().map(implement).collect::<Option<Vec<_>>>() else {
                continue;
            };
            edges.extends.extend(self.pair(class, interface));
            for pair in pairs.into_iter().filter_map(|(method, base)| self.pair(method, base)) {
                edges.overrides.push(pair);
                edges.dispatches.push((pair.1, pair.0));
            }
        }
    }
}
