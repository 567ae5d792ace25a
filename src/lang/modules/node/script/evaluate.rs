//! Works out literals, constants, calls of simple functions, and what other files export.
//! Any other value is unknown.

use tree_sitter::Node;

use super::{Script, Value, children, field, library};
use crate::lang::modules::node::files::{Finder, Wanted};
use crate::lang::modules::node::is_relative;
use crate::source::path;

/// These two end constants that refer to each other, in a circle or in ever more ways.
const MAX_STEPS: usize = 100_000;
const MAX_DEPTH: usize = 64;

/// The call that is being worked out.
#[derive(Clone, Copy, Default)]
pub struct Frame<'f> {
    arguments: &'f [(&'f str, Value)],
    /// The bytes of the function, outside which its arguments are not seen.
    start: usize,
    end: usize,
    depth: usize,
}

impl<'s> Script<'s, '_> {
    pub(super) fn value_of(&self, node: Node<'s>) -> Value {
        self.evaluate(node, Frame::default()).unwrap_or_default()
    }

    fn spend(&self, steps: usize) -> Option<()> {
        self.context.steps.update(|spent| spent.saturating_add(steps));
        (self.context.steps.get() <= MAX_STEPS).then_some(())
    }

    fn copy(&self, value: &Value) -> Option<Value> {
        self.spend(value.size())?;
        value.clone().known()
    }

    fn evaluate(&self, node: Node<'s>, frame: Frame) -> Option<Value> {
        self.spend(1).filter(|()| frame.depth < MAX_DEPTH)?;
        let frame = Frame { depth: frame.depth + 1, ..frame };
        let part = |name: &str| self.evaluate(field(node, name)?, frame);
        match node.kind() {
            "string_fragment" => Some(Value::new_text(self.text_of(node).to_owned())),
            "string" | "template_string" => self.concatenated(children(node), frame),
            "regex" => Some(Value::Regex(self.text_of(field(node, "pattern")?).to_owned())),
            truth @ ("true" | "false") => Some(Value::Truth(truth == "true")),
            "array" => Some(Value::List(self.list(node, frame))),
            "object" => Some(self.object(node, frame)),
            "identifier" | "member_expression"
                if let Some(value) = library::constant(self.text_of(node), self.file) =>
            {
                Some(value)
            }
            "identifier" | "shorthand_property_identifier" => self.named(node, frame),
            "member_expression" | "subscript_expression" => {
                self.copy(part("object")?.get(&self.member_name(node, frame)?))
            }
            "call_expression" => self.call(field(node, "function")?, node, frame),
            "new_expression" => self.call(field(node, "constructor")?, node, frame),
            "import_statement" => self.imported(part("source")?.text()?, frame),
            // Of two values that depend on the build, the first that is known is taken.
            "ternary_expression" => part("consequence").or_else(|| part("alternative")),
            "binary_expression" => match field(node, "operator")?.kind() {
                "+" => self.concatenated(children(node), frame),
                "||" | "??" => part("left").or_else(|| part("right")),
                "&&" => part("right"),
                _ => None,
            },
            "as_expression"
            | "computed_property_name"
            | "non_null_expression"
            | "parenthesized_expression"
            | "return_statement"
            | "satisfies_expression"
            | "spread_element"
            | "template_substitution" => self.evaluate(*children(node).first()?, frame),
            "statement_block" => self.evaluate(*children(node).last()?, frame),
            _ => None,
        }
    }

    fn concatenated(&self, parts: Vec<Node<'s>>, frame: Frame) -> Option<Value> {
        let mut text = String::new();
        for part in parts {
            text.push_str(self.evaluate(part, frame)?.text()?);
        }
        Some(Value::new_text(text))
    }

    /// The items of an array, or the arguments of a call.
    pub(super) fn list(&self, list: Node<'s>, frame: Frame) -> Vec<Value> {
        let mut values = Vec::new();
        for item in children(list) {
            match self.evaluate(item, frame).unwrap_or_default() {
                Value::List(more) if item.kind() == "spread_element" => values.extend(more),
                value => values.push(value),
            }
        }
        values
    }

    fn object(&self, object: Node<'s>, frame: Frame) -> Value {
        let entries = children(object).into_iter().filter_map(|item| self.entries(item, frame));
        Value::Object(entries.flatten().collect())
    }

    /// What one item adds to an object.
    fn entries(&self, item: Node<'s>, frame: Frame) -> Option<Vec<(String, Value)>> {
        let (key, value) = match item.kind() {
            "spread_element" => return Some(self.evaluate(item, frame)?.into_entries()),
            "shorthand_property_identifier" => (self.text_of(item).to_owned(), item),
            "pair" => (self.name(field(item, "key")?, frame)?, field(item, "value")?),
            _ => return None,
        };
        Some(vec![(key, self.evaluate(value, frame)?)])
    }

    /// The `name` of `a.name` or of `a["name"]`.
    pub(super) fn member_name(&self, member: Node<'s>, frame: Frame) -> Option<String> {
        self.name(field(member, "property").or(field(member, "index"))?, frame)
    }

    fn name(&self, key: Node<'s>, frame: Frame) -> Option<String> {
        match key.kind() {
            "property_identifier" => Some(self.text_of(key).to_owned()),
            _ => self.evaluate(key, frame)?.text().map(str::to_owned),
        }
    }

    fn named(&self, name: Node<'s>, frame: Frame) -> Option<Value> {
        let argument = frame.arguments.iter().find(|(own, _)| *own == self.text_of(name));
        if let Some((_, value)) = argument
            && (frame.start..frame.end).contains(&name.start_byte())
        {
            return self.copy(value);
        }
        let binding = self.binding(name)?;
        let value = self.evaluate(binding.source, frame)?;
        match binding.member {
            Some(member) => self.copy(value.get(member)),
            None => Some(value),
        }
    }

    fn call(&self, callee: Node<'s>, call: Node<'s>, frame: Frame) -> Option<Value> {
        let arguments = self.list(field(call, "arguments")?, frame);
        let binding = self.binding(callee);
        if let Some(function) = binding.map(|binding| binding.source)
            && let Some(body) = field(function, "body")
        {
            let arguments = &self.bind(function, arguments);
            let (start, end) = (function.start_byte(), function.end_byte());
            return self.evaluate(body, Frame { arguments, start, end, depth: frame.depth });
        }
        // `import { resolve as at } from "path"` is known by its first name.
        match binding.and_then(|binding| binding.member).unwrap_or(self.text_of(callee)) {
            "require" => self.imported(arguments.first()?.text()?, frame),
            name => library::call(name, arguments, self.file, self.context.project),
        }
    }

    fn bind(&self, function: Node<'s>, arguments: Vec<Value>) -> Vec<(&'s str, Value)> {
        let listed = field(function, "parameters").map(children).unwrap_or_default();
        let patterns = listed.into_iter().filter_map(|parameter| field(parameter, "pattern"));
        let mut arguments = arguments.into_iter();
        let mut bound = Vec::new();
        for pattern in patterns.chain(field(function, "parameter")) {
            let written = self.text_of(pattern);
            bound.push(match written.strip_prefix("...") {
                Some(name) => (name, Value::List(arguments.by_ref().collect())),
                None => (written, arguments.next().unwrap_or_default()),
            });
        }
        bound
    }

    /// What another file of the project exports.
    fn imported(&self, module: &str, frame: Frame) -> Option<Value> {
        let context = self.context;
        let tree = context.tree;
        let place = path::join(path::folder(self.file), module).filter(|_| is_relative(module))?;
        let finder =
            Finder { tree, wanted: Wanted::Code, is_from_typescript: false, suffixes: &[] };
        let file = tree.paths[finder.file(&place).or_else(|| finder.index(&place))?];
        if !context.modules.borrow().contains_key(file) {
            // Files may import each other.
            context.modules.borrow_mut().insert(file, Value::Unknown);
            let frame = Frame { depth: frame.depth, ..Frame::default() };
            let exports = context.with_script(file, |script| script.exports(frame))?;
            context.modules.borrow_mut().insert(file, exports);
        }
        self.copy(&context.modules.borrow()[file])
    }

    fn exports(&self, frame: Frame) -> Value {
        let mut entries = Vec::new();
        for statement in children(self.root) {
            for (name, node) in self.exported(statement).unwrap_or_default() {
                let Some(value) = self.evaluate(node, frame) else { continue };
                if name == "module.exports" {
                    entries.extend(value.clone().into_entries());
                    entries.push(("default".to_owned(), value));
                } else {
                    entries.push((name.to_owned(), value));
                }
            }
        }
        Value::Object(entries)
    }

    /// The names that a statement exports, each with its expression.
    fn exported(&self, statement: Node<'s>) -> Option<Vec<(&'s str, Node<'s>)>> {
        let inner = *children(statement).first()?;
        if inner.kind() == "assignment_expression" {
            let left = self.text_of(field(inner, "left")?);
            let member = left.trim_start_matches("module.").strip_prefix("exports.");
            let name = member.or((left == "module.exports").then_some(left))?;
            return Some(vec![(name, field(inner, "right")?)]);
        }
        if statement.kind() != "export_statement" {
            return None;
        }
        if let Some(value) = field(statement, "value") {
            return Some(vec![("default", value)]);
        }
        // The parts of `export const a = 1` and of `export { a as b }` both have a name.
        let named = |part: Node<'s>| {
            let name = field(part, "name")?;
            Some((self.text_of(field(part, "alias").unwrap_or(name)), name))
        };
        Some(children(inner).into_iter().filter_map(named).collect())
    }
}
