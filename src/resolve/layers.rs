//! The places where a type's members are declared, in the order in which they are searched.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::attach::Owner;
use super::db::DefRef;
use super::generics::Bindings;
use super::resolver::Resolver;
use super::types::{Candidate, Found, Ty, Tys, Want};
use crate::extract::facts::{Def, Kind};
use crate::lang::Family;

/// Ancestors beyond this many are not searched, which keeps a long chain of classes linear.
const MAX_LAYERS: usize = 256;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layer {
    /// The type itself or one of its ancestors.
    pub ty: Ty,
    /// A block that declares members of it. A library's type has none.
    pub block: Option<DefRef>,
}

impl Resolver<'_> {
    /// The layers of `ty`, with its type arguments filled in.
    pub fn layers(&mut self, ty: Ty) -> Rc<[Layer]> {
        let Some((def, args)) = ty.nominal() else {
            let mut layers = vec![Layer { ty, block: None }];
            if let Some(owner) = self.as_owner(ty) {
                self.add_blocks(ty, owner, &mut layers);
            }
            return layers.into();
        };
        let general =
            self.remember(|m| &mut m.layers, def, None, |this| Some(this.general_layers(def)));
        let Some(general) = general else {
            // While its bases are being resolved, a class has its own members only.
            return [Layer { ty: ty.instance(), block: Some(def) }].into();
        };
        let bindings = self.bindings_of(def, args);
        if bindings.is_empty() {
            return general;
        }
        let fill = |layer: &Layer| Layer { ty: self.substitute(layer.ty, &bindings), ..*layer };
        general.iter().map(fill).collect()
    }

    /// The layers of a class in terms of its own type parameters.
    fn general_layers(&mut self, def: DefRef) -> Rc<[Layer]> {
        let ty = self.own_instance(def);
        let mut layers = vec![Layer { ty, block: Some(def) }];
        let mut inherited = Vec::new();
        for base in self.bases(def) {
            inherited.extend_from_slice(&self.layers(base));
        }
        self.add_blocks(ty, Owner::Def(def), &mut layers);
        let own = layers.iter().take_while(|layer| layer.ty == ty).count();
        layers.splice(own..own, inherited);
        if let Some(root) = &self.rules.root_class
            && let Found::Defs(root) = self.in_prelude(self.word(root), Want::Type)
            && let root = self.types.first(root).def
            && (self.program[def].kind != Kind::TypeParameter || self.rules.overloads)
        {
            layers.push(Layer { ty: self.own_instance(root), block: Some(root) });
        }
        // A shared ancestor comes after all that extend it, as in Python's resolution order.
        let mut seen = FxHashSet::default();
        let identity = |layer: &Layer| (layer.block, layer.block.map_or(layer.ty, |_| Ty::Unknown));
        seen.insert(identity(&layers[0]));
        let mut unique: Vec<Layer> =
            layers.iter().rev().filter(|l| seen.insert(identity(l))).copied().collect();
        unique.push(layers[0]);
        unique.reverse();
        for kept in &mut unique {
            // Of the ways to an ancestor, not all give its type arguments.
            let is_vague = |layer: &Layer| self.has_gaps(layer.ty);
            if is_vague(kept) {
                *kept = *layers
                    .iter()
                    .find(|other| other.block == kept.block && !is_vague(other))
                    .unwrap_or(kept);
            }
        }
        if self.rules.implicit_interfaces {
            let order = self.by_depth(def);
            let depth = |layer: &Layer| order.iter().position(|&class| Some(class) == layer.block);
            unique.sort_by_key(|layer| depth(layer).unwrap_or(usize::MAX));
        }
        if self.rules.classes_first {
            let program = self.program;
            let is_class =
                |def: DefRef| program[def].kind != Kind::Interface && !program.is_prelude(def.file);
            unique[1..].sort_by_key(|layer| !layer.block.is_some_and(is_class));
        }
        unique.into_iter().take(MAX_LAYERS).collect()
    }

    /// A class and its ancestors, the shallowest first, as Go searches the types that it embeds.
    fn by_depth(&mut self, class: DefRef) -> Vec<DefRef> {
        let mut order = vec![class];
        for next in 0..MAX_LAYERS {
            let Some(&class) = order.get(next) else { break };
            for (base, _) in self.bases(class).iter().filter_map(|base| base.nominal()) {
                if !order.contains(&base) {
                    order.push(base);
                }
            }
        }
        order
    }

    /// Adds the blocks that extend `ty`, and after them the interfaces that they implement.
    pub fn add_blocks(&mut self, ty: Ty, owner: Owner, layers: &mut Vec<Layer>) {
        let blocks = self.program.blocks(owner);
        layers.extend(blocks.iter().map(|&block| Layer { ty, block: Some(block) }));
        for block in blocks {
            let mut bindings = Bindings::default();
            self.bind_owner(block, ty, &mut bindings);
            for base in self.bases(block) {
                let base = self.with_associated_types(base, block);
                let base = self.substitute(base, &bindings);
                if layers.len() < MAX_LAYERS
                    && base.nominal().map(|(def, _)| Owner::Def(def)) != Some(owner)
                {
                    layers.extend_from_slice(&self.layers(base));
                }
            }
        }
    }

    /// A prelude's trait has its associated types as parameters, which `type Item = T` fills in.
    fn with_associated_types(&mut self, base: Ty, block: DefRef) -> Ty {
        let (program, Some((def, args))) = (self.program, base.nominal()) else {
            return base;
        };
        let mut args = self.types.items(args).to_vec();
        for &parameter in self.type_parameters(def).iter().skip(args.len()) {
            let named = program[block]
                .body
                .map(|body| program.named(block.with(body), program.word_of(parameter).key));
            let alias = named.and_then(|named| program[block.with(*named.first()?)].ty);
            args.push(alias.map_or(Ty::Unknown, |alias| self.type_of(block.with(alias))));
        }
        Ty::Instance(def, self.types.list(&args))
    }

    /// What a class extends or implements, or what bounds a type parameter.
    pub fn bases(&mut self, def: DefRef) -> SmallVec<[Ty; 2]> {
        let Def { kind, ty, .. } = self.program[def];
        // The `T` of a Go receiver `List[T]` has the bounds that `List` declares.
        if kind == Kind::TypeParameter
            && ty.is_none()
            && self.rules.implicit_interfaces
            && let Some(owner) =
                self.program.holder(def).and_then(|method| self.program[method].owner)
            && let Some((class, args)) = self.type_of(def.with(owner)).nominal()
            && let Some(at) =
                self.types.items(args).iter().position(|&arg| arg == Ty::Instance(def, Tys::NONE))
            && let Some(&declared) = self.type_parameters(class).get(at)
            && self.program[declared].ty.is_some()
        {
            let bindings = self.bindings_of(class, args);
            return self
                .bases(declared)
                .iter()
                .map(|&bound| self.substitute(bound, &bindings))
                .collect();
        }
        let written = match kind {
            Kind::TypeParameter => ty.as_slice(),
            _ => self.program.body(def).map_or(&[][..], |body| &body.bases),
        };
        let mut bases = SmallVec::new();
        for &base in written {
            let ty = match self.type_of(def.with(base)) {
                // JavaScript extends any expression, such as a variable that holds a class.
                Ty::Unknown => self.value(def.with(base)).instance(),
                Ty::External(_) if self.family == Family::JavaScript && kind == Kind::Class => {
                    self.value(def.with(base)).instance()
                }
                ty => ty,
            };
            bases.extend(self.types.alternatives(ty).into_iter().filter(|ty| ty.is_known()));
        }
        if kind == Kind::Variant {
            bases.extend(self.program.holder(def).map(|holder| self.own_instance(holder)));
        }
        bases
    }

    /// The first base, unless another is known to be a class of the project.
    pub fn superclass(&mut self, class: DefRef) -> Option<Ty> {
        let (program, bases) = (self.program, self.whole_bases(class));
        let is_class = |base: &&Ty| {
            let is_own =
                |def: DefRef| program[def].kind == Kind::Class && !program.is_prelude(def.file);
            program[class].flags.contains(crate::extract::facts::Flags::PARTIAL)
                && base.nominal().is_some_and(|(def, _)| is_own(def))
        };
        bases.iter().find(is_class).or(bases.first()).copied()
    }

    /// The bases that any part of a class names.
    pub fn whole_bases(&mut self, part: DefRef) -> SmallVec<[Ty; 2]> {
        let program = self.program;
        if program[part].kind == Kind::Extension {
            return self.bases(part);
        }
        let first = program.first_part(part);
        let parts = program.later_parts(first);
        [first].into_iter().chain(parts).flat_map(|part| self.bases(part)).collect()
    }

    /// `ty` as an instance of its ancestor `class`, and how many layers away that is.
    pub fn view_as(&mut self, ty: Ty, class: DefRef) -> Option<(usize, Ty)> {
        let layers = self.layers(ty);
        let mut ancestors = layers.iter().map(|layer| layer.ty).enumerate();
        ancestors.find(|(_, ty)| ty.nominal().is_some_and(|(def, _)| def == class))
    }

    /// The methods that one layer declares.
    pub fn methods_in(&self, layer: Layer) -> impl Iterator<Item = Candidate> {
        let program = self.program;
        let declared = layer.block.into_iter().flat_map(move |block| {
            let methods = program[block].body.map(|body| program.methods(block.with(body)));
            methods.into_iter().flatten().map(move |&method| block.with(method))
        });
        let attached = layer.block.into_iter().flat_map(|block| program.attached_methods(block));
        let methods = declared.chain(attached);
        methods.map(move |def| Candidate { def, receiver: layer.ty, layer: layer.ty })
    }

    /// The methods of `ty` and of its ancestors.
    pub fn all_methods(&mut self, ty: Ty) -> Vec<Candidate> {
        let layers = self.layers(ty);
        layers.iter().flat_map(|&layer| self.methods_in(layer)).collect()
    }
}
