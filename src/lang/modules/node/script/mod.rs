//! Finds the settings in a config that is a program, without running it.

mod evaluate;
mod library;
mod value;

use std::cell::{Cell, RefCell};
use std::ops::Range;

use rustc_hash::FxHashMap;
use tree_sitter::{Node, Parser};

use self::evaluate::Frame;
pub use self::library::ROOT;
pub use self::value::Value;
use crate::lang::Language;
use crate::lang::modules::{Reader, Tree};

/// What a config shares with the files that it imports.
pub struct Context<'c> {
    tree: &'c Tree<'c>,
    reader: &'c Reader<'c>,
    /// The folder from which its tool is run.
    project: &'c str,
    steps: Cell<usize>,
    /// What each imported file exports.
    modules: RefCell<FxHashMap<&'c str, Value>>,
}

impl<'c> Context<'c> {
    pub fn new(tree: &'c Tree<'c>, reader: &'c Reader<'c>, project: &'c str) -> Self {
        Self { tree, reader, project, steps: Cell::new(0), modules: RefCell::default() }
    }

    pub fn with_script<T>(&self, file: &str, read: impl FnOnce(&Script) -> T) -> Option<T> {
        let text = self.reader.text(file)?;
        let mut parser = Parser::new();
        // It reads JavaScript too, so there is one shape of tree to know.
        parser.set_language(&Language::by_id("typescript")?.grammar()).ok()?;
        let syntax = parser.parse(&text, None)?;
        Some(read(&Script::new(self, file, &text, syntax.root_node())))
    }
}

/// A value that the config gives to a key.
pub struct Setting<'s> {
    /// The key around that one, or the empty text.
    pub parent: &'s str,
    pub value: Value,
}

/// What a name is declared to be.
struct Binding<'s> {
    scope: Range<usize>,
    /// An expression, a function or an import.
    source: Node<'s>,
    /// The member of `source` that is taken, if it is not bound whole.
    member: Option<&'s str>,
}

pub struct Script<'s, 'c> {
    context: &'s Context<'c>,
    file: &'s str,
    text: &'s str,
    root: Node<'s>,
    bindings: FxHashMap<&'s str, Vec<Binding<'s>>>,
    /// All nodes in the order of their ends, each with the key in whose value it stands.
    nodes: Vec<(Node<'s>, &'s str)>,
}

impl<'s, 'c> Script<'s, 'c> {
    fn new(context: &'s Context<'c>, file: &'s str, text: &'s str, root: Node<'s>) -> Self {
        let mut script =
            Self { context, file, text, root, bindings: FxHashMap::default(), nodes: Vec::new() };
        let mut pending = vec![(root, "", root.byte_range())];
        while let Some((node, parent, scope)) = pending.pop() {
            script.declare(node, &scope);
            script.nodes.push((node, parent));
            let parent = script.key(node).unwrap_or(parent);
            let scope = if node.kind() == "statement_block" { node.byte_range() } else { scope };
            pending.extend(children(node).into_iter().map(|child| (child, parent, scope.clone())));
        }
        script.nodes.reverse();
        script
    }

    fn declare(&mut self, node: Node<'s>, scope: &Range<usize>) {
        let (names, source) = match node.kind() {
            "variable_declarator" => (field(node, "name"), field(node, "value")),
            "function_declaration" => (field(node, "name"), Some(node)),
            "import_statement" => (node.named_child(0), Some(node)),
            _ => return,
        };
        let (Some(names), Some(source)) = (names, source) else { return };
        for (name, member) in self.bound_names(names) {
            let binding = Binding { scope: scope.clone(), source, member };
            self.bindings.entry(name).or_default().push(binding);
        }
    }

    /// The names in a pattern or an import's clause, each with the member that it takes.
    fn bound_names(&self, pattern: Node<'s>) -> Vec<(&'s str, Option<&'s str>)> {
        let text = |node: Node| self.text_of(node);
        let taken = |part: Node<'s>| match part.kind() {
            "identifier" => Some((text(part), Some("default"))),
            "namespace_import" => Some((text(part.named_child(0)?), None)),
            "shorthand_property_identifier_pattern" => Some((text(part), Some(text(part)))),
            "pair_pattern" => Some((text(field(part, "value")?), self.key(part))),
            "import_specifier" => {
                let name = field(part, "name")?;
                Some((text(field(part, "alias").unwrap_or(name)), Some(text(name))))
            }
            _ => None,
        };
        match pattern.kind() {
            "identifier" => vec![(text(pattern), None)],
            "object_pattern" | "import_clause" => {
                let parts = children(pattern).into_iter().flat_map(|part| match part.kind() {
                    "named_imports" => children(part),
                    _ => vec![part],
                });
                parts.filter_map(taken).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The innermost declaration that a name can see.
    fn binding(&self, name: Node) -> Option<&Binding<'s>> {
        let namesakes = self.bindings.get(self.text_of(name))?;
        let visible = namesakes.iter().filter(|found| found.scope.contains(&name.start_byte()));
        visible.min_by_key(|found| found.scope.len())
    }

    /// All values of a key: in object literals, and what is assigned or added to such a member.
    pub fn settings(&self, key: &str) -> Vec<Setting<'s>> {
        let setting = |&(node, parent): &(Node<'s>, &'s str)| match node.kind() {
            "pair" if self.key(node) == Some(key) => {
                Some(Setting { parent, value: self.value_of(field(node, "value")?) })
            }
            "shorthand_property_identifier" if self.text_of(node) == key => {
                Some(Setting { parent, value: self.value_of(node) })
            }
            "assignment_expression" => self.assigned(node, key),
            "call_expression" => self.added(node, key),
            _ => None,
        };
        self.nodes.iter().filter_map(setting).collect()
    }

    /// `parent.key = value`, or `parent.key.name = value`.
    fn assigned(&self, assignment: Node<'s>, key: &str) -> Option<Setting<'s>> {
        let left = field(assignment, "left")?;
        let right = field(assignment, "right")?;
        if let Some(parent) = self.parent_of(left, key) {
            return Some(Setting { parent, value: self.value_of(right) });
        }
        let parent = self.parent_of(field(left, "object")?, key)?;
        let name = self.member_name(left, Frame::default())?;
        Some(Setting { parent, value: Value::Object(vec![(name, self.value_of(right))]) })
    }

    /// A call that adds to `parent.key`: `push`, `Object.assign`, or webpack-chain's `set`.
    fn added(&self, call: Node<'s>, key: &str) -> Option<Setting<'s>> {
        let callee = field(call, "function")?;
        let method = self.text_of(field(callee, "property")?);
        let arguments = field(call, "arguments")?;
        let mut receiver = match method {
            "assign" => arguments.named_child(0)?,
            "push" | "unshift" | "set" | "merge" => field(callee, "object")?,
            _ => return None,
        };
        while receiver.kind() == "call_expression" {
            receiver = field(field(receiver, "function")?, "object")?;
        }
        let parent = self.parent_of(receiver, key)?;
        let values = self.list(arguments, Frame::default());
        let value = match (method, &values[..]) {
            ("set", [Value::Text(name), value]) => {
                Value::Object(vec![(name.clone(), value.clone())])
            }
            ("assign" | "merge", _) => Value::merged(values),
            _ => Value::List(values),
        };
        Some(Setting { parent, value })
    }

    /// The last name before the dot, if `member` ends in `.key`.
    fn parent_of(&self, member: Node<'s>, key: &str) -> Option<&'s str> {
        if self.text_of(field(member, "property")?) != key {
            return None;
        }
        let object = field(member, "object")?;
        Some(self.text_of(field(object, "property").unwrap_or(object)))
    }

    /// The key of a pair, without quotes.
    fn key(&self, pair: Node) -> Option<&'s str> {
        Some(self.text_of(field(pair, "key")?).trim_matches(['"', '\'']))
    }

    fn text_of(&self, node: Node) -> &'s str {
        &self.text[node.byte_range()]
    }
}

fn field<'s>(node: Node<'s>, name: &str) -> Option<Node<'s>> {
    node.child_by_field_name(name)
}

/// The named ones, but for comments.
fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}
