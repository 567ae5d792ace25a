//! The items of literal lists, dictionaries and objects.

use super::Wirer;
use crate::extract::facts::{DefId, ExprId, Form, List, Shape};
use crate::resolve::output::ConstantString;
use crate::resolve::ty::NameUse;
use crate::resolve::wiring::{Item, Typed, ValueRef};

impl Wirer<'_, '_> {
    pub(super) fn list(&mut self, whole: ExprId, items: List) -> Option<ValueRef> {
        let list = ValueRef::Expr(whole);
        self.add_items(list, items, 0);
        if self.resolver.rules.is_go() || self.resolver.rules.is_rust() {
            self.add_struct(whole, items);
        }
        Some(list)
    }

    /// The literal of one of the project's structs has that type, and fills its fields.
    fn add_struct(&mut self, whole: ExprId, items: List) -> Option<()> {
        let facts = self.facts;
        let file = self.resolver.file;
        let ty = self.resolver.value(file.at(whole));
        let class = self.resolver.symbol(ty.class_def()?)?;
        let node = ValueRef::Expr(whole);
        self.wiring.types.push(Typed { node, position: None, ty: class, within: None });
        for &item in facts.list(items) {
            if let Some(Shape::Entry { key, value }) = facts.values.shape(item)
                && let Form::Name(name) = facts[key].form
                && self.value(value).is_some()
            {
                let word = self.resolver.word(&facts.names[name]);
                let found = self.resolver.member(ty, word, NameUse::Value, file);
                let field = self.resolver.variable_among(found);
                if let Some(field) = field.and_then(|field| self.definition(field.def)) {
                    self.add_holds(field, value);
                }
            }
        }
        Some(())
    }

    /// Its members with plain names are definitions, and those with quoted names are entries.
    pub(super) fn object(&mut self, whole: ExprId, def: DefId) -> Option<ValueRef> {
        let facts = self.facts;
        let list = ValueRef::Expr(whole);
        let body = facts[def].body?;
        let members = self.members.remove(&body).unwrap_or_default();
        for (position, &member) in (0..).zip(&members) {
            let key = Some(facts.names[facts[member].name].to_owned());
            match facts[member].value.filter(|_| facts[member].kind.is_variable()) {
                Some(value) => self.add_item(list, position, key, value),
                None => {
                    let value = self.definition(self.resolver.file.at(member));
                    let item = Item { list, position, key, value, template: None, path: None };
                    self.wiring.items.push(item);
                }
            }
        }
        if let Some(Shape::Items(entries)) = facts.values.shape(whole) {
            self.add_items(list, entries, members.len() as u32);
        }
        for &base in &facts[body].bases {
            if let Form::TypeOf(spread) = facts[base].form {
                self.add_holds(list, spread);
            }
        }
        Some(list)
    }

    fn add_items(&mut self, list: ValueRef, items: List, first: u32) {
        let facts = self.facts;
        for (position, &item) in (first..).zip(facts.list(items)) {
            match (facts.values.shape(item), facts[item].form) {
                (Some(Shape::Spread { value, .. }), _) => self.add_holds(list, value),
                (Some(Shape::Entry { key, value }), _) => {
                    let key = self.whole_string(key).or_else(|| self.path(key));
                    self.add_item(list, position, key, value);
                }
                (_, Form::Keyword { name, value }) => {
                    self.add_item(list, position, Some(facts.names[name].to_owned()), value);
                }
                _ => self.add_item(list, position, None, item),
            }
        }
    }

    /// A number in a list says nothing, and has no row.
    fn add_item(&mut self, list: ValueRef, position: u32, key: Option<String>, expr: ExprId) {
        let value = self.value(expr);
        let template = self.string(expr).map(|string| string.template().into_owned());
        let path = self.path(expr);
        if key.is_some() || value.is_some() || template.is_some() || path.is_some() {
            self.wiring.items.push(Item { list, position, key, value, template, path });
        }
    }

    fn string(&mut self, expr: ExprId) -> Option<ConstantString> {
        self.resolver.constant(self.resolver.file.at(expr))
    }

    pub(super) fn whole_string(&mut self, expr: ExprId) -> Option<String> {
        self.string(expr).filter(ConstantString::is_whole).map(|string| string.text)
    }

    fn path(&self, expr: ExprId) -> Option<String> {
        let names = &self.facts.names;
        match self.facts[expr].form {
            Form::Name(name) => Some(names[name].to_owned()),
            Form::Member { object, name, .. } => Some(match self.path(object) {
                Some(start) => format!("{start}.{}", &names[name]),
                None => names[name].to_owned(),
            }),
            _ => None,
        }
    }
}
