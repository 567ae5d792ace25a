//! The places where a type's members are declared, in the order in which they are searched.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::extract::facts::{Def, Flags, Kind};
use crate::lang::Family;
use crate::resolve::db::DefRef;
use crate::resolve::lang::go;
use crate::resolve::resolver::Resolver;
use crate::resolve::ty::{Bindings, Candidate, Found, Layer, MAX_LAYERS, NameUse, Owner, Ty};

impl Resolver<'_> {
    /// The layers of `ty`, with its type arguments filled in.
    pub fn layers(&mut self, ty: Ty) -> Rc<[Layer]> {
        let Some((def, args)) = ty.nominal() else {
            let mut layers = vec![Layer { ty, block: None }];
            // Prototypes that are assigned can form a cycle, or a chain of any length.
            if let Some(owner) = self.as_owner(ty)
                && self.memo.open_owners.len() < MAX_LAYERS
                && !self.memo.open_owners.contains(&owner)
            {
                self.memo.open_owners.push(owner);
                self.add_blocks(ty, owner, &mut layers);
                self.memo.open_owners.pop();
            }
            return layers.into();
        };
        let general =
            self.memoize(|memo| &mut memo.layers, def, None, |this| Some(this.general_layers(def)));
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
            && let Found::Defs(root) = self.in_prelude(self.word(root), NameUse::Type)
            && let root = self.types.first(root).def
            && (self.program[def].kind != Kind::TypeParameter || self.rules.overloads)
        {
            layers.push(Layer { ty: self.own_instance(root), block: Some(root) });
        }
        let mut unique = self.linearized(&layers);
        if self.rules.is_go() {
            go::sort_by_depth(self, def, &mut unique);
        }
        if self.rules.classes_first {
            let program = self.program;
            let is_class =
                |def: DefRef| program[def].kind != Kind::Interface && !program.is_library(def.file);
            unique[1..].sort_by_key(|layer| !layer.block.is_some_and(is_class));
        }
        unique.into_iter().take(MAX_LAYERS).collect()
    }

    /// Each layer once. A shared ancestor comes after all that extend it, as in Python's resolution order.
    fn linearized(&self, layers: &[Layer]) -> Vec<Layer> {
        let identity = |layer: &Layer| (layer.block, layer.block.map_or(layer.ty, |_| Ty::Unknown));
        let mut seen = FxHashSet::default();
        seen.insert(identity(&layers[0]));
        let mut unique: Vec<Layer> =
            layers.iter().rev().filter(|layer| seen.insert(identity(layer))).copied().collect();
        unique.push(layers[0]);
        unique.reverse();
        // Of the ways to an ancestor, not all give its type arguments.
        for kept in unique.iter_mut().filter(|kept| self.has_gaps(kept.ty)) {
            let is_better = |other: &&Layer| other.block == kept.block && !self.has_gaps(other.ty);
            if let Some(&better) = layers.iter().find(is_better) {
                *kept = better;
            }
        }
        unique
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
        let Some((def, args)) = base.nominal() else { return base };
        let program = self.program;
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
        if self.rules.is_go()
            && let Some(bounds) = go::receiver_bounds(self, def)
        {
            return bounds;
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
        let bases = self.whole_bases(class);
        let is_own_class = |base: &&Ty| {
            self.is_project_class(**base)
                && base.class_def().is_some_and(|def| self.program[def].kind == Kind::Class)
        };
        // Each part of a class lists bases of its own, so the first need not be the class.
        let is_partial = self.has_flag(class, Flags::PARTIAL);
        bases.iter().find(|base| is_partial && is_own_class(base)).or(bases.first()).copied()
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
