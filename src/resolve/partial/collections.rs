//! The items of objects, dictionaries and lists.

use super::evaluator::Evaluator;
use super::value::{Bound, Passing, Value};
use crate::extract::facts::{Form, Shape};
use crate::resolve::db::{DefRef, Key};

/// The methods that put more into a list.
const ADDING_METHODS: [&str; 10] =
    ["append", "extend", "insert", "push", "unshift", "splice", "add", "addAll", "Add", "AddRange"];

impl Evaluator<'_> {
    /// A member of an object, or an entry of a dictionary.
    pub(super) fn item(&mut self, holder: &Value, key: &str) -> Vec<Value> {
        self.step(|this| match holder {
            Value::Collection(literal, variable) => {
                let mut items = this.item_of_literal(literal, holder, key);
                items.extend(variable.iter().flat_map(|&it| this.stored_items(it, literal, key)));
                items
            }
            Value::Rest(call, _) => this.argument(call, Passing::by(key)),
            Value::Instance(class, made) => this.member_of(*class, made, key),
            Value::Class(class) => this.member_of(*class, &None, key),
            Value::Result(call) => this.item_of_result(call, key),
            _ => Value::unknown(key),
        })
    }

    /// What is spread into a literal replaces an item before it, if that is known to have the key.
    fn item_of_literal(&mut self, literal: &Bound, holder: &Value, key: &str) -> Vec<Value> {
        let (start, mut items) = self.own_item(literal, holder, key).unwrap_or_default();
        for spread in self.spreads(literal) {
            if items.is_empty() || self.program[spread.expr].at > start {
                let taken = self.each(&spread, |this, other| this.item(other, key));
                if items.is_empty() || taken.iter().any(Value::is_known) {
                    items = taken;
                }
            }
        }
        items
    }

    /// Also gives the byte at which it stands.
    fn own_item(
        &mut self,
        literal: &Bound,
        holder: &Value,
        key: &str,
    ) -> Option<(u32, Vec<Value>)> {
        let program = self.program;
        let unit = program.unit(literal.expr.file);
        let facts = &*unit.facts;
        if let Form::Def(object) = facts[literal.expr.id].form
            && let Some(body) = facts[object].body
            && let [.., member] = *program.named(literal.expr.with(body), Key::of(key, unit.rules))
        {
            let start = facts[member].value.map_or(0, |value| facts[value].at);
            let member = literal.expr.with(member);
            return Some((start, self.of_definition(member, literal, Some(holder.clone()))));
        }
        let value = self.written_items(literal).iter().find_map(|item| {
            let (own, value) = match (facts.values.shape(item.expr.id), facts[item.expr.id].form) {
                (Some(Shape::Entry { key, value }), _) => match facts.values.shape(key) {
                    Some(Shape::Text(text)) => (&facts.texts[text], value),
                    _ => (self.name_of(item.expr.with(key)), value),
                },
                (_, Form::Keyword { name, value }) => (&facts.names[name], value),
                _ => return None,
            };
            (own == key).then_some(value)
        })?;
        Some((facts[value].at, self.values(&literal.with(value))))
    }

    pub(super) fn written_items(&self, literal: &Bound) -> Vec<Bound> {
        let facts = self.facts(literal.expr.file);
        match (facts.values.shape(literal.expr.id), facts[literal.expr.id].form) {
            (Some(Shape::Items(items)), _) | (_, Form::Tuple(items)) => self.parts(literal, items),
            _ => Vec::new(),
        }
    }

    fn spreads(&self, literal: &Bound) -> Vec<Bound> {
        let facts = self.facts(literal.expr.file);
        let mut spreads = Vec::new();
        if let Form::Def(object) = facts[literal.expr.id].form {
            for &base in facts[object].body.iter().flat_map(|&body| &facts[body].bases) {
                if let Form::TypeOf(value) = facts[base].form {
                    spreads.push(literal.with(value));
                }
            }
        }
        for item in self.written_items(literal) {
            if let Some(Shape::Spread { value, .. }) = facts.values.shape(item.expr.id) {
                spreads.push(literal.with(value));
            }
        }
        spreads
    }

    /// What `variable.key = value` gives.
    fn stored_items(&mut self, variable: DefRef, literal: &Bound, key: &str) -> Vec<Value> {
        let facts = self.facts(variable.file);
        let def = &facts[variable.id];
        let mut items = Vec::new();
        for store in &facts.values.stores {
            if let Form::Member { object, name, .. } = facts[store.target].form
                && matches!(facts[object].form, Form::Name(own) if own == def.name)
                && &facts.names[name] == key
                && facts.outward(facts[object].scope).any(|scope| scope == def.scope)
            {
                let value =
                    Bound { expr: variable.with(store.value), frames: literal.frames.clone() };
                items.extend(self.values(&value));
            }
        }
        items
    }

    /// `table[key]`. There is nothing to say if the key is a position.
    pub(super) fn by_key(&mut self, whole: &Bound, key: &Bound) -> Option<Vec<Value>> {
        let (Form::Via { object: table, .. } | Form::Generic { base: table, .. }) =
            self.program[whole.expr].form
        else {
            return None;
        };
        let keys = self.texts(key);
        Some(self.each(&whole.with(table), |this, table| {
            let items = keys.iter().flat_map(|key| match key.is_whole() {
                true => this.item(table, &key.text),
                false => Value::unknown(""),
            });
            items.collect()
        }))
    }

    pub(super) fn element(&mut self, list: &Value, position: usize) -> Vec<Value> {
        match list {
            Value::Collection(literal, _) => {
                let items = self.written_items(literal);
                self.among_arguments(&items, Passing::at(position))
            }
            Value::Rest(call, start) => self.argument(call, Passing::at(start + position)),
            // As in Go's `address, err := url.Parse(text)`.
            Value::Result(call) if position == 0 && self.program[call.expr.file].rules.is_go() => {
                vec![list.clone()]
            }
            _ => Value::unknown(""),
        }
    }

    /// More may be added to a list, so what a loop takes from an empty one is unknown.
    pub(super) fn elements(&mut self, list: &Value) -> Vec<Value> {
        let items = match list {
            Value::Collection(literal, _) => self.written_items(literal),
            _ => Vec::new(),
        };
        if items.is_empty() {
            return Value::unknown("");
        }
        let mut values = Vec::from_iter(items.iter().flat_map(|item| self.values(item)));
        values.extend(self.is_added_to(list).then(|| Value::Unknown(String::new())));
        values
    }

    /// Whether the variable that holds a list is the receiver of a call such as `append`.
    pub(super) fn is_added_to(&self, list: &Value) -> bool {
        let &Value::Collection(_, Some(variable)) = list else { return false };
        let facts = self.facts(variable.file);
        let def = &facts[variable.id];
        facts.sites.iter().any(|site| {
            let call = Bound { expr: variable.with(site.call), frames: None };
            ADDING_METHODS.contains(&self.name_of(call.expr))
                && self.object(&call).is_some_and(|object| {
                    let object = facts[object.expr.id];
                    matches!(object.form, Form::Name(own) if own == def.name)
                        && facts.outward(object.scope).any(|scope| scope == def.scope)
                })
        })
    }
}
